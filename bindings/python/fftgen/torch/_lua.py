"""A recipe's stages as the load and store functions of a problem."""

import hashlib
import math
from collections.abc import Sequence

from .._forms import Form, dense_form
from .._problems import batch_of, power_of_two_within
from ._pointwise import lua_body
from ._recipes import Recipe, Side, Stage, Step


def operand_name(index: int) -> str:
    return f"operand{index}"


def _function(declarations: Sequence[str], body: Sequence[str]) -> str:
    indented = [f"  {line}" for line in body]
    return "\n".join([*declarations, "return function(x, at)", *indented, "end", ""])


class Functions:
    """Writes the functions of one problem, and notes what a launch must give them."""

    def __init__(
        self,
        recipe: Recipe,
        operands: Sequence[Form],
        shape: Sequence[int],
        batch: Sequence[int],
        axes: Sequence[int],
    ) -> None:
        """`operands` are stretched to the rank of `shape`, the result's. `batch` and `axes` are
        the problem's dimensions, in its order."""
        self._recipe = recipe
        self._operands = operands
        self._items = dense_form(recipe.dtype, shape, [*axes, *batch])
        self._batch = batch
        self._axes = axes
        self.sources: dict[str, str] = {}
        self.variables: dict[str, float] = {}
        self.operands: set[int] = set()

    def words(self) -> str:
        recipe = self._recipe
        load = [*self._stages(recipe.load), *self._next_to_transform(is_output=False)]
        store = [*self._next_to_transform(is_output=True), *self._stages(recipe.store)]
        lists = {"load": load, "store": store}
        return " ".join(
            f"{word}={','.join(map(self._named, texts))}" for word, texts in lists.items() if texts
        )

    def _named(self, source: str) -> str:
        """The plans' cache knows a function only by its name."""
        name = "f" + hashlib.sha256(source.encode()).hexdigest()[:16]
        self.sources[name] = source
        return name

    def _axis_number(self, axis: int) -> int:
        """From a recipe's axis to Lua's."""
        return self._axes.index(self._recipe.dims[axis]) + 1

    def _next_to_transform(self, is_output: bool) -> list[str]:
        """The weights of the ends, and the conjugate that gives a real transform the other sign."""
        recipe = self._recipe
        weight, ends = recipe.weighted_ends(is_output)
        factors = [
            f"where(at.index[{self._axis_number(axis)}] == {index}, {weight!r}, 1.0)"
            for axis, index in ends
        ]
        is_conjugated = (recipe.kind, recipe.inverse) == ("r2c" if is_output else "c2r", is_output)
        if not (factors or is_conjugated):
            return []
        product = " * ".join(["conj(x)" if is_conjugated else "x", *factors])
        return [_function([], [f"return {product}"])]

    def _stages(self, side: Side) -> list[str]:
        return [
            self._pointwise(stage) if stage.steps else self._shift(stage) for stage in side.stages
        ]

    def _shift(self, stage: Stage) -> str:
        by_dim = dict(zip(self._recipe.dims, stage.shifts, strict=True))
        amounts = ", ".join(str(by_dim[dim]) for dim in self._axes)
        return f"return shift(function(length, axis) return ({{ {amounts} }})[axis] % length end)\n"

    def _pointwise(self, stage: Stage) -> str:
        declarations = []

        def read(step: Step) -> str:
            kind, value = step
            if kind == "variable":
                name = f"variable{len(self.variables)}"
                self.variables[name] = float(value)
                declarations.append(f'local {name} = extra.real("{name}")')
                return name
            self.operands.add(value)
            declarations.append(self._declaration(value))
            return f"{operand_name(value)}[{self._offset(self._operands[value], stage)}]"

        return _function(declarations, lua_body(stage.steps, read))

    def _declaration(self, index: int) -> str:
        """With a size the kernel tests no bounds, but then it serves only that size."""
        form, name = self._operands[index], operand_name(index)
        size = form.span()[1] // form.item_bytes
        is_sized = self._recipe.is_fixed or not any(form.strides[dim] for dim in self._batch)
        kind = "complex" if form.is_complex else "real"
        return f'local {name} = extra.{kind}_array("{name}"{f", {size}" if is_sized else ""})'

    def _offset(self, operand: Form, stage: Stage) -> str:
        """The index of the operand's element that goes with the value `at` some point."""
        coordinates = "at.position" if stage.is_stored else "at.index"
        terms = [
            f"{coordinates}[{number}] * {operand.strides[dim]}"
            for number, dim in enumerate(self._axes, 1)
            if operand.strides[dim]
        ]
        # A batch index has no bound of its own, so each needs a remainder.
        batch = batch_of(operand, self._items, self._batch)
        extents = [dimension.extent for dimension in batch]
        if extents and not self._recipe.is_fixed:
            extents[0] = 2 * power_of_two_within(extents[0])  # one kernel for similar counts
        item = f"(at.transform % {math.prod(extents)})"
        for (_, stride, inner), extent in zip(batch, extents, strict=True):
            if stride:
                terms.append(f"{item} // {inner} % {extent} * {stride}")
        return " + ".join(terms) or "0"
