"""Overlap-save for plans that convolve only one period: those of general kernels, and of streams.

The signal is copied between zeros. Its overlapping segments are then a batch of `valid`
convolutions, whose results lie end to end.
"""

from collections.abc import Sequence
from typing import NamedTuple

from .._forms import Form, dense_form, with_length
from .._places import Place
from .._types import Array


def _lead(kind: str, mode: str, taps: int) -> int:
    """How many points before the signal's first one the first result depends on."""
    if mode == "same":
        return taps // 2
    return 0 if mode == "valid" or (mode, kind) == ("circular", "corr") else taps - 1


class Segments(NamedTuple):
    axis: int
    segment_count: int
    hop: int
    samples: int
    lead: int  # the points that are put before the signal
    wrapped: int  # how many of those and of the ones after it are its other end, and not zeros
    padded: Form  # what the launch reads
    joined: Form  # what it writes: whole segments, and so more than the result
    result: Form

    def pad(self, place: Place, signal: Array, before: Array = 0) -> Array:
        padded = place.empty(self.padded)
        end = self.lead + self.samples
        place.assign(self._part(padded, self.lead, end), signal)
        place.assign(self._part(padded, end, None), 0)
        if self.wrapped:
            # Before the signal goes its end, or else after it goes its start.
            to, source = (0, self.samples) if self.lead else (self.samples, 0)
            values = self._part(padded, source, source + self.wrapped)
            place.assign(self._part(padded, to, to + self.wrapped), values)
        else:
            place.assign(self._part(padded, 0, self.lead), before)
        return padded

    def last_samples(self, place: Place, padded: Array) -> Array:
        """What goes before the samples that follow these."""
        part = self._part(padded, self.samples, self.samples + self.lead)
        return place.copy(part, dense_form(self.padded.dtype, part.shape))

    def trim(self, place: Place, joined: Array) -> Array:
        return place.copy(self._part(joined, 0, self.result.shape[self.axis]), self.result)

    def _part(self, array: Array, start: int, stop: int | None) -> Array:
        return array[(slice(None),) * self.axis + (slice(start, stop),)]


def segments_of(
    kind: str, mode: str, samples: int, taps: int, period: int, result: Form, order: Sequence[int]
) -> Segments:
    """`order` lists the dimensions from the outermost, and ends with the axis."""
    axis = order[-1]
    hop = (period - taps + 1) // 2 * 2  # even, so that kernels can load reals in pairs
    count = -(-result.shape[axis] // hop)

    def form_of(length: int) -> Form:
        return dense_form(result.dtype, with_length(result.shape, axis, length), order)

    return Segments(
        axis=axis,
        segment_count=count,
        hop=hop,
        samples=samples,
        lead=_lead(kind, mode, taps),
        wrapped=taps - 1 if mode == "circular" else 0,
        padded=form_of((count - 1) * hop + period),
        joined=form_of(count * hop),
        result=result,
    )
