"""Convolution, correlation and streams, against SciPy and within the error bound."""

import numpy as np
import pytest
import scipy.fft
import scipy.signal

import fftgen
from accuracy import assert_close, assert_within, exact, pooled, skip_f64, uniform

DTYPES = [np.float32, np.float64, np.complex64, np.complex128]
MODES = ["full", "same", "valid", "causal", "circular"]
CONVOLUTION = 2  # times the bound of one transform


def scipys(name, x, taps, mode):
    """The two modes that SciPy lacks are parts of its others."""
    function = getattr(scipy.signal, name)
    x, taps = exact(x), exact(taps)
    if mode == "causal":
        return function(x, taps, "full", "fft")[tuple(map(slice, x.shape))]
    if mode == "circular":
        ends = [(m - 1, 0) if name == "convolve" else (0, m - 1) for m in taps.shape]
        return function(np.pad(x, ends, "wrap"), taps, "valid", "fft")
    return function(x, taps, mode, "fft")


def assert_as_scipy(name, shape, filter_shape, mode, dtype):
    x, taps = pooled(shape, dtype), uniform(filter_shape, dtype, seed=1)
    expected = np.stack([scipys(name, item, taps, mode) for item in x])
    lengths = [scipy.fft.next_fast_len(n + m - 1) for n, m in zip(shape, filter_shape, strict=True)]
    assert_within(getattr(fftgen, name)(x, taps, mode), expected, dtype, lengths, CONVOLUTION)


@pytest.mark.sweep
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    "shapes", [((200,), (32,)), ((30, 21), (4, 5)), ((8, 9, 10), (3, 2, 4))], ids=str
)
@pytest.mark.parametrize("name", ["convolve", "correlate"])
def test_convolutions_meet_the_bound(device, kernels, name, shapes, mode, dtype):
    skip_f64(device, dtype)
    assert_as_scipy(name, *shapes, mode, dtype)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("name", ["convolve", "correlate"])
def test_a_long_signal_with_a_short_filter(device, kernels, name, mode):
    assert_as_scipy(name, (20011,), (33,), mode, np.float32)
    assert_as_scipy(name, (9000,), (20,), mode, np.complex64)


@pytest.mark.parametrize("taps", [1, 2, 40, 101])
@pytest.mark.parametrize("name", ["convolve", "correlate"])
def test_a_circular_convolution_of_prime_length(device, kernels, name, taps):
    x, h = uniform(101, np.float32), uniform(taps, np.float32, seed=1)
    assert_close(getattr(fftgen, name)(x, h, "circular"), scipys(name, x, h, "circular"))


@pytest.mark.parametrize("mode", MODES[:4])
@pytest.mark.parametrize("name", ["convolve", "correlate"])
def test_a_filter_longer_than_the_signal(device, kernels, name, mode):
    assert_as_scipy(name, (50,), (120,), mode, np.complex64)


@pytest.mark.parametrize(
    ("shape", "filter_shape", "axes"),
    [
        ((5, 3, 40), (3, 7), -1),
        ((3, 5, 40), (3, 1, 7), -1),
        ((40, 3), (7, 3), 0),
        ((5, 40), (1, 7), (0, 1)),
        ((5, 40), (1, 1), (0, 1)),
        ((40,), (6, 7), -1),
        ((2, 12, 3, 10), (4, 3, 2), (1, 3)),
        ((2, 3, 8200), (3, 8), -1),
        ((8200, 2), (7, 2), 0),
        ((8200,), (2, 7), -1),
        ((260, 40), (3, 3), (0, 1)),
    ],
)
def test_filters_broadcast_over_channels(device, kernels, shape, filter_shape, axes):
    x, taps = uniform(shape, np.float32), uniform(filter_shape, np.float32, seed=1)
    both = [np.array(side, ndmin=max(x.ndim, taps.ndim)) for side in (x, taps)]
    assert_close(fftgen.convolve(x, taps, axes=axes), scipy.signal.fftconvolve(*both, axes=axes))


@pytest.mark.parametrize("mode", MODES[:3])
@pytest.mark.parametrize(
    ("x", "taps"),
    [([5, 6], []), ([], [5, 6]), ([], []), (3.0, 2.0), ([[1], [2], [3]], [[1, 2, 3], [4, 5, 6]])],
    ids=str,
)
def test_empty_arrays_numbers_and_axes_of_one_point(f64_device, kernels, x, taps, mode):
    expected = scipy.signal.fftconvolve(x, taps, mode)
    assert_close(fftgen.convolve(x, taps, mode), expected)
    assert_close(fftgen.Filter(taps, mode).convolve(x), expected)


