"""CuPy and PyTorch arrays: strides, outputs, streams and allocators."""

import ctypes
import itertools
import os
import subprocess
import sys

import numpy as np
import pytest
import scipy.fft
import scipy.signal

import fftgen
from accuracy import assert_close, uniform
from fftgen import _places, fft
from libraries import MockArray, is_interpreted

pytestmark = pytest.mark.brief
on_hardware = pytest.mark.compiled
on_mock = pytest.mark.interpreted


@pytest.fixture
def no_copies(monkeypatch):
    monkeypatch.delattr(_places.Place, "copy")
    monkeypatch.delattr(fftgen._native, "transfer")


@pytest.mark.parametrize(
    "name", ["fft", "ifftn", "rfft2", "irfft", "hfft", "ihfft", "dctn", "idst"]
)
def test_strided_arrays_are_used_where_they_lie(gpu, kernels, no_copies, name):
    host = uniform((6, 20, 24), np.float32 if name in ("rfft2", "ihfft") else np.complex64)
    x = gpu.permuted(gpu.put(host)[1:, ::2, 3:19], (2, 0, 1))
    result = getattr(fft, name)(x)
    assert isinstance(result, gpu.type)
    assert_close(gpu.get(result), getattr(scipy.fft, name)(gpu.get(x)))


@pytest.mark.parametrize("dtype", ["int16", "uint8", "float16", "int64", "bool", "complex128"])
def test_result_types_are_scipys(gpu, kernels, dtype):
    host = np.arange(24).reshape(3, 8).astype(dtype)
    result, expected = gpu.get(fft.fft(gpu.put(host), 12)), scipy.fft.fft(host, 12)
    assert result.dtype == expected.dtype
    assert_close(result, expected)


def test_shifts(gpu):
    host = uniform((5, 6), np.float32)
    assert_close(gpu.get(fft.fftshift(gpu.put(host))), np.fft.fftshift(host))


def test_empty_arrays(gpu):
    assert tuple(fft.rfft(gpu.put(np.zeros((0, 8), np.float32))).shape) == (0, 5)
    assert not gpu.get(fft.fft(gpu.put(np.zeros((2, 0), np.float32)), 4)).any()


def test_out_is_written_directly_and_in_place(gpu, kernels, no_copies):
    host = uniform((8, 32), np.complex64)
    x, whole = gpu.put(host), gpu.put(np.zeros((8, 64), np.complex64))
    out = whole[:, ::2]
    assert fft.fft(x, out=out) is out
    assert_close(gpu.get(out), np.fft.fft(host))
    assert not gpu.get(whole[:, 1::2]).any()
    assert fft.fft(x, out=x) is x
    assert_close(gpu.get(x), np.fft.fft(host))


def test_out_may_overlap_or_have_another_type(gpu, kernels):
    host = uniform((9, 32), np.complex64)
    x, wide = gpu.put(host), gpu.put(np.zeros((8, 32), np.complex128))
    assert_close(gpu.get(fft.fft(x[:8], out=wide)).astype(np.complex64), np.fft.fft(host[:8]))
    assert_close(gpu.get(fft.fft(x[:8], out=x[1:])), np.fft.fft(host[:8]))
    with pytest.raises(TypeError, match="ArrayType"):
        fft.fft(x, out=host)


def test_plans_filters_and_spectrograms(gpu, kernels):
    host, taps, window = uniform((4, 256), np.float32), uniform(9, np.float32), np.hanning(64)
    x = gpu.put(host)
    plan = fftgen.Plan("r2c 64 load=multiply store=magnitude batch=4 in-strides=256,1", "cuda")
    result = plan(x[:, :64], extras={"in_factor": gpu.put(window)})
    assert_close(gpu.get(result), abs(np.fft.rfft(host[:, :64] * window)))
    with pytest.raises(ValueError, match="strides"):
        plan(gpu.put(host[:, :64]), extras={"in_factor": window})
    expected = scipy.signal.fftconvolve(host, taps[None])
    for given in (taps, gpu.put(taps)):
        assert_close(gpu.get(fftgen.Filter(given).convolve(x)), expected)
    frames = np.lib.stride_tricks.sliding_window_view(host, 64, axis=1)[:, ::16]
    expected = abs(np.fft.rfft(frames * window)) ** 2
    assert_close(gpu.get(fftgen.spectrogram(x, window, 16)), expected)


@pytest.mark.parametrize("mode", ["same", "circular"])
@pytest.mark.parametrize("samples", [300, 9001])
def test_general_kernels_convolve_strided_halves(gpu, mode, samples):
    host, taps = uniform((samples, 2), np.float16), uniform(9, np.float32)
    with fftgen.use_kernels("general"):
        result = fftgen.convolve(gpu.permuted(gpu.put(host), (1, 0)), gpu.put(taps), mode)
    signals = host.T.astype(np.float32)
    if mode == "circular":
        signals, mode = np.pad(signals, [(0, 0), (8, 0)], "wrap"), "valid"
    assert_close(gpu.get(result), scipy.signal.fftconvolve(signals, taps[None], mode))


