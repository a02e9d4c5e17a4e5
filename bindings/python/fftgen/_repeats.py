"""A short cut for a call on a CUDA tensor that is just like an earlier one.

Asking a tensor for its properties one by one takes about as long as a small launch. The guard that
PyTorch has for compiled programs compares them all at once: the class, type, device, shape and
strides, whether it needs a gradient, and its dispatch keys. Those keys tell of lazy conjugates,
sparse layouts, the wrappers of `torch.func`, and `torch.jit.trace`.
"""

from collections.abc import Callable, Hashable
from typing import Any, TypeAlias

from ._autograd import is_recorded
from ._cache import cache
from ._types import Array

Likeness: TypeAlias = Callable[[Array], bool]
# For each earlier tensor, whether another is like it, and the function that then gives the result.
Repeats: TypeAlias = list[tuple[Likeness, Callable[[Array], Array]]]

_MOST_REPEATS = 16


@cache.memoize
def repeats(*_: Hashable) -> Repeats:
    """Those of the calls that have these arguments. The caller adds to the list."""
    return []


def can_repeat(torch: Any, x: Array, known: Repeats) -> bool:
    """The guard does not see whether gradients are enabled, so the tensor must need none."""
    return (
        x.is_cuda
        and x.layout is torch.strided
        and not (x.is_conj() or x.is_neg() or x.requires_grad or is_recorded(torch, x))
        and len(known) < _MOST_REPEATS
        and hasattr(torch._C._dynamo.guards, "TensorGuards")
    )


def likeness(torch: Any, x: Array) -> Likeness:
    guards = torch._C._dynamo.guards
    check: Likeness = guards.TensorGuards(
        x, dynamic_dims_sizes=None, dynamic_dims_strides=None
    ).check
    return check
