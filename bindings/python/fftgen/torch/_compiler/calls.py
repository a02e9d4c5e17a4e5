"""Putting fftgen's functions in place of PyTorch's, in the graph that Dynamo made.

This comes before autograd, so that the backward graph has fftgen's adjoints.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch.fx import GraphModule, Node
from torch.fx.experimental.symbolic_shapes import free_unbacked_symbols
from torch.utils._python_dispatch import is_traceable_wrapper_subclass

from ..._devices import device
from .._fourier import FOURIER
from .._signal import stft
from .._tensors import precision_of
from .._transform import transform
from .graphs import order_of

_FOURIER = {getattr(torch.fft, name): function for name, function in FOURIER.items()}
# Calls whose success or result depends on the strides of their input.
_NEED_STRIDES = ("view", "as_strided", "stride", "storage")


def _can_run(node: Node) -> bool:
    """Tensors on the CPU stay with PyTorch if fftgen has no device for them."""
    result = node.meta.get("example_value")
    if not isinstance(result, torch.Tensor) or node.kwargs.get("out") is not None:
        return False
    if is_traceable_wrapper_subclass(result) or free_unbacked_symbols(result):
        return False
    if not result.is_cpu:
        return bool(result.is_cuda)
    try:
        return device().has_f64 or precision_of(result.dtype) == "f32"
    except RuntimeError:
        return False


def _needs_strides(node: Node) -> bool:
    name = node.target if isinstance(node.target, str) else getattr(node.target, "__name__", "")
    is_call = node.op in ("call_function", "call_method")
    return is_call and name != "view_as_real" and any(word in name for word in _NEED_STRIDES)


def _fourier(node: Node, keeps_strides: bool) -> Callable[..., Any]:
    """PyTorch's results are often transposed, which suits neither the kernels nor their readers."""
    result = node.meta["example_value"]
    function = _FOURIER[node.target]._replace(
        dtype=result.dtype, order=order_of(result) if keeps_strides else ()
    )
    return function.one_dim() if function.name.endswith("fft") else function.several_dims()


def _stft(node: Node) -> Callable[..., Any]:
    dtype = node.meta["example_value"].dtype

    def stft_as_pytorch(*arguments: Any, **named: Any) -> torch.Tensor:
        result = stft(*arguments, **named)
        return result.to(dtype) if dtype.is_complex else result

    return stft_as_pytorch


def _replace_in(module: GraphModule, is_nested: bool) -> bool:
    stride_matters: set[Node] = set()
    for node in reversed(module.graph.nodes):
        is_passed_on = node.op == "output" and is_nested
        if is_passed_on or node in stride_matters or _needs_strides(node):
            stride_matters.update(node.all_input_nodes)
    has_transform = any(node.target is transform for node in module.graph.nodes)
    for node in module.graph.nodes:
        if node.target is torch.stft and _can_run(node):
            node.target = _stft(node)
            has_transform = True
        elif node.target in _FOURIER and _can_run(node):
            node.target = _fourier(node, keeps_strides=node in stride_matters)
            has_transform = True
    module.recompile()
    return has_transform


def replace_calls(root: GraphModule) -> bool:
    """Returns whether the program then has any of fftgen's transforms."""
    modules = [module for module in root.modules() if isinstance(module, GraphModule)]
    found = [_replace_in(module, module is not root) for module in modules]
    return any(found)
