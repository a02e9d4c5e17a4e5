"""Derivatives for an operator that is linear in each of its first two arguments.

`torch.library` offers reverse mode alone, and not under `torch.func`. So the kernel for the
Autograd key is written here as PyTorch's own are: it records one level of derivatives, and passes
the call on to whatever levels lie below.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad


class Input(NamedTuple):
    """What a backward pass knows of an input."""

    shape: torch.Size
    dtype: torch.dtype
    values: Tensor | None  # kept only if the other input's gradient is wanted
    wants_gradient: bool


# From the result's gradient, the two Inputs and the other arguments, to the inputs' gradients.
Adjoints = Callable[..., tuple[Tensor | None, Tensor | None]]


def _function(op: Any, adjoints: Adjoints) -> Any:
    def forward(ctx: Any, x: Tensor, y: Tensor | None, rest: tuple[Any, ...], below: Any) -> Tensor:
        ctx.rest = rest
        ctx.kinds = [None if each is None else (each.shape, each.dtype) for each in (x, y)]
        wants_x = ctx.needs_input_grad[0]
        wants_y = y is not None and ctx.needs_input_grad[1]
        ctx.save_for_backward(x if wants_y else None, y if wants_x else None)
        if forward_ad._current_level >= 0:
            ctx.save_for_forward(x, y)
        return below()

    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        known = zip(ctx.kinds, ctx.saved_tensors, ctx.needs_input_grad, strict=False)
        inputs = [kind and Input._make((*kind, values, wanted)) for kind, values, wanted in known]
        return *adjoints(gradient, *inputs, *ctx.rest), None, None

    def jvp(ctx: Any, dx: Tensor, dy: Tensor | None, *_: None) -> Tensor:
        """Forward mode is turned back on for the levels below, so this one must get primals."""
        with forward_ad._set_fwd_grad_enabled(True):
            x, y = (
                None if t is None else forward_ad.unpack_dual(t).primal for t in ctx.saved_tensors
            )
            tangent = op(dx, y, *ctx.rest)
            return tangent if dy is None else tangent + op(x, dy, *ctx.rest)

    methods = {each.__name__: staticmethod(each) for each in (forward, backward, jvp)}
    name = f"Fftgen{op.overloadpacket.__name__.title()}"  # as `grad_fn` shows it
    return type(name, (torch.autograd.function._SingleLevelFunction,), methods)


def autograd_kernel(op: Any, adjoints: Adjoints) -> Callable[..., Tensor]:
    function = _function(op, adjoints)

    def kernel(keys: Any, x: Tensor, y: Tensor | None, *rest: Any) -> Tensor:
        records, records_forward = torch.is_grad_enabled(), forward_ad._is_fwd_grad_enabled()

        def passed_on() -> Tensor:
            with torch._C._AutoDispatchBelowAutograd():
                return op.redispatch(keys & torch._C._after_autograd_keyset, x, y, *rest)

        def below() -> Tensor:
            """A Function turns both modes off, but the levels below it still need them."""
            with torch.set_grad_enabled(records), forward_ad._set_fwd_grad_enabled(records_forward):
                return passed_on()

        if forward_ad._current_level < 0 and not (records and torch._C._any_requires_grad(x, y)):
            return passed_on()
        with enable_single_level_autograd_function():
            return function.apply(x, y, rest, below)

    return kernel
