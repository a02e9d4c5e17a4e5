"""The operators on complex tensors that can be written on real and imaginary parts, and how."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch.fx import Node
from torch.fx.experimental.symbolic_shapes import free_unbacked_symbols, statically_known_true

from .graphs import Builder, argument, aten, is_dense, is_same, is_tensor, is_view, value

# These treat both parts alike.
_LINEAR = (
    aten.permute.default,
    aten.slice.Tensor,
    aten.select.int,
    aten.unsqueeze.default,
    aten.squeeze.dim,
    aten.squeeze.dims,
    aten.expand.default,
    aten.view.default,
    aten.constant_pad_nd.default,
    aten.neg.default,
    aten.add.Tensor,
    aten.sub.Tensor,
    aten.sum.dim_IntList,
)
_COPIES = (aten.alias.default, aten.clone.default)
_MATRIX_PRODUCTS = (aten.mm.default, aten.bmm.default)
_OTHERS = (aten._conj.default, aten.mul.Tensor, aten.cat.default)
_WITH_RULES = (*_LINEAR, *_COPIES, *_MATRIX_PRODUCTS, *_OTHERS)
# A matrix product becomes a plain sum of products. This many take an H200 about 40 µs, and beyond
# that cuBLAS is worth its calls.
_MOST_PRODUCTS = 1 << 22
_MOST_JOINED = 8


class Parts(NamedTuple):
    real: Node
    imaginary: Node


def complex_inputs(node: Node) -> list[Node]:
    return [each for each in node.all_input_nodes if is_tensor(each) and value(each).is_complex()]


def _suits_arguments(node: Node) -> bool:
    target, dtype = node.target, value(node).dtype
    if node.kwargs and target not in _COPIES:
        return False
    if target is aten.mul.Tensor:
        return bool(complex_inputs(node)) and all(
            value(each).dtype in (dtype, dtype.to_real())
            if is_tensor(each)
            else isinstance(each, int | float)
            for each in node.args
        )
    if any(value(each).dtype != dtype for each in filter(is_tensor, node.all_input_nodes)):
        return False
    if target in (aten.add.Tensor, aten.sub.Tensor):
        return all(map(is_tensor, node.args))
    if target is aten.constant_pad_nd.default:
        return is_same(argument(node, 2, 0), 0)
    if target is aten.cat.default:
        return len(node.args[0]) <= _MOST_JOINED
    if target in _MATRIX_PRODUCTS:
        products = value(node).numel() * value(node.args[0]).shape[-1]
        return bool(statically_known_true(products <= _MOST_PRODUCTS))
    return True


def has_rule(node: Node) -> bool:
    if node.target not in _WITH_RULES or not is_tensor(node):
        return False
    result = value(node)
    tensors = [result, *value(list(filter(is_tensor, node.all_input_nodes)))]
    is_odd = any(
        x.is_neg() or x.device != result.device or free_unbacked_symbols(x) or is_same(x.numel(), 0)
        for x in tensors
    )
    if is_odd or result.dtype not in (torch.complex64, torch.complex128):
        return False
    return (is_view(node) or is_dense(result)) and _suits_arguments(node)


def joined(builder: Builder, pieces: Sequence[Node], dim: int) -> Node:
    """As `cat`, but always fused into its readers. For `cat` Inductor may copy each piece."""
    dim %= value(pieces[0]).dim()
    start, *sizes = (value(piece).shape[dim] for piece in pieces)
    margins = [0, 0] * (value(pieces[0]).dim() - dim - 1) + [0, sum(sizes)]
    whole = builder.call(aten.constant_pad_nd.default, pieces[0], margins)
    for piece, size in zip(pieces[1:], sizes, strict=True):
        whole = builder.call(aten.slice_scatter.default, whole, piece, dim, start, start + size)
        start += size
    return whole


def _alike(builder: Builder, target: Any, arguments: Any, parts: Mapping[Node, Parts]) -> Parts:
    """The operator on the real parts of its complex arguments, and on their imaginary parts."""

    def on_part(index: int) -> Node:
        own = torch.fx.node.map_arg(arguments, lambda a: parts[a][index] if a in parts else a)
        return builder.call(target, *own)

    return Parts(on_part(0), on_part(1))


def _product(builder: Builder, a: Parts, b: Parts) -> Parts:
    def times(x: Node, y: Node) -> Node:
        return builder.call(aten.mul.Tensor, x, y)

    return Parts(
        builder.call(aten.sub.Tensor, times(a.real, b.real), times(a.imaginary, b.imaginary)),
        builder.call(aten.add.Tensor, times(a.real, b.imaginary), times(a.imaginary, b.real)),
    )


def _matrix_product(builder: Builder, a: Parts, b: Parts) -> Parts:
    def each(target: Any, given: Parts, *rest: Any) -> Parts:
        return Parts(*(builder.call(target, part, *rest) for part in given))

    rows, columns = each(aten.unsqueeze.default, a, -1), each(aten.unsqueeze.default, b, -3)
    return each(aten.sum.dim_IntList, _product(builder, rows, columns), [-2])


def parts_of(builder: Builder, node: Node, parts: Mapping[Node, Parts]) -> Parts:
    """Of a node that has a rule. `parts` has those of its complex inputs."""
    target = node.target
    if target in _COPIES:
        return parts[node.args[0]]
    if target is aten._conj.default:
        real, imaginary = parts[node.args[0]]
        return Parts(real, builder.call(aten.neg.default, imaginary))
    if target is aten.cat.default:
        by_part = zip(*(parts[each] for each in node.args[0]), strict=True)
        return Parts(*(joined(builder, pieces, argument(node, 1, 0)) for pieces in by_part))
    if target in _MATRIX_PRODUCTS:
        return _matrix_product(builder, *(parts[each] for each in node.args))
    if target is aten.mul.Tensor and all(each in parts for each in node.args):
        return _product(builder, *(parts[each] for each in node.args))
    # The parts need not lie as the tensor does, so a view of them may have to be a copy.
    target = aten.reshape.default if target is aten.view.default else target
    return _alike(builder, target, node.args, parts)
