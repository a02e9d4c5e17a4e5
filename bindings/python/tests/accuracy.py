"""Random input, and the error bound that every problem must meet."""

import math

import numpy as np
import pytest

POOLED_POINTS = 4096


def skip_f64(device, dtype):
    if np.finfo(dtype).bits == 64 and not device.has_f64:
        pytest.skip(f"{device.id} has no f64")


def uniform(shape, dtype, seed=0):
    generator = np.random.default_rng(seed)
    values = generator.uniform(-1, 1, shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * generator.uniform(-1, 1, shape)
    return values.astype(dtype)


def pooled(shape, dtype):
    """A batch of arrays of this shape, large enough for its error to be steady."""
    return uniform((-(-POOLED_POINTS // math.prod(shape)), *shape), dtype)


def exact(x):
    """The input in long double, so that SciPy's result has no error that counts."""
    return x.astype(np.clongdouble if x.dtype.kind == "c" else np.longdouble)


def is_smooth(n):
    for prime in (2, 3, 5, 7, 11, 13):
        while n % prime == 0:
            n //= prime
    return n == 1


def bound(dtype, lengths):
    unit = np.finfo(dtype).eps / 2
    factor = 1 if all(map(is_smooth, lengths)) else 2
    return factor * unit * (2 + 1.2 * math.sqrt(math.log2(math.prod(lengths))))


def assert_within(result, expected, dtype, lengths, factor=1):
    assert result.dtype == dtype
    assert result.shape == expected.shape
    error = np.linalg.norm((result - expected).ravel()) / np.linalg.norm(expected.ravel())
    assert error <= factor * bound(dtype, lengths)


def assert_close(result, expected):
    """For tests of plumbing, where a mistake is gross."""
    assert result.shape == expected.shape
    tolerance = 100 * np.finfo(result.dtype).eps * np.abs(expected).max(initial=0)
    np.testing.assert_allclose(result, expected, rtol=0, atol=tolerance)
