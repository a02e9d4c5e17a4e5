"""Seeded random programs around `torch.fft`, as source text, for testing the backend.

A program is a function of x, which is [batch, rows, columns], and of a few operands of each type.
It reads its sizes off its tensors, so that it also runs on other shapes. Some of its steps can be
fused, some cannot, and some of its intermediate values are read twice.
"""

import random

PREAMBLE = '''
import torch
import torch.nn.functional as F
import fftgen.torch

def part(operand, like, dims):
    """The operand, as large as `like` along `dims`, and to be broadcast along the others."""
    return operand[tuple(slice(n if d in dims else 1) for d, n in enumerate(like.shape))]

def low_pass(v, dim):
    out = torch.zeros(v.shape, dtype=v.dtype, device=v.device)
    out[:, :2, :2] = v[:, :2, :2] * 2
    if dim:
        out[:, -2:, :2] = v[:, -2:, :2].sin()
    return out
'''

# Each is an expression of the value {v}, the real operand {r} and the complex one {c}.
KEEP_TYPE = [
    "{v} * {r}",
    "{v} * 0.5 - {r}",
    "1 - {v}",
    "{v} / ({r}.abs() + 1)",
    "{v} / {v}.shape[-1]",
    "{v} * ({r} > 0)",
    "{v} * {v} / 8",
    "{v} / ({v}.abs() + 1)",
    "torch.where({r} < 0.5, {v}, -{v})",
    "{v}.conj() + {v} * 2",
    "torch.fft.fftshift({v}, (-2, -1))",
    "torch.fft.ifftshift({v}, -1)",
    "torch.fft.fftshift({v})",
    "{v}.roll(2, 1)",
    "F.pad({v}, (1, 2))",
    "F.pad({v}, (0, 3, 0, 1))",
    "F.pad({v}, (1, 1), value=0.5)",
    "torch.cat([{v}, torch.zeros_like({v}[..., :2])], -1)",
    "{v}[..., :-1]",
    "{v}[:, 1:, 1:]",
    "{v}[:1]",
    "low_pass({v}, 0)",
    "low_pass({v}, 1)",
    "{v}.transpose(1, 2)",
    "{v}.flip(-1)",
    "{v}.cumsum(-1) / 2",
]
FROM_COMPLEX = [
    ("{v} * {c}", True),
    ("{v} * {c}.conj()", True),
    ("{v} * torch.exp(-0.5j * {v}.abs().tanh())", True),
    ("{v}.abs()", False),
    ("{v}.abs() ** 2 / 8", False),
    ("({v}.abs() + 1).log()", False),
    ("{v}.real", False),
    ("{v}.imag * {r}", False),
    ("({v}.real ** 2 + {v}.imag ** 2 + 1).sqrt()", False),
]
FROM_REAL = [
    ("{v} * {c}", True),
    ("torch.complex({v}, {v} * {r})", True),
    ("torch.polar({v}.sigmoid(), {v}.tanh())", True),
    ("{v} + 0j", True),
    ("({v} + 0.25).relu()", False),
    ("{v}.clamp(-0.75, 1.25)", False),
    ("{v}.cos()", False),
]
# Work on complex tensors that no transform takes in. Most of it is rewritten on real parts.
MIXING = [
    'torch.einsum("bij,ik->bkj", {v}, c[0, : {v}.shape[1], :5]) / 4',
    'torch.einsum("bij,ikj->bkj", {v}, c.permute(1, 0, 2)[: {v}.shape[1], :, : {v}.shape[2]].conj())',
    "{v} @ {v}.mH / 8",
    "{v} @ c[1, : {v}.shape[2], :6] / 4",
    "{v} - {v}.sum(1, keepdim=True) / 8",
    "{v} + {v}[0].conj()",
    "torch.cat([{v}[:, 1:], -{v}[:, :2].conj(), {v}[:, :1] * 3], 1)",
    "torch.stack([{v}, {v} * {r}]).sum(0)",
    "{v}.transpose(0, 2).flatten().view({v}.shape)",
    "{v}[..., ::2].repeat(1, 1, 2)",
    "{v}.unfold(1, 1, 1).squeeze(-1) * {v}",
    "{v}.add({v}.conj(), alpha=2)",
    "{v} * (1 + 2j) + {r}",
    "{v} * {v}.sum().conj() / 64",
]
SPANS = ["(0, 1, 2)", "(1, 2)", "(2,)", "(0, 2)", "(0,)"]
NORMS = [None, "ortho", "forward"]


