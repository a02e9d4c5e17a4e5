"""Complex work between transforms, which the backend rewrites on real and imaginary parts."""

import re

from compiling import COMPILE_MARKS, check, complex_calls, jobs, outcome, trained
from tensors import WHERE, assert_near, random, torch

from torch._inductor.utils import run_and_get_code  # isort: skip
from fftgen.torch import backend  # isort: skip

pytestmark = COMPILE_MARKS

fft = torch.fft
c64 = torch.complex64


def test_a_spectral_layers_products_are_real_work(graphs):
    weights = [random(3, 3, 3, 2, dtype=c64, seed=seed) for seed in (1, 2)]
    check(jobs.spectral_layer, trained(random(2, 3, 8, 8), *weights))
    forward, backward = (sorted(complex_calls([graph])) for graph in graphs)
    assert forward == ["fused", "view_as_complex"]
    assert backward == ["fused", *["view_as_complex"] * 3]


def mixed(x, weights):
    return torch.einsum("bix,iox->box", fft.rfft(x), weights)


def test_a_product_may_be_changed_in_place_and_its_gradient_lies_as_the_weights_do(graphs):
    inputs = trained(random(2, 3, 6), random(4, 3, 5, dtype=c64).permute(1, 2, 0))
    compiled = torch.compile(mixed, backend=backend)
    results, expected = (outcome(lambda *x: f(*x).mul_(2), inputs) for f in (compiled, mixed))  # noqa: B023
    for pair in zip(results, expected, strict=True):
        assert_near(*pair)
    assert "bmm" not in complex_calls(graphs)
    assert (results[0].stride(), results[2].stride()) == (expected[0].stride(), inputs[1].stride())


def test_a_large_matrix_product_stays_pytorchs(graphs):
    check(mixed, [random(2, 8, 6), random(8, 4, 4, dtype=c64)])
    assert "view_as_complex" in complex_calls(graphs)
    assert "bmm" not in complex_calls(graphs)
    with torch._subclasses.FakeTensorMode():
        inputs = torch.empty(512, 128, 6), torch.empty(128, 128, 4, dtype=c64)
        torch.compile(mixed, backend=backend, dynamic=False)(*(x.to(WHERE) for x in inputs))
    assert "bmm" in complex_calls(graphs)


def test_a_complex_result_and_its_lazy_gradient_are_as_in_eager_code(inductor):
    """The result has its strides and may be changed in place. A conjugate reaches both the direct
    call of a transform and the work on real parts, and the graph knows of neither."""

    def program(x, weights):
        return mixed(x, weights) * weights[0, :, :1].conj(), fft.fft(x)

    def outcomes(function):
        inputs = trained(random(2, 3, 6), random(3, 5, 4, dtype=c64))
        results = [y.mul_(2) for y in function(*inputs)] + list(function(*inputs))
        lazy = [random(*y.shape, dtype=c64).conj() for y in results[2:]]
        lazy[0] = torch.empty_like(results[0]).copy_(lazy[0]).conj()
        return [*results, *torch.autograd.grad(results[2:], inputs, lazy)]

    results, code = run_and_get_code(outcomes, torch.compile(program, backend=backend))
    expected = outcomes(program)
    for pair in zip(results, expected, strict=True):
        assert_near(*pair)
    assert results[0].stride() == expected[0].stride()
    calls = re.findall(r"= ([\w.]+)\(", "".join(code))
    assert calls.count("extern_kernels.fftgen_fused") == 4
    assert not [call for call in calls if "bmm" in call or "ops.fftgen" in call]
