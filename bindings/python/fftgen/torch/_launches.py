"""Running a recipe: from the forms of its tensors to a problem, and from that to a launch."""

import functools
import math
import warnings
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from .._cache import cache
from .._errors import UnsupportedProblemError
from .._forms import SCALARS, Form, dense_form, dtype_of, stretched
from .._kernels import Kernels, kernels
from .._places import Extras, Launch, Place, Torch
from .._plan import launch_of
from .._problems import MOST_DIMENSIONS, batch_of, has_general_kernels, joined, layout_words
from ._lua import Functions, operand_name
from ._recipes import Recipe, Size, Window, decode
from ._stepwise import run_stepwise
from ._tensors import name_of, operand_of, place_of

# A recipe, or what `encode` made of one.
RecipeKey = Recipe | tuple[str, tuple[Size, ...]]
# A tensor's type, shape and strides, as they are quickest to get and to compare.
_Layout = tuple[torch.dtype, tuple[int, ...], tuple[int, ...]]
# From a recipe's input and operands, which have the layouts that it was planned for, to its result.
_Work = Callable[[Tensor, Sequence[Tensor]], Tensor]


class _Extra(NamedTuple):
    name: str
    operand: int
    converted: Form | None  # what the operand must first be copied to


def _window_text(window: Window) -> str:
    if window.tail:
        return f"{window.stop}+{window.tail}"
    return f"{window.start}:{window.stop}" if window.start else str(window.stop)


class _Planner:
    def __init__(self, recipe: Recipe, source: Form, operands: Sequence[Form]) -> None:
        self._recipe = recipe
        self._source = source
        shape = recipe.result_shape(source.shape)
        self._result = dense_form(recipe.dtype, shape, recipe.order)
        order = self._result.order()
        is_halved = recipe.kind in ("r2c", "c2r") or (
            recipe.is_convolution and not source.is_complex
        )
        halved = recipe.dims[-1] if is_halved else None
        self._axes = sorted((d for d in order if d in recipe.dims), key=lambda d: d == halved)
        self._batch = [d for d in order if d not in recipe.dims]
        self._operands = [stretched(form, shape) for form in operands]
        self._conversions: dict[int, Form] = {}
        self._channels = 1
        if recipe.is_convolution:
            self._lay_out_spectrum(halved)
        for index, form in enumerate(self._operands):
            wanted = dtype_of(recipe.precision, form.is_complex)
            if form.dtype != wanted and index not in self._conversions:
                self._conversions[index] = dense_form(wanted, form.shape, form.order())
                self._operands[index] = stretched(self._conversions[index], shape)

    def _lay_out_spectrum(self, halved: int | None) -> None:
        """Item t of the batch takes the filter t % channels, so those dimensions go innermost."""
        recipe, given = self._recipe, self._operands[0]
        channels = [d for d in self._batch if given.shape[d] > 1]
        self._batch = [d for d in self._batch if d not in channels] + channels
        self._channels = math.prod(given.shape[d] for d in channels)
        shape = list(given.shape)
        for dim, length in zip(recipe.dims, recipe.lengths, strict=True):
            shape[dim] = length // 2 + 1 if dim == halved else length
        wanted = dense_form(dtype_of(recipe.precision, True), shape, self._batch + self._axes)
        if given[:2] != wanted[:2] or not given.lies_as(wanted):
            self._conversions[0] = wanted

    def _along_axes(self, values: Sequence[object]) -> str:
        """What the recipe lists for its axes, in the problem's order."""
        return joined(values[self._recipe.dims.index(dim)] for dim in self._axes)

    def _transform_words(self) -> str:
        recipe = self._recipe
        lengths = self._along_axes(recipe.lengths)
        words = f"{recipe.kind} {recipe.precision} {lengths}"
        if recipe.is_convolution:
            words += f" filter={lengths} period={lengths} mode=circular channels={self._channels}"
        elif recipe.inverse and recipe.kind == "c2c":
            words += " inverse"
        if not self._source.is_complex and (recipe.kind in ("c2c", "c2r") or recipe.is_convolution):
            words += " in-real"
        return words

    def _is_left_to_general_kernels(self, place: Place, words: str, setting: Kernels) -> bool:
        """The choice is that for the bare transform of arrays like these."""
        recipe = self._recipe
        if recipe.is_fixed and setting == "auto":
            return False
        if not (recipe.is_convolution or has_general_kernels(recipe.kind, recipe.inverse)):
            return False
        # As near to the windows as general kernels allow, and different for different ones.
        read = [window.stop + window.tail for window in recipe.load.windows]
        written = [
            each.points if each.tail else _window_text(each) for each in recipe.store.windows
        ]
        words += f" in-shape={self._along_axes(read)} out-shape={self._along_axes(written)}"
        return cache.chooses_general(place.device, words, setting)

    def _side_words(self) -> str:
        recipe, source, result = self._recipe, self._source, self._result
        words = []
        for name, side, form in (("in", recipe.load, source), ("out", recipe.store, result)):
            shape = self._along_axes([_window_text(window) for window in side.windows])
            words.append(f"{name}-shape={shape} {name}-type={SCALARS[form.dtype]}")
        yields_complex = recipe.has_complex_side(True, not source.is_complex)
        if yields_complex and not result.is_complex:
            words.append("out-real")
        return " ".join(words)

    def plan(self, place: Place, setting: Kernels) -> _Work:
        recipe, source, result = self._recipe, self._source, self._result
        batch = batch_of(source, result, self._batch)
        if (
            0 in source.shape + result.shape
            or max(len(batch), 1) + len(self._axes) > MOST_DIMENSIONS
        ):
            return functools.partial(run_stepwise, recipe, setting)
        layout, items = layout_words(source, result, batch, self._axes, self._channels > 1)
        words = f"{self._transform_words()} {layout}"
        if self._is_left_to_general_kernels(place, words, setting):
            return functools.partial(run_stepwise, recipe, "general")
        functions = Functions(recipe, self._operands, result.shape, self._batch, self._axes)
        problem = f"{words} {self._side_words()} {functions.words()}"
        try:
            plan = cache.get(place.device, problem, functions.sources)
        except (NotImplementedError, UnsupportedProblemError) as error:
            if not functions.sources:
                raise
            warnings.warn(f"fftgen runs '{problem}' unfused: {error}", RuntimeWarning, stacklevel=2)
            return functools.partial(run_stepwise, recipe, setting)
        names = {index: operand_name(index) for index in sorted(functions.operands)}
        if recipe.is_convolution:
            names[0] = "spectrum"
        extras = (
            _Extra(name, index, self._conversions.get(index)) for index, name in names.items()
        )
        launch = launch_of(plan, items, result, recipe.scale())
        launch = launch._replace(late=tuple(functions.variables.items()))
        return _launching(place, launch, source, tuple(extras))


