"""The short-time transform, its inverse, and the polyphase filter bank."""

from operator import index
from typing import Literal

from .._autograd import needs_operators
from .._errors import check_choice
from .._forms import dense_form, dtype_of
from .._locate import locate
from .._places import Place
from .._types import Array, keeps_kind
from .frames import IQ, Signals, frame_count, frames_launch, run
from .windows import Window, check_invertible

Padding = Literal["none", "zeros", "reflect"]
Output = Literal["complex", "magnitude", "power", "decibels"]


@keeps_kind
def stft(
    x: Array,
    window: Array,
    hop: int,
    n: int | None = None,
    pad: Padding = "none",
    output: Output = "complex",
    iq: IQ | None = None,
) -> Array:
    """The transforms of overlapping frames along the last axis, as [..., frames, bins].

    `window` is an array, the length of a rectangular one, or SciPy's name for one of `n` points. A
    frame is padded to `n` points. With `pad`, the signal gains half a window at each end, so that
    frame f is centred on f * hop. `iq` says how an array of real numbers holds complex samples.
    """
    check_choice("padding", pad, Padding)
    check_choice("output", output, Output)
    if needs_operators(x, window):
        from ..torch import _numpy_style

        return _numpy_style.stft(x, window, hop, n, pad, output, iq)
    signals = Signals(*locate(x), iq=iq)
    taper = Window(window, signals.place, n)
    words = signals.words(taper.width if n is None else index(n), taper.width, index(hop))
    words += f" pad={pad}" + ("" if output == "complex" else f" store={output}")
    if taper.is_rectangle:
        return signals.place.restore(signals.transform(words))
    extras = (("in_factor", taper.operand(signals.precision)),)
    return signals.place.restore(signals.transform(f"{words} load=multiply", extras))


@keeps_kind
def spectrogram(
    x: Array,
    window: Array,
    hop: int,
    n: int | None = None,
    pad: Padding = "none",
    output: Output = "power",
    iq: IQ | None = None,
) -> Array:
    """`stft` with the power of each bin as its default output."""
    return stft(x, window, hop, n, pad, output, iq)


class Inverse:
    """The checked sizes of an inverse short-time transform."""

    def __init__(
        self,
        shape: tuple[int, ...],
        width: int,
        hop: int,
        n: int | None,
        pad: Padding,
        length: int | None,
    ) -> None:
        if len(shape) < 2 or shape[-2] < 1:
            raise ValueError(f"the spectra must be [..., frames, bins] with a frame, not {shape}")
        self.frames, bins = shape[-2:]
        self.hop, self.n = index(hop), width if n is None else index(n)
        if self.hop < 1:
            raise ValueError(f"the hop must be at least 1, not {hop}")
        if width > self.n:
            raise ValueError(f"a window of {width} points is longer than n={self.n}")
        if bins not in (self.n, self.n // 2 + 1):
            raise ValueError(
                f"with n={self.n} a frame has {self.n // 2 + 1} bins, or {self.n} if the signal is"
                f" complex, not {bins}"
            )
        self.is_halved = bins != self.n
        self.margin = 0 if pad == "none" else width // 2
        self.covered = (self.frames - 1) * self.hop + width  # samples, with both margins
        self.length = self.covered - 2 * self.margin if length is None else index(length)
        if self.length < 0:
            raise ValueError(f"the length must not be negative: {length}")


def inverse_words(is_halved: bool, precision: str, n: int, width: int, hop: int) -> str:
    kind = f"c2r {precision} {n}" if is_halved else f"c2c {precision} {n} inverse"
    return f"{kind} out-shape={width} hop={hop}"


def _part(place: Place, whole: Array, start: int, length: int) -> Array:
    """Of the last axis, with zeros past its end."""
    form = place.form(whole)
    wanted = dense_form(form.dtype, (*form.shape[:-1], length))
    if start + length <= form.shape[-1]:
        return place.copy(whole[..., start : start + length], wanted)
    result = place.copy(0, wanted)
    place.assign(result[..., : form.shape[-1] - start], whole[..., start:])
    return result


@keeps_kind
def istft(
    spectra: Array,
    window: Array,
    hop: int,
    n: int | None = None,
    pad: Padding = "none",
    length: int | None = None,
) -> Array:
    """The signals whose `stft` with these arguments is nearest to `spectra`, in least squares.

    They are real, unless a frame has all `n` bins. `length` cuts them, or adds zeros.
    """
    check_choice("padding", pad, Padding)
    if needs_operators(spectra, window):
        from ..torch import _numpy_style

        return _numpy_style.istft(spectra, window, hop, n, pad, length)
    place, array = locate(spectra)
    form = place.form(array)
    taper = Window(window, place, n)
    sizes = Inverse(form.shape, taper.width, hop, n, pad, length)
    check_invertible(taper.values(), sizes.hop)
    words = inverse_words(sizes.is_halved, form.precision, sizes.n, taper.width, sizes.hop)
    # A problem counts its frames from the signal's length, so another length takes a copy.
    frames = frame_count(sizes.length + 2 * sizes.margin, taper.width, sizes.hop)
    is_direct = frames == sizes.frames and sizes.length > 0
    words += f" norm=backward sum=window pad={'zeros' if is_direct and sizes.margin else 'none'}"
    samples = sizes.length if is_direct else sizes.covered
    result = run(
        place,
        frames_launch(place, words, form.shape[:-2], samples, summed_frames=sizes.frames),
        place.dense(array, dtype_of(form.precision, True)),
        (("sum_window", taper.operand(form.precision)),),
    )
    return place.restore(result if is_direct else _part(place, result, sizes.margin, sizes.length))


@keeps_kind
def channelize(x: Array, taps: Array, channels: int, iq: IQ | None = None) -> Array:
    """A polyphase filter bank along the last axis, as [..., frames, bins].

    A frame is as long as `taps`, and the next starts `channels` samples later. It is multiplied by
    the taps, folded to `channels` points, and transformed.
    """
    if index(channels) < 1:
        raise ValueError(f"there must be at least one channel, not {channels}")
    signals = Signals(*locate(x), iq=iq)
    prototype = Window(taps, signals.place)
    words = f"{signals.words(channels, prototype.width, channels)} wrap load=multiply"
    extras = (("in_factor", prototype.operand(signals.precision)),)
    return signals.place.restore(signals.transform(words, extras))