def test_mixed_types_are_promoted(f64_device, kernels):
    x, taps = uniform(40, np.float32), uniform(7, np.complex64)
    for pair in ((x, taps), (taps, x), (np.arange(40), [1, -1]), (x, np.ones(3))):
        result, expected = fftgen.convolve(*pair), scipy.signal.fftconvolve(*pair)
        assert result.dtype == expected.dtype
        np.testing.assert_allclose(result, expected, atol=1e-5)


@pytest.mark.brief
def test_a_filter_is_transformed_once_and_keeps_its_taps(device, monkeypatch):
    x, taps = uniform((4, 48), np.float32), uniform(9, np.float32)
    expected = scipy.signal.fftconvolve(x, taps[None], "same")
    reused = fftgen.Filter(taps, "same")
    taps[:] = 0
    launches, execute = [], fftgen._native.execute
    monkeypatch.setattr(fftgen._native, "execute", lambda *all: launches.append(execute(*all)))
    for _ in range(3):
        assert_close(reused.convolve(x), expected)
    assert len(launches) == 1 + 3


@pytest.mark.parametrize(
    "call",
    [
        lambda x: fftgen.convolve(x, x, "wrap"),
        lambda x: fftgen.convolve(x, x[:3], axes=1),
        lambda x: fftgen.convolve(x, x, axes=2),
        lambda x: fftgen.convolve(x, x.T, "valid"),
        lambda x: fftgen.convolve(x[0, :4], x[0], "circular"),
    ],
)
def test_mistakes(kernels, call):
    with pytest.raises(ValueError):
        call(np.ones((4, 8), np.float32))


CHUNKS = [1, 0, 5, 700, 2, 3000, 31, 1]


def pushed(stream, x, axis=-1, put=np.asarray, get=np.asarray):
    chunks = np.split(x, np.cumsum(CHUNKS)[:-1], axis)
    return np.concatenate([get(stream.push(put(chunk))) for chunk in chunks], axis)


@pytest.mark.parametrize("taps", [1, 2, pytest.param(33, marks=pytest.mark.brief), 900])
@pytest.mark.parametrize("dtype", [np.float32, np.complex64])
def test_a_stream_is_lfilter_with_one_plan(device, taps, dtype):
    x, h = uniform(sum(CHUNKS), dtype), uniform(taps, np.float32, seed=1)
    fftgen.cache.clear()
    result = pushed(fftgen.Filter(h).stream(), x)
    assert result.dtype == dtype
    assert_close(result, scipy.signal.lfilter(exact(h), 1, exact(x)))
    assert sum(plan.problem.startswith("conv") for plan in fftgen.cache.plans()) == 1


def test_a_stream_of_integers_with_a_filter_for_each_column(f64_device):
    x = (uniform((3, sum(CHUNKS), 2), np.float64) * 1000).astype(np.int16)
    h = uniform((9, 2), np.float32, seed=1)
    expected = [scipy.signal.lfilter(h[:, c], 1, exact(x[..., c])) for c in range(2)]
    fftgen.cache.clear()
    assert_close(pushed(fftgen.Filter(h, axes=-2).stream(), x, -2), np.stack(expected, -1))
    assert sum(plan.problem.startswith("conv") for plan in fftgen.cache.plans()) == 1


@pytest.mark.brief
def test_a_stream_on_the_device(gpu):
    x, h = uniform((2, sum(CHUNKS)), np.float32), uniform(33, np.float32, seed=1)
    result = pushed(fftgen.Filter(h).stream(), x, -1, gpu.put, gpu.get)
    assert_close(result, scipy.signal.lfilter(h, 1, exact(x)))


@pytest.mark.interpreted
def test_a_stream_stays_on_its_cuda_stream(cupy_gpu):
    x = cupy_gpu.put(uniform(20, np.float32))
    stream = fftgen.Filter(x[:5]).stream()
    stream.push(x)
    cupy_gpu.module.stream.ptr = 0x1234
    with pytest.raises(ValueError, match="one CUDA stream"):
        stream.push(x)


def test_a_refused_chunk_leaves_the_stream_as_it_was(device):
    x, h = uniform((2, 20), np.float32), uniform(5, np.float32, seed=1)
    stream = fftgen.Filter(h).stream()
    stream.push(x[:, :10])
    with pytest.raises(TypeError, match="has been in float32"):
        stream.push(x.astype(np.complex64))
    with pytest.raises(ValueError, match="has had the shape"):
        stream.push(x[:1])
    with pytest.raises(ValueError, match="has no axis"):
        stream.push(x[0, 0])
    assert_close(stream.push(x[:, 10:]), scipy.signal.lfilter(h, 1, exact(x))[:, 10:])
    with pytest.raises(ValueError, match="one axis"):
        fftgen.Filter(x).stream()
