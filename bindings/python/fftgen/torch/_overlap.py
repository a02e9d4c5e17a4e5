"""The operator `fftgen::overlap`, which adds up windowed inverse transforms, each `hop` samples
after the last, and the inverse short-time transform that it makes."""

from typing import Any

import torch
from torch import Tensor

from .._signal.frames import frames_launch
from .._signal.short_time import inverse_words
from . import _transform
from ._arguments import as_type
from ._derivatives import Input
from ._library import (
    check_same_device,
    define,
    hidden_from_dynamo,
    register_batching,
    register_derivatives,
)
from ._recipes import Size
from ._tensors import operand_of, place_of, precision_of


def _fake(x: Tensor, window: Tensor, n: Size, hop: Size, is_halved: bool, _: float) -> Tensor:
    check_same_device(x, window, "window")
    samples = (x.shape[-2] - 1) * hop + window.shape[0]
    return x.new_empty((*x.shape[:-2], samples), dtype=as_type(x.dtype, not is_halved))


def _run(x: Tensor, window: Tensor, n: int, hop: int, is_halved: bool, power: float) -> Tensor:
    result = _fake(x, window, n, hop, is_halved, power)
    place = place_of(x)
    words = inverse_words(is_halved, precision_of(x.dtype), n, window.shape[0], hop)
    words += " store=multiply sum=overlap"
    *batch, frames, _ = x.shape
    launch = frames_launch(place, words, tuple(batch), result.shape[-1], summed_frames=frames)
    extras = (("out_factor", operand_of(place, window.contiguous())),)
    planes = operand_of(place, x.contiguous()), operand_of(place, result)
    place.run(launch._replace(scale=float(n**power)), extras, *planes)
    return result


def _adjoints(
    gradient: Tensor, x: Input, window: Input, n: Size, hop: Size, is_halved: bool, power: float
) -> tuple[Tensor | None, Tensor | None]:
    """Each frame's gradient is its part of the signal's. The rest is a transform's adjoint."""
    (width,) = window.shape
    kind, last = "c2r" if is_halved else "c2c", [len(x.shape) - 1]
    call = _transform.Transform(kind, True, last, [n], [width], power, 0, True, gradient.dtype, [])
    return _transform.adjoints(gradient.unfold(-1, width, hop), x, window, *call)


def _batched(x: Tensor, windows: Tensor, *rest: Any) -> Tensor:
    if windows.shape[0] == 1:
        return overlap(x, windows.flatten(), *rest)
    pairs = zip(x, windows, strict=True)
    return torch.stack([overlap(each, window.flatten(), *rest) for each, window in pairs])


overlap = define(
    "overlap(Tensor x, Tensor window, SymInt n, SymInt hop, bool is_halved, float power) -> Tensor",
    hidden_from_dynamo(_run),
    _fake,
)
register_derivatives(overlap, _adjoints)
register_batching(overlap, _batched)


def _one_if(condition: Tensor, message: str) -> Tensor:
    if not condition:
        raise RuntimeError(message)
    return condition.new_ones((), dtype=torch.float32)


# A check that waits for the device. As a factor of the result, it stays in a compiled program.
one_if = define(
    "one_if(Tensor condition, str message) -> Tensor",
    hidden_from_dynamo(_one_if),
    lambda condition, _: condition.new_empty((), dtype=torch.float32),
)


def sum_of_squares(window: Tensor, frames: Size, hop: Size) -> Tensor:
    """At each sample, over the frames that cover it. Away from the ends it repeats with each hop,
    so only as many frames as can overlap are added."""
    (width,) = window.shape
    depth = (width + hop - 1) // hop
    added = min(frames, depth)
    pieces = torch.nn.functional.pad(window.square(), [0, depth * hop - width]).view(depth, hop)
    copies = pieces.reshape(1, depth * hop, 1).expand(-1, -1, added)
    rows = added + depth - 1
    sums = torch.nn.functional.fold(copies, (1, rows * hop), (1, depth * hop), stride=(1, hop))
    row = torch.arange(frames + depth - 1, device=window.device)
    repeated = sums.view(rows, hop)[row - (row - depth + 1).clamp(0, frames - added)]
    return repeated.flatten()[: (frames - 1) * hop + width]


def weighted_frames(
    spectra: Tensor, window: Tensor, n: Size, hop: Size, is_halved: bool, power: float
) -> tuple[Tensor, Tensor]:
    """The sum of the windowed frames of [..., frames, bins], and what to divide it by. Both are in
    the arithmetic's precision."""
    is_double = precision_of(spectra.dtype, window.dtype) == "f64"
    real = torch.float64 if is_double else torch.float32
    spectra, window = spectra.to(as_type(real, True)), window.to(real)
    total = overlap(spectra, window, n, hop, is_halved, power)
    return total, sum_of_squares(window, spectra.shape[-2], hop)


def with_length(x: Tensor, length: Size) -> Tensor:
    """Cut, or with zeros after it."""
    if length <= x.shape[-1]:
        return x[..., :length]
    return torch.nn.functional.pad(x, [0, length - x.shape[-1]])
