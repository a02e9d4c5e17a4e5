"""The transforms, with NumPy's and SciPy's arguments together.

Where the two differ, a function accepts what either does. The input is SciPy's `x` or NumPy's `a`.
The fifth argument is NumPy's `out`, or if it is a truth value SciPy's `overwrite_x`. `workers` is
only checked.
"""

import os
import warnings
from collections.abc import Sequence
from operator import index
from typing import Any

import numpy as np

from .._transforms import Request, transform
from .._types import Array, Norm

Axes = int | Sequence[int] | None
Shape = int | Sequence[int] | None
_Extent = tuple[tuple[int, ...], tuple[int | None, ...]]  # axes, and their lengths

_INTEGERS = (int, np.integer)
_TITLES = {
    "c2c": "complex",
    "r2c": "real-to-complex",
    "c2r": "complex-to-real",
    "dct": "cosine",
    "dst": "sine",
}


def _check_options(workers: int | None, plan: object) -> None:
    if plan is not None:
        raise NotImplementedError("fftgen.fft takes no precomputed plan: call a Plan itself")
    if workers == 0:
        raise ValueError("workers must not be zero")
    if workers is not None and workers < (least := -(os.cpu_count() or 1)):
        raise ValueError(
            f"workers value out of range; got {workers}, must not be less than {least}"
        )


def _length(n: int) -> int:
    if index(n) < 1:
        raise ValueError(f"Invalid number of FFT data points ({n}) specified.")
    return index(n)


def integers(values: Any, name: str) -> tuple[Any, ...]:
    """A number or a sequence as a tuple. A None in a sequence stays."""
    try:
        if isinstance(values, _INTEGERS):
            return (index(values),)
        return tuple([None if value is None else index(value) for value in values])
    except TypeError as error:
        raise ValueError(f"{name} must be a scalar or iterable of integers") from error


def _axes_and_lengths(x: Array, s: Shape, axes: Axes) -> _Extent:
    lengths = None if s is None else integers(s, "shape")
    if axes is not None:
        chosen = integers(axes, "axes")
    else:
        chosen = tuple(range(-(np.ndim(x) if lengths is None else len(lengths)), 0))
    if lengths is not None and len(lengths) != len(chosen):
        raise ValueError("Shape and axes have different lengths.")
    return chosen, (None,) * len(chosen) if lengths is None else lengths


def _warn_as_numpy(s: Shape, axes: Axes) -> None:
    if axes is None:
        message = "`axes` should not be `None` if `s` is not `None` (Deprecated in NumPy 2.0)"
        warnings.warn(message, DeprecationWarning, stacklevel=4)
    if None in integers(s, "shape"):
        message = "Passing an array containing `None` values to `s` is deprecated in NumPy 2.0"
        warnings.warn(message, DeprecationWarning, stacklevel=4)


class _Function:
    """One kind and direction of transform, which looks and pickles like a function."""

    def __init__(self, name: str, kind: str, inverse: bool) -> None:
        self.kind = kind
        self.inverse = inverse
        self.__name__ = self.__qualname__ = name
        self.__module__ = "fftgen.fft"
        self.__doc__ = (
            f"The {'inverse' if inverse else 'forward'} {_TITLES[kind]} transform of a NumPy, CuPy"
            f" or PyTorch array, with the arguments of `scipy.fft.{name}` and NumPy's `out`."
        )

    def __reduce__(self) -> str:
        return self.__name__

    def __repr__(self) -> str:
        return f"<function fftgen.fft.{self.__name__}>"


class OneAxis(_Function):
    def __call__(
        self,
        x: Array = None,
        n: int | None = None,
        axis: int = -1,
        norm: Norm = None,
        out: Array = None,
        workers: int | None = None,
        *,
        overwrite_x: bool = False,
        plan: None = None,
        a: Array = None,
    ) -> Array:
        _check_options(workers, plan)
        lengths = (n if n is None else _length(n),)
        request = Request(self.kind, self.inverse, norm, (index(axis),), lengths)
        return transform(a if x is None else x, request, None if isinstance(out, int) else out)


class SeveralAxes(_Function):
    def __call__(
        self,
        x: Array = None,
        s: Shape = None,
        axes: Axes = None,
        norm: Norm = None,
        out: Array = None,
        workers: int | None = None,
        *,
        overwrite_x: bool = False,
        plan: None = None,
        a: Array = None,
    ) -> Array:
        _check_options(workers, plan)
        return self._over(a if x is None else x, s, axes, norm, out, overwrite_x)

    def _over(
        self, x: Array, s: Shape, axes: Axes, norm: Norm, out: Array, overwrite_x: bool
    ) -> Array:
        if isinstance(out, int):
            out, overwrite_x = None, bool(out)
        chosen, lengths = _axes_and_lengths(x, s, axes)
        takes_one_frequency, may_overwrite = s is None, out is None and bool(overwrite_x)
        request = Request(  # keywords would take twice as long
            self.kind,
            self.inverse,
            norm,
            chosen,
            lengths,
            False,
            takes_one_frequency,
            may_overwrite,
        )
        if s is not None and "hfft" not in self.__name__:  # which are SciPy's alone
            _warn_as_numpy(s, axes)
        if not chosen and self.kind != "c2c":
            raise ValueError("at least 1 axis must be transformed")
        return transform(x, request, out)


class TwoAxes(SeveralAxes):
    def __call__(
        self,
        x: Array = None,
        s: Shape = None,
        axes: Axes = (-2, -1),
        norm: Norm = None,
        out: Array = None,
        workers: int | None = None,
        *,
        overwrite_x: bool = False,
        plan: None = None,
        a: Array = None,
    ) -> Array:
        _check_options(workers, plan)
        return self._over(a if x is None else x, s, axes, norm, out, overwrite_x)


class _Trigonometric(_Function):
    def _request(
        self, number: int, norm: Norm, orthogonalize: bool | None, extent: _Extent
    ) -> Request:
        if index(number) not in (1, 2, 3, 4):
            raise ValueError(f"invalid {self.kind.upper()} type {number}: it is 1, 2, 3 or 4")
        is_orthogonal = norm == "ortho" if orthogonalize is None else bool(orthogonalize)
        return Request(f"{self.kind}{index(number)}", self.inverse, norm, *extent, is_orthogonal)


class TrigonometricOneAxis(_Trigonometric):
    def __call__(
        self,
        x: Array,
        type: int = 2,
        n: int | None = None,
        axis: int = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
        *,
        out: Array = None,
    ) -> Array:
        _check_options(workers, None)
        extent = (index(axis),), (n if n is None else _length(n),)
        return transform(x, self._request(type, norm, orthogonalize, extent), out)


class TrigonometricAxes(_Trigonometric):
    def __call__(
        self,
        x: Array,
        type: int = 2,
        s: Shape = None,
        axes: Axes = None,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
        *,
        out: Array = None,
    ) -> Array:
        _check_options(workers, None)
        request = self._request(type, norm, orthogonalize, _axes_and_lengths(x, s, axes))
        return transform(x, request, out)
