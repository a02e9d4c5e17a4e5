"""fftgen.torch: its values against PyTorch's and SciPy's, and all that an operator must support."""

import inspect
import io
import pickle
import subprocess
import sys

import numpy as np
import pytest
import scipy.fft
import scipy.signal

import fftgen
from tensors import MARKS, WHERE, assert_near, exact, random, torch

import fftgen.torch as ours  # isort: skip

pytestmark = MARKS

FAMILIES = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
MODES = ["full", "same", "valid", "causal", "circular"]
f32, f64, c64, c128 = torch.float32, torch.float64, torch.complex64, torch.complex128


def input_types(family):
    return [f64] if family in ("rfft", "ihfft") else [f64, c128]


def assert_same(result, expected):
    assert result.dtype == expected.dtype
    assert_near(result, expected)


def assert_derivatives(function, *inputs, has_second=True):
    inputs = [x.detach().requires_grad_() for x in inputs]
    assert torch.autograd.gradcheck(function, inputs, fast_mode=True, check_forward_ad=True)
    if has_second:
        assert torch.autograd.gradgradcheck(
            function, inputs, fast_mode=True, check_fwd_over_rev=True
        )


@pytest.mark.brief
def test_importing_fftgen_does_not_import_pytorch():
    program = "import sys, fftgen; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.brief
def test_every_function_of_torch_fft_is_there_and_can_be_pickled():
    assert set(torch.fft.__all__) - {"Tensor"} <= set(ours.__all__)
    assert pickle.loads(pickle.dumps(ours.rfft2)) is ours.rfft2
    assert list(inspect.signature(ours.stft).parameters) == list(
        inspect.signature(torch.stft).parameters
    )


@pytest.mark.parametrize("family", FAMILIES)
def test_the_transforms_and_their_derivatives_are_pytorchs(family):
    calls = [
        ("", {}),
        ("", {"n": 9, "dim": 1, "norm": "ortho"}),
        ("", {"n": 4, "norm": "forward"}),
        ("2", {"s": (3, 8)}),
        ("n", {"s": (-1, 5), "dim": (2, 0), "norm": "ortho"}),
        ("n", {}),
    ]
    for dtype in input_types(family):
        x = random(3, 4, 6, dtype=dtype)
        for suffix, arguments in calls:
            mine, theirs = (getattr(module, family + suffix) for module in (ours, torch.fft))
            # On CUDA, PyTorch leaves open what a spectrum that is not Hermitian gives.
            assert_same(mine(x, **arguments), theirs(x.cpu(), **arguments).to(WHERE))
            assert_derivatives(lambda t: mine(t, **arguments), x, has_second=suffix == "2")  # noqa: B023


@pytest.mark.parametrize("name", ["dct", "idct", "dst", "idst"])
@pytest.mark.parametrize("number", [1, 2, 3, 4])
def test_the_cosine_and_sine_transforms_are_scipys(name, number):
    for dtype, suffix, arguments in (
        (f64, "", {"n": 8, "orthogonalize": True}),
        (f64, "n", {"norm": "ortho", "s": (3, 7)}),
        (c128, "n", {"norm": "forward", "s": (5,)}),
    ):
        x = random(2, 4, 5, dtype=dtype)
        mine, theirs = (getattr(module, name + suffix) for module in (ours, scipy.fft))
        expected = theirs(x.cpu().numpy(), number, **arguments)
        assert_same(mine(x, number, **arguments), torch.from_numpy(expected).to(WHERE))
        assert_derivatives(lambda t: mine(t, number, **arguments), x, has_second=False)  # noqa: B023


def direct(name, x, taps, mode):
    """Of one signal and one filter, by SciPy's sums."""
    function = getattr(scipy.signal, name)
    if mode == "causal":
        return function(x, taps, "full", "direct")[tuple(slice(n) for n in x.shape)]
    if mode == "circular":
        margins = [(m - 1, 0) if name == "convolve" else (0, m - 1) for m in taps.shape]
        return function(np.pad(x, margins, "wrap"), taps, "valid", "direct")
    return function(x, taps, mode, "direct")


