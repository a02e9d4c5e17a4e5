"""Recognising ATen's nodes as the pointwise operations and the shifts that a kernel can do."""

import cmath
from collections.abc import Iterator
from typing import Any, NamedTuple

import torch
from torch.fx import Node

from ..._forms import SCALARS
from .._pointwise import OPERATIONS
from .._recipes import Size
from .._tensors import arithmetic_type, name_of
from .graphs import argument, aten, copied, is_same, is_tensor, prims, value

COMPARISONS = ("eq", "lt", "le", "gt", "ge")
_OVERLOADS = ("default", "Tensor", "Scalar", "Tensor_Scalar", "self")
_OTHER_NAMES = {"_conj": "conj", "conj_physical": "conj", "_neg_view": "neg"}
_EXPONENTS = range(-8, 9)


class Operation(NamedTuple):
    """`name` is one of OPERATIONS, or "number", or "same" for one that changes no value."""

    name: str
    arguments: tuple[Any, ...]  # nodes and numbers

    def inputs(self) -> list[Node]:
        return [each for each in self.arguments if is_tensor(each)]


def is_arithmetic(dtype: torch.dtype, precision: str) -> bool:
    return dtype in (arithmetic_type(precision), arithmetic_type(precision, is_complex=True))


def is_loadable(dtype: torch.dtype) -> bool:
    return name_of(dtype) in SCALARS


def _is_complex(each: Any) -> bool:
    return value(each).is_complex() if is_tensor(each) else isinstance(each, complex)


def _part_of(node: Node) -> Operation | None:
    """`real` and `imag` are a `select` of `view_as_real`."""
    if node.target is not aten.select.int or node.args[0].target is not aten.view_as_real.default:
        return None
    pairs, dim, index = node.args
    if dim % value(pairs).dim() != value(node).dim() or not isinstance(index, int):
        return None
    return Operation(("real", "imag")[index], pairs.args)


def users(node: Node) -> Iterator[Node]:
    """Its users as `operation_of` sees them."""
    for user in node.users:
        is_split = user.target is aten.view_as_real.default and all(map(_part_of, user.users))
        yield from user.users if is_split else [user]


def _cast(node: Node) -> Operation:
    source = node.args[0]
    change = _is_complex(node) - _is_complex(source)
    return Operation({1: "to_complex", 0: "same", -1: "real"}[change], (source,))


def _named(node: Node) -> Operation | None:
    if getattr(node.target, "namespace", None) != "aten" or node.kwargs:
        return None
    own = node.target.overloadpacket.__name__
    name = _OTHER_NAMES.get(own, own)
    if name not in OPERATIONS or node.target._overloadname not in _OVERLOADS:
        return None
    if not OPERATIONS[name].takes_complex and any(map(_is_complex, node.args)):
        return None
    if name != "pow":
        return Operation(name, node.args)
    base, exponent = node.args
    if not isinstance(exponent, int | float):
        return None
    if exponent == 0.5 and not _is_complex(base):
        return Operation("sqrt", (base,))
    return Operation(name, (base, int(exponent))) if exponent in _EXPONENTS else None


def _recognised(node: Node) -> Operation | None:
    if source := copied(node):
        return Operation("same", (source,))
    if node.target is aten.expand.default:
        return Operation("same", node.args[:1])
    if node.target is prims.convert_element_type.default:
        return _cast(node)
    if node.target in (aten.full.default, aten.scalar_tensor.default):
        number = node.args[-1]
        if isinstance(number, Node):
            return None
        return Operation("number", (complex(number) if _is_complex(node) else number,))
    return _part_of(node) or _named(node)


def _is_usable(each: Any, node: Node) -> bool:
    if is_tensor(each):
        return bool(value(each).device == value(node).device)
    if isinstance(each, Node):
        return isinstance(value(each), torch.SymInt)
    return isinstance(each, int | float | complex) and cmath.isfinite(each)


def operation_of(node: Node, precision: str, may_round: bool = False) -> Operation | None:
    """What the node does, if a kernel of this precision would get the same values.

    With `may_round` it may also be a cast to another floating type, which only a store can do.
    """
    operation = _recognised(node) if is_tensor(node) and node.op == "call_function" else None
    if operation is None or not all(_is_usable(each, node) for each in operation.arguments):
        return None
    dtype = value(node).dtype
    if operation.name in COMPARISONS:
        is_exact = all(is_arithmetic(value(each).dtype, precision) for each in operation.inputs())
    elif may_round and node.target is prims.convert_element_type.default:
        is_exact = is_loadable(dtype) and (dtype.is_floating_point or dtype.is_complex)
    else:
        is_exact = is_arithmetic(dtype, precision)
    return operation if is_exact else None


def shift_of(node: Node) -> tuple[int, Size] | None:
    """The dimension of a `roll`, and how far it moves values up. Inductor has decomposed it into
    x[..., (arange(n) + start) % n]."""
    if node.target is not aten.index.Tensor:
        return None
    *whole_dims, index = node.args[1]
    if any(whole_dims) or not index or index.target is not aten.fmod.Scalar:
        return None
    dim, offsets = len(whole_dims), index.args[0]
    if offsets.target is not aten.add.Tensor or offsets.kwargs or is_tensor(offsets.args[1]):
        return None
    count, length = offsets.args[0], value(node.args[0]).shape[dim]
    if not is_tensor(count) or count.target is not prims.iota.default:
        return None
    given = (
        argument(count, 0),
        argument(index, 1),
        *value([count.kwargs["start"], count.kwargs["step"]]),
    )
    if not all(map(is_same, given, (length, length, 0, 1))):
        return None
    return dim, length - argument(offsets, 1)
