"""The values that a launch takes for a plan's extras."""

import math
import operator
from typing import Any, NamedTuple

from ._autograd import plain_number
from ._forms import dense_form
from ._locate import locate_beside
from ._places import Operand, Place


class Extra(NamedTuple):
    name: str
    kind: str  # "integer", "real", or an array's dtype
    shape: tuple[int, ...] | None  # None for a number, and for an array that may have any size

    def value(self, given: Any, place: Place) -> object:
        if self.kind == "integer":
            return operator.index(plain_number(given))
        if self.kind == "real":
            return float(plain_number(given))
        return self._operand(given, place)

    def _operand(self, given: Any, place: Place) -> Operand:
        own, array = locate_beside(given, place)
        form = own.form(array)
        if form.is_complex and not self.kind.startswith("complex"):
            raise TypeError(f"the extra {self.name!r} is real, and the array is complex")
        if self.shape is None or form.shape in (self.shape, (math.prod(self.shape),)):
            return place.take(own, own.dense(array, self.kind))
        shape = _without_leading_ones(form.shape)
        if not _broadcasts(shape, self.shape):
            raise ValueError(
                f"the extra {self.name!r} has the shape {self.shape}, and an array of shape"
                f" {form.shape} does not broadcast to that"
            )
        if math.prod(shape) == math.prod(self.shape):
            return place.take(own, own.dense(array, self.kind))
        return place.take(own, own.copy(array.reshape(shape), dense_form(self.kind, self.shape)))


def _without_leading_ones(shape: tuple[int, ...]) -> tuple[int, ...]:
    while shape and shape[0] == 1:
        shape = shape[1:]
    return shape


def _broadcasts(shape: tuple[int, ...], whole: tuple[int, ...]) -> bool:
    pairs = zip(reversed(shape), reversed(whole), strict=False)
    return len(shape) <= len(whole) and all(own in (1, wanted) for own, wanted in pairs)
