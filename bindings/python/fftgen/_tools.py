"""Checking, timing and tuning problems, as the `fftgen` command does."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypedDict, Unpack

from . import _devices, _native
from ._cache import cache
from ._devices import Device
from ._plan import Path, optional_path, pass_on


@dataclass(frozen=True)
class Report:
    problem: str
    schedule: str
    batch: int
    error: float  # relative, in the L2 norm, against a long-double reference
    bound: float  # the most that `error` may be
    seconds: float  # for one launch; 0 from `check`, as are the trips
    trips: float  # `seconds` over the time to copy as many bytes
    peers: dict[str, float]  # from `bench`: the trips of other libraries


class Options(TypedDict, total=False):
    functions: Mapping[str, str]  # as in Plan
    late: Mapping[str, int]  # the values of the problem's `?`
    schedule: str | None
    wisdom: Path | None
    peers: str | None  # for `bench`: such as "cufft,vkfft", or "none"


def _measure(
    tool: Literal["check", "bench", "tune", "tune_periods"],
    problem: str,
    device: str | Device | None,
    budget: float,
    options: Options,
) -> Report:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"got an unexpected keyword argument {unknown.pop()!r}")
    messages: list[str] = []
    facts = _native.measure(
        tool,
        _devices.device(device).address,
        problem,
        tuple(dict(options.get("functions", {})).items()),
        tuple(dict(options.get("late", {})).items()),
        options.get("schedule"),
        optional_path(options.get("wisdom")),
        options.get("peers"),
        budget,
        messages,
    )
    pass_on(messages)
    return Report(*facts)


def check(problem: str, device: str | Device | None = None, **options: Unpack[Options]) -> Report:
    """Compares a problem's output with a reference, and raises ArithmeticError if it is wrong."""
    return _measure("check", problem, device, 0, options)


def bench(problem: str, device: str | Device | None = None, **options: Unpack[Options]) -> Report:
    """Times a problem against a copy, and against the other libraries present."""
    return _measure("bench", problem, device, 0, options)


def tune(
    problem: str,
    device: str | Device | None = None,
    budget: float = 0,
    *,
    try_periods: bool = False,
    **options: Unpack[Options],
) -> Report:
    """Searches for the fastest schedule for `budget` seconds, and records it as wisdom.

    With `try_periods` it tunes a convolution at other periods too, each for that long. The report's
    problem then has the fastest one.
    """
    tool: Literal["tune", "tune_periods"] = "tune_periods" if try_periods else "tune"
    try:
        report = _measure(tool, problem, device, budget, options)
    except KeyboardInterrupt:  # the best so far was recorded
        cache.clear()
        raise
    cache.clear()  # so that the next calls take the new wisdom
    return report
