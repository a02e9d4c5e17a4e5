"""From an array and the arguments of an `fftgen.fft` function to launches, and running those."""

import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ._autograd import is_idle, needs_operators
from ._cache import cache
from ._forms import Form, dense_form, dtype_of, normal_axis
from ._kernels import Kernels, kernels
from ._locate import locate, locate_output
from ._places import Launch, Place, Torch, torch_place
from ._plan import launch_of
from ._problems import (
    MOST_DIMENSIONS,
    batch_of,
    has_general_kernels,
    input_words,
    joined,
    layout_words,
    logical_points,
    norm_power,
)
from ._repeats import can_repeat, likeness, repeats
from ._types import Array

WHOLE = -1  # as a length: the input's own

# Hermitian transforms are the real ones with the other sign, which is a conjugation.
_FUNCTIONS = {"conjugate": "return function(x) return conj(x) end"}
# Around and between three axes, the other dimensions of a dense array merge into at most four. With
# one more for the parts of a complex number, that is all that a problem may have.
_AXES_AT_A_TIME = 3


class Request(NamedTuple):
    kind: str  # as in a problem
    inverse: bool
    norm: str | None
    axes: tuple[int, ...]  # may repeat, and count from the end
    lengths: tuple[int | None, ...]
    orthogonalize: bool = False
    # SciPy's functions of several axes make one real point of one frequency. All others refuse it.
    takes_one_frequency: bool = False
    may_overwrite: bool = False  # the caller has no more use for the input


class _Step(NamedTuple):
    """What one problem does."""

    kind: str
    lengths: dict[int, int]  # by axis


def _steps(request: Request, shape: tuple[int, ...]) -> Iterator[_Step]:
    """Takes the axes in NumPy's order, as many at a time as one problem can."""
    kind = request.kind
    axes = [normal_axis(axis, len(shape)) for axis in request.axes]
    is_real = kind in ("r2c", "c2r")
    most = _AXES_AT_A_TIME if len(shape) >= MOST_DIMENSIONS else len(shape)
    last = len(axes) - 1
    step = _Step("c2c" if is_real else kind, {})
    for index in range(last + 1) if kind == "c2r" else range(last, -1, -1):
        axis, length = axes[index], request.lengths[index]
        if length is None and kind == "c2r" and index == last:
            length = 2 * (shape[axis] - 1)
            if shape[axis] == 1 and request.takes_one_frequency:
                length = 1
        elif length is None or length == WHOLE:
            length = shape[axis]
        if length < 1:
            raise ValueError(f"Invalid number of FFT data points ({length}) specified.")
        if axis in step.lengths or len(step.lengths) == most:
            yield step
            step = _Step("c2c" if is_real else kind, {})
        step = _Step(kind if index == last else step.kind, {**step.lengths, axis: length})
    yield step


def _real_axis(step: _Step) -> int | None:
    axes = list(step.lengths)
    return {"r2c": axes[0], "c2r": axes[-1]}.get(step.kind)


def _result(step: _Step, source: Form) -> Form:
    """Dense, with its dimensions in the order of the input's."""
    shape = [step.lengths.get(d, n) for d, n in enumerate(source.shape)]
    halved = _real_axis(step)
    if step.kind == "r2c" and halved is not None:
        shape[halved] = shape[halved] // 2 + 1
    is_complex = step.kind in ("c2c", "r2c") or (step.kind != "c2r" and source.is_complex)
    return dense_form(dtype_of(source.precision, is_complex), shape, source.order())


def _scale(step: _Step, request: Request) -> float:
    """The norm is a launch argument, so that every norm shares one plan."""
    power = norm_power(request.norm, request.inverse)
    # A problem orthogonalizes only with `norm=ortho`, whose own factor must then be taken out.
    if request.orthogonalize:
        power += 0.5
    return float(logical_points(step.kind, step.lengths.values()) ** power)


def _direction_words(step: _Step, request: Request) -> str:
    if step.kind == "r2c":
        return "store=conjugate" if request.inverse else ""
    if step.kind == "c2r":
        return "" if request.inverse else "load=conjugate"
    return "inverse" * request.inverse + " norm=ortho" * request.orthogonalize


