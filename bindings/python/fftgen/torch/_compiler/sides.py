"""Growing a transform's load backwards through the graph, and its store forwards."""

from collections.abc import Callable, Sequence

from torch.fx import Node

from .._recipes import Side, Size, Stage, side_lengths
from .._tensors import name_of
from . import boxes
from .fused import Call
from .graphs import (
    Builder,
    are_same,
    aten,
    can_be_replaced,
    is_same,
    is_tensor,
    order_of,
    symbols_of,
    value,
)
from .operations import shift_of
from .regions import Region, Rules, region_after, region_before, steps_of

_EXTRAS = 3  # on each side: a problem may have 8, and a convolution's spectrum is one
_MOST_STAGES = 8
_REAL_PART = Stage((("x",), ("real", 0)), is_stored=False)


class _Growth:
    """One side. `edge` is the tensor that it reads or writes so far, and its stages are listed
    from the transform outwards."""

    def __init__(
        self, call: Call, edge: Node, is_output: bool, can_read: Callable[[Node], bool]
    ) -> None:
        self.recipe = recipe = call.recipe
        self.source = call.source
        self.operands = call.operands  # one list, which both sides add to
        self.edge = edge
        self.windows, stages = recipe.store if is_output else recipe.load
        self.stages = list(stages if is_output else reversed(stages))
        self.lengths = side_lengths(recipe.kind, recipe.lengths, is_output)
        self.can_read = can_read
        is_real_input = not value(call.source).is_complex()
        self.is_complex = recipe.has_complex_side(is_output, is_real_input)
        self._extras = _EXTRAS - sum(
            step[0] == "operand" for stage in stages for step in stage.steps
        )

    def has_whole_axes(self) -> bool:
        is_whole = are_same([window.points for window in self.windows], self.lengths)
        return is_whole and not any(stage.is_stored for stage in self.stages)

    def rules(self, may_be_real: bool) -> Rules:
        return Rules(
            self.recipe.precision, self._extras, self.is_complex, may_be_real, self.can_read
        )

    def add_function(self, region: Region) -> None:
        self._extras -= len(region.extras())
        if steps := steps_of(region, self.operands):
            self.stages.append(Stage(steps, is_stored=not self.has_whole_axes()))

    def add_shift(self, node: Node) -> bool:
        """A kernel is compiled for its shifts, so one may not vary apart from the lengths."""
        dims, shift = self.recipe.dims, shift_of(node)
        if shift is None or shift[0] not in dims or not self.has_whole_axes():
            return False
        if not symbols_of(shift[1:]) <= symbols_of(self.lengths):
            return False
        follows_shift = self.stages and not self.stages[-1].steps
        amounts = list(self.stages.pop().shifts) if follows_shift else [0] * len(dims)
        amounts[dims.index(shift[0])] += shift[1]
        self.stages.append(Stage(shifts=tuple(amounts), is_stored=False))
        return True

    def narrow_to(self, parts: Sequence[boxes.Box]) -> list[boxes.Box] | None:
        """If smaller windows hold these parts of `edge`, takes them, and says where each then lies."""
        dims = self.recipe.dims
        if not parts or not all(is_same(w.start, 0) and is_same(w.tail, 0) for w in self.windows):
            return None
        axes = zip(dims, self.lengths, strict=True)
        windows = tuple(boxes.window_around([box[dim] for box in parts], n) for dim, n in axes)
        if all(map(are_same, windows, self.windows)):
            return None
        self.windows = windows
        return [boxes.stored_box(box, dims, windows, self.lengths) for box in parts]

    def stored_shape(self) -> list[Size]:
        return self.recipe._replace(store=Side(self.windows)).result_shape(value(self.edge).shape)


