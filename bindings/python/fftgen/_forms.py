"""An array's form: its element type, shape and strides, whichever library holds it."""

from collections.abc import Sequence
from operator import index
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from ._errors import UnsupportedArrayError

# The element types that kernels load and store, by NumPy's names, and their scalars in a problem.
SCALARS = {
    "int8": "i8",
    "uint8": "u8",
    "int16": "i16",
    "uint16": "u16",
    "int32": "i32",
    "float16": "f16",
    "bfloat16": "bf16",
    "float32": "f32",
    "float64": "f64",
    "complex32": "f16",
    "complex64": "f32",
    "complex128": "f64",
}
_DTYPES = {(scalar, name.startswith("complex")): name for name, scalar in SCALARS.items()}
# The scalars that pack a complex sample into a byte. An array of them is one of uint8.
PACKED = ("i4", "u4")


def dtype_of(scalar: str, is_complex: bool) -> str:
    return "uint8" if scalar in PACKED else _DTYPES[scalar, is_complex]


def normal_axis(axis: int, rank: int) -> int:
    """Counted from the first. NumPy's AxisError is both a ValueError and an IndexError."""
    if not -rank <= index(axis) < rank:
        raise getattr(np, "exceptions", np).AxisError(axis, rank)
    return index(axis) % rank


class Form(NamedTuple):
    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]  # in elements

    @property
    def is_complex(self) -> bool:
        return self.dtype.startswith("complex")

    @property
    def item_bytes(self) -> int:
        return int(self.dtype.lstrip(ascii_lowercase) or 8) // 8  # the name ends in its bits

    @property
    def precision(self) -> str:
        """The arithmetic that NumPy and SciPy use for the type."""
        if self.dtype in SCALARS and "int" not in self.dtype:
            return "f64" if SCALARS[self.dtype] == "f64" else "f32"
        if "int" in self.dtype or self.dtype in ("bool", "object"):
            return "f64"
        raise UnsupportedArrayError(
            f"fftgen has no arithmetic for {self.dtype}; convert the array with astype"
        )

    def span(self) -> tuple[int, int]:
        """The bytes [first, end) that the elements reach, counted from index 0."""
        if 0 in self.shape:
            return 0, 0
        reaches = [(n - 1) * stride for n, stride in zip(self.shape, self.strides, strict=True)]
        first = sum(reach for reach in reaches if reach < 0)
        return first * self.item_bytes, (sum(reaches) - first + 1) * self.item_bytes

    def order(self) -> list[int]:
        """The dimensions from outermost to innermost in memory. One with a single element, or a
        stride of 0, keeps its place in the list."""
        moving = [d for d, n in enumerate(self.shape) if n > 1 and self.strides[d]]
        ranked = iter(sorted(moving, key=lambda d: -abs(self.strides[d])))
        return [next(ranked) if d in moving else d for d in range(len(self.shape))]

    def lies_as(self, other: "Form") -> bool:
        """Whether two forms of one shape put each element in the same place."""
        dimensions = zip(self.shape, self.strides, other.strides, strict=True)
        return 0 in self.shape or all(n == 1 or one == two for n, one, two in dimensions)

    def is_row_major(self) -> bool:
        return self.lies_as(dense_form(self.dtype, self.shape))

    def is_dense(self) -> bool:
        return self.lies_as(dense_form(self.dtype, self.shape, self.order()))

    def as_pairs(self) -> "Form":
        """A complex form as a real one, with a last dimension of 2."""
        strides = (*(2 * stride for stride in self.strides), 1)
        return Form(dtype_of(SCALARS[self.dtype], False), (*self.shape, 2), strides)


def dense_form(dtype: str, shape: Sequence[int], order: Sequence[int] | None = None) -> Form:
    """A form with no gaps, row-major unless `order` lists the dimensions from the outermost."""
    strides = [0] * len(shape)
    step = 1
    for dimension in reversed(order or range(len(shape))):
        strides[dimension] = step
        step *= max(shape[dimension], 1)
    return Form(dtype, tuple(shape), tuple(strides))


def with_length(shape: tuple[int, ...], axis: int, length: int) -> tuple[int, ...]:
    return (*shape[:axis], length, *shape[axis + 1 :])


def stretched(form: Form, shape: Sequence[int]) -> Form:
    """The form with as many dimensions as `shape`, and a stride of 0 where it has one element."""
    missing = len(shape) - len(form.shape)
    own = (1,) * missing + form.shape
    strides = (0,) * missing + form.strides
    moving = tuple(stride if n > 1 else 0 for n, stride in zip(own, strides, strict=True))
    return Form(form.dtype, own, moving)