@pytest.mark.parametrize("name", ["convolve", "correlate"])
@pytest.mark.parametrize("mode", MODES)
def test_convolutions_broadcast_and_have_derivatives(name, mode):
    function = getattr(ours, name)
    cases = [((11,), (4,), f64, f64), ((5, 6), (3, 2), c128, f64), ((3,), (8,), f64, c128)]
    for samples, widths, x_type, taps_type in cases[: 2 if mode == "circular" else 3]:
        x, taps = random(2, 1, *samples, dtype=x_type), random(3, *widths, dtype=taps_type, seed=1)
        dims = tuple(range(-len(samples), 0))
        expected = [
            [direct(name, signal[0], each, mode) for each in taps.cpu().numpy()]
            for signal in x.cpu().numpy()
        ]
        assert_same(function(x, taps, mode, dims), torch.tensor(np.array(expected), device=WHERE))
        assert_derivatives(
            lambda a, b, dims=dims: function(a, b, mode, dims), x, taps, has_second=mode == "same"
        )


@pytest.mark.parametrize("name", ["convolve", "correlate"])
@pytest.mark.parametrize("mode", MODES)
def test_a_long_signal_and_its_gradient_go_through_a_short_filter_in_blocks(name, mode):
    fftgen.cache.clear()
    x, taps = random(9000).requires_grad_(), random(6, seed=1)
    result = getattr(ours, name)(x, taps, mode)
    expected = direct(name, exact(x).cpu().numpy(), exact(taps).cpu().numpy(), mode)
    assert_near(result, torch.from_numpy(expected).to(WHERE))
    weights = random(len(result), seed=2)
    (gradient,) = torch.autograd.grad(result, x, weights)
    assert_near(gradient @ x, weights @ result, roundoffs=1000)
    filters = [plan.filter_problem for plan in fftgen.cache.plans() if plan.filter_problem]
    assert filters and all(problem.startswith("r2c f32 1024 ") for problem in filters)


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"hop_length": 5, "win_length": 11, "normalized": True, "pad_mode": "constant"},
        {"center": False, "onesided": False, "win_length": 12, "align_to_window": True},
        {"center": False, "return_complex": False},
    ],
)
@pytest.mark.filterwarnings("ignore:.*(return_complex|window was not provided)")
def test_stft_is_pytorchs(arguments):
    arguments = {"return_complex": True, **arguments}
    for x_type, window_type in ((f64, f64), (c128, f64), (f64, c128), (f64, None)):
        if c128 in (x_type, window_type) and not arguments["return_complex"]:
            continue
        x = random(2, 50, dtype=x_type)
        window = window_type and random(arguments.get("win_length", 16), dtype=window_type, seed=1)
        result = ours.stft(x, 16, window=window, **arguments)
        assert_same(result, torch.stft(x, 16, window=window, **arguments))
        if window_type:
            assert_derivatives(lambda a, b: ours.stft(a, 16, window=b, **arguments), x, window)


@pytest.mark.parametrize(
    ("bins", "arguments"),
    [
        (9, {}),
        (9, {"hop_length": 5, "center": False, "normalized": True}),
        (9, {"hop_length": 3, "win_length": 11, "length": 7}),
        (9, {"hop_length": 16, "length": 200}),
        (16, {"return_complex": True}),
        (16, {"onesided": False}),
    ],
    ids=str,
)
@pytest.mark.parametrize("frames", [2, 9])
@pytest.mark.filterwarnings("ignore:The length of signal is shorter")
def test_istft_is_pytorchs(bins, frames, arguments):
    spectra = random(2, bins, frames, dtype=c128)
    spectra.imag[:, [0, 8]] = 0  # cuFFT's inverse is defined only for a real signal's spectrum
    window = random(arguments.get("win_length", 16), dtype=f64, seed=1).abs() + 0.5
    result = ours.istft(spectra, 16, window=window, **arguments)
    assert_same(result, torch.istft(spectra, 16, window=window, **arguments))
    assert_derivatives(lambda a, b: ours.istft(a, 16, window=b, **arguments), spectra, window)


def test_istft_is_compiled_and_mapped_and_still_refuses_a_window():
    def inverse(spectra, window):
        return ours.istft(spectra, 8, 4, window=window)

    spectra, windows = random(3, 5, 6, dtype=c64), random(3, 8, seed=1).abs() + 0.5
    expected = torch.stack(list(map(inverse, spectra, windows)))
    assert_near(torch.vmap(inverse)(spectra, windows), expected)
    assert_near(torch.vmap(inverse, (0, None))(spectra, windows[0]), inverse(spectra, windows[0]))
    compiled = torch.compile(inverse, backend="aot_eager", fullgraph=True, dynamic=True)
    assert_near(compiled(spectra[0], windows[0]), expected[0])
    for function in (inverse, compiled):
        with pytest.raises(RuntimeError, match="cannot be inverted"):
            function(spectra[0], windows[0] * (torch.arange(8, device=WHERE) % 4 > 0))
    arguments = spectra.requires_grad_(), windows[0].clone().requires_grad_(), 10, 3, True, -1.0
    torch.library.opcheck(torch.ops.fftgen.overlap, arguments)


