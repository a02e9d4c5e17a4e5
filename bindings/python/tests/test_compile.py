"""torch.compile(backend="fftgen"): what it fuses, and that programs give what eager PyTorch does."""

import importlib.util
import os
import re
import subprocess
import sys
import tomllib

import pytest

import fftgen
from random_programs import random_complex_program, random_program
from tensors import MARKS, WHERE, assert_near, random, torch
from test_manual import ROOT, run_examples

from torch._inductor.utils import run_and_get_code  # isort: skip
from fftgen.torch import backend  # isort: skip

pytestmark = [*MARKS, pytest.mark.sweep]

fft = torch.fft
c64, c128, f64 = torch.complex64, torch.complex128, torch.float64
# SEEDS=1000:2000 tries other programs.
SEEDS = range(*map(int, os.environ.get("SEEDS", "0:12").split(":")))


def load(path):
    spec = importlib.util.spec_from_file_location(path.stem, path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return sys.modules.setdefault(path.stem, module)


jobs = load(ROOT / "bench" / "torch_jobs.py")
causal = jobs.causal_convolution


@pytest.fixture(autouse=True)
def graphs(request, monkeypatch):
    """Inductor takes seconds for each graph, so but for the tests that ask for `inductor` the
    graphs that it would compile run as they are, and are listed here."""
    from torch._inductor import compile_fx
    from torch._inductor.fx_passes.post_grad import view_to_reshape

    listed = []

    def as_it_is(module, *arguments, **options):
        listed.append(module.graph)
        view_to_reshape(module)
        module.recompile()
        return torch._functorch.aot_autograd.make_boxed_func(module)

    if "inductor" not in request.fixturenames:
        monkeypatch.setattr(compile_fx, "compile_fx_inner", as_it_is)
    torch.compiler.reset()
    return listed


@pytest.fixture
def inductor():
    torch._inductor.metrics.reset()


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


def test_a_long_convolution_is_fused_in_both_passes():
    assert check(causal, trained(random(2, 3, 12), random(3, 12, seed=1))) == [
        "forward: r2c 24, float32[3, 12] to complex64[3, 13]; load: pad",
        "forward: conv 24, float32[2, 3, 12] to float32[2, 3, 12]; load: pad; store: cut",
        "backward: r2c 24, float32[2, 3, 12] to complex64[2, 3, 13]; load: pad",
        "backward: r2c 24, float32[2, 3, 12] to complex64[2, 3, 13]; load: pad; store: conj mul",
        "backward: c2r 24, complex64[3, 13] to float32[3, 12]; store: cut",
        "backward: corr 24, float32[2, 3, 12] to float32[2, 3, 12]; load: pad; store: cut",
    ]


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


def test_the_result_of_an_unfused_transform_may_be_changed_in_place():
    (x,) = trained(random(2, 8))
    with fftgen.use_kernels("general"):
        y = torch.compile(lambda each: fft.rfft(each), backend=backend)(x)
    assert_near(y.mul_(2), fft.rfft(x) * 2)


def test_a_spectral_layer_never_stores_its_high_frequencies(inductor):
    weights = [random(3, 3, 3, 2, dtype=c64, seed=seed) for seed in (1, 2)]
    inputs = [trained(random(batch, 3, n, n), *weights) for batch, n in ((2, 8), (4, 10))]
    lines = check(jobs.spectral_layer, *inputs)
    there = "r2c 8x8, float32[2, 3, 8, 8] to complex64[2, 3, 6, 2]; store: cut"
    back = "c2r 8x8, complex64[2, 3, 6, 2] to float32[2, 3, 8, 8]; load: pad"
    assert lines[:4] == [
        f"{way}: {each}" for way in ("forward", "backward") for each in (there, back)
    ]
    # The second shape makes PyTorch compile once more, for any.
    assert [", 3, 6, 2]" in line for line in lines[4:]] == [True] * 4


def complex_calls(graphs):
    """The names of the operators that give complex tensors, which Inductor leaves to PyTorch."""
    return [
        node.target.overloadpacket.__name__
        for graph in graphs
        for node in graph.nodes
        if hasattr(node.target, "overloadpacket") and node.meta["val"].is_complex()
    ]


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


@torch.library.custom_op("fftgen_tests::doubled", mutates_args=())
def doubled(z: torch.Tensor) -> torch.Tensor:
    return z * 2


doubled.register_fake(torch.empty_like)


def test_inductor_is_never_made_to_copy_a_complex_tensor(inductor):
    """It would, for an operator that wants the strides that it had eagerly. On CUDA it cannot."""

    def program(x):
        return doubled(fft.rfft(x) / 2), doubled(fft.fft(x)[..., 1:3])

    lines = check(program, [random(2, 3, 8)])
    assert torch._inductor.metrics.generated_kernel_count == 0
    assert ["store" in line for line in lines] == [True, False]


def test_shifts_and_magnitudes_are_fused_and_the_sum_is_inductors(inductor):
    assert check(jobs.root_sum_of_squares, [random(3, 6, 5, dtype=c64)]) == [
        (
            "forward: c2c 6x5 inverse, complex64[3, 6, 5] to float32[3, 6, 5];"
            " load: shift; store: shift power"
        )
    ]


def test_a_split_step_is_one_convolution():
    inputs = random(4, 3, 5, dtype=c64), random(4, 3, 5), random(4, 3, 5, dtype=c64, seed=1)
    assert check(jobs.split_step, inputs) == [
        (
            "forward: conv 4x3x5, complex64[4, 3, 5] to complex64[4, 3, 5];"
            " load: power mul add mul exp mul; store: power mul add mul exp mul"
        )
    ]


def test_phase_correlation_is_three_transforms_and_nothing_else():
    assert check(jobs.phase_correlation, [random(4, 6), random(4, 6, seed=1)]) == [
        "forward: r2c 4x6, float32[4, 6] to complex64[4, 4]",
        "forward: r2c 4x6, float32[4, 6] to complex64[4, 4]; store: conj mul abs add div",
        "forward: c2r 4x6, complex64[4, 4] to float32[4, 6]",
    ]


def test_casts_windows_and_a_spectrograms_power_are_fused():
    def program(x, window):
        smooth = fft.irfft(fft.rfft(x.float() * window) / 3)[..., 2:].to(torch.bfloat16)
        frames = torch.stft(x.float(), 8, 4, window=window[:8], return_complex=True)
        return smooth, frames.abs() ** 2

    assert check(program, [random(2, 20, dtype=torch.float16), random(20)], roundoffs=4) == [
        "forward: r2c 20, float16[2, 20] to complex64[2, 11]; load: mul; store: div",
        "forward: c2r 20, complex64[2, 11] to bfloat16[2, 18]; store: cut",
        "forward: r2c 8, float32[2, 8, 6] to float32[2, 5, 6]; load: mul; store: power",
    ]


@pytest.mark.parametrize(
    ("given", "wanted"),
    [(torch.int16, torch.float16), (torch.uint8, f64), (f64, torch.bfloat16), (torch.int32, c64)],
)
def test_casts_round_where_the_program_does(given, wanted):
    def program(x, gate):
        rows = fft.rfft(x.float()).real.to(wanted)[:, 1:]
        return rows, fft.ifft(x.float().half().float() * gate).imag.half().float() * 2

    x = (random(2, 8).abs() * 40).to(given)
    check(program, [x, random(8, dtype=torch.float16)], roundoffs=1e9 if wanted == f64 else 4)


@pytest.mark.brief
def test_a_fused_function_runs_on_each_device(device):
    lines = check(jobs.phase_correlation, [random(4, 6).cpu(), random(4, 6, seed=1).cpu()])
    assert len(lines) == 3


def test_what_something_else_reads_is_kept():
    def program(x):
        windowed = x * 2
        spectrum = fft.rfft(windowed)
        return spectrum.abs(), spectrum[:, :2] + 1, windowed

    assert check(program, [random(2, 8)]) == ["forward: r2c 8, float32[2, 8] to complex64[2, 5]"]


def test_a_program_that_needs_pytorchs_strides_gets_them():
    def program(x):
        spectrum = fft.fft(x, dim=0) * 2  # which most builds of PyTorch leave transposed
        flat = (spectrum if spectrum.is_contiguous() else spectrum.t()).view(-1)
        return flat.sum(), fft.fft(x)[:, 1:].as_strided((2, 2), (1, 2))

    check(program, [random(6, 4, dtype=c64)])


@pytest.mark.parametrize("is_trained", [False, True])
def test_an_input_that_is_changed_in_place_keeps_its_gradients(is_trained):
    def program(state, taps):
        result = causal(state * 2, taps)
        state.mul_(3)
        return result

    inputs = random(2, 3, 8).requires_grad_(is_trained), random(3, 8, seed=1).requires_grad_()
    compiled = torch.compile(program, backend=backend, fullgraph=True)
    results = [outcome(lambda x, h: f(x.clone(), h), inputs) for f in (compiled, program)]  # noqa: B023
    for pair in zip(*results, strict=True):
        assert_near(*pair)


def test_a_checkpoint_is_fused_too():
    def program(x, taps):
        return torch.utils.checkpoint.checkpoint(causal, x, taps, use_reentrant=False).sin()

    lines = check(program, trained(random(2, 3, 8), random(3, 8, seed=1)))
    assert any("conv 16" in line for line in lines)


def test_lengths_that_keep_changing_compile_few_kernels():
    fftgen.cache.clear()
    with fftgen.use_kernels("auto"):
        calls = [[random(2, 3, n), random(3, n, seed=1)] for n in (11, 13, 22, 26)]
        assert len(check(causal, *calls, dynamic=True)) == 2
    compiled = [plan for plan in fftgen.cache.plans() if not plan.schedule.startswith("general")]
    assert len(compiled) == 2


def test_a_program_with_no_transform_is_inductors_alone():
    assert check(lambda x: x.sin(), [random(3)]) == []


def test_a_wrong_report_is_refused():
    with pytest.raises(torch._dynamo.exc.BackendCompilerFailed, match="a function such as print"):
        torch.compile(fft.fft, backend=backend, options={"report": "yes"})(random(4))


def check_program(source, takes_complex, seed, folder):
    """By turns it is trained or not, has dynamic shapes or not, and runs unfused."""
    print(source.partition("def program")[2])
    is_trained, is_dynamic = seed % 2 == 1, seed % 3 == 2
    operands = random(4, 40, 40, dtype=f64, seed=1), random(4, 40, 40, dtype=c128, seed=2)
    calls = []
    for shape in [(2, 7, 9), (3, 8, 10)][: 1 + is_dynamic]:
        inputs = [random(*shape, dtype=c128 if takes_complex else f64), *operands]
        calls.append(trained(*inputs) if is_trained else inputs)
    (path := folder / f"{folder.name}_{seed}.py").write_text(source)  # Dynamo reads the file
    program = load(path).program
    with fftgen.use_kernels({5: "auto", 6: "general"}.get(seed % 7, fftgen.kernels())):
        check(program, *calls, roundoffs=1e4, dynamic=is_dynamic)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_program(seed, tmp_path):
    check_program(*random_program(seed), seed, tmp_path)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_program_on_real_parts(seed, tmp_path, monkeypatch, graphs):
    """All that has a rule is rewritten, whether or not that saves calls."""
    monkeypatch.setattr("fftgen.torch._compiler.parts._saves_calls", lambda island: True)
    check_program(random_complex_program(seed), True, seed, tmp_path)
    assert "view_as_complex" in complex_calls(graphs)


@pytest.fixture
def entry_point(tmp_path, monkeypatch):
    """What installing the package does, for one that lies in the build folder."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    ((name, target),) = project["entry-points"]["torch_dynamo_backends"].items()
    (folder := tmp_path / "fftgen-0.dist-info").mkdir()
    (folder / "METADATA").write_text("Name: fftgen\n")
    (folder / "entry_points.txt").write_text(f"[torch_dynamo_backends]\n{name} = {target}\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.syspath_prepend(tmp_path)


def test_the_example_finds_the_backend_by_name_and_its_losses_agree(entry_point):
    command = [sys.executable, ROOT / "examples" / "training.py", "--steps", "3", "--length", "16"]
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert "backward: corr 32" in printed
    assert "The losses agree" in printed


def test_the_manuals_examples_run(entry_point):
    torch._dynamo.backends.registry._lazy_import.cache_clear()
    torch._dynamo.backends.registry._discover_entrypoint_backends.cache_clear()
    run_examples("docs/pytorch.md")


def test_a_saved_input_may_be_unaligned_when_only_the_backward_pass_is_inductors(inductor):
    if WHERE != "cuda":
        pytest.skip("it needs a GPU")
    inputs = [
        trained(random(4097)[start:][:4096].view(4, 1024), random(4, 1024)) for start in (0, 1)
    ]
    check(lambda x, window: fft.rfft(x * window), *inputs)


def test_cuda_graphs_replay_a_training_step(inductor):
    if WHERE != "cuda":
        pytest.skip("it needs a GPU")
    compiled = torch.compile(causal, backend=backend, mode="reduce-overhead")
    for seed in range(4):
        inputs = trained(random(2, 3, 12, seed=seed), random(3, 12, seed=9))
        for pair in zip(outcome(compiled, inputs), outcome(causal, inputs), strict=True):
            assert_near(*pair)
    assert not torch._dynamo.utils.counters["inductor"]["cudagraph_skips"]
