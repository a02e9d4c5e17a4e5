"""Running a recipe unfused: PyTorch does each stage, around a plain transform.

That is how general kernels serve a recipe, and so how a new shape runs with no compiling.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from .._kernels import Kernels, use_kernels
from .._problems import logical_points
from .._transforms import Request, transform_in
from ._pointwise import evaluate, in_precision
from ._recipes import Recipe, Stage, Window, side_lengths
from ._tensors import arithmetic_type, new_dense, operand_of, place_of


def _staged(
    recipe: Recipe, stages: Sequence[Stage], x: Tensor, operands: Sequence[Tensor]
) -> Tensor:
    for stage in stages:
        x = evaluate(stage.steps, x, operands) if stage.steps else x.roll(stage.shifts, recipe.dims)
    return x


def _padded(x: Tensor, dim: int, window: Window, length: int) -> Tensor:
    if window.points == length:
        return x
    whole = x.new_zeros((*x.shape[:dim], length, *x.shape[dim + 1 :]))
    head = window.stop - window.start
    whole.narrow(dim, window.start, head).copy_(x.narrow(dim, 0, head))
    whole.narrow(dim, length - window.tail, window.tail).copy_(x.narrow(dim, head, window.tail))
    return whole


def _cut(x: Tensor, dim: int, window: Window) -> Tensor:
    head = x.narrow(dim, window.start, window.stop - window.start)
    return torch.cat([head, x.narrow(dim, -window.tail, window.tail)], dim) if window.tail else head


def _weighted(recipe: Recipe, x: Tensor, is_output: bool, scale: float = 1) -> Tensor:
    """An input may end before its axis does."""
    weight, ends = recipe.weighted_ends(is_output)
    if ends or scale != 1:
        x = x * scale
    for axis, index in ends:
        if index < x.shape[recipe.dims[axis]]:
            x.select(recipe.dims[axis], index).mul_(weight)
    return x


def _plain(recipe: Recipe, kind: str, inverse: bool, x: Tensor, power: float) -> Tensor:
    divides, leaves = ("backward", "forward") if inverse else ("forward", "backward")
    norm = {0: leaves, -0.5: "ortho", -1: divides}[power]
    request = Request(kind, inverse, norm, recipe.dims, recipe.lengths)
    place = place_of(x)
    array = operand_of(place, x) if place.is_host else x
    return place.restore(transform_in(place, array, request))


def _transformed(recipe: Recipe, x: Tensor, operands: Sequence[Tensor]) -> Tensor:
    if recipe.is_convolution:
        there, back = ("c2c", "c2c") if x.is_complex() else ("r2c", "c2r")
        spectrum = operands[0].conj_physical() if recipe.kind == "corr" else operands[0]
        product = _plain(recipe, there, False, x, 0).mul_(spectrum)
        return _weighted(recipe, _plain(recipe, back, True, product, -1), True, recipe.scale())
    x = _plain(recipe, recipe.kind, recipe.inverse, _weighted(recipe, x, False), recipe.power)
    normed = logical_points(recipe.kind, recipe.lengths) ** recipe.power
    return _weighted(recipe, x, True, recipe.scale() / normed)


def _loaded(recipe: Recipe, x: Tensor, operands: Sequence[Tensor]) -> Tensor:
    windows, stages = recipe.load
    x = in_precision(x, arithmetic_type(recipe.precision))
    x = _staged(recipe, [stage for stage in stages if stage.is_stored], x, operands)
    whole_stages = [stage for stage in stages if not stage.is_stored]
    lengths = side_lengths(recipe.kind, recipe.lengths, is_output=False)
    for dim, window, length in zip(recipe.dims, windows, lengths, strict=True):
        if whole_stages or window.start or window.tail:  # else the transform pads
            x = _padded(x, dim, window, length)
    return _staged(recipe, whole_stages, x, operands)


def _stored(recipe: Recipe, x: Tensor, operands: Sequence[Tensor]) -> Tensor:
    windows, stages = recipe.store
    x = _staged(recipe, [stage for stage in stages if not stage.is_stored], x, operands)
    for dim, window in zip(recipe.dims, windows, strict=True):
        x = _cut(x, dim, window)
    return _staged(recipe, [stage for stage in stages if stage.is_stored], x, operands)


def run_stepwise(recipe: Recipe, kernels: Kernels, x: Tensor, operands: Sequence[Tensor]) -> Tensor:
    dtype = getattr(torch, recipe.dtype)
    with torch.no_grad(), use_kernels(kernels):
        values = _stored(
            recipe, _transformed(recipe, _loaded(recipe, x, operands), operands), operands
        )
        if not dtype.is_complex:
            values = values.real
        return laid_out(values, dtype, recipe.order)


def laid_out(values: Tensor, dtype: torch.dtype, order: Sequence[int]) -> Tensor:
    """The values as an operator promises its result: dense, alone in their memory, and no view."""
    is_alone = values.untyped_storage().nbytes() == values.nbytes
    is_dense = values.permute(list(order or range(values.dim()))).is_contiguous()
    if is_alone and is_dense and values.dtype == dtype:
        return values.detach()
    return new_dense(values, values.shape, dtype, order).copy_(values)
