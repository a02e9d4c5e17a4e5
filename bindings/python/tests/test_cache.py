"""The memory that stays taken between calls."""

import ctypes
import gc
import sys

import numpy as np
import pytest

import fftgen
from accuracy import assert_close, uniform
from fftgen import fft
from libraries import interpreted_variable

pytestmark = pytest.mark.interpreted

LIMIT = 100_000


@pytest.fixture
def taken_bytes(monkeypatch):
    fftgen.cache.clear()
    monkeypatch.setattr(fftgen.cache, "limit_bytes", LIMIT)
    counter = interpreted_variable("bytes")
    before = counter.value
    return lambda: counter.value - before


def test_plans_stay_within_the_limit(taken_bytes, kernels):
    for n in (503, 509, 521, 523, 541, 547, 557, 563, 569, 571, 577, 587):
        x = uniform(n, np.complex64)
        assert_close(fft.fft(x), np.fft.fft(x))
    assert 2 < len(fftgen.cache.plans()) < 12
    assert LIMIT / 2 < taken_bytes() < 1.1 * LIMIT  # the allocator rounds up
    fftgen.cache.clear()
    assert taken_bytes() == 0


def test_two_plans_stay_however_large(taken_bytes, monkeypatch):
    monkeypatch.setattr(fftgen.cache, "limit_bytes", 0)
    fft.fft(uniform(503, np.complex64))
    fft.ifft(fft.fft(uniform(509, np.complex64)))
    assert [plan.problem for plan in fftgen.cache.plans()] == ["c2c f32 509", "c2c f32 509 inverse"]


def test_a_filters_spectra_stay_within_the_limit(taken_bytes, kernels):
    taps = uniform((24, 5), np.float32)
    smooth = fftgen.Filter(taps, "circular", axes=1)
    for n in range(200, 400, 20):
        smooth.convolve(uniform((24, n), np.float32))
    fftgen.cache.clear()
    assert LIMIT / 2 < taken_bytes() < 1.1 * LIMIT
    del smooth
    assert taken_bytes() == 0


def test_no_workspace_stays_after_a_host_array(taken_bytes):
    fft.irfft(uniform((2, 3**10 // 2 + 1), np.complex64), 3**10)
    (plan,) = fftgen.cache.plans()
    assert taken_bytes() < plan.retained_bytes + 1000


class MallocInfo(ctypes.Structure):
    _fields_ = [("counts", ctypes.c_size_t * 10)]


def host_bytes():
    """What malloc has handed out, in its heaps and in mappings of their own."""
    mallinfo2 = ctypes.CDLL(None).mallinfo2
    mallinfo2.restype = MallocInfo
    counts = mallinfo2().counts
    return counts[7] + counts[4]


def test_memory_stays_flat_over_many_lengths(taken_bytes, monkeypatch):
    """The interpreter is slow, so the transforms are short, and what varies is the length of the
    signal that they cut. Each is a new problem all the same."""
    monkeypatch.setattr(fftgen.cache, "limit_bytes", None)
    signal = uniform(100_000, np.float32)
    generator = np.random.default_rng(0)
    lengths = generator.permutation(len(signal)) + 1

    def left_by(some):
        for length in some:
            fft.rfft(signal[:length], generator.integers(2, 40))
        assert len(fftgen.cache.plans()) == 256
        fftgen.cache.clear()
        gc.collect()
        sys._clear_type_cache()  # which keeps some thousands of attributes' names
        return np.array([taken_bytes(), host_bytes(), sys.getallocatedblocks()])

    early = left_by(lengths[:300])
    device, host, objects = left_by(lengths[300:1300]) - early
    assert device == 0
    assert host < 1000 * 32 and objects < 1000 / 4  # under one allocation for each length
