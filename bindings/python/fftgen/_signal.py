"""Convolution, correlation and short-time transforms."""

import math
from collections.abc import Sequence
from operator import index
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from ._forms import Form, dense_form, dtype_of, normal_axis
from ._places import Launch, Place, bring, locate
from ._plan import cache, launch_of
from ._problems import batch_of, input_words, joined, layout_words
from ._signature import side_form
from ._types import Array, keeps_kind

Mode = Literal["full", "same", "valid", "causal", "circular"]
Padding = Literal["none", "zeros", "reflect"]
Output = Literal["complex", "magnitude", "power", "decibels"]
Axes = int | Sequence[int] | None


def _check_choice(what: str, value: object, choices: Any) -> None:
    if value not in get_args(choices):
        raise ValueError(f"the {what} is one of {get_args(choices)}, not {value!r}")


def _loadable(place: Place, array: Array, dtype: str) -> Array:
    """The array if kernels can take it as `dtype`, or else a copy of that type."""
    form = place.form(array)
    if place.loads(form) and form.is_complex == dtype.startswith("complex"):
        return array
    return place.copy(array, dense_form(dtype, form.shape, form.order()))


def _stretched(form: Form, shape: Sequence[int]) -> Form:
    """The form with as many dimensions as `shape`, and a stride of 0 where it has one element."""
    missing = len(shape) - len(form.shape)
    own = (1,) * missing + form.shape
    strides = (0,) * missing + form.strides
    return Form(form.dtype, own, tuple(s * (n > 1) for n, s in zip(own, strides, strict=True)))


class _Convolution(NamedTuple):
    launch: Launch
    filter_launch: Launch
    filter_problem: str
    filter_form: Form  # of the filter's own shape, laid out as its problem reads it


@cache.memoize
def _convolution(
    place: Place, words: str, signal: Form, taps: tuple[int, ...], axes: tuple[int, ...], dtype: str
) -> _Convolution:
    source = _stretched(signal, taps)
    axes = tuple(d for d in axes if taps[d] > 1) or axes[-1:]  # one tap needs no transform
    others = [d for d in source.order() if d not in axes]
    # Item t of the batch takes the filter t % channels, so those dimensions go innermost.
    channels = [d for d in others if taps[d] > 1]
    others = [d for d in others if d not in channels] + channels
    axes = tuple(d for d in source.order() if d in axes)
    words += f" {joined(source.shape[d] for d in axes)} filter={joined(taps[d] for d in axes)}"
    extents = np.broadcast_shapes(*([side[d] for d in others] for side in (source.shape, taps)))
    sizes = dict(zip((*others, *axes), extents + side_form(words, True).shape[1:], strict=True))
    target = dense_form(dtype, [sizes[d] for d in range(len(taps))], source.order())
    batch = batch_of(source, target, others)
    count = math.prod(taps[d] for d in channels)
    layout, items = layout_words(source, target, batch, axes, is_exact=count > 1)
    words += f" {layout} channels={count} {input_words(source, takes_complex=True)}"
    plan = cache.get(place, words)
    assert plan.filter_problem
    spectrum = side_form(plan.filter_problem, True)
    filter_launch = launch_of(cache.get(place, plan.filter_problem), count, spectrum)
    filter_form = dense_form(dtype, taps, (*others, *axes))
    return _Convolution(
        launch_of(plan, items, target), filter_launch, plan.filter_problem, filter_form
    )


