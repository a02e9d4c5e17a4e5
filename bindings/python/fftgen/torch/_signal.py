"""Convolution, correlation and the short-time transform and its inverse."""

from typing import get_args

import torch
from torch import Tensor

from .._signal.filters import Mode
from . import _convolve
from ._arguments import Dims, as_type, floating, normal_dims, result_type
from ._overlap import one_if, weighted_frames, with_length
from ._transform import apply

_MODES = get_args(Mode)
_LEAST_WEIGHT = 1e-11  # of a sample, as `torch.istft` has it


def _with_rank(x: Tensor, rank: int) -> Tensor:
    return x[(None,) * (rank - x.dim())]


def _filtered(kind: str, x: Tensor, taps: Tensor, mode: Mode, dim: Dims) -> Tensor:
    name = "convolve" if kind == "conv" else "correlate"
    if mode not in _MODES:
        raise ValueError(f"the mode is one of {_MODES}, not {mode!r}")
    x, taps = floating(x, name), floating(taps, name)
    is_complex = x.is_complex() or taps.is_complex()
    common = torch.promote_types(as_type(x.dtype, False), as_type(taps.dtype, False))
    dtype = result_type(x, common, is_complex)
    if is_complex:
        x, taps = x.to(as_type(x.dtype, True)), taps.to(as_type(taps.dtype, True))
    is_scalar = x.dim() == 0 and taps.dim() == 0
    rank = max(x.dim(), taps.dim(), 1)
    dims = normal_dims(list(range(-max(taps.dim(), 1), 0)) if dim is None else dim, rank)
    if not dims:
        raise ValueError(f"{name} needs at least one dim")
    x, taps = _with_rank(x, rank), _with_rank(taps, rank)
    # Along a dimension with one tap the result is a broadcast product.
    dims = sorted([each for each in dims if taps.shape[each] != 1] or dims[-1:])
    sizes = [(x.shape[each], taps.shape[each]) for each in dims]
    if any(n == 0 or m == 0 for n, m in sizes):
        raise ValueError(f"{name} needs at least one sample and one tap")
    is_longer = [m > n for n, m in sizes]
    if mode == "circular" and any(is_longer):
        raise ValueError("in the mode circular the filter may not be longer than the signal")
    if mode == "valid" and any(m > n > 1 for n, m in sizes) and any(n > m for n, m in sizes):
        raise ValueError("in the mode valid one tensor must be at least as long along every dim")
    windows = [_convolve.shift_and_count(kind, mode, n, m) for n, m in sizes]
    shifts, counts = [shift for shift, _ in windows], [count for _, count in windows]
    result = _convolve.convolve(x, taps, kind, dims, shifts, counts, mode == "circular", dtype)
    return result.reshape(()) if is_scalar else result


def convolve(input: Tensor, taps: Tensor, mode: Mode = "full", dim: Dims = None) -> Tensor:
    """As `scipy.signal.fftconvolve`, with the further modes "causal" and "circular".

    It acts along `dim`, by default as many last dimensions as `taps` has. Along the others the two
    tensors broadcast.
    """
    return _filtered("conv", input, taps, mode, dim)


def correlate(input: Tensor, taps: Tensor, mode: Mode = "full", dim: Dims = None) -> Tensor:
    """As `scipy.signal.correlate`, which conjugates the filter. The rest is as in `convolve`."""
    return _filtered("corr", input, taps, mode, dim)


def frame_spectra(
    x: Tensor, window: Tensor | None, width: int, hop: int, n: int, power: float, is_halved: bool
) -> Tensor:
    """As [..., frames, bins]. The frames are a view, and the window is fused onto their load."""
    frames = x.unfold(-1, width, hop)
    dtype = x.dtype
    if window is not None:
        dtype = torch.promote_types(as_type(dtype, False), as_type(window.dtype, False))
        if window.is_complex():
            frames, window = frames * window, None
    kind = "r2c" if is_halved else "c2c"
    return apply(
        frames, kind, False, [x.dim()], [n], power, result_type(x, dtype, True), factor=window
    )


def padded(x: Tensor, count: int, mode: str) -> Tensor:
    """With `count` more samples at each end of its last dimension."""
    rows = torch.nn.functional.pad(x.reshape(1, -1, x.shape[-1]), [count, count], mode)
    return rows.reshape(*x.shape[:-1], rows.shape[-1])


