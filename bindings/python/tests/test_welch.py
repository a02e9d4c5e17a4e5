"""Welch's method, against SciPy's."""

import inspect

import numpy as np
import pytest
import scipy.signal

import fftgen
from accuracy import assert_close, skip_f64, uniform


def assert_as_scipy(x, **arguments):
    frequencies, power = fftgen.welch(x, **arguments)
    wide = x.astype(np.result_type(x, np.float64))
    expected_frequencies, expected = scipy.signal.welch(wide, **arguments)
    assert power.dtype == np.finfo(np.result_type(x, np.float32)).dtype
    np.testing.assert_allclose(frequencies, expected_frequencies)
    assert_close(power, expected)


def test_the_arguments_are_scipys():
    ours, theirs = (inspect.signature(each.welch).parameters for each in (fftgen, scipy.signal))
    assert list(ours) == list(theirs)


@pytest.mark.parametrize("dtype", [np.float32, np.complex64])
@pytest.mark.parametrize(
    "arguments",
    [
        pytest.param({}, marks=pytest.mark.brief),
        {"fs": 8000, "nperseg": 45, "noverlap": 40, "detrend": "linear"},
        {"nperseg": 30, "nfft": 64, "noverlap": 0, "scaling": "spectrum", "detrend": False},
        {"window": ("tukey", 0.3), "nperseg": 32, "return_onesided": False},
        {"window": np.hanning(20), "average": "median"},
        {"window": "flattop", "nperseg": 16, "noverlap": 3, "average": "median"},
        {"nperseg": 16, "detrend": lambda frames: frames - frames[..., :1]},
        {"window": "boxcar", "nperseg": 2, "noverlap": 0},
        {"window": "boxcar", "nperseg": 1, "detrend": False},
    ],
    ids=lambda arguments: " ".join(arguments),
)
def test_welch_is_scipys(device, dtype, arguments):
    drift = np.linspace(0, 2, 1500, dtype=np.float32)
    assert_as_scipy(uniform((2, 1500), dtype) + drift, **arguments)


@pytest.mark.parametrize("dtype", [np.int16, np.uint8, np.int64, np.float64])
def test_other_types_along_another_axis(device, dtype):
    skip_f64(device, np.result_type(dtype, np.float32))
    assert_as_scipy((uniform((2, 300, 3), float) * 100 + 100).astype(dtype), nperseg=32, axis=1)


def test_an_offset_is_taken_away_before_it_can_swamp_the_rest(device):
    x = (uniform(4096, float) * 3 + 30000).astype(np.int16)
    assert_as_scipy(x, nperseg=64)


@pytest.mark.brief
@pytest.mark.parametrize("average", ["mean", "median"])
def test_on_the_device_with_the_same_bits_each_time(gpu, average):
    x = uniform((3, 20000), np.float32)
    first, second = (gpu.get(fftgen.welch(gpu.put(x), average=average)[1]) for _ in range(2))
    assert_close(first, scipy.signal.welch(x.astype(float), average=average)[1])
    np.testing.assert_array_equal(first, second)


def test_short_and_empty_signals(device):
    with pytest.warns(UserWarning, match="nperseg"):
        assert_as_scipy(uniform(50, np.float32))
    assert [each.shape for each in fftgen.welch(np.ones((2, 0)))] == [(2, 0)] * 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"nperseg": 0}, "window|positive|point"),
        ({"nperseg": 8, "noverlap": 8}, "noverlap"),
        ({"nperseg": 8, "nfft": 7}, "nfft"),
        ({"window": np.ones(301)}, "longer than"),
        ({"window": np.ones(8), "nperseg": 9}, "window's length"),
        ({"window": np.zeros(8)}, "no weight"),
        ({"detrend": "cubic"}, "detrend"),
        ({"scaling": "power"}, "scaling"),
        ({"average": "mode"}, "average"),
        ({"fs": 0}, "sampling frequency"),
        ({"axis": 1}, "axis"),
    ],
)
def test_mistakes(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        fftgen.welch(np.ones(300, np.float32), **arguments)
