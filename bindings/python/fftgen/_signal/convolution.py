"""From the forms of a signal and a filter to the launches that convolve them."""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from .. import _native
from .._cache import cache
from .._forms import Form, dense_form, dtype_of, stretched
from .._kernels import Kernels
from .._places import Extras, Launch, Operand, Place
from .._plan import launch_of
from .._problems import Dimension, batch_of, input_words, joined, layout_words
from .._signature import side_form
from .._types import Array
from .segments import Segments, segments_of

_ENDLESS = 1 << 26  # the length of signal that a stream's period is chosen for
_USUAL_SEGMENTS = 1024  # in a chunk, over all its rows, as far as the planner is concerned


def result_dtype(signal: Form, taps: Form) -> str:
    return dtype_of(max(signal.precision, taps.precision), signal.is_complex or taps.is_complex)


def shapes_of_one_rank(signal: Form, taps: Form) -> list[tuple[int, ...]]:
    """With ones before them, and at least one dimension."""
    rank = max(len(signal.shape), len(taps.shape), 1)
    return [(1,) * (rank - len(each.shape)) + each.shape for each in (signal, taps)]


class Request(NamedTuple):
    kind: str  # as in a problem
    mode: str
    dtype: str  # of the result
    taps: tuple[int, ...]  # the filter's shape, with as many dimensions as the result
    axes: tuple[int, ...]
    kernels: Kernels


class Convolution(NamedTuple):
    launch: Launch
    filter_launch: Launch
    filter_form: Form  # of the filter's own shape, laid out as its problem reads it
    spectrum_key: Hashable  # the same in two convolutions that can share a spectrum
    converted: Form | None = None  # what the signal must be copied to
    segments: Segments | None = None

    def run(self, place: Place, signal: Array, spectrum: Operand) -> Array:
        if self.segments:
            signal = self.segments.pad(place, signal)
        elif self.converted:
            signal = place.copy(signal, self.converted)
        return self.run_padded(place, signal, spectrum)

    def run_padded(self, place: Place, signal: Array, spectrum: Operand) -> Array:
        result = place.empty(self.launch.result)
        extras = (("spectrum", spectrum),)
        place.run(self.launch, extras, place.operand(signal), place.operand(result))
        return self.segments.trim(place, result) if self.segments else result


