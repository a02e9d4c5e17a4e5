"""The operator `fftgen::transform`. Its adjoint is the same operator with other arguments."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ._derivatives import Input
from ._launches import run
from ._library import (
    check_same_device,
    define,
    hidden_from_dynamo,
    register_batching,
    register_derivatives,
)
from ._recipes import TRANSPOSES, Recipe, Side, Size, Stage, leading, side_lengths
from ._tensors import name_of, new_dense, precision_of

_TIMES_FACTOR = (Stage((("x",), ("operand", 0), ("mul", 0, 1))),)


class Transform(NamedTuple):
    """The operator's arguments after its input and its real factor, which may be None.

    An input that is shorter than an axis is padded. `Recipe` describes the members that it shares.
    """

    kind: str
    inverse: bool
    dims: Sequence[int]
    lengths: Sequence[Size]
    kept: Sequence[Size]  # how many of the first points of each axis the result has
    power: float
    edge: float
    is_factor_last: bool  # whether it multiplies the result, and not the input
    dtype: torch.dtype  # a real one takes the real parts
    order: Sequence[int]

    def adjoint(self, shape: Sequence[Size], dtype: torch.dtype) -> "Transform":
        """The conjugate transpose, back to an input of this shape and type."""
        is_fourier = self.kind in ("c2c", "r2c", "c2r")
        return self._replace(
            kind=TRANSPOSES.get(self.kind, self.kind),
            inverse=is_fourier and not self.inverse,
            kept=[shape[dim] for dim in self.dims],
            edge=1 - self.edge,
            is_factor_last=not self.is_factor_last,
            dtype=dtype,
            order=[],
        )

    def recipe(self, x: Tensor, has_factor: bool) -> Recipe:
        stages = _TIMES_FACTOR if has_factor else ()
        before, after = ((), stages) if self.is_factor_last else (stages, ())
        return Recipe(
            kind=self.kind,
            inverse=self.inverse,
            precision=precision_of(x.dtype, self.dtype),
            dims=tuple(self.dims),
            lengths=tuple(self.lengths),
            load=Side(leading([x.shape[dim] for dim in self.dims]), before),
            store=Side(leading(self.kept), after),
            dtype=name_of(self.dtype),
            power=self.power,
            edge=self.edge,
            order=tuple(self.order),
        )


def _run(x: Tensor, factor: Tensor | None, *rest: Any) -> Tensor:
    check_same_device(x, factor, "window")
    operands = [] if factor is None else [factor]
    return run(Transform(*rest).recipe(x, bool(operands)), x, operands)


def _fake(x: Tensor, factor: Tensor | None, *rest: Any) -> Tensor:
    check_same_device(x, factor, "window")
    call = Transform(*rest)
    return new_dense(x, call.recipe(x, False).result_shape(x.shape), call.dtype, call.order)


def adjoints(
    gradient: Tensor, x: Input, factor: Input | None, *rest: Any
) -> tuple[Tensor | None, Tensor | None]:
    call = Transform(*rest)
    adjoint = call.adjoint(x.shape, x.dtype)
    for_x = for_factor = None
    if x.wants_gradient:
        for_x = transform(gradient, factor and factor.values, *adjoint)
    if factor and factor.wants_gradient:
        # The values that the factor multiplies, and the gradient for those products.
        if call.is_factor_last:
            values, wanted = transform(x.values, None, *call), gradient
        else:
            values, wanted = x.values, transform(gradient, None, *adjoint)
        for_factor = (values.conj() * wanted).real.sum_to_size(factor.shape).to(factor.dtype)
    return for_x, for_factor


def _batched(x: Tensor, factor: Tensor | None, *rest: Any) -> Tensor:
    call = Transform(*rest)
    order = [0, *(dim + 1 for dim in call.order)] if call.order else []
    return transform(x, factor, *call._replace(dims=[dim + 1 for dim in call.dims], order=order))


transform = define(
    "transform(Tensor x, Tensor? factor, str kind, bool inverse, int[] dims, SymInt[] lengths,"
    " SymInt[] kept, float power, float edge, bool is_factor_last, ScalarType dtype, int[] order)"
    " -> Tensor",
    hidden_from_dynamo(_run),
    _fake,
)
register_derivatives(transform, adjoints)
register_batching(transform, _batched)


def apply(
    x: Tensor,
    kind: str,
    inverse: bool,
    dims: Sequence[int],
    lengths: Sequence[Size],
    power: float,
    dtype: torch.dtype,
    *,
    edge: float = 0,
    factor: Tensor | None = None,
    order: Sequence[int] = (),
) -> Tensor:
    """A whole transform of an input that may be longer or shorter than `lengths`."""
    if kind.startswith("d"):
        if x.is_complex():
            parts = torch.view_as_real(x.resolve_conj())
            real = torch.view_as_real(x.new_empty(0, dtype=dtype)).dtype
            return torch.view_as_complex(
                apply(parts, kind, inverse, dims, lengths, power, real, edge=edge)
            )
        if inverse:
            kind, inverse = TRANSPOSES.get(kind, kind), False
    for dim, length in zip(dims, side_lengths(kind, lengths, is_output=False), strict=True):
        if x.shape[dim] > length:
            x = x.narrow(dim, 0, length)
    kept = side_lengths(kind, lengths, is_output=True)
    call = Transform(kind, inverse, dims, lengths, kept, power, edge, False, dtype, list(order))
    return transform(x, factor, *call)
