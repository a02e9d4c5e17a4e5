"""Arrays of other libraries come back as their own kind. A mock stands in for one on a GPU."""

import sys
import types

import numpy as np
import pytest
import scipy.signal

import fftgen
from accuracy import assert_close, uniform
from fftgen import fft

SIGNALS = uniform((3, 20), np.float32)
TAPS = uniform((4, 20), np.float32, seed=1)


class Immutable:
    """As JAX's arrays are by default: always row-major, and never in double precision."""

    def __init__(self, values, dtype=None, device=None, copy=None):
        values = np.array(values, dtype, order="C")
        single = {"float64": np.float32, "complex128": np.complex64}.get(values.dtype.name)
        self._values = values.astype(single or values.dtype)
        self.shape, self.ndim, self.device = values.shape, values.ndim, device

    def __array__(self, dtype=None, copy=None):
        return self._values

    def __array_namespace__(self):
        return LIBRARY

    def __dlpack__(self):
        return self._values.__dlpack__()

    def __dlpack_device__(self):
        return {None: 1, "gpu": 2}[self.device], 0


def wrapped(function):
    return lambda x, *rest, **named: Immutable(function(x._values, *rest, **named), device=x.device)


LIBRARY = types.ModuleType("immutable")
vars(LIBRARY).update(
    {
        name: getattr(np, name)
        for name in ("uint8", "float32", "float64", "complex64", "complex128")
    },
    **{
        name: wrapped(getattr(np, name))
        for name in ("broadcast_to", "permute_dims", "reshape", "roll")
    },
    empty=lambda shape, dtype, device: Immutable(np.ones(shape, dtype), device=device),
    asarray=lambda x, dtype=None, device=None, copy=None: Immutable(x, dtype, device or x.device),
    from_dlpack=lambda x: Immutable(np.from_dlpack(x)),
)


@pytest.fixture(params=["host", pytest.param("gpu", marks=pytest.mark.interpreted), "jax"])
def put(request):
    if request.param == "jax":
        return pytest.importorskip("jax.numpy", reason="JAX is not installed").asarray
    return lambda values: Immutable(values, device="gpu" if request.param == "gpu" else None)


CALLS = {
    "rfft": (lambda x: fft.rfft(x, 32), np.fft.rfft(SIGNALS, 32)),
    "fft2": (fft.fft2, np.fft.fft2(SIGNALS)),
    "fftshift": (fft.fftshift, np.fft.fftshift(SIGNALS)),
    "convolve": (
        lambda x: fftgen.convolve(x, TAPS, axes=0),
        scipy.signal.fftconvolve(SIGNALS, TAPS, axes=0),
    ),
    "own taps": (
        lambda x: fftgen.convolve(x, x, axes=0),
        scipy.signal.fftconvolve(SIGNALS, SIGNALS, axes=0),
    ),
    "Filter": (
        lambda x: fftgen.Filter(x, axes=-1).convolve(x),
        scipy.signal.fftconvolve(SIGNALS, SIGNALS, axes=-1),
    ),
    "stft": (lambda x: fftgen.stft(x, TAPS[0], 20), np.fft.rfft(SIGNALS * TAPS[0])[:, None]),
    "Plan": (lambda x: fftgen.Plan("r2c f32 20")(x), np.fft.rfft(SIGNALS)),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_result_is_of_the_inputs_kind_and_on_its_device(put, name):
    call, expected = CALLS[name]
    x = put(SIGNALS)
    result = call(x)
    assert (type(result), result.device) == (type(x), x.device)
    assert_close(np.asarray(result), expected)
    assert np.array_equal(np.asarray(x), SIGNALS)


def test_a_long_signal_is_convolved_with_general_kernels(put):
    signal = uniform(9000, np.float32)
    with fftgen.use_kernels("general"):
        result = fftgen.convolve(put(signal), TAPS[0])
    assert_close(np.asarray(result), np.convolve(signal, TAPS[0]))


def test_nothing_is_written_to_such_an_array(put):
    x = put(SIGNALS.astype(np.complex64))
    with pytest.raises(TypeError, match="return arrays must be"):
        fft.fft(x, out=x)


@pytest.mark.interpreted
def test_a_type_that_the_library_lacks_is_named():
    with pytest.raises(TypeError, match="computes in float64, but immutable gives float32"):
        fft.fft(Immutable(np.arange(8), device="gpu"))


def test_a_tracer_is_refused_before_it_is_read(monkeypatch):
    monkeypatch.setitem(sys.modules, "jax.core", types.SimpleNamespace(Tracer=Immutable))
    with pytest.raises(TypeError, match="fftgen exec"):
        fft.fft(Immutable(SIGNALS))


@pytest.mark.brief
@pytest.mark.parametrize("transform", ["jit", "vmap", "jacrev"])
def test_under_a_transform_of_jax_the_error_points_to_exec(transform):
    jax = pytest.importorskip("jax", reason="JAX is not installed")
    with pytest.raises(TypeError, match="fftgen exec"):
        getattr(jax, transform)(lambda x: fft.dctn(x))(jax.numpy.ones((2, 4)))
