"""A filter's state between the chunks of a signal."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._forms import Form, dense_form, with_length
from .._locate import locate
from .._places import Operand, Place
from .._types import Array
from .convolution import Convolution, Request, result_dtype, shapes_of_one_rank, stream_convolution


class _Kind(NamedTuple):
    """What all the chunks of a stream have in common."""

    place: Place
    queue: int | None  # on another, the history could be freed while a launch still reads it
    dtype: str  # of the results
    shape: tuple[int, ...]  # with one sample


class Stream:
    """What `Filter.stream` gives. It serves one signal, and one thread at a time."""

    def __init__(
        self, taps: Form, axis: int, spectrum: Callable[[Place, Convolution], Operand]
    ) -> None:
        self._taps = taps
        self._axis = axis
        self._spectrum = spectrum
        self._kind: _Kind | None = None
        self._history: Array = 0  # the last samples, one fewer than there are taps

    def push(self, chunk: Array) -> Array:
        """The filter's output for these samples, which follow those of the last call."""
        place, array = locate(chunk)
        if place.capture():
            raise RuntimeError("a graph's replays could not carry a stream's state forward")
        form = place.form(array)
        if not -len(form.shape) <= self._axis < len(form.shape):
            raise ValueError(f"a chunk of shape {form.shape} has no axis {self._axis}")
        signal, taps = shapes_of_one_rank(form, self._taps)
        axis = self._axis % len(signal)
        dtype = result_dtype(form, self._taps)
        others = np.broadcast_shapes(*(with_length(each, axis, 1) for each in (signal, taps)))
        kind = _Kind(place, place.stream(), dtype, others)
        self._check(kind)
        if 0 in signal + others:
            return place.restore(
                place.empty(dense_form(dtype, with_length(others, axis, signal[axis])))
            )
        request = Request("conv", "causal", dtype, taps, (axis,), "specialised")
        work = stream_convolution(place, request, form)
        assert work.segments
        padded = work.segments.pad(place, array, before=self._history)
        result = work.run_padded(place, padded, self._spectrum(place, work))
        self._kind, self._history = kind, work.segments.last_samples(place, padded)
        return place.restore(result)

    def _check(self, kind: _Kind) -> None:
        first = self._kind or kind
        if kind.place is not first.place:
            raise ValueError("a stream's chunks must all belong to one device and library")
        if kind.queue != first.queue:
            raise ValueError("a stream's chunks must all be pushed on one CUDA stream")
        if kind.dtype != first.dtype:
            raise TypeError(f"the stream has been in {first.dtype}, and this chunk is {kind.dtype}")
        if kind.shape != first.shape:
            raise ValueError(
                f"a sample of the stream has had the shape {first.shape}, and now has {kind.shape}"
            )
