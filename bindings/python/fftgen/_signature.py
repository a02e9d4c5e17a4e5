"""The arrays that a problem takes and gives, as the C library lays them out."""

import functools
from typing import NamedTuple

from . import _native
from ._forms import PACKED, Form, dtype_of
from ._places import Extras
from ._recent import MOST_ENTRIES


def _has_pairs(scalar: str, is_complex: int, planes: int) -> bool:
    """Whether a side's array has a last dimension of 2, for want of a complex type to give it."""
    return bool(is_complex) and planes == 1 and scalar not in ("f32", "f64", *PACKED)


def side_form(problem: str, is_output: bool, count: int = -1, late: Extras = ()) -> Form:
    """One plane of a side, batch first. A complex integer or half is a last dimension of 2."""
    scalar, is_complex, planes, shape, strides = _native.layout(problem, is_output, count, late)
    if _has_pairs(scalar, is_complex, planes):
        return Form(dtype_of(scalar, False), (*shape, 2), (*(2 * stride for stride in strides), 1))
    return Form(dtype_of(scalar, bool(is_complex) and planes == 1), shape, strides)


class Binding(NamedTuple):
    items: int  # the outermost batch count
    late: Extras
    source: Form  # as the problem wants it
    result: Form


class _Side:
    """What is known of the input or the output before any `?` has its value."""

    def __init__(self, problem: str, name: str) -> None:
        scalar, is_complex, planes, dims, batch_dims, has_blocks = _native.storage(
            problem, name == "out"
        )
        self.name = name
        self.planes = planes
        self.dims = dims  # without the dimension of pairs
        self.batch_dims = batch_dims
        self.has_pairs = _has_pairs(scalar, is_complex, planes)
        self.has_blocks = has_blocks

    def strides(self, form: Form) -> list[int]:
        """An array's strides as the problem counts them. A batch that it lacks has the stride 0."""
        strides = list(form.strides)
        if self.has_pairs:
            strides = [stride // 2 for stride in strides[:-1]]
        return [0] * (self.dims - len(strides)) + strides


class Signature:
    def __init__(self, problem: str) -> None:
        self.problem = problem
        self.in_place, is_arena, self._has_batch, self._arguments = _native.describe(problem)
        self._in, self._out = _Side(problem, "in"), _Side(problem, "out")
        if is_arena or self._in.has_blocks or self._out.has_blocks:
            raise NotImplementedError("an array cannot stand for an arena or for blocks")
        self.planes = self._in.planes, self._out.planes

    def bind(self, given: Form, out: Form | None) -> Binding:
        """Reads the count and every `?` off the arrays. An input may lack a batch of one."""
        shape = given.shape[:-1] if self._in.has_pairs else given.shape
        is_bare = self._in.batch_dims == 1 and len(shape) == self._in.dims - 1
        if is_bare:
            shape = (1, *shape)
        if len(shape) != self._in.dims:
            raise ValueError(f"an array of shape {given.shape} does not suit {self.problem}")
        late = self._late(shape, given, out)
        source, result = (side_form(self.problem, side, shape[0], late) for side in (False, True))
        if is_bare:
            source, result = _without_batch(source), _without_batch(result)
        if given.dtype != source.dtype:
            raise TypeError(f"{self.problem} takes {source.dtype}, not {given.dtype}")
        if given.shape != source.shape:
            raise ValueError(f"{self.problem} takes the shape {source.shape}, not {given.shape}")
        return Binding(shape[0], late, source, result)

    def _late(self, shape: tuple[int, ...], given: Form, out: Form | None) -> Extras:
        """Names all that the arrays tell, as the C interface does, and keeps what has a `?`."""
        known = {f"batch{d}": extent for d, extent in enumerate(shape)}
        # Where frames are added up into a signal, the output has the fewer dimensions.
        side, signal = (self._out, out) if self._out.dims < self._in.dims else (self._in, given)
        if signal is not None:
            known["signal"] = signal.shape[-2 if side.has_pairs else -1]
        elif "signal" in self._arguments:
            raise ValueError("a problem that adds frames up into `signal=?` needs `out`")
        for side, form in ((self._in, given), (self._out, out)):
            if form is not None:
                listed = side.strides(form)[0 if self._has_batch else 1 :]
                known |= {f"{side.name}_stride{d}": stride for d, stride in enumerate(listed)}
        # In place, the library takes the input's strides for the output's.
        if out is None and not self.in_place and not known.keys() >= set(self._arguments):
            raise ValueError("a problem with a ? among its out-strides needs `out`")
        return tuple((name, known[name]) for name in self._arguments if name in known)


def _without_batch(form: Form) -> Form:
    return Form(form.dtype, form.shape[1:], form.strides[1:])


signature = functools.lru_cache(MOST_ENTRIES)(Signature)
