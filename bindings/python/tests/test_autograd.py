"""PyTorch's derivatives and traces are right, or the call is refused: none is silently lost."""

import numpy as np
import pytest

import fftgen
from accuracy import assert_close, uniform
from fftgen import fft

torch = pytest.importorskip("torch", reason="PyTorch is not installed")
pytestmark = [pytest.mark.brief, pytest.mark.filterwarnings("ignore:.*torch.jit")]

SIGNAL = uniform(16, np.float32)
GAIN = "local gain = extra.real('gain', 1) return function(x) return gain * x end"


def scaled(**arguments):
    plan = fftgen.Plan("r2c 16 load=multiply,gain", functions={"gain": GAIN})
    extras = {"in_factor": 1, **arguments.pop("extras", {})}
    return torch.from_numpy(plan(SIGNAL, extras=extras, **arguments))


# Each way in which a tensor on the CPU can enter a call that has no operator.
REFUSED = {
    "out": lambda t: fft.dct(torch.ones(16), out=t),
    "taps": lambda t: fftgen.convolve(SIGNAL, t),
    "filter": lambda t: fftgen.Filter(t).convolve(torch.ones(16)),
    "window": lambda t: fftgen.stft(SIGNAL, t, 8),
    "array extra": lambda t: scaled(extras={"in_factor": t}),
    "real extra": lambda t: scaled(extras={"gain": t[0]}),
    "scale": lambda t: scaled(scale=t[0]),
}


def backward(function, x):
    return torch.autograd.grad(function(x.requires_grad_()).abs().sum(), x)[0]


def with_a_tangent(function, x):
    forward = torch.autograd.forward_ad
    with forward.dual_level():
        return forward.unpack_dual(function(forward.make_dual(x, x.cos()))).tangent


def make_fx(function, x):
    from torch.fx.experimental import proxy_tensor

    return proxy_tensor.make_fx(lambda t: function(t))(x)(x.cos())


# Each gives something that is wrong if it could not see into the function.
RECORDERS = {
    "backward": backward,
    "dual": with_a_tangent,
    "jit.trace": lambda function, x: torch.jit.trace(lambda t: function(t), x)(x.cos()),
    "make_fx": make_fx,
    "grad": lambda function, x: torch.func.grad(lambda t: function(t).abs().sum())(x),
    "jvp": lambda function, x: torch.func.jvp(function, (x,), (x.cos(),))[1],
    "vmap": lambda function, x: torch.func.vmap(function)(torch.stack([x, x.cos()])),
    "functionalize": lambda function, x: torch.func.functionalize(function)(x),
}


@pytest.mark.parametrize("recorder", RECORDERS)
@pytest.mark.parametrize("use", REFUSED)
def test_a_call_with_no_operator_is_refused_while_it_is_recorded(use, recorder):
    with pytest.raises(RuntimeError, match="fftgen cannot show this call"):
        RECORDERS[recorder](REFUSED[use], torch.tensor(SIGNAL))


@pytest.mark.parametrize("recorder", RECORDERS)
def test_a_plan_on_the_gpu_is_refused_while_it_is_recorded(torch_gpu, recorder):
    with pytest.raises(RuntimeError, match="fftgen cannot show this call"):
        RECORDERS[recorder](fftgen.Plan("r2c 16", "cuda"), torch_gpu.put(SIGNAL))


@pytest.mark.interpreted
@pytest.mark.parametrize("recorder", sorted(RECORDERS.keys() - {"jit.trace"}))
def test_a_transform_is_recorded_as_pytorchs_is(recorder):
    ours, theirs = (
        RECORDERS[recorder](module.rfft, torch.tensor(SIGNAL)) for module in (fft, torch.fft)
    )
    assert_close(ours.numpy(), theirs.numpy())


def test_the_old_tracer_is_refused():
    with pytest.raises(RuntimeError, match="use torch.export"):
        RECORDERS["jit.trace"](fft.rfft, torch.tensor(SIGNAL))