def stft(
    input: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    pad_mode: str = "reflect",
    normalized: bool = False,
    onesided: bool | None = None,
    return_complex: bool | None = None,
    align_to_window: bool | None = None,
) -> Tensor:
    """As `torch.stft`, with any number of batch dimensions. By default the result is complex."""
    x = floating(input, "stft")
    hop = n_fft // 4 if hop_length is None else hop_length
    width = n_fft if win_length is None else win_length
    if x.dim() == 0:
        raise RuntimeError("stft: expected a tensor of at least one dimension")
    if hop <= 0 or not 0 < width <= n_fft:
        raise RuntimeError(
            f"stft: expected hop_length > 0 and 0 < win_length <= n_fft, but got hop_length={hop},"
            f" win_length={width} and n_fft={n_fft}"
        )
    if window is not None:
        window = floating(window, "stft")
        if window.dim() != 1 or window.shape[0] != width:
            raise RuntimeError(f"stft: expected a 1D window of win_length={width}: {window.shape}")
    if center and align_to_window is not None:
        raise RuntimeError("stft: align_to_window should only be set when center = false")
    is_complex = x.is_complex() or (window is not None and window.is_complex())
    if onesided and is_complex:
        raise RuntimeError("stft: cannot have onesided output if window or input is complex")
    margin = (n_fft - width) // 2
    if center or align_to_window:
        x = padded(x, n_fft // 2 if center else margin, pad_mode if center else "constant")
    if x.shape[-1] < n_fft:
        raise RuntimeError(f"stft: expected n_fft <= {x.shape[-1]}, but got n_fft={n_fft}")
    if width < n_fft:
        window = x.new_ones(width, dtype=as_type(x.dtype, False)) if window is None else window
        window = torch.nn.functional.pad(window, [margin, n_fft - width - margin])
    is_halved = not is_complex if onesided is None else onesided
    spectra = frame_spectra(x, window, n_fft, hop, n_fft, -0.5 if normalized else 0.0, is_halved)
    result = spectra.transpose(-1, -2)
    return torch.view_as_real(result) if return_complex is False else result


def istft(
    input: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    normalized: bool = False,
    onesided: bool | None = None,
    length: int | None = None,
    return_complex: bool = False,
) -> Tensor:
    """As `torch.istft`, with any number of batch dimensions, for a real window."""
    hop = n_fft // 4 if hop_length is None else hop_length
    width = n_fft if win_length is None else win_length
    if not input.is_complex() or input.dim() < 2 or input.shape[-1] == 0:
        raise RuntimeError("istft: expected a complex tensor [..., bins, frames] that has a frame")
    if not 0 < hop <= width <= n_fft:
        raise RuntimeError(
            f"istft: expected 0 < hop_length <= win_length <= n_fft, but got hop_length={hop},"
            f" win_length={width} and n_fft={n_fft}"
        )
    is_onesided = input.shape[-2] != n_fft if onesided is None else onesided
    bins = n_fft // 2 + 1 if is_onesided else n_fft
    if input.shape[-2] != bins:
        raise RuntimeError(f"istft: expected {bins} frequencies, but got {input.shape[-2]}")
    if return_complex and is_onesided:
        raise RuntimeError("istft: cannot have a complex result from a onesided input")
    real = as_type(input.dtype, False)
    window = input.new_ones(width, dtype=real) if window is None else floating(window, "istft")
    if window.dim() != 1 or window.shape[0] != width or window.is_complex():
        raise RuntimeError(f"istft: expected a real 1D window of win_length={width}")
    dtype = result_type(input, torch.promote_types(real, window.dtype), return_complex)
    margin = (n_fft - width) // 2
    window = torch.nn.functional.pad(window, [margin, n_fft - width - margin])
    spectra = input.transpose(-1, -2)
    if not return_complex:
        spectra = spectra[..., : n_fft // 2 + 1]
    power = -0.5 if normalized else -1.0
    total, weights = weighted_frames(spectra, window, n_fft, hop, not return_complex, power)
    start = n_fft // 2 if center else 0
    length = total.shape[-1] - 2 * start if length is None else length
    total, weights = (each[..., start : start + length] for each in (total, weights))
    message = "istft: the window and hop cannot be inverted: some samples have no weight"
    weights = weights * one_if((weights > _LEAST_WEIGHT).all(), message)
    return with_length((total / weights).to(dtype), length)
