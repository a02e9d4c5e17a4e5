"""Rewriting work on complex tensors as work on their real and imaginary parts.

Inductor compiles no complex operator. It calls PyTorch for each, views too, and an `einsum` has a
dozen. On the parts the views cost nothing, and the arithmetic is fused into a few kernels.

The unit is an island: connected nodes that `arithmetic` has a rule for. It reads tensors through
`view_as_real`, and what the rest of the graph reads of it comes back through `view_as_complex`.
"""

from collections.abc import Iterator
from contextlib import suppress

from torch.fx import Graph, Node
from torch.fx.experimental.symbolic_shapes import GuardOnDataDependentSymNode

from .arithmetic import Parts, complex_inputs, has_rule, joined, parts_of
from .fused import fused
from .graphs import (
    Builder,
    UnknownSizeError,
    aten,
    changed_inputs,
    dependents,
    gradient_inputs,
    is_dense,
    is_view,
    order_of,
    value,
)


def _islands(graph: Graph) -> Iterator[list[Node]]:
    """Each is in the graph's order. Inductor might read the parts of an input that is changed in
    place too late, so those are left alone."""
    changed = dependents(changed_inputs(graph))
    waiting = dict.fromkeys(node for node in graph.nodes if node not in changed and has_rule(node))
    while waiting:
        island, edge = [], [next(iter(waiting))]
        while edge:
            if (node := edge.pop()) in waiting:
                del waiting[node]
                island.append(node)
                edge += [*complex_inputs(node), *node.users]
        yield sorted(island)


def _saves_calls(island: list[Node]) -> bool:
    """Each input takes a call, and each result a kernel and a call."""
    nodes = set(island)
    inputs = {each for node in island for each in complex_inputs(node)} - nodes
    results = [node for node in island if not nodes.issuperset(node.users)]
    return len(island) > len(inputs) + 2 * len(results)


def _taken_apart(builder: Builder, node: Node, may_be_lazy: bool) -> Parts:
    if may_be_lazy or value(node).is_conj():
        node = builder.call(aten.resolve_conj.default, node)
    pairs = builder.call(aten.view_as_real.default, node)
    return Parts(*(builder.call(aten.select.int, pairs, -1, index) for index in (0, 1)))


def _wanted_order(node: Node) -> list[int]:
    """Its own, unless it is only an input's gradient. Autograd would copy that to lie as the input
    does."""
    output = node.graph.output_node()
    if list(node.users) == [output]:
        roles = zip(output.args[0], output.meta.get("desc", ()), strict=False)
        sources = [getattr(role, "grad_of", None) for each, role in roles if each is node]
        for each in node.graph.find_nodes(op="placeholder"):
            if None not in sources and each.meta.get("desc") in sources:
                return list(order_of(value(each)))
    return list(order_of(value(node)))


def _put_together(node: Node, parts: Parts) -> Node:
    """A new tensor with the node's values."""
    builder, order = Builder(node), _wanted_order(node)
    ordered = [builder.call(aten.permute.default, part, order) for part in parts]
    pairs = joined(
        builder, [builder.call(aten.unsqueeze.default, part, -1) for part in ordered], -1
    )
    result = builder.call(aten.view_as_complex.default, pairs)
    if order != sorted(order):
        result = builder.call(aten.permute.default, result, list(map(order.index, sorted(order))))
    # A compiled function must not return a view that it was not traced with, or autograd forbids
    # changing that in place.
    was_view = is_view(node) and node.target is not aten.alias.default
    if node.graph.output_node() in node.users and not was_view:
        result = builder.call(aten.detach.default, result)
    return result


def _last_view(node: Node, island: list[Node]) -> Node:
    """The end of a chain of views that only rearrange a new tensor. It can be made in its place."""
    while len(node.users) == 1:
        (user,) = node.users
        if not (user in island and is_view(user) and is_dense(value(user))):
            break
        node = user
    return node


def _split(island: list[Node], from_gradients: set[Node]) -> None:
    """A gradient may be a lazy conjugate, though the graph was traced with a plain one."""
    parts: dict[Node, Parts] = {}
    for node in island:
        builder = Builder(node)
        for each in complex_inputs(node):
            if each not in parts:
                may_be_lazy = each in from_gradients and each.target is not fused
                parts[each] = _taken_apart(builder, each, may_be_lazy)
        parts[node] = parts_of(builder, node, parts)
    for node in reversed(island):
        if not node.users:
            node.graph.erase_node(node)
        elif not is_view(node):
            last = _last_view(node, island)
            last.replace_all_uses_with(_put_together(last, parts[last]))
            for dead in sorted(dependents([node]), reverse=True):
                node.graph.erase_node(dead)


def split_complex(graph: Graph) -> None:
    for island in list(_islands(graph)):
        if _saves_calls(island):
            with suppress(UnknownSizeError, GuardOnDataDependentSymNode):
                _split(island, dependents(gradient_inputs(graph)))
    graph.eliminate_dead_code()
    graph.lint()