# Linear functions of a tensor of 4 x 6, each with an argument that takes another path.
LINEAR = {
    "repeated axes": lambda t: fft.rfftn(t, (5, 3, 8), (1, 0, 1)),
    "hfft2": lambda t: fft.hfft2(t, norm="ortho"),
    "idctn": lambda t: fft.idctn(t, 3, orthogonalize=True),
    "half": lambda t: fft.fft(t.half(), 7),
    "signal": lambda t: fftgen.convolve(t, np.arange(3.0), "same"),
    "taps": lambda t: fftgen.correlate(torch.ones(1, 9), t, "valid", -1),
    "stft": lambda t: fftgen.stft(t, np.hanning(4), 2, n=6, pad="reflect"),
    "pairs": lambda t: fftgen.stft(t.reshape(-1, 2), 4, 2, iq="pairs"),
    "packed": lambda t: fftgen.stft((torch.arange(12) * 23).byte(), t[0], 3, iq="i4"),
    "istft": lambda t: fftgen.istft(fftgen.stft(t, "hann", 1, 4), "hann", 2, 4, "zeros", 20),
    "window": lambda t: fftgen.stft(torch.arange(12, dtype=torch.int16), t[0], 3, pad="zeros"),
}


@pytest.mark.interpreted
@pytest.mark.parametrize("name", LINEAR)
def test_a_tensor_that_needs_a_gradient_gets_the_same_result_and_its_gradient(name, quick_kernels):
    x = torch.tensor(uniform((4, 6), np.float32)).half().float()
    plain, result = LINEAR[name](x), LINEAR[name](x.clone().requires_grad_())
    assert result.dtype == plain.dtype
    assert torch.allclose(result, plain, atol=1e-4)
    # Half the squared norm of a linear function has a gradient whose product with x is twice that.
    gradient = torch.func.grad(lambda t: LINEAR[name](t).abs().square().sum() / 2)(x)
    assert float((gradient * x).sum()) == pytest.approx(float(plain.norm() ** 2), rel=2e-3)


@pytest.mark.interpreted
@pytest.mark.parametrize("output", ["magnitude", "power", "decibels"])
def test_a_spectrogram_that_needs_a_gradient_is_the_same(output):
    x = torch.tensor([*SIGNAL, *[0] * 8])
    plain, result = (
        fftgen.spectrogram(t, 8, 4, output=output) for t in (x, x.clone().requires_grad_())
    )
    assert result.requires_grad
    assert_close(result.detach().numpy(), plain.numpy())


@pytest.mark.interpreted
def test_torch_compile_needs_no_break_in_its_graph():
    def program(x):
        return fftgen.convolve(fft.irfft(fft.fftshift(fft.rfft2(x), 0), 6), x[0])

    x = torch.tensor(uniform((4, 6), np.float32))
    compiled = torch.compile(program, backend="aot_eager", fullgraph=True)
    assert_close(compiled(x).numpy(), program(x).numpy())


def test_a_tensor_with_no_values_gets_a_shape_or_is_refused():
    with torch._subclasses.FakeTensorMode():
        fake = torch.ones(16)
        assert fft.rfft(fake).shape == (9,)
    with pytest.raises(TypeError, match="hold their values"):
        fftgen.Filter(fake)


@pytest.mark.parametrize("recorder", [name for name in RECORDERS if name != "jit.trace"])
def test_a_recorded_call_does_not_repeat_a_plain_one(torch_gpu, recorder):
    fft.rfft(torch_gpu.put(SIGNAL))
    with torch.no_grad():
        fft.rfft(torch_gpu.put(SIGNAL).requires_grad_())
    ours, theirs = (RECORDERS[recorder](f.rfft, torch_gpu.put(SIGNAL)) for f in (fft, torch.fft))
    assert_close(torch_gpu.get(ours), torch_gpu.get(theirs))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_trace_is_refused_after_a_plain_call(torch_gpu):
    fft.rfft(torch_gpu.put(SIGNAL))
    with pytest.raises(RuntimeError, match="cannot show this call to torch.jit.trace"):
        RECORDERS["jit.trace"](fft.rfft, torch_gpu.put(SIGNAL))


def test_plain_tensors_run_beside_dual_ones_and_under_other_modes(torch_gpu):
    from torch.utils.flop_counter import FlopCounterMode

    x = torch_gpu.put(SIGNAL)
    with torch.autograd.forward_ad.dual_level(), FlopCounterMode(display=False):
        result = fft.rfft(x)
    assert_close(torch_gpu.get(result), np.fft.rfft(SIGNAL))


def test_autograd_is_never_misled(torch_gpu):
    x = torch_gpu.put(uniform((8, 32), np.complex64))
    weight = x.clone().requires_grad_()
    with torch.no_grad():
        assert torch.equal(fft.fft(weight), fft.fft(x))
    loss = (weight * x).abs().sum()
    fft.fft(x, out=x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with torch.inference_mode():
        y = x.clone()
        assert_close(torch_gpu.get(fft.fft(y, out=y)), np.fft.fft(torch_gpu.get(x)))
