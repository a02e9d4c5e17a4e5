"""Turning a transform, a product and the inverse transform into one convolution.

The first transform may have other readers, as it has in training, where the filter's gradient needs
it. It then stays for them. A convolution still reads no more than the inverse transform would.
"""

import functools
from collections.abc import Callable
from typing import Any

from torch.fx import Node

from .._recipes import Recipe, Side, side_lengths
from .._tensors import arithmetic_type
from .fused import Call, call_of, fused
from .graphs import Builder, are_same, aten, is_tensor, original, prims, value
from .operations import operation_of

# The kind and the direction of a first transform, by those of the second.
_FIRST = {("c2c", True): ("c2c", False), ("c2r", True): ("r2c", False)}


def _factors(each: Any, precision: str) -> list[Any]:
    """The nodes and numbers whose product it is, as far as nothing else reads the products."""
    operation = operation_of(each, precision) if is_tensor(each) and len(each.users) == 1 else None
    if operation and operation.name == "mul":
        return [factor for term in operation.arguments for factor in _factors(term, precision)]
    if operation and operation.name == "div":
        dividend, divisor = operation.arguments
        if not isinstance(divisor, Node) and divisor != 0:
            return [*_factors(dividend, precision), 1 / divisor]
    return [each]


def _is_bare(recipe: Recipe, side: Side, is_output: bool) -> bool:
    lengths = side_lengths(recipe.kind, recipe.lengths, is_output)
    return not side.stages and [window.points for window in side.windows] == lengths


def _is_undone_by(first: Call, second: Recipe) -> bool:
    """Comparing the lengths may add a guard, such as that a signal's is even."""
    recipe = first.recipe
    if (recipe.kind, recipe.inverse) != _FIRST[second.kind, second.inverse]:
        return False
    is_real = not value(first.source).is_complex()
    return (
        is_real == (recipe.kind == "r2c")  # a convolution is real on both sides, or on neither
        and (recipe.precision, recipe.edge, recipe.dims)
        == (second.precision, second.edge, second.dims)
        and recipe.lengths == second.lengths
        and _is_bare(recipe, recipe.store, is_output=True)
    )


def _spectrum(builder: Builder, factors: list[Any], precision: str) -> tuple[str, Node]:
    """The kind of problem, and what it takes as its spectrum. `corr` conjugates that for free."""
    if len(factors) == 1 and original(factors[0]).target is aten._conj.default:
        return "corr", original(factors[0]).args[0]

    def exact(node: Node) -> Node:
        dtype = arithmetic_type(precision, value(node).is_complex())
        is_exact = value(node).dtype == dtype
        return node if is_exact else builder.call(prims.convert_element_type.default, node, dtype)

    tensors = [exact(factor) for factor in factors if is_tensor(factor)]
    numbers = [factor for factor in factors if not is_tensor(factor)]
    product = functools.reduce(lambda a, b: builder.call(aten.mul.Tensor, a, b), tensors + numbers)
    return "conv", product


def convolution_ending_at(node: Node, can_read: Callable[[Node], bool]) -> Call | None:
    second, product, last_operands = call_of(node)
    if (second.kind, second.inverse) not in _FIRST or not _is_bare(second, second.load, False):
        return None
    factors = _factors(product, second.precision)
    for index, factor in enumerate(factors):
        others = factors[:index] + factors[index + 1 :]
        if not (
            is_tensor(factor) and original(factor).target is fused and any(map(is_tensor, others))
        ):
            continue
        first = call_of(original(factor))
        is_exact = value(factor).dtype == arithmetic_type(second.precision, is_complex=True)
        is_whole = are_same(value(factor).shape, value(product).shape)
        if (
            first.operands
            or last_operands
            or not (is_exact and is_whole and can_read(first.source))
        ):
            continue
        if _is_undone_by(first, second):
            kind, spectrum = _spectrum(Builder(node), others, second.precision)
            # A convolution divides by its period, and the two transforms' weights cancel.
            power = first.recipe.power + second.power + 1
            load = first.recipe.load
            recipe = second._replace(kind=kind, inverse=False, load=load, power=power, edge=0)
            return Call(recipe, first.source, [spectrum])
    return None