class Filter:
    """A filter that is transformed once for each length of signal, and then reused.

    It acts along `axes` of the signal, by default as many last ones as it has dimensions. Along the
    others the two broadcast, which gives each channel a filter of its own. It keeps a copy of
    `taps`.
    """

    _is_reused = True

    def __init__(self, taps: Array, mode: Mode = "full", axes: Axes = None) -> None:
        _check_choice("mode", mode, Mode)
        place, array = locate(taps)
        self._form = place.form(array)
        if 0 in self._form.shape or not self._form.shape:
            raise ValueError(
                f"a filter needs at least one axis and one tap, not {self._form.shape}"
            )
        if self._is_reused:
            dtype = dtype_of(self._form.precision, self._form.is_complex)
            array = place.copy(array, dense_form(dtype, self._form.shape))
            place.wait()
        self._taps = array
        self._mode = mode
        self._axes = tuple(range(-len(self._form.shape), 0)) if axes is None else axes
        self._spectra: dict[tuple[Place, str, Form], Array] = {}

    def convolve(self, x: Array) -> Array:
        """As `scipy.signal.fftconvolve(x, taps, mode, axes)`."""
        return self._apply("conv", x)

    def correlate(self, x: Array) -> Array:
        """As `scipy.signal.correlate(x, taps, mode)`, which conjugates the filter."""
        return self._apply("corr", x)

    def _apply(self, kind: str, x: Array) -> Array:
        place, array = locate(x)
        form = place.form(array)
        precision = max(form.precision, self._form.precision)
        dtype = dtype_of(precision, form.is_complex or self._form.is_complex)
        if 0 in form.shape:
            return place.restore(place.empty(dense_form(dtype, (0,))))  # as SciPy has it
        array = _loadable(place, array, dtype)
        rank = max(len(form.shape), len(self._form.shape))
        taps = (1,) * (rank - len(self._form.shape)) + self._form.shape
        axes = tuple(normal_axis(axis, rank) for axis in np.atleast_1d(self._axes))
        if not axes or len(set(axes)) < len(axes):
            raise ValueError(f"the axes must be unique, and at least one: {self._axes}")
        words = f"{kind} {precision} mode={self._mode}"
        work = _convolution(place, words, place.form(array), taps, axes, dtype)
        extras = (("spectrum", place.operand(self._spectrum(place, work))),)
        result = place.empty(work.launch.result)
        place.run(work.launch, extras, place.operand(array), place.operand(result))
        return place.restore(result)

    def _spectrum(self, place: Place, work: _Convolution) -> Array:
        key = place, work.filter_problem, work.filter_form
        if key in self._spectra:
            return self._spectra[key]
        taps = place.copy(bring(self._taps, place), work.filter_form)
        spectrum = place.empty(work.filter_launch.result)
        place.run(work.filter_launch, (), place.operand(taps), place.operand(spectrum))
        # What a graph captures has not been computed. Waiting once lets any stream use the rest.
        if self._is_reused and not place.is_capturing():
            place.wait()
            self._spectra[key] = spectrum
        return spectrum


class _FilterForOneCall(Filter):
    _is_reused = False


@keeps_kind
def convolve(x: Array, taps: Array, mode: Mode = "full", axes: Axes = None) -> Array:
    """As `scipy.signal.fftconvolve`, with two more modes. `Filter` describes `axes`."""
    return _FilterForOneCall(taps, mode, axes).convolve(x)


@keeps_kind
def correlate(x: Array, taps: Array, mode: Mode = "full", axes: Axes = None) -> Array:
    """As `scipy.signal.correlate`, with two more modes. `Filter` describes `axes`."""
    return _FilterForOneCall(taps, mode, axes).correlate(x)


@cache.memoize
def _short_time(place: Place, words: str, source: Form) -> Launch:
    """`source` is row-major. The plan serves signals of every length."""
    *batch, samples = source.shape
    items = math.prod(batch)
    problem = f"{words} batch={1 << max(items.bit_length() - 1, 0)} signal=?"
    late = (("signal", samples),)
    frames = side_form(problem, True, items, late)
    result = dense_form(frames.dtype, (*batch, *frames.shape[1:]))
    return launch_of(cache.get(place, problem), items, result, late=late)


@keeps_kind
def stft(
    x: Array,
    window: Array,
    hop: int,
    n: int | None = None,
    pad: Padding = "none",
    output: Output = "complex",
) -> Array:
    """The transforms of overlapping frames along the last axis, as [..., frames, bins].

    `window` is an array, or the length of a rectangular one. A frame is padded to `n` points. With
    `pad`, the signal gains half a window at each end, so that frame f is centred on f * hop.
    """
    _check_choice("padding", pad, Padding)
    _check_choice("output", output, Output)
    place, array = locate(x)
    form = place.form(array)
    if not form.shape:
        raise ValueError("a signal needs at least one axis")
    precision = "f32" if form.dtype in ("int8", "uint8", "int16") else form.precision
    dtype = dtype_of(precision, form.is_complex)
    array = place.dense(array, form.dtype if place.loads(dense_form(form.dtype, ())) else dtype)
    form = place.form(array)
    extras: tuple[tuple[str, object], ...] = ()
    if isinstance(window, int | np.integer):
        width, functions = index(window), ""
    else:
        factor = bring(window, place)
        window_form = place.form(factor)
        if len(window_form.shape) != 1 or window_form.is_complex:
            raise ValueError("a window is a real array of one dimension")
        width, functions = window_form.shape[0], " load=multiply"
        extras = (("in_factor", place.operand(place.dense(factor, dtype_of(precision, False)))),)
    words = (
        f"{'c2c' if form.is_complex else 'r2c'} {precision} {width if n is None else index(n)}"
        f" in-shape={width} hop={index(hop)} pad={pad} {input_words(form, takes_complex=False)}"
        f"{functions}{'' if output == 'complex' else ' store=' + output}"
    )
    launch = _short_time(place, words, form)
    result = place.empty(launch.result)
    place.run(launch, extras, place.operand(array), place.operand(result))
    return place.restore(result)


@keeps_kind
def spectrogram(
    x: Array,
    window: Array,
    hop: int,
    n: int | None = None,
    pad: Padding = "none",
    output: Output = "power",
) -> Array:
    """`stft` with the power of each bin as its default output."""
    return stft(x, window, hop, n, pad, output)