def test_general_kernels_write_the_spectrum_of_integers_to_out(gpu):
    host = (1000 * uniform((2, 50), np.float32)).astype(np.int16)
    out = gpu.put(np.zeros((2, 26), np.complex128))
    with fftgen.use_kernels("general"):
        assert fft.rfft(gpu.put(host), out=out) is out
    assert_close(gpu.get(out), np.fft.rfft(host))


@pytest.mark.parametrize("shape", [(), (6,), (4, 1), (1, 4, 6)])
def test_an_extra_on_the_gpu_broadcasts(gpu, shape):
    host, factor = uniform((4, 6), np.complex64), uniform(shape, np.float64, seed=1)
    plan = fftgen.Plan("c2c 4x6 load=multiply", "cuda")
    result = plan(gpu.put(host), extras={"in_factor": gpu.put(factor).reshape(shape)})
    assert_close(gpu.get(result), np.fft.fft2(host * factor).reshape(4, 6))


def test_scipy_hands_gpu_arrays_to_the_backend(gpu):
    host = uniform((8, 32), np.complex64)
    with scipy.fft.set_backend(fft, only=True):
        assert_close(gpu.get(scipy.fft.fft(gpu.put(host))), np.fft.fft(host))


def test_negative_strides(cupy_gpu, kernels, no_copies):
    host = uniform((8, 32), np.complex64)
    x = cupy_gpu.put(host)
    assert_close(cupy_gpu.get(fft.fft(x[::-1, ::-1])), np.fft.fft(host[::-1, ::-1]))
    fft.fft(x[:4], out=x[:3:-1])
    assert_close(cupy_gpu.get(x[:3:-1]), np.fft.fft(host[:4]))


def random_view(generator, x):
    """Slices, reverses and permutes the dimensions."""
    steps = generator.choice([1, 1, 2, -1], x.ndim)
    return x[tuple(slice(None, None, int(step)) for step in steps)].transpose(
        tuple(map(int, generator.permutation(x.ndim)))
    )


@on_mock
@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(64))
def test_random_views_axes_and_lengths(cupy_gpu, kernels, seed):
    generator = np.random.default_rng(seed)
    name = ["fftn", "ifftn", "rfftn", "irfftn", "hfftn", "ihfftn", "dstn", "idstn"][seed % 8]
    is_real = name in ("rfftn", "ihfftn") or generator.random() < 0.3
    shape = generator.choice([1, 2, 3, 6, 7], generator.integers(1, 5))
    x = random_view(generator, cupy_gpu.put(uniform(shape, "f4" if is_real else "c8", seed)))
    axes = generator.permutation(x.ndim)[: generator.integers(1, min(x.ndim, 3) + 1)]
    options = {
        "s": generator.integers(1, 9, len(axes)),
        "axes": axes,
        "norm": generator.choice([None, "ortho", "forward"]),
    }
    expected = getattr(scipy.fft, name)(cupy_gpu.get(x), **options)
    assert_close(cupy_gpu.get(getattr(fft, name)(x, **options)), expected)
    out = cupy_gpu.put(np.zeros(expected.shape[::-1], expected.dtype))[::-1].T
    assert_close(cupy_gpu.get(getattr(fft, name)(x, **options, out=out)), expected)


def test_views_that_dlpack_cannot_describe(torch_gpu, kernels):
    host = uniform((8, 32), np.complex64)
    x, get = torch_gpu.put(host), torch_gpu.get
    assert_close(get(fft.fft(x.conj())), np.fft.fft(host.conj()))
    assert_close(get(fft.rfft(x.conj().imag)), np.fft.rfft(-host.imag))
    assert_close(get(fft.fft(x, out=x.clone().conj())), np.fft.fft(host))
    assert_close(get(fft.fft(x[:1].expand(8, 32))), np.fft.fft(host[[0] * 8]))
    halves = x.real.bfloat16()
    assert_close(get(fft.rfft(halves)), np.fft.rfft(get(halves.float())))


def test_only_a_call_that_is_just_like_an_earlier_one_repeats_it(torch_gpu, monkeypatch):
    host = uniform((8, 8), np.complex64)
    x, get = torch_gpu.put(host), torch_gpu.get
    tensors = [x, x.conj(), x.T, x.real, x.conj().imag, x.imag, x.real.double(), x[:1].expand(8, 8)]
    calls = [{}, {"n": 4}, {"axis": 0}, {"norm": "ortho"}]
    for _ in range(2):
        for each, options in itertools.product(tensors, calls):
            values = get(each.resolve_neg())
            assert_close(get(fft.fft(each, **options)), scipy.fft.fft(values, **options))
    monkeypatch.delattr(_places.Place, "form")
    monkeypatch.delattr(_places.Torch, "operand")
    assert_close(get(fft.fft(x * 2)), np.fft.fft(host * 2))