@pytest.mark.parametrize("half", [torch.float16, torch.bfloat16])
def test_halves_work_at_any_length(half):
    x, taps = random(3, 100, dtype=half).requires_grad_(), random(3, 7, dtype=half, seed=1)
    spectrum = ours.rfft(x)
    assert spectrum.dtype == (torch.complex32 if half == torch.float16 else c64)
    assert_near(spectrum, torch.fft.rfft(exact(x)), roundoffs=2)
    for function in (ours.dct, lambda t: ours.convolve(t, taps.to(t.dtype), "causal", -1)):
        wide = exact(x).requires_grad_()
        result, expected = function(x), function(wide)
        (gradient,) = torch.autograd.grad(result, x, x)
        assert result.dtype == gradient.dtype == half
        assert_near(result, expected, roundoffs=1)
        assert_near(gradient, torch.autograd.grad(expected, wide, wide)[0], roundoffs=1)
    back = ours.irfft(spectrum, 100)
    assert_near(torch.autograd.grad(back, x, x.to(back.dtype))[0], x, roundoffs=2)


def test_under_autocast_halves_give_single_precision():
    x = random(2, 12, dtype=torch.bfloat16).requires_grad_()
    with torch.autocast(WHERE, torch.bfloat16):
        spectrum, filtered = ours.rfft(x.half()), ours.convolve(x, x[0, :3])
        assert ours.dct(x.double()).dtype == f64
    assert (spectrum.dtype, filtered.dtype) == (c64, f32)
    assert_near(spectrum, torch.fft.rfft(exact(x.half())))
    assert torch.autograd.grad(filtered.sum(), x)[0].dtype == torch.bfloat16


def test_unusual_tensors_give_pytorchs_results():
    z = random(4, 6, dtype=c64)
    many = random(*[2] * 10).permute(*range(9, -1, -1))
    integers = torch.arange(12, device=WHERE)
    for x in (
        z.conj(),
        z.conj().imag,
        z.t(),
        z[:1].expand(3, 6),
        z[:, 1::2],
        integers,
        integers > 4,
    ):
        assert_same(ours.fft(x), torch.fft.fft(x))
    assert_near(ours.fftn(many), torch.from_numpy(np.fft.fftn(many.cpu().numpy())).to(WHERE))
    assert ours.rfft(z.real[:0]).shape == (0, 4)
    assert ours.convolve(z[:0], z[0, :2]).shape == (0, 7)
    assert ours.rfft(torch.empty(3, 10, device="meta")).shape == (3, 6)
    out = z.new_empty(0)
    assert ours.fft(z, out=out) is out
    assert_same(out, torch.fft.fft(z))


@pytest.mark.brief
@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda m, x: m.fft(x, n=0), RuntimeError, "Invalid number of data points"),
        (lambda m, x: m.fft(x, n=-1), RuntimeError, "Invalid number of data points"),
        (lambda m, x: m.irfft(x[:, :1]), RuntimeError, "Invalid number of data points"),
        (lambda m, x: m.fft(x, dim=2), IndexError, "Dimension out of range"),
        (lambda m, x: m.fft(x, norm="Ortho"), RuntimeError, "Invalid normalization mode"),
        (lambda m, x: m.fftn(x, dim=(1, -1)), RuntimeError, "dims must be unique"),
        (lambda m, x: m.fftn(x, (2, 2, 2)), RuntimeError, "Got shape with 3 values"),
        (lambda m, x: m.fftn(x, (2,), (0, 1)), RuntimeError, "must have the same length"),
        (lambda m, x: m.rfft(x * 1j), RuntimeError, "expects a real input"),
        (lambda m, x: m.rfftn(x, dim=()), RuntimeError, "at least one axis"),
        (lambda m, x: m.fft([1.0]), TypeError, "Tensor, not list"),
    ],
)
def test_mistakes_are_refused_as_by_pytorch(call, error, message):
    for module in (torch.fft, ours):
        with pytest.raises(error, match=message):
            call(module, torch.ones(3, 4))


