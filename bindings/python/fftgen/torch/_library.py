"""The namespace `torch.ops.fftgen`."""

import sys
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ._derivatives import Adjoints, autograd_kernel

_library = torch.library.Library("fftgen", "DEF")


def hidden_from_dynamo(kernel: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """Eager code within `torch.compile` would have it trace the kernel. Disabling it imports it,
    which takes seconds, so that waits until the program has done so."""
    disabled = torch._disable_dynamo(kernel)
    return lambda *given: (disabled if "torch._dynamo" in sys.modules else kernel)(*given)


def define(schema: str, run: Callable[..., Tensor], fake: Callable[..., Tensor]) -> Any:
    """`run` takes tensors of any strides, and `fake` gives an empty result."""
    name = _library.define(schema, tags=(torch.Tag.pt2_compliant_tag, torch.Tag.flexible_layout))
    for key in ("CPU", "CUDA"):
        _library.impl(name, run, key)
    torch.library.register_fake(f"fftgen::{name}", fake, lib=_library)
    return getattr(torch.ops.fftgen, name).default


def _batch_first(x: Tensor | None, dim: int | None, rank: int) -> Tensor | None:
    """With a first dimension for the batch, and `rank` more."""
    if x is None:
        return None
    x = x.unsqueeze(0) if dim is None else x.movedim(dim, 0)
    return x[(slice(None), *[None] * (rank + 1 - x.dim()))]


def register_derivatives(op: Any, adjoints: Adjoints) -> None:
    """For an operator that is linear in each of two tensors."""
    kernel = hidden_from_dynamo(autograd_kernel(op, adjoints))
    _library.impl(op, kernel, "Autograd", with_keyset=True)


def register_batching(op: Any, batched: Callable[..., Tensor]) -> None:
    """For an operator of two tensors, which broadcasts the second.

    `batched` is the operator for tensors that have gained a first dimension.
    """

    def vmap(info: Any, dims: Any, x: Tensor, y: Tensor | None, *rest: Any) -> tuple[Tensor, int]:
        rank = x.dim() - (dims[0] is not None)
        x = x.expand(info.batch_size, *x.shape) if dims[0] is None else x.movedim(dims[0], 0)
        return batched(x, _batch_first(y, dims[1], rank), *rest), 0

    torch.library.register_vmap(op, vmap, lib=_library)


def check_same_device(x: Tensor, other: Tensor | None, what: str) -> None:
    if other is not None and other.device != x.device:
        raise RuntimeError(f"the {what} is on {other.device}, and the input on {x.device}")
