"""For the tests of torch.compile(backend="fftgen"): comparing a program with eager PyTorch."""

import importlib.util
import sys

import pytest

from tensors import MARKS, assert_near, random, torch
from test_manual import ROOT

from fftgen.torch import backend  # isort: skip

COMPILE_MARKS = [*MARKS, pytest.mark.sweep, pytest.mark.usefixtures("graphs")]


def load(path):
    spec = importlib.util.spec_from_file_location(path.stem, path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return sys.modules.setdefault(path.stem, module)


jobs = load(ROOT / "bench" / "torch_jobs.py")
causal = jobs.causal_convolution


def outcome(function, inputs):
    """Its results, and the gradients of a weighted sum of those."""
    results = function(*inputs)
    results = list(results) if isinstance(results, tuple) else [results]
    sources = [x for x in inputs if x.requires_grad]
    ends = [y for y in results if y.requires_grad]
    weights = [random(*y.shape, dtype=y.dtype, seed=7).to(y.device) for y in ends]
    gradients = torch.autograd.grad(ends, sources, weights, materialize_grads=True) if ends else []
    return [*results, *gradients]


def check(function, *calls, roundoffs=100, **options):
    """Compares it with eager PyTorch on each list of inputs, and gives the report. The eager run is
    on the CPU, as on CUDA PyTorch leaves open what a spectrum that is not Hermitian gives."""
    lines = []
    compiled = torch.compile(
        function, backend=backend, fullgraph=True, options={"report": lines.append}, **options
    )
    for inputs in [*calls, calls[0]]:  # a program that has been trained may take another way
        copies = [x.detach().to("cpu", copy=True).requires_grad_(x.requires_grad) for x in inputs]
        pairs = zip(outcome(compiled, inputs), outcome(function, copies), strict=True)
        for result, expected in pairs:
            assert result.dtype == expected.dtype
            assert_near(result.cpu(), expected, roundoffs, least_size=1)
    print(*lines, sep="\n")
    return lines


def trained(*tensors):
    return [x.requires_grad_() for x in tensors]


def complex_calls(graphs):
    """The names of the operators that give complex tensors, which Inductor leaves to PyTorch."""
    return [
        node.target.overloadpacket.__name__
        for graph in graphs
        for node in graph.nodes
        if hasattr(node.target, "overloadpacket") and node.meta["val"].is_complex()
    ]
