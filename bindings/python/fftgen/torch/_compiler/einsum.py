"""Keeping an `einsum` of two complex tensors as one operator, as in a spectral layer.

Inductor has no kernels for complex numbers. It would call PyTorch for each of the fifteen views and
copies that make up an `einsum`, which takes the host several times as long as one call.
"""

import re

import torch
from torch import Tensor
from torch.fx import Node
from torch.utils._python_dispatch import is_traceable_wrapper_subclass

from .._derivatives import Input
from .._library import define, register_derivatives
from .graphs import is_same

_EQUATION = re.compile(r"([a-zA-Z]+),([a-zA-Z]+)->([a-zA-Z]+)")


def _run(x: Tensor, y: Tensor, equation: str) -> Tensor:
    return torch.einsum(equation, x, y)


def _adjoints(
    gradient: Tensor, x: Input, y: Input, equation: str
) -> tuple[Tensor | None, Tensor | None]:
    first, second, result = re.split(",|->", equation)

    def against(own: Input, letters: str, other: Tensor, other_letters: str) -> Tensor | None:
        if not own.wants_gradient:
            return None
        return _einsum(gradient, other.conj(), f"{result},{other_letters}->{letters}")

    return against(x, first, y.values, second), against(y, second, x.values, first)


_einsum = define(
    "einsum(Tensor x, Tensor y, str equation) -> Tensor", _run, _run, takes_any_strides=False
)
register_derivatives(_einsum, _adjoints)


def einsum(equation: str, x: Tensor, y: Tensor) -> Tensor:
    return _einsum(x, y, equation.replace(" ", ""))


def is_complex_einsum(node: Node) -> bool:
    """And one whose adjoints are `einsum`s too: it has no diagonal, and nothing is broadcast or is
    summed within one tensor."""
    if node.target is not torch.einsum or len(node.args) != 3 or not isinstance(node.args[0], str):
        return False
    match = _EQUATION.fullmatch(node.args[0].replace(" ", ""))
    tensors = [each.meta["example_value"] for each in (*node.args[1:], node)]
    if not match or any(x.dtype != tensors[-1].dtype or not x.is_complex() for x in tensors):
        return False
    if not (tensors[-1].is_cpu or tensors[-1].is_cuda) or is_traceable_wrapper_subclass(
        tensors[-1]
    ):
        return False
    sizes: dict[str, list[int]] = {}
    for letters, x in zip(match.groups(), tensors, strict=True):
        if len(set(letters)) < len(letters):
            return False
        for letter, size in zip(letters, x.shape, strict=True):
            sizes.setdefault(letter, []).append(size)
    return all(len(each) > 1 and all(is_same(each[0], n) for n in each) for each in sizes.values())