class _Load(_Growth):
    def take_function(self) -> bool:
        # A convolution of a real signal would be another problem.
        region = region_before(
            self.edge, self.rules(not (self.is_complex and self.recipe.is_convolution))
        )
        self.add_function(region)
        self.edge = region.x
        return bool(region.operations)

    def take_shift(self) -> bool:
        if not (
            shift_of(self.edge) and self.can_read(self.edge.args[0]) and self.add_shift(self.edge)
        ):
            return False
        self.edge = self.edge.args[0]
        return True

    def take_padding(self, builder: Builder) -> bool:
        """A function meets only stored points, so none may lie between padding and transform."""
        if any(stage.steps for stage in self.stages):
            return False
        pieces = boxes.pieces(self.edge, boxes.whole(self.edge))
        if not all(self.can_read(piece.source) for piece in pieces):
            return False
        places = self.narrow_to([piece.box for piece in pieces])
        if places is None:
            return False
        moved = [piece._replace(box=box) for piece, box in zip(pieces, places, strict=True)]
        self.edge = boxes.assemble(builder, moved, self.stored_shape())
        return True


class _Store(_Growth):
    slices: dict[Node, boxes.Box] | None = None  # the readers of a cut, if it has several
    _has_function = False

    def take_function(self) -> bool:
        region = region_after(self.edge, self.rules(may_be_real=True))
        if not region.operations:
            return False
        is_implied = self.is_complex and not value(self.edge).is_complex()
        if is_implied and not self._has_function:
            self.stages.append(_REAL_PART._replace(is_stored=not self.has_whole_axes()))
        self._has_function = True
        self.add_function(region)
        self.edge = region.result
        return True

    def _only_reader(self) -> Node | None:
        """If there is one, which takes the edge as its first argument and may be replaced."""
        readers = list(self.edge.users)
        if len(readers) != 1 or not is_tensor(readers[0]) or readers[0].args[0] is not self.edge:
            return None
        return readers[0] if can_be_replaced(readers[0]) else None

    def take_shift(self) -> bool:
        user = self._only_reader()
        if user is None or not self.add_shift(user):
            return False
        self.edge = user
        return True

    def take_permutation(self) -> bool:
        """As after `stft`. The inputs are permuted in its place, which copies nothing."""
        user = self._only_reader()
        if user is None or user.target is not aten.permute.default:
            return False
        builder, rank = Builder(user), value(user).dim()
        order = [dim % rank for dim in user.args[1]]

        def permuted(node: Node) -> Node:
            while value(node).dim() < rank:
                node = builder.call(aten.unsqueeze.default, node, 0)
            return builder.call(aten.permute.default, node, order)

        self.source = permuted(self.source)
        self.operands[:] = map(permuted, self.operands)
        self.recipe = self.recipe._replace(dims=tuple(map(order.index, self.recipe.dims)))
        self.edge = user
        return True

    def take_cut(self) -> bool:
        readers = (
            None if any(stage.is_stored for stage in self.stages) else boxes.readers(self.edge)
        )
        places = readers and self.narrow_to(list(readers.values()))
        if not (readers and places):
            return False
        (first, *others) = readers
        if not others and are_same(value(first).shape, self.stored_shape()):
            self.edge = first
            return True
        self.slices = dict(zip(readers, places, strict=True))
        return False


def grow(node: Node, call: Call, can_read: Callable[[Node], bool]) -> None:
    """Gives the readers of the node's result, or of a later one, a call that does more."""
    builder = Builder(node)
    load = _Load(call, call.source, False, can_read)
    while len(load.stages) < _MOST_STAGES:
        if not (load.take_shift() or load.take_padding(builder) or load.take_function()):
            break
    store = _Store(call._replace(source=load.edge), node, True, can_read)
    while len(store.stages) < _MOST_STAGES and not store.slices:
        if not (
            store.take_shift()
            or store.take_permutation()
            or store.take_cut()
            or store.take_function()
        ):
            break
    recipe = store.recipe._replace(
        load=Side(load.windows, tuple(reversed(load.stages))),
        store=Side(store.windows, tuple(store.stages)),
        dtype=name_of(value(store.edge).dtype),
        order=order_of(value(store.edge)),
    )
    result = Call(recipe, store.source, store.operands).emit(store.edge)
    if store.slices:
        parts = {each: boxes.take(Builder(each), result, box) for each, box in store.slices.items()}
    else:
        parts = {store.edge: result}
    for old, new in parts.items():
        old.replace_all_uses_with(new)
