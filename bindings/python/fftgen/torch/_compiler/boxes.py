"""Following parts of tensors through slices, padding, and assignments to slices.

This finds the windows of a transform: outside them its input is zero, or its output is not read.
Comparing two symbolic sizes with < adds a guard, so a program is compiled again if one should fail.
"""

import functools
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from torch.fx import Node

from .._recipes import Size, Window
from .graphs import Builder, are_same, argument, aten, can_be_replaced, is_same, is_tensor, value

Range: TypeAlias = tuple[Size, Size]  # a start and a stop
Box: TypeAlias = tuple[Range, ...]  # along every dimension

_END = 2**63 - 1  # as a slice's stop
_MOST_PIECES = 16
# Operators that only move values, or like the last take only a shape.
_MOVES = (
    aten.slice.Tensor,
    aten.slice_scatter.default,
    aten.copy.default,
    aten.alias.default,
    aten.new_empty_strided.default,
)


class Piece(NamedTuple):
    """The part `taken` of `source` lies at `box` in some other tensor."""

    box: Box
    source: Node
    taken: Box


def whole(node: Node) -> Box:
    return tuple((0, size) for size in value(node).shape)


def is_same_box(a: Box, b: Box) -> bool:
    return all(map(are_same, a, b))


def _with_range(box: Box, dim: int, start: Size, stop: Size) -> Box:
    return (*box[:dim], (start, stop), *box[dim + 1 :])


def _moved(box: Box, offsets: Sequence[Size]) -> Box:
    return tuple((start + by, stop + by) for (start, stop), by in zip(box, offsets, strict=True))


def _sliced(node: Node, first: int) -> tuple[int, Size, Size] | None:
    """The dimension and the range of a slice or a scatter, whose arguments begin at `first`."""
    shape = value(node.args[0]).shape
    dim = argument(node, first, 0) % len(shape)
    if not is_same(argument(node, first + 3, 1), 1):
        return None

    def clamped(index: Size) -> Size:
        if is_same(index, _END):
            return shape[dim]
        return max(index + shape[dim], 0) if index < 0 else min(index, shape[dim])

    start = clamped(argument(node, first + 1, 0))
    return dim, start, max(start, clamped(argument(node, first + 2, _END)))


def _along(dim: int, offset: Size, rank: int) -> list[Size]:
    return [offset if each == dim else 0 for each in range(rank)]


def _placed(node: Node, offsets: Sequence[Size], box: Box) -> list[Piece]:
    """The pieces within `box` of a tensor that holds `node` from `offsets` on."""
    own = _moved(box, [-offset for offset in offsets])
    sizes = value(node).shape
    met = tuple((max(a, 0), min(b, n)) for (a, b), n in zip(own, sizes, strict=True))
    return [piece._replace(box=_moved(piece.box, offsets)) for piece in pieces(node, met)]


def _is_alike(node: Node, other: object) -> bool:
    if not is_tensor(other):
        return False
    a, b = value(node), value(other)
    return a.dtype == b.dtype and a.device == b.device and are_same(a.shape, b.shape)


def _has_zeros(node: Node) -> bool:
    padding = (aten.slice_scatter.default, aten.constant_pad_nd.default, aten.full.default)
    return node.target in padding or _is_sum_of_padded(node)


def _is_sum_of_padded(node: Node) -> bool:
    """Autograd adds up such tensors for the gradient of one that was sliced several times."""
    if node.target is not aten.add.Tensor or node.kwargs:
        return False
    return all(_is_alike(node, term) and _has_zeros(term) for term in node.args)


def _parts(node: Node, box: Box) -> list[Piece] | None:
    """None if the operator is not one that moves values."""
    target, rank = node.target, len(box)
    if target is aten.full.default:
        return [] if isinstance(node.args[1], int | float) and node.args[1] == 0 else None
    if target is aten.alias.default:
        return pieces(node.args[0], box)
    if target is aten.copy.default and _is_alike(node, node.args[1]):
        return pieces(node.args[1], box)
    if _is_sum_of_padded(node):
        return pieces(node.args[0], box) + pieces(node.args[1], box)
    if target is aten.slice.Tensor and (sliced := _sliced(node, 1)):
        dim, start, _ = sliced
        return _placed(node.args[0], _along(dim, -start, rank), box)
    if target is aten.slice_scatter.default and (sliced := _sliced(node, 2)):
        dim, start, stop = sliced
        base, source = node.args[:2]
        if value(source).dtype != value(base).dtype:
            return None
        first, end = box[dim]
        before = pieces(base, _with_range(box, dim, first, min(end, start)))
        after = pieces(base, _with_range(box, dim, max(first, stop), end))
        return before + _placed(source, _along(dim, start, rank), box) + after
    if target is aten.constant_pad_nd.default and is_same(argument(node, 2, 0), 0):
        leading = list(argument(node, 1)[::2])[::-1]
        return _placed(node.args[0], [0] * (rank - len(leading)) + leading, box)
    if target is aten.cat.default:
        return _concatenated(node, box)
    return None