def _new_beside(x: Tensor, form: Form) -> Tensor:
    return x.new_empty_strided(form.shape, form.strides, dtype=getattr(torch, form.dtype))


def _converted(x: Tensor, form: Form | None) -> Tensor:
    return x if form is None else _new_beside(x, form).copy_(x)


def _through_the_host(place: Place, launch: Launch, x: Tensor, values: Extras) -> Tensor:
    result = _new_beside(x, launch.result)  # the place makes NumPy's arrays, which lack some types
    place.run(launch, values, operand_of(place, x), operand_of(place, result))
    return result


def _launching(place: Place, launch: Launch, source: Form, extras: Sequence[_Extra]) -> _Work:
    start: Callable[[Tensor, Extras], Tensor] = (
        place.prepared(launch, source)
        if isinstance(place, Torch)
        else functools.partial(_through_the_host, place, launch)
    )

    def work(x: Tensor, operands: Sequence[Tensor]) -> Tensor:
        values = [
            (name, operand_of(place, _converted(operands[index], form)))
            for name, index, form in extras
        ]
        return start(x, tuple(values))

    return work


@cache.memoize
def _plan(place: Place, key: RecipeKey, setting: Kernels, *layouts: _Layout) -> _Work:
    recipe = key if isinstance(key, Recipe) else decode(*key)
    source, *operands = (
        Form(name_of(dtype), tuple(shape), steps) for dtype, shape, steps in layouts
    )
    return _Planner(recipe, source, operands).plan(place, setting)


def run(key: RecipeKey, x: Tensor, operands: Sequence[Tensor] = ()) -> Tensor:
    """A new tensor with the recipe's result."""
    layouts = [(each.dtype, each.shape, each.stride()) for each in (x, *operands)]
    return _plan(place_of(x), key, kernels(), *layouts)(x, operands)