class _Planner:
    def __init__(self, place: Place, request: Request, signal: Form) -> None:
        self._device = place.device
        self._can_segment = place.can_assign
        self._request = request
        self._signal = signal
        taps = request.taps
        self._source = source = stretched(signal, taps)
        others = [d for d in source.order() if d not in request.axes]
        # Item t of the batch takes the filter t % channels, so those dimensions go innermost.
        channels = [d for d in others if taps[d] > 1]
        self._channels = math.prod(taps[d] for d in channels)
        self._others = others = [d for d in others if d not in channels] + channels
        self._axes = axes = [d for d in source.order() if d in request.axes]
        self._words = self._first_words([source.shape[d] for d in axes], request.mode)
        batch = np.broadcast_shapes(*([side[d] for d in others] for side in (source.shape, taps)))
        lengths = side_form(self._words, True).shape[1:]
        sizes = dict(zip(others + axes, batch + lengths, strict=True))
        self._result = dense_form(request.dtype, [sizes[d] for d in sorted(sizes)], source.order())

    def _first_words(self, lengths: Sequence[int], mode: str) -> str:
        kind, _, dtype, taps, _, _ = self._request
        precision = dense_form(dtype, ()).precision
        filter_shape = joined(taps[d] for d in self._axes)
        return f"{kind} {precision} {joined(lengths)} filter={filter_shape} mode={mode}"

    def _problem(
        self, words: str, source: Form, target: Form, *outer: Dimension
    ) -> tuple[str, int]:
        """The text, and the outermost count."""
        batch = [*outer, *batch_of(source, target, self._others)]
        layout, items = layout_words(source, target, batch, self._axes, is_exact=self._channels > 1)
        inputs = input_words(source, takes_complex=True)
        return f"{words} {layout} channels={self._channels} {inputs}", items

    def _convolution(
        self, problem: str, items: int, target: Form, is_general: bool, late: Extras = ()
    ) -> Convolution:
        plan = cache.get(self._device, problem, is_general=is_general)
        assert plan.filter_problem
        filter_plan = cache.get(self._device, plan.filter_problem, is_general=is_general)
        spectrum = side_form(plan.filter_problem, True)
        form = dense_form(self._request.dtype, self._request.taps, self._others + self._axes)
        return Convolution(
            launch=launch_of(plan, items, target, late=late),
            filter_launch=launch_of(filter_plan, self._channels, spectrum),
            filter_form=form,
            spectrum_key=(self._device, plan.filter_problem, filter_plan.schedule, form),
        )

    def plan(self) -> Convolution:
        problem, items = self._problem(self._words, self._source, self._result)
        if not cache.chooses_general(self._device, problem, self._request.kernels):
            fastest = cache.fastest_period(self._device, problem)
            problem += f" period={joined(fastest)}"
            return self._convolution(problem, items, self._result, is_general=False)
        if len(self._axes) == 1 and self._can_segment:
            (period,) = _native.periods(self._words)
            samples = self._source.shape[self._axes[0]]
            if period < samples or (period > samples and self._request.mode == "circular"):
                return self._general_by_segments(period)
        return self._general_in_one_period()

    def _general_in_one_period(self) -> Convolution:
        """The default periods in place hold the whole result, and there are four in an octave."""
        periods = _native.periods(f"{self._words} in-place")
        source, converted = self._source, None
        if source.dtype != self._request.dtype:
            converted = dense_form(self._request.dtype, self._signal.shape, self._signal.order())
            source = stretched(converted, self._request.taps)
        words = f"{self._words} period={joined(periods)}"
        problem, items = self._problem(words, source, self._result)
        work = self._convolution(problem, items, self._result, is_general=True)
        return work._replace(converted=converted)

    def _segments(self, period: int) -> tuple[Segments, str]:
        """With the words for one of them."""
        kind, mode, _, taps, _, _ = self._request
        (axis,) = self._axes
        order = [*self._others, axis]
        samples = self._source.shape[axis]
        segments = segments_of(kind, mode, samples, taps[axis], period, self._result, order)
        words = f"{self._first_words([period], 'valid')} period={period} out-shape={segments.hop}"
        return segments, words

    def _general_by_segments(self, period: int) -> Convolution:
        segments, words = self._segments(period)
        outer = Dimension(segments.segment_count, segments.hop, segments.hop)
        problem, items = self._problem(words, segments.padded, segments.joined, outer)
        work = self._convolution(problem, items, segments.joined, is_general=True)
        return work._replace(segments=segments)

    def plan_for_stream(self) -> Convolution:
        """A chunk's length is only in the count of segments, and in the strides between rows."""
        (axis,) = self._axes
        (period,) = _native.periods(self._first_words([_ENDLESS], "valid"))
        segments, words = self._segments(period)
        padded, whole, hop = segments.padded, segments.joined, segments.hop
        rows = math.prod(whole.shape[d] for d in self._others)
        problem = (
            f"{words} batch={max(_USUAL_SEGMENTS // rows, 1)}x{rows} in-strides={hop},?,1"
            f" out-strides={hop},?,1 channels={self._channels} {input_words(padded, True)}"
        )
        late = (("in_stride1", padded.shape[axis]), ("out_stride1", whole.shape[axis]))
        work = self._convolution(problem, segments.segment_count, whole, False, late)
        return work._replace(segments=segments)


@cache.memoize
def convolution(place: Place, request: Request, signal: Form) -> Convolution:
    return _Planner(place, request, signal).plan()


@cache.memoize
def stream_convolution(place: Place, request: Request, chunk: Form) -> Convolution:
    return _Planner(place, request, chunk).plan_for_stream()
