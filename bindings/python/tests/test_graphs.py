"""What CUDA graphs and second streams use must last for as long as they may use it."""

import gc
import os
import subprocess
import sys
import time
import weakref

import numpy as np
import pytest
import scipy.signal

import fftgen
from accuracy import assert_close, uniform
from fftgen import _locate, fft
from libraries import interpreted_variable

pytestmark = pytest.mark.brief
on_hardware = pytest.mark.compiled
on_mock = pytest.mark.interpreted

LONG = 2**20  # too long to stay on chip
BUSY_CYCLES = 1_000_000_000


def comes_true(condition):
    """The driver tells of a graph's end in its own time."""
    for _ in range(200):
        if condition():
            return True
        time.sleep(0.01)
    return False


def torch_graph(torch, work):
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = work()
    return graph, result


def cupy_graph(stream, work):
    stream.begin_capture()
    try:
        result = work()
    finally:
        graph = stream.end_capture()
    return graph, result


@pytest.fixture
def mock_capture(monkeypatch):
    """Sets the ids of the capture that seems to be under way, and of the graph that exists."""

    def pretend(capture, graph):
        interpreted_variable("capture").value = capture
        interpreted_variable("graph").value = graph

    yield pretend
    pretend(0, 0)


@on_mock
@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (
            lambda x: fftgen.Filter(np.ones(3, np.float32)).stream().push(x),
            "carry a stream's state",
        ),
        (lambda x: fftgen.welch(x, window=x), "no values to read"),
        (lambda x: fftgen.welch(x, nperseg=4, average="median"), "cannot be captured"),
    ],
)
def test_what_a_replay_would_get_wrong_is_not_captured(cupy_gpu, mock_capture, call, cause):
    x = cupy_gpu.put(uniform(8, np.float32))
    cupy_gpu.module.stream.ptr = 5
    mock_capture(1, 1)
    with pytest.raises(RuntimeError, match=cause):
        call(x)


@on_mock
def test_cupys_blocks_stay_taken_while_their_graph_exists(cupy_gpu, mock_capture):
    cuda = cupy_gpu.module.cuda
    blocks, alloc = [], cuda.alloc

    def watched_alloc(size):
        block = alloc(size)
        blocks.append((size, weakref.ref(block)))
        return block

    def taken_bytes():
        fft.fft(x)
        return sum(size for size, block in blocks if block())

    cuda.alloc = watched_alloc
    cupy_gpu.module.stream.ptr = 0x1234
    x = cupy_gpu.put(np.ones(64, np.int64))
    mock_capture(capture=7, graph=7)
    for _ in range(3):
        fft.fft(x)
    kept = fft.fft(x)
    mock_capture(capture=0, graph=7)
    assert taken_bytes() == 64 * 8 + 64 * 16  # one converted input and one result serve all
    mock_capture(capture=0, graph=0)
    assert taken_bytes() == 64 * 16
    del kept
    assert taken_bytes() == 0


@on_mock
def test_no_copy_from_the_host_is_captured(gpu, mock_capture, monkeypatch):
    host, taps = uniform((2, 96), np.float32), uniform((2, 16), np.float32)
    x = gpu.put(host)
    plan = fftgen.Plan("r2c 96 load=multiply", "cuda")
    calls = (
        lambda: fftgen.spectrogram(x, taps[0], 8),
        lambda: fftgen.convolve(x, np.asfortranarray(taps), axes=1),
        lambda: fftgen.Filter(taps, axes=1).convolve(x),
        lambda: plan(x, extras={"in_factor": host[0]}),
    )
    expected = [gpu.get(call()) for call in calls]
    place, _ = _locate.locate(x)
    monkeypatch.setattr(place, "stream", lambda: 0x1234)
    monkeypatch.setattr(place, "receive", None)
    mock_capture(capture=8, graph=8)
    for call, values in zip(calls, expected, strict=True):
        assert_close(gpu.get(call()), values)
    with pytest.raises(RuntimeError, match="make the Filter before"):
        fftgen.Filter(x)


