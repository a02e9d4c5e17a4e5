"""PyTorch cannot see what a kernel does to a tensor's memory. Where it is differentiating or
recording a program, it would take the result for a constant. So such a call goes to the operators of
`fftgen.torch`, or if there is none for it is refused."""

import sys
from typing import Any

from ._errors import UnsupportedArrayError


def _recorder(torch: Any, x: Any) -> str | None:
    """What would need to see this use of the tensor, if anything."""
    if x.requires_grad and torch.is_grad_enabled():
        return "autograd"
    if torch._C._functorch.is_functorch_wrapped_tensor(x):
        return "torch.func"
    if torch._C._is_tracing():
        return "torch.jit.trace"
    if torch._C._len_torch_dispatch_stack():
        proxies = torch._C._get_dispatch_mode(torch._C._TorchDispatchModeKey.PROXY)
        if proxies is not None:
            return "make_fx"
    forward = torch.autograd.forward_ad
    if forward._current_level >= 0 and forward.unpack_dual(x).tangent is not None:
        return "forward-mode autograd"
    return None


def _is_wrapper(torch: Any, x: Any) -> bool:
    """Such as a fake tensor, which has no memory."""
    return type(x) is not torch.Tensor and bool(x._python_dispatch)


def is_recorded(torch: Any, x: Any) -> bool:
    """Whether a call on this tensor needs an operator."""
    return torch.compiler.is_compiling() or bool(_recorder(torch, x)) or _is_wrapper(torch, x)


def is_idle(torch: Any) -> bool:
    """If so, the class of a tensor, its dispatch keys and `requires_grad` decide `is_recorded`."""
    return not (
        torch.compiler.is_dynamo_compiling()
        or torch._C._len_torch_dispatch_stack()
        or torch.autograd.forward_ad._current_level >= 0
    )


def needs_operators(x: object, other: object = None) -> bool:
    """The same for an input of any kind, and a filter or a window."""
    torch = sys.modules.get("torch")
    tensor = getattr(torch, "Tensor", ())
    if not isinstance(x, tensor):
        return False
    return is_recorded(torch, x) or (isinstance(other, tensor) and is_recorded(torch, other))


def plain_tensor(torch: Any, x: Any) -> Any:
    """The tensor, or a view of it, if its values are all that matters about it."""
    if recorder := _recorder(torch, x):
        raise RuntimeError(
            f"fftgen cannot show this call to {recorder}. It can for the functions of fftgen.torch,"
            " and for the others that take tensors alone and no `out`, but not for a Plan, a"
            " Filter, welch or channelize"
        )
    if _is_wrapper(torch, x):
        raise UnsupportedArrayError(f"fftgen takes tensors that hold their values, not {type(x)}")
    return x.detach() if x.requires_grad else x


def plain_number(number: Any) -> Any:
    """The same check for an argument that is a number, and may be given as a tensor."""
    torch = sys.modules.get("torch")
    is_tensor = isinstance(number, getattr(torch, "Tensor", ()))
    return plain_tensor(torch, number) if is_tensor else number
