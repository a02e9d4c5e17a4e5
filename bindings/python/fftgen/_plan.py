"""Plans, and the cache of those that the other modules make."""

import functools
import operator
import os
import threading
import warnings
from collections import OrderedDict
from collections.abc import Callable, Mapping
from typing import Any, Literal, ParamSpec, TypeVar, cast

from . import _devices, _native
from ._devices import Device
from ._forms import Form, dense_form, dtype_of
from ._places import Extras, Launch, Place, bring, locate, locate_output
from ._signature import Signature
from ._types import Array

Path = str | os.PathLike[str]
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_KEPT_PLANS = 256
_KEPT_LAUNCHES = 64  # by each plan


def optional_path(path: Path | None) -> str | None:
    return None if path is None else os.fspath(path)


def pass_on(messages: list[str]) -> None:
    """Turns the library's warnings into Python's."""
    for message in messages:
        warnings.warn(message, RuntimeWarning, stacklevel=3)


class Plan:
    """The kernels for one problem on one device. It never changes, so threads may share it.

    `functions` maps names in `load=` and `store=` to Lua source. `effort="measure"` tunes for up
    to `budget` seconds unless there is wisdom. With `bundle`, a folder that `fftgen emit` wrote,
    nothing is generated.
    """

    device: Device
    problem: str  # canonical
    schedule: str
    filter_problem: str | None  # what makes a convolution's extra "spectrum"
    extras: dict[str, str]  # each one's name, and "integer", "real" or a buffer's dtype

    def __init__(
        self,
        problem: str,
        device: str | Device | None = None,
        *,
        functions: Mapping[str, str] | None = None,
        effort: Literal["estimate", "measure"] = "estimate",
        budget: float = 0,
        schedule: str | None = None,
        wisdom: Path | None = None,
        workspace_limit: int = 0,
        bundle: Path | None = None,
    ) -> None:
        if not isinstance(problem, str):
            raise TypeError(f"the problem must be str, such as 'c2c f32 256', not {problem!r}")
        if effort not in ("estimate", "measure"):
            raise ValueError(f"the effort is 'estimate' or 'measure', not {effort!r}")
        self.device = _devices.device(device)
        messages: list[str] = []
        self._handle = _native.create_plan(
            self.device.address,
            problem,
            optional_path(bundle),
            tuple(dict(functions or {}).items()),
            schedule,
            optional_path(wisdom),
            effort == "measure",
            budget,
            workspace_limit,
            messages,
        )
        pass_on(messages)
        self.problem, self.schedule, self.filter_problem, count = _native.plan_facts(self._handle)
        self.extras = {}
        for index in range(count):
            name, kind, scalar, is_complex = _native.plan_extra(self._handle, index)
            self.extras[name] = dtype_of(scalar, bool(is_complex)) if kind == "buffer" else kind
        self._bind = functools.lru_cache(_KEPT_LAUNCHES)(
            functools.partial(_bind, self._handle, self.problem)
        )

    def __repr__(self) -> str:
        return f"Plan({self.problem!r}, {self.device.id!r})"

    def __call__(
        self,
        x: Array,
        out: Array = None,
        *,
        scale: float = 1.0,
        extras: Mapping[str, Any] | None = None,
    ) -> Array:
        """Transforms `x`, whose outermost batch count may be any. A planar side is a pair."""
        planes_in, planes_out = _signature(self.problem).planes
        place, sources = self._planes(x, planes_in)
        form = place.form(sources[0])
        out_form = None if out is None else place.form(self._planes(out, planes_out)[1][0])
        launch, wanted = self._bind(form, out_form)
        if launch.in_place and out is None:
            if planes_in != planes_out or wanted[:2] != launch.result[:2]:
                raise ValueError("the sides differ, so in place `out` must view the input's memory")
            out = x
        if not form.lies_as(wanted):
            if not (place.is_host and wanted.is_dense()):
                raise _wrong_strides("input", form, wanted)
            sources = [place.copy(source, wanted) for source in sources]
        given = [out] * planes_out if out is None or planes_out == 1 else list(out)
        targets = [_target(place, plane, launch.result) for plane in given]
        operands = [place.operand(sources[0]), place.operand(targets[0])]
        if planes_in + planes_out > 2:
            operands += [
                place.operand(side[1]) if side[1:] else None for side in (sources, targets)
            ]
        values = tuple(self._extra(place, *pair) for pair in (extras or {}).items())
        place.run(launch._replace(scale=scale), values, *operands)
        results = [place.deliver(*pair) for pair in zip(targets, given, strict=True)]
        return tuple(results) if planes_out == 2 else results[0]

    def _planes(self, side: Array, count: int) -> tuple[Place, list[Array]]:
        if count == 2 and not (isinstance(side, tuple | list) and len(side) == 2):
            raise TypeError("a planar side is a pair of arrays: the real and imaginary parts")
        located = [locate(plane, self.device) for plane in (side if count == 2 else [side])]
        (place, first), (other_place, last) = located[0], located[-1]
        if place.device is not self.device:
            raise ValueError(f"the array is on {place.device.id}, and the plan on {self.device.id}")
        if count == 2 and (other_place is not place or place.form(first) != place.form(last)):
            raise ValueError("the two planes differ in device, type, shape or strides")
        return place, [array for _, array in located]

    def _extra(self, place: Place, name: str, value: Any) -> tuple[str, object]:
        kind = self.extras.get(name)
        if kind is None:
            raise ValueError(f"the plan has no extra {name!r}; it has {list(self.extras)}")
        if kind in ("integer", "real"):
            return name, operator.index(value) if kind == "integer" else float(value)
        array = bring(value, place)
        if place.form(array).is_complex and not kind.startswith("complex"):
            raise TypeError(f"the extra {name!r} is real, and the array is complex")
        return name, place.operand(place.dense(array, kind))