@on_hardware
@pytest.mark.parametrize("dtype", ["complex64", "int64"])
def test_a_cupy_graph_writes_to_no_other_array(cupy_gpu, kernels, dtype):
    cupy = cupy_gpu.module
    host = (100 * uniform((4, LONG), np.float32)).astype(dtype)
    pool = cupy.cuda.MemoryPool()
    with cupy.cuda.using_allocator(pool.malloc), cupy.cuda.Stream(non_blocking=True) as stream:
        x = cupy.asarray(host)
        y = fft.ifft(fft.fft(x))
        y.fill(0)
        before = pool.used_bytes()
        graph, _ = cupy_graph(stream, lambda: [fft.ifft(fft.fft(x), out=y) for _ in range(20)])
        assert pool.used_bytes() - before < 8 * y.nbytes  # the 20 calls share their memory
        others = [cupy.full(y.nbytes >> shift, 7, np.uint8) for shift in (0, 0, 0, 1, 1, 2, 3, 4)]
        graph.launch(stream)
        assert all(bool((other == 7).all()) for other in others)
        assert_close(y.get(), host.astype(y.dtype))
        del graph, others

        def is_given_back():
            fft.fft(x[0, :8])
            return pool.used_bytes() == before

        assert comes_true(is_given_back)


@on_hardware
def test_a_cupy_graph_with_the_stream_ordered_allocator(cupy_gpu):
    cupy = cupy_gpu.module
    host = uniform((4, LONG), np.complex64)
    stream = cupy.cuda.Stream(non_blocking=True)
    with cupy.cuda.using_allocator(cupy.cuda.malloc_async), stream:
        x = cupy.asarray(host)
        y = cupy.zeros_like(x)
        graph, _ = cupy_graph(stream, lambda: fft.ifft(fft.fft(x), out=y))
        graph.launch(stream)
        graph.launch(stream)
        assert_close(y.get(), host)


@on_hardware
def test_a_torch_graph_with_the_stream_ordered_allocator(torch_gpu):
    program = """if True:
        import torch, fftgen
        x = torch.zeros(4, 2**20, dtype=torch.complex64, device="cuda")
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            y = fftgen.fft.ifft(fftgen.fft.fft(x))
        x.normal_()
        graph.replay()
        torch.testing.assert_close(y, x, atol=1e-4, rtol=0)
    """
    environment = {**os.environ, "PYTORCH_CUDA_ALLOC_CONF": "backend:cudaMallocAsync"}
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)


@on_hardware
def test_the_first_general_calls_of_a_process_are_captured(torch_gpu):
    program = """if True:
        import torch, fftgen
        fftgen.set_kernels("general")
        x, taps = torch.zeros(2, 48271, device="cuda"), torch.zeros(33, device="cuda")
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            spectrum, smooth = fftgen.fft.rfft(x), fftgen.convolve(x, taps)
        assert all(plan.schedule.startswith("general") for plan in fftgen.cache.plans())
        fftgen.cache.clear()
        x.normal_(), taps.normal_()
        graph.replay()
        x, taps = x.cpu().double(), taps.cpu().double()
        expected = torch.fft.irfft(torch.fft.rfft(x, 48303) * torch.fft.rfft(taps, 48303), 48303)
        assert (smooth.cpu() - expected).norm() < 1e-6 * expected.norm()
        assert (spectrum.cpu() - torch.fft.rfft(x)).norm() < 1e-6 * spectrum.cpu().norm()
    """
    subprocess.run([sys.executable, "-c", program], check=True)


