"""Reading and adding to a graph of ATen operators, whose nodes carry fake tensors as their values."""

import functools
import operator
from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch._dispatch.python import enable_python_dispatcher
from torch._functorch._aot_autograd.descriptors import InputMutationAOTOutput
from torch._guards import detect_fake_mode
from torch.fx import Graph, Node
from torch.fx.experimental.symbolic_shapes import statically_known_true

from ..._forms import Form
from .._recipes import Size

aten = torch.ops.aten
prims = torch.ops.prims

# SymPy's names for what a size may be made of.
_ARITHMETIC = {
    "Add": operator.add,
    "Mul": operator.mul,
    "Pow": operator.pow,
    "FloorDiv": operator.floordiv,
    "CleanDiv": operator.floordiv,
    "Mod": operator.mod,
    "PythonMod": operator.mod,
    "Max": torch.sym_max,
    "Min": torch.sym_min,
}
# What describes a node's value, and not its place in the user's program.
_OWN_META = ("val", "tensor_meta", "unbacked_bindings", "eager_input_vals", "original_aten")


class UnknownSizeError(Exception):
    """The graph's inputs do not give a size, as when it depends on the data."""


def value(argument: Any) -> Any:
    """An operator's argument, with each node replaced by its fake tensor or its SymInt."""
    return torch.fx.node.map_arg(argument, lambda node: node.meta.get("val"))


def is_tensor(argument: Any) -> bool:
    return isinstance(argument, Node) and isinstance(value(argument), torch.Tensor)


def argument(node: Node, index: int, default: Any = None) -> Any:
    """The value of a positional argument, which a trace leaves out if it is the default."""
    given = value(node.args[index]) if index < len(node.args) else None
    return default if given is None else given


def is_same(a: Size, b: Size) -> bool:
    """Whatever the sizes turn out to be. Unlike `==`, it adds no guard to the compiled program."""
    return bool(statically_known_true(a == b))


def are_same(these: Sequence[Size], those: Sequence[Size]) -> bool:
    return len(these) == len(those) and all(map(is_same, these, those))


def symbols_of(sizes: Iterable[Size]) -> set[Any]:
    symbolic = [size for size in sizes if isinstance(size, torch.SymInt)]
    return {symbol for size in symbolic for symbol in size.node.expr.free_symbols}


def _example(size: Size) -> int:
    """The size in the call that is being compiled."""
    example = size.node.hint if isinstance(size, torch.SymInt) else size
    if example is None:
        raise UnknownSizeError
    return int(example)


def order_of(x: torch.Tensor) -> tuple[int, ...]:
    """The dimensions from the outermost in memory."""
    shape, strides = (tuple(map(_example, sizes)) for sizes in (x.shape, x.stride()))
    return tuple(Form("", shape, strides).order())


def is_dense(x: torch.Tensor) -> bool:
    """Whether its elements fill its memory, as those of a new tensor do, whatever the sizes."""
    step = 1
    for dim in reversed(order_of(x)):
        if not (is_same(x.shape[dim], 1) or is_same(x.stride(dim), step)):
            return False
        step *= x.shape[dim]
    return is_same(step * x.element_size(), x.untyped_storage().nbytes()) and not x.is_conj()


def dependents(nodes: Iterable[Node]) -> set[Node]:
    """These, and all that are computed from them."""
    found, waiting = set(), list(nodes)
    while waiting:
        if (node := waiting.pop()) not in found:
            found.add(node)
            waiting += node.users
    return found


def gradient_inputs(graph: Graph) -> list[Node]:
    return [node for node in graph.find_nodes(op="placeholder") if "tangents" in node.name]


def changed_inputs(graph: Graph) -> list[Node]:
    """The graph writes some new values itself, and returns others for PyTorch to write."""
    copies = graph.find_nodes(op="call_function", target=aten.copy_.default)
    outputs = graph.output_node().meta.get("desc", ())
    returned = [each.mutated_input for each in outputs if isinstance(each, InputMutationAOTOutput)]
    inputs = graph.find_nodes(op="placeholder")
    return [copy.args[0] for copy in copies] + [n for n in inputs if n.meta.get("desc") in returned]


def is_view(node: Node) -> bool:
    return bool(getattr(node.target, "is_view", False))


def can_be_replaced(node: Node) -> bool:
    """Whether a new, dense tensor of its values would serve all its readers."""
    x = value(node)
    if x.is_conj() or x.is_neg():
        return False
    return not (is_view(node) and _must_keep_strides(node))


def _must_keep_strides(node: Node) -> bool:
    """Inductor notes "eager_input_vals" for an operator that wants its inputs' strides exactly. It
    would copy to restore them, which on a GPU it cannot do for complex numbers."""
    return any(
        "as_strided" in str(user.target)
        or "eager_input_vals" in user.meta
        or (is_view(user) and _must_keep_strides(user))
        for user in node.users
    )


def copied(node: Node) -> Node | None:
    """The node whose values and layout this one repeats, if it does."""
    if node.target not in (aten.alias.default, aten.detach.default, aten.clone.default):
        return None
    source: Node = node.args[0]
    return source if order_of(value(source)) == order_of(value(node)) else None


def original(node: Node) -> Node:
    while source := copied(node):
        node = source
    return node


class Builder:
    """Adds nodes before one that is there, as part of the same line of the user's program."""

    def __init__(self, before: Node) -> None:
        self._before = before
        self._graph: Graph = before.graph
        self._inputs = self._graph.find_nodes(op="placeholder")

    def call(self, target: Any, *arguments: Any, **named: Any) -> Node:
        """A size among the arguments may be a SymInt."""
        arguments = torch.fx.node.map_aggregate(arguments, self.size)
        with (
            detect_fake_mode(value(self._inputs) + [value(self._before)]),
            enable_python_dispatcher(),
        ):
            result = target(*value(arguments), **named)
        with self._graph.inserting_before(self._before):
            node = self._graph.call_function(target, arguments, named)
        node.meta = {key: item for key, item in self._before.meta.items() if key not in _OWN_META}
        node.meta["val"] = result
        return node

    def size(self, size: Any) -> Any:
        """A SymInt as a node that depends on the graph's inputs alone. Anything else stays."""
        return self._expression(size.node.expr) if isinstance(size, torch.SymInt) else size

    def _expression(self, expression: Any) -> Node | int:
        if expression.is_Integer:
            return int(expression)
        if expression.is_Symbol:
            return self._symbol(expression)
        combine = _ARITHMETIC.get(type(expression).__name__)
        if combine is None:
            raise UnknownSizeError
        parts = [self._expression(part) for part in expression.args]
        return functools.reduce(lambda a, b: self.call(combine, a, b), parts)

    def _symbol(self, symbol: Any) -> Node:
        def is_it(size: Any) -> bool:
            return isinstance(size, torch.SymInt) and size.node.expr == symbol

        for node in self._inputs:
            if is_it(value(node)):
                return node
        for node in filter(is_tensor, self._inputs):
            for dim, size in enumerate(value(node).shape):
                if is_it(size):
                    return self.call(aten.sym_size.int, node, dim)
        raise UnknownSizeError