@pytest.mark.brief
@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: ours.convolve(x, x, "Same"), "the mode is one of"),
        (lambda x: ours.convolve(x, x.new_ones(9), "circular"), "may not be longer"),
        (lambda x: ours.convolve(x, x.new_ones(2, 9), "valid"), "at least as long"),
        (lambda x: ours.convolve(x, x.new_ones(2, 2), dim=-1), "broadcast"),
        (lambda x: ours.convolve(x, x.to("meta")), "is on meta"),
        (lambda x: ours.dct(x, 5), "the types 1, 2, 3 and 4"),
        (lambda x: ours.stft(x, 4, window=x[0, :3]), "a 1D window"),
        (lambda x: ours.stft(x, 8, center=False), "expected n_fft <= 4"),
        (lambda x: ours.fft(x.requires_grad_(), out=x * 1j), "automatic differentiation"),
    ],
)
def test_other_mistakes_name_their_cause(call, message):
    with pytest.raises((ValueError, RuntimeError), match=message):
        call(torch.ones(3, 4))


def layer(module, x, taps):
    """Has every operator, and a second derivative that is not zero."""
    if module is ours:
        filtered = ours.convolve(x, taps, "causal", -1)
        frames = ours.stft(filtered, 4, 2, window=taps, center=False)
    else:
        filtered = torch.fft.irfft(torch.fft.rfft(x, 32) * torch.fft.rfft(taps, 32))[
            ..., : x.shape[-1]
        ]
        frames = torch.fft.rfft(filtered.unfold(-1, 4, 2) * taps).transpose(-1, -2)
    return module.irfft(frames * frames, 6, dim=-2).sum(-1).sin()


def loss(module):
    return lambda x, taps: layer(module, x, taps).square().sum()


FUNC = {
    "grad": lambda m, x, h: torch.func.grad(loss(m), (0, 1))(x, h),
    "jvp": lambda m, x, h: torch.func.jvp(lambda a, b: layer(m, a, b), (x, h), (x.cos(), h.cos())),
    "hessian": lambda m, x, h: [torch.func.hessian(loss(m), 1)(x, h)],
    "grad of grad": lambda m, x, h: [torch.func.jacrev(torch.func.grad(loss(m)), 1)(x, h)],
    "jvp of jvp": lambda m, x, h: [torch.func.jacfwd(torch.func.jacfwd(loss(m), 1), 1)(x, h)],
    "per sample": lambda m, x, h: torch.vmap(torch.func.grad(loss(m), (0, 1)), (1, None))(x.t(), h),
    "vmap of taps": lambda m, x, h: [torch.vmap(lambda b: layer(m, x, b))(x[:, :4])],
    "functionalize": lambda m, x, h: [torch.func.functionalize(loss(m))(x, h)],
}


@pytest.mark.parametrize("name", FUNC)
@pytest.mark.filterwarnings("ignore:There is a performance drop")
def test_the_transforms_of_torch_func(name):
    x, taps = random(3, 10, dtype=f64) / 2, random(4, dtype=f64, seed=1) / 2
    results, expected = (FUNC[name](module, x, taps) for module in (ours, torch.fft))
    for pair in zip(results, expected, strict=True):
        assert_near(*pair, roundoffs=1000)


def test_opcheck():
    from fftgen.torch._compiler.fused import fused
    from fftgen.torch._recipes import encode
    from fftgen.torch._transform import Transform

    x, window = random(3, 8).requires_grad_(), random(1, 8, seed=1).requires_grad_()
    call = Transform("r2c", False, [1], [10], [4], -0.5, 1.0, False, c64, [1, 0])
    operators = torch.ops.fftgen
    torch.library.opcheck(operators.transform, (x, window, *call))
    torch.library.opcheck(operators.convolve, (x, window, "corr", [1], [2], [9], False, f32))
    text, sizes = encode(call.recipe(x, has_factor=True))
    torch.library.opcheck(fused, (x.detach(), [window.detach()], sizes, text))


def test_one_graph_is_compiled_for_every_length():
    from torch._dynamo.testing import CompileCounterWithBackend

    counter = CompileCounterWithBackend("aot_eager")
    compiled = torch.compile(loss(ours), backend=counter, fullgraph=True, dynamic=True)
    for length in (10, 14, 21):
        inputs = random(3, length).requires_grad_(), random(4, seed=1).requires_grad_()
        results = [torch.autograd.grad(each(*inputs), inputs) for each in (compiled, loss(ours))]
        for pair in zip(*results, strict=True):
            assert_near(*pair)
    assert counter.frame_count == 1


