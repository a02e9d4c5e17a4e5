"""Launches on the frames of signals. A plan takes its signals' length with each launch."""

import math
from collections.abc import Mapping
from typing import Literal

from .._cache import cache
from .._errors import check_choice
from .._forms import PACKED, SCALARS, Form, dense_form, dtype_of
from .._places import Extras, Launch, Place
from .._plan import launch_of
from .._problems import power_of_two_within
from .._signature import side_form
from .._types import Array

IQ = Literal["pairs", "i4", "u4"]  # how an array of real numbers holds complex samples

SHORT_INTEGERS = ("int8", "uint8", "int16", "uint16")  # which single precision holds exactly
_PLANNED_FRAMES = 1024  # about what the planner takes a `?` for; only speed depends on it


@cache.memoize
def _launch(
    place: Place,
    words: str,
    functions: tuple[tuple[str, str], ...],
    batch: tuple[int, ...],
    samples: int,
    summed_frames: int,
) -> Launch:
    items = math.prod(batch)
    planned = power_of_two_within(items * max(summed_frames // _PLANNED_FRAMES, 1))
    problem = f"{words} batch={planned} signal=?"
    late = (("signal", samples),)
    flat = side_form(problem, True, items, late)
    result = dense_form(flat.dtype, (*batch, *flat.shape[1:]))
    return launch_of(cache.get(place.device, problem, dict(functions)), items, result, late=late)


def frames_launch(
    place: Place,
    words: str,
    batch: tuple[int, ...],
    samples: int,
    functions: Mapping[str, str] | None = None,
    summed_frames: int = 0,
) -> Launch:
    """For row-major arrays whose first dimensions are `batch`.

    How many terms a block should add depends on how much work there is. So a signal with many
    `summed_frames` is planned as several usual ones.
    """
    return _launch(place, words, tuple((functions or {}).items()), batch, samples, summed_frames)


def run(place: Place, launch: Launch, array: Array, extras: Extras = ()) -> Array:
    result = place.empty(launch.result)
    place.run(launch, extras, place.operand(array), place.operand(result))
    return result


def frame_count(samples: int, width: int, hop: int) -> int:
    """Of a signal that has had its padding."""
    return max(1 + (samples - width) // hop, 0)


def _shape_of_samples(form: Form, iq: IQ | None) -> tuple[int, ...]:
    if iq is None:
        return form.shape
    check_choice("iq", iq, IQ)
    if iq in PACKED:
        if form.dtype not in ("int8", "uint8"):
            raise TypeError(f"packed samples are bytes, not {form.dtype}")
        return form.shape
    if form.is_complex or form.shape[-1:] != (2,):
        raise ValueError(
            f"pairs are real, with a last dimension of 2, not {form.dtype}{form.shape}"
        )
    return form.shape[:-1]


class Signals:
    """Row-major signals along the last axis, in a type that kernels load."""

    def __init__(self, place: Place, array: Array, iq: IQ | None = None) -> None:
        given = place.form(array)
        shape = _shape_of_samples(given, iq)
        if not shape:
            raise ValueError("a signal needs at least one axis")
        self.place = place
        self.is_complex = given.is_complex or iq is not None
        self.precision = "f32" if given.dtype in SHORT_INTEGERS else given.precision
        is_loaded = place.loads(dense_form(given.dtype, ()))
        computed = dtype_of(self.precision, given.is_complex)
        self.array = place.dense(array, given.dtype if is_loaded else computed)
        self._scalar = iq if iq in PACKED else SCALARS[place.form(self.array).dtype]
        self.batch, self.samples = shape[:-1], shape[-1]

    def words(self, n: int, width: int, hop: int, is_halved: bool = True) -> str:
        """For transforms of `n` points. Real frames give half a spectrum if `is_halved`."""
        kind = "r2c" if is_halved and not self.is_complex else "c2c"
        real = " in-real" if kind == "c2c" and not self.is_complex else ""
        return (
            f"{kind} {self.precision} {n} in-shape={width} hop={hop} in-type={self._scalar}{real}"
        )

    def transform(
        self,
        words: str,
        extras: Extras = (),
        scale: float = 1,
        functions: Mapping[str, str] | None = None,
        summed_frames: int = 0,
    ) -> Array:
        launch = frames_launch(
            self.place, words, self.batch, self.samples, functions, summed_frames
        )
        return run(self.place, launch._replace(scale=scale), self.array, extras)
