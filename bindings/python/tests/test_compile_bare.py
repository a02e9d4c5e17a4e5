"""Compiled programs that leave Inductor nothing to compile, and so take a shorter way."""

import pytest

from compiling import COMPILE_MARKS, causal, check, outcome, trained
from tensors import WHERE, assert_near, random, torch

from fftgen.torch import backend  # isort: skip

pytestmark = COMPILE_MARKS

fft = torch.fft


def test_a_graph_with_nothing_to_compile_skips_inductor_unless_a_setting_needs_it(graphs):
    inputs = trained(random(2, 3, 12), random(3, 12, seed=1))
    check(causal, inputs)
    assert graphs == []
    torch.compiler.reset()
    outcome(torch.compile(causal, backend=backend, mode="reduce-overhead"), inputs)
    assert len(graphs) == 2


def with_an_unused_input(x, taps):
    return causal(x, taps.detach())


def with_a_constant_result(x, taps):
    return fft.rfft(x), fft.rfft(taps.detach())


def with_a_view_of_a_result(x, taps):
    return (y := fft.rfft(x) * fft.rfft(taps)), y[0]


def with_a_view_of_an_input(x, taps):
    return causal(x, taps), x.view_as(x)


def with_gradients_turned_off(x, taps):
    y = causal(x, taps)
    torch.set_grad_enabled(False)
    return y


BARE_PROGRAMS = {
    causal: True,
    lambda x, taps: (fft.rfft(taps), fft.irfft(x)): True,
    with_an_unused_input: False,
    with_a_constant_result: False,
    with_a_view_of_a_result: False,
    with_a_view_of_an_input: False,
    with_gradients_turned_off: False,
}


@pytest.mark.parametrize("program", BARE_PROGRAMS)
def test_later_steps_of_a_plain_function_take_a_shorter_way(program):
    compiled = torch.compile(program, backend=backend, fullgraph=True)

    def step(function, seed):
        inputs = trained(random(2, 3, 12, seed=seed), random(3, 12, seed=9))
        with torch.enable_grad():
            results = function(*inputs)
            is_enabled = torch.is_grad_enabled()
        results = list(results) if isinstance(results, tuple) else [results]
        sum(y.conj().real.square().sum() for y in results).backward()
        gradients = [x.grad for x in inputs if x.grad is not None]
        return [*results, *gradients], is_enabled

    for seed in range(3):
        (results, is_enabled), (expected, should_be) = step(compiled, seed), step(program, seed)
        assert is_enabled == should_be
        for result, wanted in zip(results, expected, strict=True):
            assert result.requires_grad == wanted.requires_grad
            assert_near(result, wanted, 100)
    assert (results[0].grad_fn.name() == "FftgenCompiledBackward") == BARE_PROGRAMS[program]


@pytest.mark.parametrize("records", [False, True])
@pytest.mark.parametrize("is_trained", [False, True])
def test_a_result_wants_a_gradient_just_if_it_does_in_eager_code(records, is_trained):
    def recorded(x, taps):
        with torch.enable_grad():
            return causal(x, taps)

    def unrecorded(x, taps):
        with torch.no_grad():
            return causal(x, taps)

    inputs = random(2, 3, 12), random(3, 12, seed=1).requires_grad_(is_trained)
    for program in (causal, recorded, unrecorded):
        compiled = torch.compile(program, backend=backend, fullgraph=True)
        for _ in range(2):
            with torch.set_grad_enabled(records):
                result, expected = compiled(*inputs), program(*inputs)
            assert result.requires_grad == expected.requires_grad
            assert_near(result, expected, 100)
            if result.requires_grad:
                assert_near(
                    *(torch.autograd.grad(y.sum(), inputs[1])[0] for y in (result, expected))
                )


def test_the_shorter_way_keeps_autograds_rules():
    compiled = torch.compile(causal, backend=backend)
    x, taps = inputs = trained(random(2, 3, 12), random(3, 12, seed=1))
    expected = torch.autograd.grad(compiled(x, taps).sum() * 2, inputs)
    y = compiled(x, taps)
    assert y.grad_fn.name() == "FftgenCompiledBackward"
    for options in ({"retain_graph": True}, {"create_graph": True}):
        gradients = torch.autograd.grad(y.sum() * 2, inputs, **options)
        for pair in zip(gradients, expected, strict=True):
            assert_near(*pair)
    with pytest.raises(RuntimeError, match="double backward"):
        gradients[1].sum().backward()
    assert_near(torch.autograd.grad(y.mul_(2).sum(), x)[0], expected[0])
    y = compiled(x, taps)
    with torch.no_grad():
        x.mul_(2)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        y.sum().backward()


def test_a_saved_input_may_be_unaligned_when_only_the_backward_pass_is_inductors(inductor):
    if WHERE != "cuda":
        pytest.skip("it needs a GPU")
    inputs = [
        trained(random(4097)[start:][:4096].view(4, 1024), random(4, 1024)) for start in (0, 1)
    ]
    check(lambda x, window: fft.rfft(x * window), *inputs)
