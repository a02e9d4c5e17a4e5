"""Convolution and correlation."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from operator import index
from typing import Any, Literal

import numpy as np

from .._autograd import needs_operators
from .._cache import cache
from .._errors import check_choice
from .._forms import Form, dense_form, dtype_of, normal_axis
from .._kernels import kernels
from .._locate import locate, locate_beside
from .._places import Buffer, Operand, Place, host_place
from .._recent import Recent
from .._types import Array, keeps_kind
from .convolution import Convolution, Request, convolution, result_dtype, shapes_of_one_rank
from .stream import Stream

Mode = Literal["full", "same", "valid", "causal", "circular"]
Axes = int | Sequence[int] | None


def _loadable(place: Place, array: Array, dtype: str) -> Array:
    """The array if kernels can take it as `dtype`, or else a copy of that type."""
    form = place.form(array)
    if place.loads(form) and form.is_complex == dtype.startswith("complex"):
        return array
    return place.copy(array, dense_form(dtype, form.shape, form.order()))


class _Taps(ABC):
    """What a Filter shares with the filter of a single call: all but how it gets its spectrum."""

    def __init__(self, form: Form, mode: Mode, axes: Axes) -> None:
        check_choice("mode", mode, Mode)
        self._form = form
        self._mode = mode
        self._axes = tuple(range(-max(len(form.shape), 1), 0)) if axes is None else axes

    def convolve(self, x: Array) -> Array:
        """As `scipy.signal.fftconvolve(x, taps, mode, axes)`."""
        return self._apply("conv", x)

    def correlate(self, x: Array) -> Array:
        """As `scipy.signal.correlate(x, taps, mode)`, which conjugates the filter."""
        return self._apply("corr", x)

    @abstractmethod
    def _spectrum(self, place: Place, work: Convolution) -> Operand: ...

    def _apply(self, kind: str, x: Array) -> Array:
        place, array = locate(x)
        form = place.form(array)
        dtype = result_dtype(form, self._form)
        if 0 in form.shape or 0 in self._form.shape:
            return place.restore(place.empty(dense_form(dtype, (0,))))  # as SciPy has it
        array = _loadable(place, array, dtype)
        signal, taps = shapes_of_one_rank(form, self._form)
        axes = self._transformed_axes(kind, signal, taps)
        request = Request(kind, self._mode, dtype, taps, axes, kernels())
        work = convolution(place, request, place.form(array))
        result = work.run(place, array, self._spectrum(place, work))
        return place.restore(result if form.shape or self._form.shape else result.reshape(()))

    def _transformed_axes(
        self, kind: str, signal: tuple[int, ...], taps: tuple[int, ...]
    ) -> tuple[int, ...]:
        """Those of `axes` along which the result is more than a broadcast product; at least one."""
        axes = tuple(normal_axis(axis, len(taps)) for axis in np.atleast_1d(self._axes))
        if not axes or len(set(axes)) < len(axes):
            raise ValueError(f"the axes must be unique, and at least one: {self._axes}")
        needed = [axis for axis in axes if taps[axis] > 1]
        # So SciPy does not count such an axis when it asks which of the two is the larger.
        if kind == "conv" and self._mode == "valid":
            needed = [axis for axis in needed if signal[axis] > 1]
        return tuple(needed) or axes[-1:]


class Filter(_Taps):
    """A filter that is transformed once, and then reused for signals of about the same length.

    It acts along `axes` of the signal, by default as many last ones as it has dimensions. Along the
    others the two broadcast, which gives each channel a filter of its own. It keeps a copy of
    `taps` on the host, and so serves signals on any device.
    """

    def __init__(self, taps: Array, mode: Mode = "full", axes: Axes = None) -> None:
        place, array = locate(taps)
        form = place.form(array)
        super().__init__(form, mode, axes)
        if place.capture():
            raise RuntimeError(
                "during a graph's capture the taps have no values to keep: make the Filter before"
                " it, or call fftgen.convolve"
            )
        dtype = dtype_of(form.precision, form.is_complex)
        self._taps = place.download(place.copy(array, dense_form(dtype, form.shape)))
        self._spectra: Recent[Buffer] = Recent()

    def stream(self) -> Stream:
        """For a signal that comes in chunks. In any mode it gives `scipy.signal.lfilter`'s result."""
        axes = np.atleast_1d(self._axes)
        if len(axes) != 1:
            raise ValueError(f"a stream runs along one axis, and the filter's are {self._axes}")
        if 0 in self._form.shape:
            raise ValueError("a stream needs at least one tap")
        return Stream(self._form, index(axes[0]), self._spectrum)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_spectra"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _spectra=Recent())

    def _spectrum(self, place: Place, work: Convolution) -> Operand:
        """It is made at once, outside any capture, in memory that every stream may use."""
        if spectrum := self._spectra.get(work.spectrum_key):
            return spectrum
        host = host_place(place.device, None)
        spectrum = host.run_to_device(work.filter_launch, host.copy(self._taps, work.filter_form))
        _, size = work.filter_launch.result.span()
        self._spectra.add(work.spectrum_key, spectrum, size, cache.limit(place.device))
        return spectrum


class _FilterForOneCall(_Taps):
    """Its taps are transformed on the signal's stream, so that a call need not wait."""

    def __init__(self, taps: Array, mode: Mode, axes: Axes) -> None:
        place, self._taps = locate(taps)
        super().__init__(place.form(self._taps), mode, axes)

    def _spectrum(self, place: Place, work: Convolution) -> Operand:
        own, array = locate_beside(self._taps, place)
        taps = place.take(own, own.copy(array, work.filter_form))
        spectrum = place.operand(place.empty(work.filter_launch.result))
        place.run(work.filter_launch, (), taps, spectrum)
        return spectrum


def filter_once(kind: str, x: Array, taps: Array, mode: Mode, axes: Axes) -> Array:
    """Launches at once, even where PyTorch is compiling."""
    return _FilterForOneCall(taps, mode, axes)._apply(kind, x)


def _filtered(kind: str, x: Array, taps: Array, mode: Mode, axes: Axes) -> Array:
    if needs_operators(x, taps):
        from ..torch import _numpy_style

        return _numpy_style.filtered(kind, x, taps, mode, axes)
    return filter_once(kind, x, taps, mode, axes)


@keeps_kind
def convolve(x: Array, taps: Array, mode: Mode = "full", axes: Axes = None) -> Array:
    """As `scipy.signal.fftconvolve`, with two more modes. `Filter` describes `axes`."""
    return _filtered("conv", x, taps, mode, axes)


@keeps_kind
def correlate(x: Array, taps: Array, mode: Mode = "full", axes: Axes = None) -> Array:
    """As `scipy.signal.correlate`, with two more modes. `Filter` describes `axes`."""
    return _filtered("corr", x, taps, mode, axes)
