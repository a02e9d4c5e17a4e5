"""What `fftgen.fft`, the convolutions, `stft` and `istft` do with a tensor that PyTorch records.

The arguments and the result's type are theirs, and the operators are those of this package.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .._errors import check_choice
from .._forms import PACKED
from .._problems import norm_power
from .._signal.frames import IQ, SHORT_INTEGERS
from .._signal.short_time import Inverse, Padding
from .._signal.windows import LEAST_WEIGHT, NOT_INVERTIBLE, is_name, values_by_name
from .._transforms import Request, axes_of_steps
from . import _signal
from ._arguments import as_type, refuse_jit_trace
from ._overlap import one_if, weighted_frames, with_length
from ._tensors import name_of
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


def _window(window: Any, n: int | None, x: Tensor) -> tuple[int, Tensor | None]:
    """Its width, and unless it is a rectangle its values, in the precision of `x`."""
    if isinstance(window, int | np.integer):
        return int(window), None
    factor = torch.as_tensor(values_by_name(window, n) if is_name(window) else window)
    if factor.dim() != 1 or factor.is_complex():
        raise ValueError("a window is a real array of one dimension")
    return factor.shape[0], factor.to(x.device, as_type(x.dtype, False))


def _unpacked(x: Tensor, is_signed: bool) -> Tensor:
    """Packed samples as pairs."""
    if x.dtype not in (torch.uint8, torch.int8):
        raise TypeError(f"packed samples are bytes, not {name_of(x.dtype)}")
    pairs = (torch.stack([x >> 4, x], -1) & 15).to(torch.int8)
    return (pairs + 8) % 16 - 8 if is_signed else pairs


def stft(
    x: Tensor, window: Any, hop: int, n: int | None, pad: str, output: str, iq: IQ | None
) -> Tensor:
    refuse_jit_trace()
    if iq is not None:
        check_choice("iq", iq, IQ)
    if iq in PACKED:
        x = _unpacked(x, is_signed=iq == "i4")
    x = x.to(torch.float32 if name_of(x.dtype) in SHORT_INTEGERS else _computed_type(x))
    if iq is not None:
        x = torch.view_as_complex(x.contiguous())
    width, factor = _window(window, n, x)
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


def istft(
    spectra: Tensor, window: Any, hop: int, n: int | None, pad: Padding, length: int | None
) -> Tensor:
    refuse_jit_trace()
    spectra = spectra.to(as_type(_computed_type(spectra), True))
    width, factor = _window(window, n, spectra)
    if factor is None:
        factor = spectra.new_ones(width, dtype=as_type(spectra.dtype, False))
    sizes = Inverse(tuple(spectra.shape), width, hop, n, pad, length)
    squares = torch.nn.functional.pad(factor.detach().square(), [0, -width % hop])
    is_invertible = squares.view(-1, hop).sum(0).min() > LEAST_WEIGHT * squares.max()
    total, weights = weighted_frames(spectra, factor, sizes.n, hop, sizes.is_halved, -1.0)
    # Where the weight is zero, so is the sum.
    weights = torch.where(weights > 0, weights, 1) * one_if(is_invertible, NOT_INVERTIBLE)
    return with_length((total / weights)[..., sizes.margin :], sizes.length)
