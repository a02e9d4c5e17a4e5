"""The operator `fftgen::fused`, which runs any recipe, and its nodes in a graph.

It has no derivatives, as the backend makes it only once the backward graph exists.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.fx import Node

from .._launches import run
from .._library import define
from .._recipes import Recipe, Size, decode, encode
from .._tensors import new_dense
from .graphs import Builder, symbols_of, value


def run_fused(x: Tensor, operands: Sequence[Tensor], sizes: Sequence[int], text: str) -> Tensor:
    return run((text, tuple(sizes)), x, operands)


def _fake(x: Tensor, operands: Sequence[Tensor], sizes: Sequence[Size], text: str) -> Tensor:
    recipe = decode(text, sizes)
    return new_dense(x, recipe.result_shape(x.shape), getattr(torch, recipe.dtype), recipe.order)


fused = define(
    "fused(Tensor x, Tensor[] operands, SymInt[] sizes, str recipe) -> Tensor", run_fused, _fake
)


class Call(NamedTuple):
    recipe: Recipe
    source: Node
    operands: list[Node]

    def emit(self, before: Node) -> Node:
        tensors = value([self.source, *self.operands])
        layouts = [size for tensor in tensors for size in (*tensor.shape, *tensor.stride())]
        _, sizes = encode(self.recipe)
        text, _ = encode(self.recipe._replace(is_fixed=not symbols_of(layouts + sizes)))
        return Builder(before).call(fused, self.source, list(self.operands), sizes, text)


def call_of(node: Node) -> Call:
    source, operands, sizes, text = node.args
    return Call(decode(text, value(sizes)), source, list(operands))