@on_hardware
def test_a_graph_outlives_the_plans_that_its_capture_made(torch_gpu, kernels):
    host = uniform((2, 500002), np.complex64)
    x = torch_gpu.put(0 * host)
    fftgen.cache.clear()
    graph, result = torch_graph(torch_gpu.module, lambda: fft.irfft(x, 1000003))
    fftgen.cache.clear()
    fft.fft(x, 500009)  # whose tables would take the place of any that were freed
    x.copy_(torch_gpu.put(host))
    graph.replay()
    assert_close(torch_gpu.get(result), np.fft.irfft(host, 1000003))


@on_hardware
def test_a_graph_outlives_its_filter_and_its_host_arrays(torch_gpu, kernels):
    host, taps = uniform((4, 4096), np.float32), uniform(400, np.float32)
    x = torch_gpu.put(host)
    convolved = scipy.signal.fftconvolve(host, taps[None])
    expected = [torch_gpu.get(fftgen.stft(x, taps, 160)), convolved, convolved]
    x.zero_()

    def work():
        own = taps.copy()
        results = fftgen.stft(x, own, 160), fftgen.convolve(x, own), fftgen.Filter(own).convolve(x)
        own[:] = np.nan
        return results

    graph, results = torch_graph(torch_gpu.module, work)
    others = [fftgen.Filter(np.full(400, np.nan, np.float32)) for _ in range(4)]
    for other in others:
        other.convolve(x)
    x.copy_(torch_gpu.put(host))
    graph.replay()
    for result, values in zip(results, expected, strict=True):
        assert_close(torch_gpu.get(result), values)


@on_hardware
def test_garbage_is_collected_during_a_capture(torch_gpu):
    x = torch_gpu.put(uniform(64, np.float32))
    cycle = [fftgen.Plan("c2c f32 64", "cuda"), fftgen.Filter(x[:5])]
    cycle[1].convolve(x)
    cycle.append(cycle)
    plan = weakref.ref(cycle[0])
    holder = [cycle]
    del cycle

    def work():
        doubled = x + x
        holder.clear()
        gc.collect()
        return doubled + x

    graph, result = torch_graph(torch_gpu.module, work)
    graph.replay()
    assert plan() is None
    assert_close(torch_gpu.get(result), 3 * torch_gpu.get(x))


@on_hardware
def test_a_filter_is_dropped_while_another_stream_has_yet_to_use_it(torch_gpu):
    torch = torch_gpu.module
    x = torch_gpu.put(uniform((8, 4096), np.float32))
    smooth = fftgen.Filter(torch_gpu.put(uniform(129, np.float32)))
    expected = torch_gpu.get(smooth.convolve(x))
    side = torch.cuda.Stream()
    with torch.cuda.stream(side):
        smooth.convolve(x)
        torch.cuda._sleep(1)
        torch.cuda.synchronize()
        torch.cuda._sleep(BUSY_CYCLES)
        result = smooth.convolve(x)
    del smooth
    assert not side.query()  # dropping it did not wait
    spoilers = [fftgen.Filter(np.full(129, np.nan, np.float32)) for _ in range(4)]
    for spoiler in spoilers:
        spoiler.convolve(x)
    torch.cuda.synchronize()
    assert_close(torch_gpu.get(result), expected)


@on_hardware
def test_a_green_context_keeps_its_order_and_runs_long_transforms(torch_gpu):
    torch = torch_gpu.module
    contexts = pytest.importorskip("torch.cuda.green_contexts")
    if not contexts.SUPPORTED:
        pytest.skip("PyTorch has no green contexts")
    host = uniform((64, 65536), np.complex64)
    values, x = torch_gpu.put(host), torch_gpu.put(0 * host)
    expected = torch_gpu.get(fft.fft(values))
    green = contexts.GreenContext.create(num_sms=8, device_id=0)
    green.set_context()
    try:
        fft.fft(x)  # as loading its kernels would wait for the device
        torch.cuda._sleep(BUSY_CYCLES // 5)
        x.copy_(values)
        result = torch_gpu.get(fft.fft(x))
    finally:
        green.pop_context()
    assert_close(result, np.fft.fft(host))
    assert np.array_equal(result, expected)
