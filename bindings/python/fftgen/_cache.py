"""The cache of plans behind the functions that take none."""

import functools
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import ParamSpec, TypeVar, cast, get_args

from . import _native
from ._devices import Device
from ._errors import UnsupportedProblemError
from ._kernels import Kernels
from ._plan import Plan, pass_on
from ._recent import MOST_ENTRIES, Recent

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_MEMORY_SHARE = 32
_LEAST_LIMIT = 256 << 20


@contextmanager
def _planning() -> Iterator[None]:
    """The functions have checked their arguments, so a bad problem is one beyond the library."""
    try:
        yield
    except ValueError as error:
        raise UnsupportedProblemError(*error.args) from None


def _choose(
    device: Device, problem: str, kernels: Kernels, functions: Mapping[str, str] | None = None
) -> tuple[bool, str | None]:
    """Whether the problem gets general kernels, and otherwise its schedule from wisdom, if any.

    The device remembers both, so a plan that is made again rounds as it did.
    """
    messages: list[str] = []
    sources = tuple((functions or {}).items())
    kind = get_args(Kernels).index(kernels)
    choice = _native.choose(device.address, problem, sources, kind, messages)
    pass_on(messages)
    return choice


def _choose_period(device: Device, problem: str) -> tuple[int, ...]:
    messages: list[str] = []
    period = _native.choose_period(device.address, problem, messages)
    pass_on(messages)
    return period


class PlanCache:
    """The plans that were used last on each device, and the launches made of them."""

    # For one device's plans, and for one Filter's spectra. None leaves it to `limit`.
    limit_bytes: int | None = None

    def __init__(self) -> None:
        self._plans: dict[Device, Recent[Plan]] = {}
        self._lock = threading.RLock()  # so that threads with one problem compile it once
        self._dependents: list[Callable[[], None]] = []

    def limit(self, device: Device) -> int:
        """`limit_bytes`, or by default 1/32 of the device's memory and at least 256 MiB."""
        if self.limit_bytes is not None:
            return self.limit_bytes
        return max(device.memory_bytes // _MEMORY_SHARE, _LEAST_LIMIT)

    def chooses_general(self, device: Device, problem: str, kernels: Kernels) -> bool:
        """For a problem that general kernels can do, with its input converted if need be."""
        if kernels != "auto":
            return kernels == "general"
        with _planning():
            return _choose(device, problem, kernels)[0]

    def fastest_period(self, device: Device, problem: str) -> tuple[int, ...]:
        """A convolution's period that tuning found the fastest, or else its own."""
        with _planning():
            return _choose_period(device, problem)

    def get(
        self,
        device: Device,
        problem: str,
        functions: Mapping[str, str] | None = None,
        is_general: bool = False,
    ) -> Plan:
        with self._lock:
            plans = self._plans.setdefault(device, Recent())
            if plan := plans.get((problem, is_general)):
                return plan
            with _planning():
                plan = self._make(device, problem, functions, is_general)
            if plans.add((problem, is_general), plan, plan.retained_bytes, self.limit(device)):
                self._forget_launches()
            return plan

    def _make(
        self, device: Device, problem: str, functions: Mapping[str, str] | None, is_general: bool
    ) -> Plan:
        if is_general:
            with suppress(NotImplementedError):  # their limits on size are lower
                return Plan(problem, device, effort="general")
        _, schedule = _choose(device, problem, "specialised", functions)
        if schedule:
            try:
                return Plan(problem, device, functions=functions, schedule=schedule, wisdom="none")
            except RuntimeError as error:
                pass_on([f"the cost model replaces wisdom's schedule '{schedule}': {error}"])
        return Plan(problem, device, functions=functions, wisdom="none")

    def memoize(self, function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        """Remembers what a function makes of cached plans, until any of those is dropped."""
        remembering = functools.lru_cache(MOST_ENTRIES)(function)
        self._dependents.append(remembering.cache_clear)
        return cast(Callable[Arguments, Result], remembering)

    def plans(self) -> list[Plan]:
        """The plans that `fftgen.fft`, the convolutions and the spectrograms have made."""
        with self._lock:
            return [plan for plans in self._plans.values() for plan in plans.values()]

    def clear(self) -> None:
        """Forgets those plans. A CUDA graph keeps what it needs of them."""
        with self._lock:
            self._plans.clear()
            self._forget_launches()

    def _forget_launches(self) -> None:
        for forget in self._dependents:
            forget()


cache = PlanCache()
