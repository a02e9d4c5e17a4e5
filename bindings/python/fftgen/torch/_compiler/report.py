"""Saying what was fused, in a line for each transform."""

from collections.abc import Iterator

from torch.fx import Graph, Node

from ..._problems import joined
from .._pointwise import OPERATIONS
from .._recipes import Recipe, side_lengths
from .._tensors import name_of
from .fused import call_of, fused
from .graphs import are_same, dependents, gradient_inputs, value


def _tensor(node: Node) -> str:
    return f"{name_of(value(node).dtype)}[{joined(value(node).shape, ', ')}]"


def _work(recipe: Recipe, is_output: bool) -> list[str]:
    """In the order that values pass through."""
    windows, stages = recipe.store if is_output else recipe.load
    names: dict[bool, list[str]] = {True: [], False: []}
    for stage in stages:
        operations = [name for name, *_ in stage.steps if name in OPERATIONS]
        names[stage.is_stored] += operations if stage.steps else ["shift"]
    lengths = side_lengths(recipe.kind, recipe.lengths, is_output)
    is_whole = are_same([window.points for window in windows], lengths)
    if is_output:
        return names[False] + ([] if is_whole else ["cut"]) + names[True]
    return names[True] + ([] if is_whole else ["pad"]) + names[False]


def describe(graph: Graph) -> Iterator[str]:
    backward = dependents(gradient_inputs(graph))
    for node in reversed(graph.nodes):
        if node.users and backward.issuperset(node.users) and graph.output_node() not in node.users:
            backward.add(node)
    for node in graph.find_nodes(op="call_function", target=fused):
        recipe, source, _ = call_of(node)
        direction = " inverse" if recipe.inverse and recipe.kind != "c2r" else ""
        parts = [f"{recipe.kind} {joined(recipe.lengths)}{direction}"]
        parts[0] += f", {_tensor(source)} to {_tensor(node)}"
        for word, is_output in (("load", False), ("store", True)):
            if work := _work(recipe, is_output):
                parts.append(f"{word}: {' '.join(work)}")
        yield f"{'backward' if node in backward else 'forward'}: {'; '.join(parts)}"
