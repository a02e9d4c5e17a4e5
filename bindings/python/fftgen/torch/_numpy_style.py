"""What `fftgen.fft`, `fftgen.convolve` and `fftgen.stft` do with a tensor that PyTorch records.

The arguments and the result's type are theirs, and the operators are those of this package.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .._problems import norm_power
from .._transforms import Request, axes_of_steps
from . import _signal
from ._arguments import as_type, refuse_jit_trace
from ._transform import apply

_SINGLE = (torch.float16, torch.bfloat16, torch.float32, torch.complex32, torch.complex64)
_LEAST_MAGNITUDE = 1e-15  # which is the floor of the built-in function `decibels`


def _computed_type(x: Tensor) -> torch.dtype:
    return as_type(torch.float32 if x.dtype in _SINGLE else torch.float64, x.is_complex())


def transform(x: Tensor, request: Request) -> Tensor:
    refuse_jit_trace()
    dtype = _computed_type(x)
    if not (x.is_floating_point() or x.is_complex()):
        x = x.to(dtype)
    power = norm_power(request.norm, request.inverse)
    edge = 0.5 if request.orthogonalize else 0.0
    for kind, dims, lengths in axes_of_steps(request, tuple(x.shape), x.is_complex()):
        if not kind.startswith("d"):
            dtype = as_type(dtype, is_complex=kind != "c2r")
        x = apply(x, kind, request.inverse, dims, lengths, power, dtype, edge=edge)
    return x


def filtered(
    kind: str, x: Tensor, taps: Any, mode: Any, axes: int | Sequence[int] | None
) -> Tensor:
    taps = torch.as_tensor(taps, device=x.device)
    function = _signal.convolve if kind == "conv" else _signal.correlate
    return function(x.to(_computed_type(x)), taps.to(_computed_type(taps)), mode, axes)


def stft(x: Tensor, window: Any, hop: int, n: int | None, pad: str, output: str) -> Tensor:
    refuse_jit_trace()
    is_short = x.dtype in (torch.int8, torch.uint8, torch.int16)
    x = x.to(torch.float32 if is_short else _computed_type(x))
    width, factor = window, None
    if not isinstance(window, int | np.integer):
        factor = torch.as_tensor(window, device=x.device)
        if factor.dim() != 1 or factor.is_complex():
            raise ValueError("a window is a real array of one dimension")
        width, factor = factor.shape[0], factor.to(as_type(x.dtype, False))
    if pad != "none":
        x = _signal.padded(x, width // 2, "constant" if pad == "zeros" else pad)
    length = width if n is None else n
    if factor is not None:
        factor = factor[:length]
    spectra = _signal.frame_spectra(x, factor, width, hop, length, 0.0, not x.is_complex())
    if output == "complex":
        return spectra
    magnitude = spectra.abs()
    if output == "decibels":
        return 20 * magnitude.clamp_min(_LEAST_MAGNITUDE).log10()
    return magnitude.square() if output == "power" else magnitude
