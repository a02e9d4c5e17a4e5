"""torch.compile(backend="fftgen"): what it fuses, and that programs give what eager PyTorch does."""

import os
import subprocess
import sys
import tomllib

import pytest

import fftgen
from compiling import COMPILE_MARKS, causal, check, complex_calls, jobs, load, outcome, trained
from random_programs import random_complex_program, random_program
from tensors import WHERE, assert_near, random, torch
from test_manual import ROOT, run_examples

from fftgen.torch import backend  # isort: skip

pytestmark = COMPILE_MARKS

fft = torch.fft
c64, c128, f64 = torch.complex64, torch.complex128, torch.float64
# SEEDS=1000:2000 tries other programs.
SEEDS = range(*map(int, os.environ.get("SEEDS", "0:12").split(":")))


def test_a_long_convolution_is_fused_in_both_passes():
    assert check(causal, trained(random(2, 3, 12), random(3, 12, seed=1))) == [
        "forward: r2c 24, float32[3, 12] to complex64[3, 13]; load: pad",
        "forward: conv 24, float32[2, 3, 12] to float32[2, 3, 12]; load: pad; store: cut",
        "backward: r2c 24, float32[2, 3, 12] to complex64[2, 3, 13]; load: pad",
        "backward: r2c 24, float32[2, 3, 12] to complex64[2, 3, 13]; load: pad; store: conj mul",
        "backward: c2r 24, complex64[3, 13] to float32[3, 12]; store: cut",
        "backward: corr 24, float32[2, 3, 12] to float32[2, 3, 12]; load: pad; store: cut",
    ]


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


def test_cuda_graphs_replay_a_training_step(inductor):
    if WHERE != "cuda":
        pytest.skip("it needs a GPU")
    compiled = torch.compile(causal, backend=backend, mode="reduce-overhead")
    for seed in range(4):
        inputs = trained(random(2, 3, 12, seed=seed), random(3, 12, seed=9))
        for pair in zip(outcome(compiled, inputs), outcome(causal, inputs), strict=True):
            assert_near(*pair)
    assert not torch._dynamo.utils.counters["inductor"]["cudagraph_skips"]