_signature = functools.lru_cache(_KEPT_PLANS)(Signature)


def _launch(plan: object, items: int, scale: float, late: Extras, result: Form) -> Launch:
    size = _native.workspace_bytes(plan, items, late)
    workspace = dense_form("uint8", (size,)) if size else None
    in_place = "in-place" in _native.plan_facts(plan)[0].split()
    return Launch(plan, items, scale, late, workspace, result, in_place)


def _bind(plan: object, problem: str, form: Form, out: Form | None) -> tuple[Launch, Form]:
    """The launch for arrays of these forms, and the form that the input should have."""
    items, late, source, result = _signature(problem).bind(form, out)
    return _launch(plan, items, 1.0, late, result), source


def _wrong_strides(side: str, form: Form, wanted: Form) -> ValueError:
    return ValueError(f"the plan's {side} has the strides {wanted.strides}, not {form.strides}")


def _target(place: Place, given: Array, result: Form) -> Array:
    """The array that the launch writes, for the caller's `given` or None."""
    if given is None:
        return place.empty(result)
    form, is_direct = locate_output(given, place)
    if form.shape != result.shape:
        raise ValueError(f"the plan's output has the shape {result.shape}, not {form.shape}")
    if form.dtype != result.dtype:
        raise TypeError(f"the plan's output is {result.dtype}, not {form.dtype}")
    if is_direct and not form.lies_as(result):
        raise _wrong_strides("output", form, result)
    return given if is_direct else place.empty(result)


class PlanCache:
    """The plans behind the functions that take none, and the launches made of them."""

    def __init__(self) -> None:
        self._plans: OrderedDict[tuple[Device, str], Plan] = OrderedDict()
        self._lock = threading.RLock()  # so that threads with one problem compile it once
        self._dependents: list[Callable[[], None]] = []

    def get(self, place: Place, problem: str, functions: Mapping[str, str] | None = None) -> Plan:
        key = place.device, problem
        with self._lock:
            if key not in self._plans:
                if place.is_capturing():
                    raise RuntimeError(
                        f"{problem} cannot be planned during graph capture: call it once before"
                    )
                self._plans[key] = Plan(problem, place.device, functions=functions)
                if len(self._plans) > _KEPT_PLANS:
                    self._plans.popitem(last=False)
            self._plans.move_to_end(key)
            return self._plans[key]

    def memoize(self, function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        """Remembers what a function makes of cached plans, until the cache is cleared."""
        remembering = functools.lru_cache(_KEPT_PLANS)(function)
        self._dependents.append(remembering.cache_clear)
        return cast(Callable[Arguments, Result], remembering)

    def plans(self) -> list[Plan]:
        """The plans that `fftgen.fft`, the convolutions and the spectrograms have made."""
        with self._lock:
            return list(self._plans.values())

    def clear(self) -> None:
        """Forgets those plans, but for any that a CUDA graph has captured."""
        with self._lock:
            self._plans.clear()
            for forget in self._dependents:
                forget()


cache = PlanCache()


def launch_of(plan: Plan, items: int, result: Form, scale: float = 1, late: Extras = ()) -> Launch:
    """For callers that wrote the problem from their arrays, and so need no checks of those."""
    return _launch(plan._handle, items, scale, late, result)