def _computed_type(form: Form) -> str:
    return dtype_of(form.precision, form.is_complex)


def _problem(step: _Step, request: Request, source: Form, target: Form) -> tuple[str, int]:
    """The text, and the outermost count."""
    precision = source.precision
    if step.kind.startswith("d") and source.is_complex:
        source, target = source.as_pairs(), target.as_pairs()
    order = target.order()
    halved = _real_axis(step)
    axes = sorted((d for d in order if d in step.lengths), key=lambda d: d == halved)
    lengths = [step.lengths[axis] for axis in axes]
    read = [*lengths[:-1], lengths[-1] // 2 + 1] if step.kind == "c2r" else lengths
    stored = [min(n, source.shape[axis]) for n, axis in zip(read, axes, strict=True)]
    batch = batch_of(source, target, (d for d in order if d not in step.lengths))
    layout, items = layout_words(source, target, batch, axes, is_exact=False)
    words = (
        f"{step.kind} {precision} {joined(lengths)} {layout} in-shape={joined(stored)}",
        input_words(source, takes_complex=step.kind in ("c2c", "c2r")),
        _direction_words(step, request),
    )
    return " ".join(words), items


def _check(request: Request, is_complex: bool) -> None:
    if request.norm not in (None, "backward", "ortho", "forward"):
        raise ValueError(
            f'Invalid norm value {request.norm!r}, should be "backward", "ortho" or "forward"'
        )
    if request.kind == "r2c" and is_complex:
        raise TypeError("x must be a real sequence")


def axes_of_steps(
    request: Request, shape: tuple[int, ...], is_complex: bool
) -> Iterator[tuple[str, list[int], list[int]]]:
    """Checks the request. Gives each problem's kind, its axes with a halved one last, and their
    lengths."""
    _check(request, is_complex)
    for step in _steps(request, shape):
        axes = list(step.lengths)[:: -1 if step.kind != "c2r" else 1]
        yield step.kind, axes, [step.lengths[axis] for axis in axes]


@cache.memoize
def _result_form(source: Form, request: Request) -> Form:
    """Checks the request, and gives the form of a new array for its result."""
    _check(request, source.is_complex)
    for step in _steps(request, source.shape):
        source = _result(step, source)
    return source


def _overwrites(place: Place, request: Request) -> bool:
    """Only a real inverse of several axes gains by it: the workspace would be as large as its
    input. A host array is copied in any case."""
    is_writable = place.can_assign and not place.is_host
    return request.may_overwrite and is_writable and request.kind == "c2r" and len(request.axes) > 1


def _must_be_row_major(place: Place, source: Form, request: Request) -> bool:
    """Many dimensions fit a problem only if they merge, as row-major ones do. And a problem takes
    its axes in memory order, which changes the rounding, while NumPy's is the same in any order."""
    return len(source.shape) >= MOST_DIMENSIONS or (place.is_host and len(request.axes) > 1)


@cache.memoize
def _launches(
    place: Place,
    fields: tuple[str, tuple[int, ...], tuple[int, ...]],
    request: Request,
    out: Form | None,
    in_place: bool,
    setting: Kernels,
) -> tuple[Launch, ...]:
    """Gives none if the input has no elements, or must be converted first."""
    source = Form(*fields)
    _result_form(source, request)
    is_misplaced = _must_be_row_major(place, source, request) and not source.is_row_major()
    if 0 in source.shape or is_misplaced or not place.loads(source):
        return ()
    launches = []
    for step in _steps(request, source.shape):
        target = out or _result(step, source)
        problem, items = _problem(step, request, source, target)
        problem += " in-place" * in_place + " overwrite" * _overwrites(place, request)
        is_general = has_general_kernels(step.kind, request.inverse) and cache.chooses_general(
            place.device, problem, setting
        )
        if is_general and source.dtype != _computed_type(source):
            return ()
        plan = cache.get(place.device, problem, _FUNCTIONS, is_general)
        launches.append(launch_of(plan, items, target, _scale(step, request)))
        source = target
    return tuple(launches)


def transform_in(place: Place, array: Array, request: Request) -> Array:
    """Transforms one of the place's own arrays into a new one."""
    operand = place.operand(array)
    launches = _launches(place, place.describe(operand), request, None, False, kernels())
    if not launches:
        return _transform_converted(place, array, request)
    if request.may_overwrite and _overwrites(place, request):
        place.mark_written(array)
    for launch in launches:
        array = place.empty(launch.result)
        source, operand = operand, place.operand(array)
        place.run(launch, (), source, operand)
    return array


def _transform_converted(place: Place, array: Array, request: Request) -> Array:
    form = place.form(array)
    if 0 in form.shape:
        return place.copy(0, _result_form(form, request))
    order = None if _must_be_row_major(place, form, request) else form.order()
    wanted = dense_form(_computed_type(form), form.shape, order)
    return transform_in(place, place.copy(array, wanted), request)


def _check_output(out: Form, result: Form) -> None:
    if out.shape != result.shape:
        raise ValueError(f"output array has wrong shape: {out.shape}, not {result.shape}")
    if not out.is_complex and (result.is_complex or "float" not in out.dtype):
        raise TypeError(f"Cannot cast the result from {result.dtype} to {out.dtype}")


@cache.memoize
def _collisions(place: Place, source: Form, request: Request, out: Form) -> range | None:
    """Checks `out`. If one launch can write it, gives the offsets at which it meets the input."""
    result = _result_form(source, request)
    _check_output(out, result)
    is_one_step = len(source.shape) < MOST_DIMENSIONS and len([*_steps(request, source.shape)]) == 1
    if 0 in source.shape or not (is_one_step and place.loads(source) and out.dtype == result.dtype):
        return None
    (first, end), (out_first, out_end) = source.span(), out.span()
    return range(first - out_end + 1, end - out_first)


def _into_given(place: Place, array: Array, request: Request, out: Array) -> Array:
    source = place.form(array)
    target, is_direct = locate_output(out, place)
    collisions = _collisions(place, source, request, target)
    if is_direct and collisions is not None:
        offset = place.address(out) - place.address(array)
        in_place = offset == 0 and source == target and request.kind == "c2c"
        is_safe = in_place or offset not in collisions
        if is_safe and (launches := _launches(place, source, request, target, in_place, kernels())):
            (launch,) = launches
            place.run(launch, (), place.operand(array), place.operand(out))
            return place.deliver(out, out)
    return place.deliver(transform_in(place, array, request), out)


def _unchanged(x: Array, out: Array) -> Array:
    """The result over no axes is the input itself, as in NumPy and SciPy."""
    if isinstance(x, np.ndarray) or not hasattr(x, "__dlpack__"):
        x = np.asarray(x)
    if out is None:
        return x
    place, array = locate(x)
    _check_output(locate_output(out, place)[0], place.form(array))
    return place.deliver(array, out)


def _prepared(place: Torch, x: Array, request: Request) -> Callable[[Array], Array]:
    """`transform_in` for any tensor like this one."""
    source = place.form(x)
    launches = _launches(place, source, request, None, False, kernels())
    if len(launches) == 1 and not _overwrites(place, request):
        return place.prepared(launches[0], source)
    return lambda each: transform_in(place, each, request)


def transform(x: Array, request: Request, out: Array = None) -> Array:
    torch: Any = sys.modules.get("torch")
    if out is None and type(x) is getattr(torch, "Tensor", None) and is_idle(torch):
        known = repeats(request, x.shape, kernels())
        for is_like, run in known:
            if is_like(x):
                return run(x)
        if request.axes and can_repeat(torch, x, known):
            run = _prepared(torch_place(torch, x.get_device()), x, request)
            known.append((likeness(torch, x), run))
            return run(x)
    if isinstance(out, tuple) and len(out) == 1:  # as NumPy's ufuncs take it
        (out,) = out
    if not request.axes:
        return _unchanged(x, out)
    if out is None and needs_operators(x):
        from .torch import _numpy_style

        return _numpy_style.transform(x, request)
    place, array = locate(x)
    if out is None:
        return place.restore(transform_in(place, array, request))
    return _into_given(place, array, request, out)
