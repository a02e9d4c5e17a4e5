"""What makes `fftgen.fft` a backend of `scipy.fft`: SciPy's stricter rules, and what to decline."""

import functools
import importlib
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from .. import _native
from .._types import Array
from ._functions import integers

Method = Callable[..., Any]

DOMAIN = "numpy.scipy.fft"
HANKEL = ("fht", "ifht")
SCIPYS_OWN = (
    "fhtoffset",
    "get_workers",
    "set_workers",
    "register_backend",
    "set_backend",
    "set_global_backend",
    "skip_backend",
)

_signature = functools.cache(inspect.signature)


def _shape_and_axes(shape: Sequence[int], s: Any, axes: Any) -> dict[str, Any]:
    """Refuses what SciPy does, and names the axes, as NumPy would warn otherwise."""
    rank = len(shape)
    lengths = None if s is None else integers(s, "shape")
    if axes is None:
        axes = range(0 if lengths is None else rank - len(lengths), rank)
        if axes.start < 0:
            raise ValueError("shape requires more axes than are present")
    axes = integers(axes, "axes")
    if None in axes + (lengths or ()):
        raise ValueError("shape and axes must be scalars or iterables of integers")
    if not all(-rank <= axis < rank for axis in axes):
        raise ValueError("axes exceeds dimensionality of input")
    if len({axis % rank for axis in axes}) < len(axes):
        raise ValueError("all axes must be unique")
    if lengths is not None and len(lengths) != len(axes):
        raise ValueError("when given, axes and shape arguments have to be of the same length")
    asked = [-1] * len(axes) if lengths is None else lengths
    points = [shape[axis] if n == -1 else n for n, axis in zip(asked, axes, strict=True)]
    if any(n < 1 for n in points):
        raise ValueError(f"invalid number of data points ({points}) specified")
    return {"s": lengths, "axes": axes}


class Backend:
    __ua_domain__ = DOMAIN

    def __init__(self, functions: Mapping[str, Any]) -> None:
        self._functions = functions

    def __ua_function__(self, method: Method, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        """NotImplemented leaves a call to the next backend, which is usually SciPy's own."""
        name = method.__name__
        if name in HANKEL or name not in self._functions or _native.is_inherited():
            return NotImplemented
        bound = _signature(method).bind(*args, **kwargs)
        bound.apply_defaults()
        arguments = bound.arguments
        x = arguments["x"]
        if isinstance(x, np.ndarray) or not hasattr(x, "__dlpack__"):
            x = arguments["x"] = np.asarray(x, order="C")  # as SciPy's results are row-major
            if x.dtype.type in (np.longdouble, np.clongdouble):
                return NotImplemented
        if "axes" in arguments:
            arguments.update(_shape_and_axes(x.shape, arguments["s"], arguments["axes"]))
        return self._functions[name](**arguments)

    def hankel(self, name: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Array:
        """SciPy's own Hankel transform, over this backend's real transforms."""
        scipy_fft = importlib.import_module("scipy.fft")
        with scipy_fft.set_backend("scipy"), scipy_fft.set_backend(self):
            return getattr(scipy_fft, name)(*args, **kwargs)
