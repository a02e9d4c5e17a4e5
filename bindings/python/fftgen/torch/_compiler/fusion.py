"""The pass that fuses. It runs on the joint graph of the forward and the backward pass.

Each step leaves a graph that computes the same, so whatever is not recognised simply stays.
"""

from collections.abc import Callable
from contextlib import suppress

from torch.fx import Graph, Node
from torch.fx.experimental.symbolic_shapes import GuardOnDataDependentSymNode

from .._transform import Transform, transform
from .convolutions import convolution_ending_at
from .fused import Call, call_of, fused
from .graphs import (
    Builder,
    UnknownSizeError,
    aten,
    changed_inputs,
    dependents,
    gradient_inputs,
    value,
)
from .sides import grow

_SIZE_QUERIES = (aten.sym_size.int, aten.sym_stride.int, aten.sym_numel.default)


def _readability(graph: Graph) -> Callable[[Node], bool]:
    """A fused call may end up in the backward pass, and have its inputs computed again there. By
    then an input that the forward pass changes in place has lost its values."""
    changed = changed_inputs(graph) if gradient_inputs(graph) else []
    return lambda node: node not in dependents(changed)


def _rewrite(graph: Graph, target: object, step: Callable[[Node], object]) -> None:
    """Dead nodes are removed as it goes, or a transform would count them among its readers."""
    for node in graph.find_nodes(op="call_function", target=target):
        if node.users:
            with suppress(UnknownSizeError, GuardOnDataDependentSymNode):
                step(node)
            if target is fused:
                graph.eliminate_dead_code()
    graph.eliminate_dead_code()


def _compute_size(node: Node) -> None:
    """A query would count as a reader of its tensor."""
    size = Builder(node).size(value(node)) if node.args[0].op != "placeholder" else None
    if isinstance(size, Node):
        node.replace_all_uses_with(size)


def _conjugate_number(node: Node) -> None:
    """The derivative of a product with a complex number has this node, which Inductor refuses."""
    if isinstance(node.args[0], complex):
        for user in list(node.users):
            user.args = tuple(node.args[0].conjugate() if a is node else a for a in user.args)


def _lower(node: Node) -> None:
    x, factor, *rest = node.args
    recipe = Transform(*value(rest)).recipe(value(x), has_factor=factor is not None)
    node.replace_all_uses_with(Call(recipe, x, [factor] if factor else []).emit(node))


def fuse(graph: Graph) -> None:
    can_read = _readability(graph)

    def convolve(node: Node) -> None:
        if call := convolution_ending_at(node, can_read):
            node.replace_all_uses_with(call.emit(node))

    graph.eliminate_dead_code()
    for query in _SIZE_QUERIES:
        _rewrite(graph, query, _compute_size)
    _rewrite(graph, aten._conj.default, _conjugate_number)
    _rewrite(graph, transform, _lower)
    _rewrite(graph, fused, convolve)
    _rewrite(graph, fused, lambda node: grow(node, call_of(node), can_read))
    graph.lint()
