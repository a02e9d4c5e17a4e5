"""Pointwise functions as lists of steps, which become Lua for a kernel or run in PyTorch.

A function's result is its last step's. These steps bring values in:

    ("x",)               the value that is loaded or stored
    ("operand", i)       the element of the recipe's operand i that goes with it
    ("number", re[, im]) a constant
    ("variable", n)      an integer that may differ from one call to the next

Any other step is one of OPERATIONS, and its arguments are the indices of earlier steps.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ._recipes import Step


class Operation(NamedTuple):
    lua: str
    run: Callable[..., Tensor]
    takes_complex: bool = True


def _real_operation(name: str, lua: str = "") -> Operation:
    return Operation(lua or f"{name}({{0}})", getattr(torch, name), takes_complex=False)


OPERATIONS = {
    "add": Operation("{0} + {1}", operator.add),
    "sub": Operation("{0} - {1}", operator.sub),
    "mul": Operation("{0} * {1}", operator.mul),
    "div": Operation("{0} / {1}", operator.truediv),
    "pow": Operation("{0} ^ {1}", operator.pow),
    "neg": Operation("-{0}", operator.neg),
    "reciprocal": Operation("1 / {0}", torch.reciprocal),
    # Under a dispatch mode, PyTorch ignores a lazy conjugate that is made within an operator.
    "conj": Operation("conj({0})", torch.conj_physical),
    "real": Operation("{0}.re", torch.real),
    "imag": Operation("{0}.im", torch.imag),
    "abs": Operation("abs({0})", torch.abs),
    "power": Operation("{0}.re * {0}.re + {0}.im * {0}.im", lambda z: z.abs().square()),
    "angle": Operation("angle({0})", torch.angle),
    "exp": Operation("exp({0})", torch.exp),
    "to_complex": Operation("complex({0}, 0)", lambda a: a.to(a.dtype.to_complex())),
    "complex": Operation("complex({0}, {1})", torch.complex),
    "polar": Operation("{0} * exp(complex(0, {1}))", torch.polar),
    "where": Operation("where({0}, {1}, {2})", torch.where),
    "eq": _real_operation("eq", "{0} == {1}"),
    "lt": _real_operation("lt", "{0} < {1}"),
    "le": _real_operation("le", "{0} <= {1}"),
    "gt": _real_operation("gt", "{0} > {1}"),
    "ge": _real_operation("ge", "{0} >= {1}"),
    # Unlike Lua's `max` and `min`, these keep a NaN.
    "relu": _real_operation("relu", "where({0} < 0, 0, {0})"),
    "clamp_min": _real_operation("clamp_min", "where({0} < {1}, {1}, {0})"),
    "clamp_max": _real_operation("clamp_max", "where({0} > {1}, {1}, {0})"),
    "rsqrt": _real_operation("rsqrt", "1 / sqrt({0})"),
    "sigmoid": _real_operation("sigmoid", "1 / (1 + exp(-{0}))"),
    "atan2": _real_operation("atan2", "atan2({0}, {1})"),
}
OPERATIONS |= {
    name: _real_operation(name) for name in ("sqrt", "log", "log2", "log10", "sin", "cos", "tanh")
}


def _lua_number(re: float, im: float | None = None) -> str:
    return repr(float(re)) if im is None else f"complex({float(re)!r}, {float(im)!r})"


def lua_body(steps: Sequence[Step], read: Callable[[Step], str]) -> list[str]:
    """The lines of a function of `x`. `read` spells an operand's element, or a variable."""
    lines = []
    for index, step in enumerate(steps):
        name, *arguments = step
        if name == "x":
            value = "x"
        elif name == "number":
            value = _lua_number(*arguments)
        elif name in ("operand", "variable"):
            value = read(step)
        else:
            value = OPERATIONS[name].lua.format(*(f"v{argument}" for argument in arguments))
        lines.append(f"local v{index} = {value}")
    return [*lines, f"return v{len(steps) - 1}"]


def in_precision(x: Tensor, real: torch.dtype) -> Tensor:
    return x.to(real.to_complex() if x.is_complex() else real)


def evaluate(steps: Sequence[Step], x: Tensor, operands: Sequence[Tensor]) -> Tensor:
    """The same function in PyTorch, in the precision of `x`."""
    real = x.dtype.to_real()
    values: list[Any] = []
    for name, *arguments in steps:
        if name == "x":
            values.append(x)
        elif name == "operand":
            values.append(in_precision(operands[arguments[0]], real))
        elif name in ("number", "variable"):
            is_complex = len(arguments) == 2
            number = complex(*arguments) if is_complex else arguments[0]
            values.append(x.new_full((), number, dtype=real.to_complex() if is_complex else real))
        else:
            values.append(OPERATIONS[name].run(*(values[argument] for argument in arguments)))
    return values[-1]
