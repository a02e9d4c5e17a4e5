"""The transforms and helpers of `numpy.fft` and `scipy.fft`, for NumPy, CuPy and PyTorch arrays.

The module is also a backend: `scipy.fft.set_global_backend(fftgen.fft)`.
"""

import importlib
from collections.abc import Sequence
from typing import Any

from .._types import Array, keeps_kind
from . import _backend
from ._functions import OneAxis, SeveralAxes, TrigonometricAxes, TrigonometricOneAxis, TwoAxes
from ._helpers import fftfreq, fftshift, ifftshift, next_fast_len, prev_fast_len, rfftfreq

# fmt: off
__all__ = [  # noqa: RUF022
    "fft", "ifft", "fft2", "ifft2", "fftn", "ifftn",
    "rfft", "irfft", "rfft2", "irfft2", "rfftn", "irfftn",
    "hfft", "ihfft", "hfft2", "ihfft2", "hfftn", "ihfftn",
    "dct", "idct", "dctn", "idctn", "dst", "idst", "dstn", "idstn", "fht", "ifht",
    "fftfreq", "rfftfreq", "fftshift", "ifftshift", "next_fast_len", "prev_fast_len",
]
# fmt: on

fft = keeps_kind(OneAxis("fft", "c2c", inverse=False))
ifft = keeps_kind(OneAxis("ifft", "c2c", inverse=True))
fft2 = keeps_kind(TwoAxes("fft2", "c2c", inverse=False))
ifft2 = keeps_kind(TwoAxes("ifft2", "c2c", inverse=True))
fftn = keeps_kind(SeveralAxes("fftn", "c2c", inverse=False))
ifftn = keeps_kind(SeveralAxes("ifftn", "c2c", inverse=True))

rfft = keeps_kind(OneAxis("rfft", "r2c", inverse=False))
irfft = keeps_kind(OneAxis("irfft", "c2r", inverse=True))
rfft2 = keeps_kind(TwoAxes("rfft2", "r2c", inverse=False))
irfft2 = keeps_kind(TwoAxes("irfft2", "c2r", inverse=True))
rfftn = keeps_kind(SeveralAxes("rfftn", "r2c", inverse=False))
irfftn = keeps_kind(SeveralAxes("irfftn", "c2r", inverse=True))

hfft = keeps_kind(OneAxis("hfft", "c2r", inverse=False))
ihfft = keeps_kind(OneAxis("ihfft", "r2c", inverse=True))
hfft2 = keeps_kind(TwoAxes("hfft2", "c2r", inverse=False))
ihfft2 = keeps_kind(TwoAxes("ihfft2", "r2c", inverse=True))
hfftn = keeps_kind(SeveralAxes("hfftn", "c2r", inverse=False))
ihfftn = keeps_kind(SeveralAxes("ihfftn", "r2c", inverse=True))

dct = keeps_kind(TrigonometricOneAxis("dct", "dct", inverse=False))
idct = keeps_kind(TrigonometricOneAxis("idct", "dct", inverse=True))
dctn = keeps_kind(TrigonometricAxes("dctn", "dct", inverse=False))
idctn = keeps_kind(TrigonometricAxes("idctn", "dct", inverse=True))
dst = keeps_kind(TrigonometricOneAxis("dst", "dst", inverse=False))
idst = keeps_kind(TrigonometricOneAxis("idst", "dst", inverse=True))
dstn = keeps_kind(TrigonometricAxes("dstn", "dst", inverse=False))
idstn = keeps_kind(TrigonometricAxes("idstn", "dst", inverse=True))

_transforms = _backend.Backend(globals())


def fht(a: Array, dln: float, mu: float, offset: float = 0.0, bias: float = 0.0) -> Array:
    """SciPy's fast Hankel transform, with its FFTs done here. It needs SciPy."""
    return _transforms.hankel("fht", (a, dln, mu, offset, bias), {})


def ifht(A: Array, dln: float, mu: float, offset: float = 0.0, bias: float = 0.0) -> Array:
    """The inverse of `fht`."""
    return _transforms.hankel("ifht", (A, dln, mu, offset, bias), {})


__ua_domain__ = _backend.DOMAIN


def __ua_function__(method: _backend.Method, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    if method.__name__ in _backend.HANKEL:
        return _transforms.hankel(method.__name__, args, kwargs)
    return _transforms.__ua_function__(method, args, kwargs)


def __getattr__(name: str) -> Any:
    """The rest of `scipy.fft`, which transforms nothing, is SciPy's own."""
    if name in _backend.SCIPYS_OWN:
        return getattr(importlib.import_module("scipy.fft"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
