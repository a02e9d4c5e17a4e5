"""Finding the pointwise nodes before or after a transform that can become one function."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import torch
from torch.fx import Node

from .._recipes import Step
from .graphs import are_same, aten, can_be_replaced, is_tensor, value
from .operations import COMPARISONS, Operation, is_arithmetic, is_loadable, operation_of, users

_MOST_NODES = 40  # which keeps a function within Lua's 200 local names
# Doing these again costs less than reading their results.
_FREE = ("same", "conj", "number")

Operations = dict[Node, Operation]


class Rules(NamedTuple):
    precision: str
    most_extras: int
    may_be_complex: bool  # whether the array on the far side of the function may be
    may_be_real: bool
    can_read: Callable[[Node], bool]  # whether a kernel may read this tensor later than it is now

    def allows(self, node: Node) -> bool:
        return self.may_be_complex if value(node).is_complex() else self.may_be_real


class Region(NamedTuple):
    operations: Operations
    x: Node  # the function's argument
    result: Node

    def extras(self) -> list[Node]:
        """The other tensors and the symbolic integers that it reads."""
        read = (each for operation in self.operations.values() for each in operation.arguments)
        nodes = dict.fromkeys(each for each in read if isinstance(each, Node))
        return [node for node in nodes if node not in self.operations and node is not self.x]


def _has_shape_of(node: Node, other: Node) -> bool:
    return are_same(value(node).shape, value(other).shape)


def _is_within(region: Region, rules: Rules) -> bool:
    """An operand of another type is converted at each call, which only a small one is worth."""
    extras = region.extras()
    if len(extras) > rules.most_extras or len(region.operations) > _MOST_NODES:
        return False
    return all(
        rules.can_read(node)
        and (is_arithmetic(value(node).dtype, rules.precision) or not _has_shape_of(node, region.x))
        for node in filter(is_tensor, extras)
    )


def _absorbs(region: Region, node: Node, rules: Rules) -> Operation | None:
    """What an input of the region does, if that is better done inside."""
    operation = operation_of(node, rules.precision)
    if operation is None:
        return None
    is_whole = _has_shape_of(node, region.result)
    if operation.name in _FREE:
        is_cast = any(value(each).dtype != value(node).dtype for each in operation.inputs())
        return operation if is_whole or not is_cast else None
    readers = set(users(node))
    is_private = len(readers) == 1 if node is region.result else readers <= region.operations.keys()
    return operation if is_whole and is_private else None


def _grown(region: Region, rules: Rules, choose_x: Callable[[Region], Iterable[Node]]) -> Region:
    """Takes in the nodes that compute its inputs, for as long as it stays within the rules."""
    for node in [region.x, *filter(is_tensor, region.extras())]:
        if operation := _absorbs(region, node, rules):
            larger = region._replace(operations={**region.operations, node: operation})
            for x in choose_x(larger):
                if x not in larger.operations and _is_within(larger._replace(x=x), rules):
                    return _grown(larger._replace(x=x), rules, choose_x)
    return region


def region_before(node: Node, rules: Rules) -> Region:
    """The function that a load can compute in place of this tensor. It may be empty."""

    def sources(region: Region) -> Iterable[Node]:
        for each in [region.x, *filter(is_tensor, region.extras())]:
            can_load = (
                is_loadable(value(each).dtype) and rules.allows(each) and rules.can_read(each)
            )
            if can_load and _has_shape_of(each, node):
                yield each

    return _grown(Region({}, node, node), rules, sources)


def _descendants(node: Node, rules: Rules) -> Operations:
    """The pointwise nodes of its shape that follow from it, in the graph's order."""
    found: Operations = {}
    waiting = set(users(node))
    while waiting and len(found) < _MOST_NODES:
        user = min(waiting)
        waiting.remove(user)
        operation = operation_of(user, rules.precision, may_round=True)
        if operation and _has_shape_of(user, node):
            found[user] = operation
            dtype = value(user).dtype
            if is_arithmetic(dtype, rules.precision) or operation.name in COMPARISONS:
                waiting |= set(users(user))
    return found


def _leading_to(result: Node, candidates: Operations) -> Operations:
    needed, operations = {result}, {}
    for node, operation in reversed(candidates.items()):
        if node in needed:
            operations[node] = operation
            needed.update(operation.inputs())
    return operations


def region_after(node: Node, rules: Rules) -> Region:
    """The longest function of this tensor whose result is all that the rest of the graph needs."""
    is_exact = is_arithmetic(value(node).dtype, rules.precision)
    candidates = _descendants(node, rules) if is_exact else {}
    for result in reversed(candidates):
        region = Region(_leading_to(result, candidates), node, result)
        inner = [each for each in (node, *region.operations) if each is not result]
        is_closed = all(set(users(each)) <= region.operations.keys() for each in inner)
        rounds_early = not all(
            is_arithmetic(value(each).dtype, rules.precision) or value(each).dtype == torch.bool
            for each in inner
        )
        can_store = (
            is_loadable(value(result).dtype) and rules.allows(result) and can_be_replaced(result)
        )
        if is_closed and not rounds_early and can_store and _is_within(region, rules):
            return _grown(region, rules, lambda _: [node])
    return Region({}, node, node)


class _Writer:
    def __init__(self, region: Region, operands: list[Node]) -> None:
        self._region = region
        self._operands = operands
        self._indices: dict[Node, int] = {}
        self.steps: list[Step] = []

    def _add(self, *step: Any) -> int:
        self.steps.append(step)
        return len(self.steps) - 1

    def _is_condition(self, index: int) -> bool:
        return self.steps[index][0] in COMPARISONS

    def number(self, each: Any) -> int:
        if isinstance(each, complex):
            return self._add("number", each.real, each.imag)
        if not isinstance(each, Node):
            return self._add("number", float(each))
        index = self._node(each)
        if self._is_condition(index):
            return self._add("where", index, self.number(1), self.number(0))
        return index

    def _condition(self, node: Node) -> int:
        index = self._node(node)
        return index if self._is_condition(index) else self._add("gt", index, self.number(0))

    def _node(self, node: Node) -> int:
        if node not in self._indices:
            self._indices[node] = self._computed(node)
        return self._indices[node]

    def _computed(self, node: Node) -> int:
        operations = self._region.operations
        if node is self._region.x:
            return self._add("x")
        if not is_tensor(node):
            return self._add("variable", value(node))
        if node not in operations:
            self._operands.append(node)
            return self._add("operand", len(self._operands) - 1)
        name, arguments = operations[node]
        first = arguments[0]
        if name in ("same", "number"):
            return self.number(first)
        if name == "where":
            return self._add(name, self._condition(first), *map(self.number, arguments[1:]))
        is_square = name == "pow" and arguments[1] == 2
        if is_square and first in operations and first.target is aten.abs.default:
            return self._add("power", self.number(first.args[0]))  # which needs no square root
        return self._add(name, *map(self.number, arguments))


def steps_of(region: Region, operands: list[Node]) -> tuple[Step, ...]:
    """Adds the tensors that it reads to `operands`. There are no steps if it changes no value."""
    writer = _Writer(region, operands)
    result = writer.number(region.result)
    return tuple(writer.steps[: result + 1]) if writer.steps[: result + 1] != [("x",)] else ()