def test_eager_code_within_torch_compile_runs_the_operators():
    @torch.compiler.disable(recursive=False)
    def eagerly(x):
        return torch.ops.fftgen.convolve(x, x, "conv", [0], [0], [4], False, f32)

    x = random(4).requires_grad_()
    compiled = torch.compile(lambda t: eagerly(t * 1), backend="eager")
    assert_near(compiled(x), ours.convolve(x, x, "causal"))


class Layer(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.taps = torch.nn.Parameter(random(4, seed=1))

    def forward(self, x):
        return ours.dct(layer(ours, x, self.taps))


@pytest.mark.parametrize("strict", [False, True])
def test_an_exported_program_is_saved_and_takes_other_shapes(strict):
    model, dynamic = Layer(), torch.export.Dim.DYNAMIC
    shapes = {"x": (dynamic, dynamic)}
    program = torch.export.export(model, (random(3, 10),), dynamic_shapes=shapes, strict=strict)
    torch.export.save(program.run_decompositions(), file := io.BytesIO())
    loaded = torch.export.load(io.BytesIO(file.getvalue())).module()
    assert "fftgen.convolve" in loaded.code
    assert_near(loaded(random(5, 15)), model(random(5, 15)))


def test_a_training_step_is_captured_in_a_cuda_graph(kernels):
    if WHERE != "cuda":
        pytest.skip("it needs a GPU")
    inputs = random(3, 10).requires_grad_(), random(4, seed=1).requires_grad_()
    with torch.cuda.stream(torch.cuda.Stream()):  # as PyTorch asks before a capture
        torch.autograd.grad(loss(torch.fft)(*inputs), inputs)
    torch.cuda.synchronize()
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        gradients = torch.autograd.grad(loss(ours)(*inputs), inputs)
    fftgen.cache.clear()
    inputs[0].detach().copy_(random(3, 10, seed=2) / 2)
    graph.replay()
    for pair in zip(gradients, torch.autograd.grad(loss(torch.fft)(*inputs), inputs), strict=True):
        assert_near(*pair, roundoffs=1000)


@pytest.mark.parametrize("name", ["rfft2", "irfft", "convolve", "correlate", "stft"])
def test_general_kernels_give_the_same_values_and_gradients(name):
    x, window = random(2, 9).requires_grad_(), random(4, seed=1).requires_grad_()
    arguments = {"rfft2": [(3, 10)], "irfft": [6], "stft": [4, 2, 4, window]}.get(
        name, [window, "same"]
    )
    results = []
    for kernels in ("specialised", "general"):
        fftgen.cache.clear()
        # On CUDA the backward pass has a thread of its own.
        with fftgen.use_kernels(kernels), torch.autograd.set_multithreading_enabled(False):
            y = getattr(ours, name)(x, *arguments)
            results.append([y, *torch.autograd.grad(y, (x, window), y, materialize_grads=True)])
    assert all(plan.schedule.startswith("general") for plan in fftgen.cache.plans())
    for pair in zip(*results, strict=True):
        assert_near(*pair)


def test_the_choice_of_kernels_takes_a_result_that_starts_within_the_period():
    x, taps = random(2, 9).requires_grad_(), random(5, seed=1)
    expected = ours.convolve(x, taps)[:, 2:-2]
    with fftgen.use_kernels("auto"):
        assert_near(ours.convolve(x, taps, "same"), expected)


def test_lengths_that_keep_changing_stop_compiling_in_both_passes():
    fftgen.cache.clear()
    for length in (22, 26, 33, 39, 44):
        x = random(2, length).requires_grad_()
        with fftgen.use_kernels("auto"):
            ours.irfft(ours.rfft(x), length).sum().backward()
        assert_near(x.grad, torch.ones_like(x))
    compiled = [plan for plan in fftgen.cache.plans() if not plan.schedule.startswith("general")]
    assert len(compiled) <= 4  # each of the two transforms, and its adjoint, for the first length


@pytest.mark.brief
def test_a_gradient_on_each_device(device):
    x = random(2, 16).cpu().requires_grad_()
    (gradient,) = torch.autograd.grad(ours.rfft(x).abs().sum(), x)
    assert_near(gradient, torch.autograd.grad(torch.fft.rfft(x).abs().sum(), x)[0])