def test_a_repeated_call_brings_a_workspace_and_keeps_no_plan(torch_gpu):
    host = uniform((2, 3**10 // 2 + 1), np.complex64)  # too long to stay on chip
    fftgen.cache.clear()
    for _ in range(2):
        result = fft.irfft(torch_gpu.put(host), 3**10)
        assert_close(torch_gpu.get(result), np.fft.irfft(host, 3**10))
        if is_interpreted():
            assert ctypes.c_int.in_dll(ctypes.CDLL(None), "interpreted_had_workspace").value
        assert len(fftgen.cache.plans()) == 1
        fftgen.cache.clear()


def test_other_gpu_arrays_are_refused():
    class Foreign:
        def __dlpack_device__(self):
            return 2, 0

    with pytest.raises(TypeError, match="array API standard"):
        fft.fft(Foreign())


@on_mock
def test_a_launch_brings_the_current_stream_and_a_workspace(cupy_gpu):
    host = uniform((2, 3**10 // 2 + 1), np.complex64)  # too long to stay on chip
    cupy_gpu.module.stream.ptr = 0x1234
    assert_close(cupy_gpu.get(fft.irfft(cupy_gpu.put(host), 3**10)), np.fft.irfft(host, 3**10))
    library = ctypes.CDLL(None)
    assert ctypes.c_void_p.in_dll(library, "interpreted_stream").value == 0x1234
    assert ctypes.c_int.in_dll(library, "interpreted_had_workspace").value


@on_mock
def test_each_device_has_its_own_plans(cupy_gpu, monkeypatch):
    x = cupy_gpu.put(uniform((8, 32), np.complex64))
    fftgen.cache.clear()
    fft.fft(x)
    monkeypatch.setattr(MockArray.device, "id", 1)
    fft.fft(x)
    assert [plan.device.id for plan in fftgen.cache.plans()] == ["cuda:0", "cuda:1"]
    with pytest.raises(ValueError, match="the array is on cuda:1"):
        fftgen.cache.plans()[0](x)


@on_hardware
def test_torch_streams_keep_their_order(torch_gpu):
    torch = torch_gpu.module
    host = uniform((8, 32), np.complex64)
    values, x = torch_gpu.put(host), torch_gpu.put(0 * host)
    fft.fft(x)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(200_000_000)
        x.copy_(values)
        result = torch_gpu.get(fft.fft(x))
    assert_close(result, np.fft.fft(host))


@on_hardware
def test_cupy_streams_keep_their_order(cupy_gpu):
    cupy = cupy_gpu.module
    host = uniform((8, 32), np.complex64)
    values, x = cupy.asarray(host), cupy.asarray(0 * host)
    body = "for (long long start = clock64(); clock64() - start < 200000000;) {}"
    pause = cupy.RawKernel(f'extern "C" __global__ void pause() {{ {body} }}', "pause")
    fft.fft(x)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True):
        pause((1,), (1,), ())
        x[...] = values
        result = fft.fft(x).get()
    assert_close(result, np.fft.fft(host))


@on_hardware
@pytest.mark.parametrize("setting", ["expandable_segments:True", "backend:cudaMallocAsync"])
def test_torchs_other_allocators(torch_gpu, setting):
    program = (
        "import torch, fftgen; x = torch.randn(2**19, 32, dtype=torch.complex64, device='cuda');"
        "torch.testing.assert_close(fftgen.fft.fft(x)[-4:].cpu(), torch.fft.fft(x[-4:].cpu()),"
        " atol=1e-4, rtol=0)"
    )
    environment = {**os.environ, "PYTORCH_CUDA_ALLOC_CONF": setting}
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)


@on_hardware
def test_an_array_on_another_device_than_the_current(torch_gpu):
    torch = torch_gpu.module
    if torch.cuda.device_count() < 2:
        pytest.skip("there is only one CUDA device")
    host = uniform((8, 32), np.complex64)
    result = fft.fft(torch_gpu.put(host).to("cuda:1"))
    assert (result.device.index, torch.cuda.current_device()) == (1, 0)
    assert_close(torch_gpu.get(result), np.fft.fft(host))


@pytest.mark.parametrize("allows", [False, True])
def test_a_real_inverse_of_several_axes_overwrites_only_if_it_may(gpu, kernels, allows):
    spectrum = np.fft.rfft2(uniform((2, 256, 512), np.float32))
    given = gpu.put(spectrum)
    fftgen.cache.clear()
    assert_close(gpu.get(fft.irfft2(given, overwrite_x=allows)), np.fft.irfft2(spectrum))
    assert ("overwrite" in fftgen.cache.plans()[0].problem) == allows
    assert allows or np.array_equal(gpu.get(given), spectrum)