class _Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.takes_complex = self.is_complex = self.random.random() < 0.5
        self.lines = ["v0 = x"]
        self.results = []

    @property
    def value(self):
        return f"v{len(self.lines) - 1}"

    def add(self, expression, is_complex):
        v = self.value
        r, c = (f"part({name}, {v}, {self.random.choice(SPANS)})" for name in "rc")
        self.lines.append(f"v{len(self.lines)} = {expression.format(v=v, r=r, c=c)}")
        self.is_complex = is_complex
        if self.random.random() < 0.08:
            self.results.append(self.value)

    def steps(self, most):
        for _ in range(self.random.randint(0, most)):
            kept = [(expression, self.is_complex) for expression in KEEP_TYPE]
            changes = FROM_COMPLEX if self.is_complex else FROM_REAL
            self.add(*self.random.choice(kept + changes * 2))

    def extent(self):
        """The ending of a function's name, and the arguments for its lengths."""
        sizes = self.random.choice([("", ""), (" + 3", " + 1"), (" * 2", " * 2")])
        dim = self.random.choice([-1, -1, 1, None, None])
        if dim is None:
            return "2", f"s=(x.shape[1]{sizes[0]}, x.shape[2]{sizes[1]})"
        return "", f"n=x.shape[{dim}]{sizes[0]}, dim={dim}"

    def call(self, family, suffix, lengths):
        norm = self.random.choice(NORMS)
        self.add(
            f"torch.fft.{family}{suffix}({{v}}, {lengths}, norm={norm!r})",
            is_complex=family not in ("irfft", "hfft"),
        )

    def transform(self):
        families = ["fft", "ifft", "irfft", "hfft"]
        self.call(
            self.random.choice(families + ["rfft", "rfft", "ihfft"] * (not self.is_complex)),
            *self.extent(),
        )

    def trigonometric(self):
        suffix, lengths = self.extent()
        name = self.random.choice(["dct", "idct", "dst", "idst"]) + ("n" if suffix else "")
        number, norm = self.random.randint(1, 4), self.random.choice(NORMS)
        self.add(f"fftgen.torch.{name}({{v}}, {number}, {lengths}, norm={norm!r})", self.is_complex)

    def convolution(self):
        extent = self.extent()
        there, back = ("fft", "ifft") if self.is_complex else ("rfft", "irfft")
        self.call(there, *extent)
        products = ["{v} * {c}", "{c}.conj() * {v}", "{v} * {r} * 0.5", "{v} * {c} * {r} / 3"]
        self.add(self.random.choice(products), True)
        self.call(back, *extent)

    def mix(self, count):
        for _ in range(count):
            self.add(self.random.choice(MIXING * 3 + KEEP_TYPE), True)

    def source(self):
        results = ", ".join(f"{name} * 1" for name in self.results)
        body = [*self.lines, f"return {self.value}, {results}"]
        return PREAMBLE + "\ndef program(x, r, c):\n" + "".join(f"    {line}\n" for line in body)


def random_program(seed):
    """The source of `program(x, r, c)`, and whether x is complex."""
    program = _Program(seed)
    for _ in range(program.random.choice([1, 1, 2])):
        program.steps(3)
        kinds = [program.transform, program.convolution, program.trigonometric]
        program.random.choices(kinds, weights=[3, 2, 1])[0]()
    program.steps(3)
    return program.source(), program.takes_complex


def random_complex_program(seed):
    """The source of one that takes a complex x, and does most of its work between transforms."""
    program = _Program(seed)
    program.is_complex = True
    program.mix(program.random.randint(0, 2))
    program.call("fft", *program.extent())
    program.mix(3)
    program.add("{v} + {v}.sum(0)", True)
    if program.random.random() < 0.5:
        program.transform()
    return program.source()