def _concatenated(node: Node, box: Box) -> list[Piece] | None:
    parts = node.args[0]
    if any(
        (value(part).dtype, value(part).dim()) != (value(node).dtype, len(box)) for part in parts
    ):
        return None
    dim, start, found = argument(node, 1, 0) % len(box), 0, []
    for part in parts:
        found += _placed(part, _along(dim, start, len(box)), box)
        start += value(part).shape[dim]
    return found


def pieces(node: Node, box: Box) -> list[Piece]:
    """Within `box` the tensor is the sum of these, each between zeros."""
    if any(start >= stop for start, stop in box):
        return []
    parts = _parts(node, box)
    return [Piece(box, node, box)] if parts is None or len(parts) > _MOST_PIECES else parts


def readers(node: Node) -> dict[Node, Box] | None:
    """If the tensor is read only through slices, those and the part of it that each one is."""

    def as_slice(each: Node) -> dict[Node, Box] | None:
        if each.target is not aten.slice.Tensor or not can_be_replaced(each):
            return None
        found = pieces(each, whole(each))
        if len(found) != 1 or found[0].source is not node:
            return None
        return {each: found[0].taken} if is_same_box(found[0].box, whole(each)) else None

    @functools.cache
    def through_users(each: Node) -> dict[Node, Box] | None:
        found: dict[Node, Box] = {}
        for user in each.users:
            further = (through_users(user) or as_slice(user)) if user.target in _MOVES else None
            if further is None:
                return None
            found |= further
        return found

    return through_users(node)


def window_around(ranges: Sequence[Range], length: Size) -> Window:
    """The least that holds them all, on an axis of this length."""
    heads = [stop for start, stop in ranges if is_same(start, 0)]
    tails = [start for start, stop in ranges if is_same(stop, length) and not is_same(start, 0)]
    if heads and tails and len(heads) + len(tails) == len(ranges):
        stop, restart = max(heads), min(tails)
        return Window(0, stop, length - restart) if stop < restart else Window(0, length)
    starts, stops = zip(*ranges, strict=True)
    return Window(min(starts), max(stops))


def stored_box(
    box: Box, dims: Sequence[int], windows: Sequence[Window], lengths: Sequence[Size]
) -> Box:
    """Where a part of the whole axes lies among the windows' points."""
    offsets = [0] * len(box)
    for dim, window, length in zip(dims, windows, lengths, strict=True):
        is_in_tail = not is_same(window.tail, 0) and not is_same(box[dim][0], 0)
        offsets[dim] = window.points - length if is_in_tail else -window.start
    return _moved(box, offsets)


def take(builder: Builder, node: Node, box: Box) -> Node:
    for dim, (wanted, present) in enumerate(zip(box, whole(node), strict=True)):
        if not are_same(wanted, present):
            node = builder.call(aten.slice.Tensor, node, dim, *wanted)
    return node


def _tiling_dim(parts: Sequence[Piece], shape: Sequence[Size]) -> int | None:
    """The dimension along which the pieces lie end to end and fill the shape, if there is one."""
    full = tuple((0, size) for size in shape)
    for dim, size in enumerate(shape):
        ranges = [(0, 0), *(piece.box[dim] for piece in parts), (size, size)]
        are_slabs = all(is_same_box(_with_range(piece.box, dim, 0, size), full) for piece in parts)
        if are_slabs and all(is_same(a[1], b[0]) for a, b in pairwise(ranges)):
            return dim
    return None


def assemble(builder: Builder, parts: Sequence[Piece], shape: Sequence[Size]) -> Node:
    """A tensor of this shape that is the sum of the pieces."""
    for ordered in (parts, parts[::-1]):  # a gradient's pieces come in reverse
        dim = _tiling_dim(ordered, shape)
        if dim is not None:
            taken = [take(builder, piece.source, piece.taken) for piece in ordered]
            return taken[0] if len(taken) == 1 else builder.call(aten.cat.default, taken, dim)

    def padded(piece: Piece) -> Node:
        margins = [
            (start, size - stop) for (start, stop), size in zip(piece.box, shape, strict=True)
        ]
        amounts = [amount for margin in reversed(margins) for amount in margin]
        return builder.call(aten.constant_pad_nd.default, take(builder, *piece[1:]), amounts)

    return functools.reduce(lambda a, b: builder.call(aten.add.Tensor, a, b), map(padded, parts))
