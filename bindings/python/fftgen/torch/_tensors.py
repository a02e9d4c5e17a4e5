"""Tensors as the rest of the package sees arrays, inside an operator where nothing records them."""

from collections.abc import Sequence

import torch
from torch import Tensor

from .._devices import device
from .._places import Operand, Place, host_place, torch_place
from ._recipes import Size

# NumPy lacks these types, and a launch needs only their bytes.
_SAME_WIDTH = {torch.bfloat16: torch.int16, torch.complex32: torch.int32}


def name_of(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def precision_of(*dtypes: torch.dtype) -> str:
    return "f64" if torch.float64 in dtypes or torch.complex128 in dtypes else "f32"


def arithmetic_type(precision: str, is_complex: bool = False) -> torch.dtype:
    if precision == "f64":
        return torch.complex128 if is_complex else torch.float64
    return torch.complex64 if is_complex else torch.float32


def place_of(x: Tensor) -> Place:
    return torch_place(torch, x.get_device()) if x.is_cuda else host_place(device(), torch)


def operand_of(place: Place, x: Tensor) -> Operand:
    if place.is_host:
        return x.detach().view(_SAME_WIDTH.get(x.dtype, x.dtype)).numpy()
    return place.operand(x)


def new_dense(x: Tensor, shape: Sequence[Size], dtype: torch.dtype, order: Sequence[int]) -> Tensor:
    """A tensor on the device of `x`. `order` is as in a Recipe, and the shape may be symbolic."""
    layout = order or range(len(shape))
    return torch.empty_permuted(shape, list(layout), dtype=dtype, device=x.device)
