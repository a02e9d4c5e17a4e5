"""The arrays that a problem takes and gives, as the C library lays them out."""

from typing import NamedTuple

from . import _native
from ._forms import Form, dtype_of
from ._places import Extras

# These may hold a `?`, or depend on one, and change neither a side's planes nor its axes.
_BATCH_WORDS = ("batch=", "in-strides=", "out-strides=", "in-place", "signal=", "hop=", "pad=")


def side_form(problem: str, is_output: bool, count: int = -1, late: Extras = ()) -> Form:
    """One plane of a side, batch first. A complex integer or half is a last dimension of 2."""
    scalar, is_complex, planes, shape, strides = _native.layout(problem, is_output, count, late)
    if not is_complex or planes == 2:
        return Form(dtype_of(scalar, False), shape, strides)
    if scalar in ("f32", "f64"):
        return Form(dtype_of(scalar, True), shape, strides)
    return Form(dtype_of(scalar, False), (*shape, 2), (*(2 * stride for stride in strides), 1))


class Binding(NamedTuple):
    items: int  # the outermost batch count
    late: Extras
    source: Form  # as the problem wants it
    result: Form


class Signature:
    def __init__(self, problem: str) -> None:
        """`problem` is canonical."""
        self.problem = problem
        self.words = dict(word.partition("=")[::2] for word in problem.split())
        if not self.words.keys().isdisjoint(("arena", "in-blocks", "out-blocks")):
            raise NotImplementedError("an array cannot stand for an arena or for blocks")
        single = " ".join(word for word in problem.split() if not word.startswith(_BATCH_WORDS))
        layouts = [_native.layout(single, is_output, -1, ()) for is_output in (False, True)]
        forms = [side_form(single, is_output) for is_output in (False, True)]
        self.planes = [layout[2] for layout in layouts]
        self._pairs = [len(forms[side].shape) - len(layouts[side][3]) for side in (0, 1)]
        self._rank = len(forms[0].shape) - 1
        self._batch = self.words.get("batch", "1").split("x")

    def bind(self, given: Form, out: Form | None) -> Binding:
        """Reads the count and every `?` off the arrays. An input may lack a batch of one."""
        is_bare = len(self._batch) == 1 and len(given.shape) == self._rank
        if not is_bare and len(given.shape) != len(self._batch) + self._rank:
            raise ValueError(f"an array of shape {given.shape} does not suit {self.problem}")
        items = 1 if is_bare else given.shape[0]
        late = [(f"batch{d}", given.shape[d]) for d, n in enumerate(self._batch) if n == "?"]
        if self.words.get("signal") == "?":
            late.append(("signal", given.shape[-1 - self._pairs[0]]))
        late += self._late_strides("in", given, self._pairs[0])
        if out is not None:
            late += self._late_strides("out", out, self._pairs[1])
        elif "?" in self.words.get("out-strides", "") and "in-place" not in self.words:
            raise ValueError("a problem with a ? among its out-strides needs `out`")
        source, result = (
            Form(form.dtype, form.shape[is_bare:], form.strides[is_bare:])
            for form in (
                side_form(self.problem, side, items, tuple(late)) for side in (False, True)
            )
        )
        if given.dtype != source.dtype:
            raise TypeError(f"{self.problem} takes {source.dtype}, not {given.dtype}")
        if given.shape != source.shape:
            raise ValueError(f"{self.problem} takes the shape {source.shape}, not {given.shape}")
        return Binding(items, tuple(late), source, result)

    def _late_strides(self, side: str, form: Form, pairs: int) -> list[tuple[str, int]]:
        listed = self.words.get(f"{side}-strides", "").split(",")
        strides = [stride >> pairs for stride in form.strides[: len(form.strides) - pairs]]
        strides = ([0] * len(listed) + strides)[-len(listed) :]  # a missing batch never moves
        return [(f"{side}_stride{d}", strides[d]) for d, word in enumerate(listed) if word == "?"]
