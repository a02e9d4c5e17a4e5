"""Checking the arguments of the public functions, and choosing their results' types.

Dynamo traces this code, with sizes that may be symbolic.
"""

from collections.abc import Sequence
from typing import TypeVar

import torch
from torch import Tensor

from .._problems import norm_power
from ._recipes import Size

Dims = int | Sequence[int] | None
Function = TypeVar("Function")

# PyTorch has no complex type of bf16.
_COMPLEX = {torch.float16: torch.complex32, torch.float64: torch.complex128}
_REAL = {torch.complex32: torch.float16, torch.complex64: torch.float32}
_REAL |= {torch.complex128: torch.float64}
_HALVES = (torch.float16, torch.bfloat16)


def refuse_jit_trace() -> None:
    """It passes sizes as tensors, and cannot record an operator that takes a list of them."""
    if torch.jit.is_tracing():
        raise RuntimeError("fftgen cannot show this call to torch.jit.trace: use torch.export")


def floating(x: Tensor, name: str) -> Tensor:
    """Integers and booleans become PyTorch's default type."""
    if not isinstance(x, Tensor):
        raise TypeError(f"{name}() takes a Tensor, not {type(x).__name__}")
    refuse_jit_trace()
    if x.dtype in _REAL or x.dtype in _REAL.values() or x.dtype == torch.bfloat16:
        return x
    if x.is_floating_point():
        raise RuntimeError(f"{name}() has no arithmetic for {x.dtype}")
    return x.to(torch.get_default_dtype())


def as_type(dtype: torch.dtype, is_complex: bool) -> torch.dtype:
    """The real or the complex type of the same precision."""
    real = _REAL.get(dtype, dtype)
    return _COMPLEX.get(real, torch.complex64) if is_complex else real


def result_type(x: Tensor, dtype: torch.dtype, is_complex: bool) -> torch.dtype:
    """Under autocast halves give single precision, which the kernel has at no cost."""
    is_half = as_type(dtype, False) in _HALVES
    if is_half and not x.is_meta and torch.is_autocast_enabled(x.device.type):
        dtype = torch.float32
    return as_type(dtype, is_complex)


def power_of(norm: str | None, inverse: bool) -> float:
    if norm not in (None, "backward", "ortho", "forward"):
        raise RuntimeError(f'Invalid normalization mode: "{norm}"')
    return norm_power(norm, inverse)


def listed(values: Size | Sequence[Size]) -> list[Size]:
    return list(values) if isinstance(values, Sequence) else [values]


def normal_dims(dims: int | Sequence[int], rank: int) -> list[int]:
    normal = []
    for dim in listed(dims):
        if not -rank <= dim < rank:
            raise IndexError(f"Dimension out of range: a tensor of {rank} dimensions has no {dim}")
        normal.append(dim % rank)
    if len(set(normal)) < len(normal):
        raise RuntimeError(f"the dims must be unique, and are {dims}")
    return normal


def dims_and_lengths(
    x: Tensor, kind: str, s: Size | Sequence[Size], dim: Dims
) -> tuple[list[int], list[Size]]:
    """A length of -1, as when there is none, stands for the input's own."""
    given = None if s is None else listed(s)
    if dim is not None:
        dims = normal_dims(dim, x.dim())
    elif given is not None and len(given) > x.dim():
        raise RuntimeError(f"Got shape with {len(given)} values for {x.dim()} dimensions")
    else:
        dims = list(range(0 if given is None else x.dim() - len(given), x.dim()))
    if given is not None and len(given) != len(dims):
        raise RuntimeError("When given, dim and shape arguments must have the same length")
    lengths = []
    for index, each in enumerate(dims):
        length = -1 if given is None else given[index]
        if length == -1:
            is_halved = kind == "c2r" and index == len(dims) - 1
            length = 2 * (x.shape[each] - 1) if is_halved else x.shape[each]
        check_length(kind, length)
        lengths.append(length)
    return dims, lengths


def check_length(kind: str, length: Size) -> None:
    if length < (2 if kind == "dct1" else 1):
        raise RuntimeError(f"Invalid number of data points ({length}) specified")


def delivered(result: Tensor, out: Tensor | None) -> Tensor:
    if out is None:
        return result
    if torch.is_grad_enabled() and (result.requires_grad or out.requires_grad):
        raise RuntimeError(
            "functions with out=... arguments don't support automatic differentiation"
        )
    if out.is_complex() != result.is_complex() or not (out.is_complex() or out.is_floating_point()):
        raise RuntimeError(f"the result is {result.dtype}, and cannot be written to {out.dtype}")
    if out.shape != result.shape:
        out.resize_(result.shape)
    return out.copy_(result)


def named(function: Function, name: str, model: str) -> Function:
    """Makes a closure look and pickle like any function of the package."""
    for member in ("__name__", "__qualname__"):
        setattr(function, member, name)
    function.__module__ = "fftgen.torch"
    function.__doc__ = f"As `{model}.{name}`, on a tensor of any floating type and any length."
    return function
