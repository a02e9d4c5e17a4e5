"""Plans."""

import functools
import os
import warnings
from collections.abc import Mapping
from typing import Any, Literal, Self, get_args

from . import _devices, _native
from ._autograd import plain_number
from ._devices import Device
from ._errors import check_choice
from ._extras import Extra
from ._forms import Form, dense_form, dtype_of
from ._locate import locate, locate_output
from ._places import Extras, Launch, Place
from ._signature import signature
from ._types import Array

Path = str | os.PathLike[str]
Effort = Literal["estimate", "measure", "general"]  # in the order of C's fftgen_effort

_KEPT_LAUNCHES = 64  # by each plan


def optional_path(path: Path | None) -> str | None:
    return None if path is None else os.fspath(path)


def _lasting_path(path: Path | None) -> str | None:
    return None if path is None else os.path.abspath(path)


def pass_on(messages: list[str]) -> None:
    """Turns the library's warnings into Python's."""
    for message in messages:
        warnings.warn(message, RuntimeWarning, stacklevel=3)


class Plan:
    """The kernels for one problem on one device. It never changes, so threads may share it.

    `functions` maps names in `load=` and `store=` to Lua source. `effort="measure"` tunes for up
    to `budget` seconds unless there is wisdom, and `effort="general"` takes the general kernels.
    With `bundle`, a folder that `fftgen emit` wrote, nothing is generated. A pickle holds these
    arguments, and loading it plans again.
    """

    device: Device
    problem: str  # canonical
    schedule: str
    filter_problem: str | None  # what makes a convolution's extra "spectrum"
    extras: dict[str, str]  # each one's name, and "integer", "real" or an array's dtype
    extra_shapes: dict[str, tuple[int, ...]]  # of the arrays that have a fixed size
    retained_bytes: int  # the device memory that its tables take

    def __init__(
        self,
        problem: str,
        device: str | Device | None = None,
        *,
        functions: Mapping[str, str] | None = None,
        effort: Effort = "estimate",
        budget: float = 0,
        schedule: str | None = None,
        wisdom: Path | None = None,
        workspace_limit: int = 0,
        bundle: Path | None = None,
    ) -> None:
        if not isinstance(problem, str):
            raise TypeError(f"the problem must be str, such as 'c2c f32 256', not {problem!r}")
        check_choice("effort", effort, Effort)
        self._is_device_named = device is not None
        self._request: dict[str, Any] = {
            "problem": problem,
            "functions": dict(functions or {}),
            "effort": effort,
            "budget": budget,
            "schedule": schedule,
            "wisdom": "none" if wisdom == "none" else _lasting_path(wisdom),
            "workspace_limit": workspace_limit,
            "bundle": _lasting_path(bundle),
        }
        pass_on(self._create(_devices.device(device)))

    def _create(self, device: Device) -> list[str]:
        """Makes all that belongs to this process, and returns the library's warnings."""
        request = self._request
        messages: list[str] = []
        self.device = device
        self._handle = _native.create_plan(
            device.address,
            request["problem"],
            request["bundle"],
            tuple(request["functions"].items()),
            request["schedule"],
            request["wisdom"],
            get_args(Effort).index(request["effort"]),
            request["budget"],
            request["workspace_limit"],
            messages,
        )
        facts = _native.plan_facts(self._handle)
        self.problem, self.schedule, self.filter_problem, self.retained_bytes, extra_count = facts
        listed = [_extra(self._handle, index) for index in range(extra_count)]
        self._extras = {extra.name: extra for extra in listed}
        self.extras = {extra.name: extra.kind for extra in listed}
        self.extra_shapes = {extra.name: extra.shape for extra in listed if extra.shape}
        self._bind = functools.lru_cache(_KEPT_LAUNCHES)(
            functools.partial(_bind, self._handle, self.problem)
        )
        return messages

    def __getstate__(self) -> dict[str, Any]:
        state = {**vars(self), "device": self.device.id}
        del state["_handle"], state["_bind"], state["_extras"]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A plan that left the choice of device open goes to the default one if its own is gone."""
        vars(self).update(state)
        try:
            device = _devices.device(state["device"])
        except RuntimeError:
            if self._is_device_named:
                raise
            device = _devices.device()
        pass_on(self._create(device))

    def __deepcopy__(self, _: object) -> Self:
        return self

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
        planes_in, planes_out = signature(self.problem).planes
        place, sources = self._planes(x, planes_in)
        form = place.form(sources[0])
        out_form = None if out is None else place.form(self._planes(out, planes_out)[1][0])
        launch, wanted = self._bind(form, out_form)
        if launch.in_place and out is None:
            is_alike = (wanted.dtype, wanted.shape) == (launch.result.dtype, launch.result.shape)
            if planes_in != planes_out or not is_alike:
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
            for side in (sources, targets):
                operands.append(place.operand(side[1]) if len(side) == 2 else None)
        values = tuple(self._extra_value(place, *pair) for pair in (extras or {}).items())
        place.run(launch._replace(scale=plain_number(scale)), values, *operands)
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

    def _extra_value(self, place: Place, name: str, given: Any) -> tuple[str, object]:
        if name not in self._extras:
            raise ValueError(f"the plan has no extra {name!r}; it has {list(self.extras)}")
        return name, self._extras[name].value(given, place)


def _extra(plan: object, index: int) -> Extra:
    name, kind, scalar, is_complex, shape = _native.plan_extra(plan, index)
    if kind != "buffer":
        return Extra(name, kind, None)
    return Extra(name, dtype_of(scalar, bool(is_complex)), shape or None)


def _launch(
    plan: object, problem: str, items: int, scale: float, late: Extras, result: Form
) -> Launch:
    size = _native.workspace_bytes(plan, items, late)
    workspace = dense_form("uint8", (size,)) if size else None
    return Launch(plan, items, scale, late, workspace, result, signature(problem).in_place)


def _bind(plan: object, problem: str, form: Form, out: Form | None) -> tuple[Launch, Form]:
    """The launch for arrays of these forms, and the form that the input should have."""
    items, late, source, result = signature(problem).bind(form, out)
    return _launch(plan, problem, items, 1.0, late, result), source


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


def launch_of(plan: Plan, items: int, result: Form, scale: float = 1, late: Extras = ()) -> Launch:
    """For callers that wrote the problem from their arrays, and so need no checks of those."""
    return _launch(plan._handle, plan.problem, items, scale, late, result)
