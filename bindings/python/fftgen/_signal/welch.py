"""Welch's estimate of a power spectrum."""

import warnings
from collections.abc import Callable
from operator import index
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._errors import check_choice
from .._forms import dense_form, dtype_of, normal_axis
from .._locate import locate
from .._places import Extras, Place
from .._problems import power_of_two_within
from .._types import Array
from .frames import Signals, frame_count
from .windows import Window, is_name

Trend = Literal["constant", "linear"]
Scaling = Literal["density", "spectrum"]
Average = Literal["mean", "median"]

_DEFAULT_WIDTH = 256
_LAPS = 8  # about how many samples each point adds, when a transform only serves to sum a frame

_FROM_CENTRE = "(at.place - (size - 1) / 2)"
_FUNCTIONS = {
    "moment": f"return function(x, at) return x * {_FROM_CENTRE} end",
    # Half a spectrum stands for the whole, but for the bins that are their own mirror images.
    "fold_even": "return function(x, at) return where(at.place % (size - 1) == 0, x, 2 * x) end",
    "fold_odd": "return function(x, at) return where(at.place == 0, x, 2 * x) end",
}
for _values in ("real", "complex"):
    _FUNCTIONS[f"less_{_values}_mean"] = f"""
        local means = extra.{_values}_array("means")
        return function(x, at) return x - means[at.transform] end"""
    _FUNCTIONS[f"less_{_values}_slope"] = f"""
        local slopes = extra.{_values}_array("slopes")
        return function(x, at) return x - slopes[at.transform] * {_FROM_CENTRE} end"""


class _Frames(NamedTuple):
    width: int
    hop: int
    n: int


def _named_width(nperseg: int | None, samples: int) -> int:
    width = _DEFAULT_WIDTH if nperseg is None else index(nperseg)
    if width > samples:
        message = f"nperseg={width} is greater than the signal's length, so {samples} is used"
        warnings.warn(message, UserWarning, stacklevel=3)
    return min(width, samples)


def _frames(width: int, samples: int, noverlap: int | None, nfft: int | None) -> _Frames:
    if width > samples:
        raise ValueError(f"the window of {width} points is longer than the {samples} samples")
    overlap = width // 2 if noverlap is None else index(noverlap)
    if overlap >= width:
        raise ValueError(f"noverlap={overlap} must be less than nperseg={width}")
    n = width if nfft is None else index(nfft)
    if n < width:
        raise ValueError(f"nfft={n} must be at least nperseg={width}")
    return _Frames(width, width - overlap, n)


def _frame_sums(signals: Signals, frames: _Frames, load: str, scale: float) -> object:
    """Each is the first bin of a short transform that its frame is wrapped onto."""
    words = signals.words(power_of_two_within(frames.width // _LAPS), frames.width, frames.hop)
    words += f" wrap out-shape=1 {load}{'' if signals.is_complex else ' out-real'}"
    return signals.place.operand(signals.transform(words, (), scale, _FUNCTIONS))


def _less_trend(signals: Signals, frames: _Frames, trend: Trend) -> tuple[list[str], Extras]:
    """The load functions that take each frame's trend away, and their extras."""
    values = "complex" if signals.is_complex else "real"
    width = frames.width
    loads = [f"less_{values}_mean"]
    extras: Extras = (("means", _frame_sums(signals, frames, "", 1 / width)),)
    if trend == "linear" and width > 1:
        spread = width * (width**2 - 1) / 12  # the sum of the squared distances from the centre
        loads.append(f"less_{values}_slope")
        extras += (("slopes", _frame_sums(signals, frames, "load=moment", 1 / spread)),)
    return loads, extras


def _end_to_end(signals: Signals, frames: _Frames, detrend: Callable[[Array], Array]) -> Signals:
    """The frames, after the caller's function has had them as [..., frames, points]."""
    count = frame_count(signals.samples, frames.width, frames.hop)
    places = np.arange(count)[:, None] * frames.hop + np.arange(frames.width)
    place, array = locate(detrend(signals.place.restore(signals.array[..., places])))
    return Signals(place, array.reshape((*signals.batch, count * frames.width)))


def _median(place: Place, powers: Array) -> Array:
    """Over the frames, on the host. For noise it is scaled to have the mean's expectation."""
    if place.capture():
        raise RuntimeError("a median is taken on the host, and so cannot be captured in a graph")
    values = place.download(powers)
    pairs = np.arange(1, (values.shape[-2] + 1) // 2)
    bias = 1 + float(np.sum(1 / (2 * pairs + 1) - 1 / (2 * pairs)))
    medians = np.median(values, axis=-2) / bias
    return place.receive(medians.ravel()).reshape(medians.shape)


def welch(
    x: Array,
    fs: float = 1.0,
    window: Array = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Trend | Literal[False] | Callable[[Array], Array] = "constant",
    return_onesided: bool = True,
    scaling: Scaling = "density",
    axis: int = -1,
    average: Average = "mean",
) -> tuple[NDArray[Any], Array]:
    """As `scipy.signal.welch`: the frequencies, on the host, and the power at each of them."""
    check_choice("scaling", scaling, Scaling)
    check_choice("average", average, Average)
    if detrend and not callable(detrend):
        check_choice("detrend", detrend, Trend)
    if not fs > 0:
        raise ValueError(f"the sampling frequency must be positive, not {fs}")
    place, array = locate(x)
    shape = place.form(array).shape
    axis = normal_axis(axis, len(shape))
    signals = Signals(place, array.swapaxes(axis, -1))
    if 0 in shape:  # as SciPy has it
        nothing = dense_form(dtype_of(signals.precision, False), shape)
        return np.empty(shape), place.restore(place.empty(nothing))
    named_width = _named_width(nperseg, signals.samples) if is_name(window) else None
    taper = Window(window, place, named_width)
    if named_width is None and nperseg not in (None, taper.width):
        raise ValueError(f"nperseg={nperseg} is not the window's length, {taper.width}")
    frames = _frames(taper.width, signals.samples, noverlap, nfft)
    count = frame_count(signals.samples, frames.width, frames.hop)

    loads: list[str] = []
    extras: Extras = ()
    if callable(detrend):
        signals, frames = _end_to_end(signals, frames, detrend), frames._replace(hop=frames.width)
    elif detrend:
        loads, extras = _less_trend(signals, frames, detrend)
    extras += (("in_factor", taper.operand(signals.precision)),)

    is_halved = bool(return_onesided) and not signals.is_complex
    fold = ",fold_odd" if frames.n % 2 else ",fold_even"
    words = signals.words(frames.n, frames.width, frames.hop, is_halved)
    words += f" load={','.join([*loads, 'multiply'])} store=power{fold if is_halved else ''}"
    values = taper.values()
    divisor = fs * (values @ values) if scaling == "density" else values.sum() ** 2
    if not divisor > 0:
        raise ValueError(f"the window has no weight to scale a {scaling} by")
    # A launch's scale comes before the power, and so is squared.
    if average == "mean":
        scale = float(divisor * count) ** -0.5
        power = signals.transform(f"{words} sum=batch", extras, scale, _FUNCTIONS, count)
    else:
        power = _median(place, signals.transform(words, extras, float(divisor) ** -0.5, _FUNCTIONS))
    frequencies = (np.fft.rfftfreq if is_halved else np.fft.fftfreq)(frames.n, 1 / fs)
    return frequencies, place.restore(power.swapaxes(axis, -1))
