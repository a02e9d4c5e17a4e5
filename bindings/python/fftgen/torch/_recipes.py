"""A recipe: one transform, with the work that is fused onto its load and its store.

Every operator runs as a recipe. Values take this path, which is a problem's own:

    input -> load stages and padding -> transform -> store stages and cut -> result
"""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from .._problems import logical_points

Size: TypeAlias = Any  # an int, or while PyTorch traces a program a SymInt
# An operation's name and its arguments. `_pointwise` lists them.
Step: TypeAlias = tuple[Any, ...]

# A real, cosine or sine transform counts some end points once, and all other points twice. These
# are those ends, as indices, of its input and of its output.
_ENDS: dict[str, tuple[tuple[int, ...], tuple[int, ...]]] = {
    "r2c": ((), (0, -1)),
    "c2r": ((0, -1), ()),
    "dct1": ((0, -1), (0, -1)),
    "dct2": ((), (0,)),
    "dct3": ((0,), ()),
    "dst2": ((), (-1,)),
    "dst3": ((-1,), ()),
}
# The kind whose matrix is the transpose, but for the weights of those ends. Any other is its own.
TRANSPOSES = {"r2c": "c2r", "dct2": "dct3", "dst2": "dst3"}
TRANSPOSES |= {transpose: kind for kind, transpose in TRANSPOSES.items()}


class Window(NamedTuple):
    """The stored part of an axis: from `start` up to `stop`, and then the last `tail` points."""

    start: Size
    stop: Size
    tail: Size = 0

    @property
    def points(self) -> Size:
        return self.stop - self.start + self.tail


class Stage(NamedTuple):
    """A pointwise function, or a shift."""

    steps: tuple[Step, ...] = ()
    shifts: tuple[Size, ...] = ()  # how far values move up each axis, round the end
    is_stored: bool = True  # whether it meets just the windows' points, or those of whole axes


class Side(NamedTuple):
    windows: tuple[Window, ...]
    stages: tuple[Stage, ...] = ()  # in the order that values pass through them


class Recipe(NamedTuple):
    """A convolution is circular, and its first operand is the filter's spectrum."""

    kind: str  # as in a problem
    inverse: bool
    precision: str
    dims: tuple[int, ...]  # a real transform halves the last
    lengths: tuple[Size, ...]
    load: Side
    store: Side
    dtype: str  # of the result
    power: float = 0  # the result is scaled by the number of points to this power
    # The input's ends weigh 2 ** edge, and the output's 2 ** -edge. So 0 is the plain transform,
    # 0.5 is SciPy's `orthogonalize`, and 1 is the adjoint of the plain transform in TRANSPOSES.
    edge: float = 0
    order: tuple[int, ...] = ()  # the result's dimensions from the outermost; () is row-major
    is_fixed: bool = False  # whether its shapes never change, so that compiling always pays

    @property
    def is_convolution(self) -> bool:
        return self.kind in ("conv", "corr")

    def has_complex_side(self, is_output: bool, is_real_input: bool) -> bool:
        """Whether the transform itself gives, or takes, complex values."""
        if self.is_convolution:
            return not is_real_input
        return self.kind in ("c2c", "r2c" if is_output else "c2r")

    def result_shape(self, source: Sequence[Size]) -> list[Size]:
        shape = list(source)
        for dim, window in zip(self.dims, self.store.windows, strict=True):
            shape[dim] = window.points
        return shape

    def scale(self) -> float:
        # What the ends' weights leave over: half a spectrum's other points count twice.
        gain = {"r2c": 2.0, "c2r": 0.5}.get(self.kind, 1.0) ** self.edge
        return float(gain * logical_points(self.kind, self.lengths) ** self.power)

    def weighted_ends(self, is_output: bool) -> tuple[float, list[tuple[int, int]]]:
        """The weight of one side's ends, and each of them as an axis and an index."""
        ends = _ENDS.get(self.kind, ((), ()))[is_output] if self.edge else ()
        lengths = dict(enumerate(side_lengths(self.kind, self.lengths, is_output)))
        if self.kind in ("r2c", "c2r"):
            last = len(lengths) - 1
            lengths = {last: lengths[last]}
            if self.lengths[-1] % 2:  # there is no Nyquist frequency
                ends = ends[:1]
        weight = 2.0 ** (-self.edge if is_output else self.edge)
        return weight, [(axis, end % n) for axis, n in lengths.items() for end in ends]


def side_lengths(kind: str, lengths: Sequence[Size], is_output: bool) -> list[Size]:
    """The lengths of the input's or the output's whole axes."""
    if kind == ("r2c" if is_output else "c2r"):
        return [*lengths[:-1], lengths[-1] // 2 + 1]
    return list(lengths)


def leading(counts: Sequence[Size]) -> tuple[Window, ...]:
    return tuple(Window(0, count) for count in counts)


def encode(recipe: Recipe) -> tuple[str, list[Size]]:
    """As an operator's arguments: a text, and the symbolic sizes that it refers to."""
    sizes: list[Size] = []

    def refer(size: Size) -> dict[str, int]:
        sizes.append(size)
        return {"size": len(sizes) - 1}

    return json.dumps(recipe, default=refer, separators=(",", ":")), sizes


def _decode_side(listed: Any) -> Side:
    windows, stages = listed
    return Side(
        tuple(Window(*window) for window in windows),
        tuple(Stage(tuple(map(tuple, steps)), tuple(by), stored) for steps, by, stored in stages),
    )


def decode(text: str, sizes: Sequence[Size]) -> Recipe:
    listed = Recipe(*json.loads(text, object_hook=lambda reference: sizes[reference["size"]]))
    return listed._replace(
        dims=tuple(listed.dims),
        lengths=tuple(listed.lengths),
        load=_decode_side(listed.load),
        store=_decode_side(listed.store),
        order=tuple(listed.order),
    )
