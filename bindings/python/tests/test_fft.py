"""fftgen.fft on NumPy arrays, against SciPy in long double and within the error bound."""

import inspect
import multiprocessing
import pickle
import sys
import types
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.fft

import fftgen
from accuracy import assert_close, assert_within, exact, pooled, uniform
from fftgen import fft

REAL_INPUT = ("rfftn", "ihfftn")
REAL_OUTPUT = ("irfftn", "hfftn")
NORMS = (None, "ortho", "forward")
brief = pytest.mark.brief


def skip_f64(device, real):
    if real == np.float64 and not device.has_f64:
        pytest.skip(f"{device.id} has no f64")


@pytest.mark.sweep
@pytest.mark.parametrize("real", [np.float32, np.float64])
@pytest.mark.parametrize("shape", [(1000,), (97,), (12, 15), (4, 6, 10)], ids=str)
@pytest.mark.parametrize("name", ["fftn", "ifftn", *REAL_INPUT, *REAL_OUTPUT])
def test_fourier_transforms_meet_the_bound(device, kernels, name, shape, real):
    skip_f64(device, real)
    complex_ = np.result_type(real, 1j)
    stored = (*shape[:-1], shape[-1] // 2 + 1) if name in REAL_OUTPUT else shape
    x = pooled(stored, real if name in REAL_INPUT else complex_)
    axes = tuple(range(1, x.ndim))
    for norm in NORMS:
        result = getattr(fft, name)(x, shape, axes, norm)
        expected = getattr(scipy.fft, name)(exact(x), shape, axes, norm)
        assert_within(result, expected, real if name in REAL_OUTPUT else complex_, shape)


@pytest.mark.sweep
@pytest.mark.parametrize("real", [np.float32, np.float64])
@pytest.mark.parametrize("shape", [(1024,), (45,), (12, 15), (4, 6, 10)], ids=str)
@pytest.mark.parametrize("type", [1, 2, 3, 4])
@pytest.mark.parametrize("family", ["dct", "dst"])
def test_cosine_and_sine_transforms_meet_the_bound(device, family, type, shape, real):
    skip_f64(device, real)
    x = pooled(shape, real)
    extension = 0 if type > 1 else {"dct": -1, "dst": 1}[family]
    lengths = [2 * (n + extension) for n in shape]
    for name in (f"{family}n", f"i{family}n"):
        for norm in NORMS:
            for orthogonalize in (None, norm != "ortho"):
                options = {"axes": range(1, x.ndim), "norm": norm, "orthogonalize": orthogonalize}
                expected = getattr(scipy.fft, name)(exact(x), type, **options)
                assert_within(getattr(fft, name)(x, type, **options), expected, real, lengths)


@brief
def test_a_padded_round_trip_of_a_strided_array(device):
    x = uniform((12, 20), np.float32)[::-1, ::2].T
    spectrum = fft.rfft(x, 16, norm="ortho")
    assert_close(spectrum, np.fft.rfft(x, 16, norm="ortho"))
    assert_close(fft.irfft(spectrum, norm="ortho")[:, :12], x)


def test_complex_cosine_transforms_take_each_part(device):
    x = uniform((6, 10), np.complex64).T
    assert_close(fft.dct(x, n=8), scipy.fft.dct(x, n=8))


@pytest.mark.parametrize("name", ["fftn", "rfftn", "irfftn", "hfftn", "ihfftn", "dctn"])
def test_more_dimensions_than_a_problem_has(device, kernels, name):
    x = uniform((2, 3) * 5, np.float32)
    axes = (0, 2, 4, 6, 9)
    assert_close(getattr(fft, name)(x, axes=axes), getattr(scipy.fft, name)(x, axes=axes))


@pytest.mark.parametrize(
    "dtype", ["?", "i1", "u1", "i2", "u2", "i4", ">i4", "u8", "f2", ">f4", ">c16", "O"]
)
def test_result_types_are_scipys(f64_device, kernels, dtype):
    x = np.arange(8).astype(dtype)
    for name in ("fft", "irfft", "dct"):
        result, expected = getattr(fft, name)(x), getattr(scipy.fft, name)(x)
        assert result.dtype == expected.dtype
        assert_close(result, expected)


def test_awkward_arrays(device, kernels):
    records = np.zeros(8, [("flag", "u1"), ("value", "c8")])
    records["value"] = uniform(8, np.complex64)
    assert_close(fft.fft(records["value"]), np.fft.fft(records["value"]))
    repeated = np.broadcast_to(records["value"].copy(), (3, 8))
    assert_close(fft.fft(repeated), np.fft.fft(repeated))
    assert fft.rfft(np.zeros((4, 0, 8), np.float32)).shape == (4, 0, 5)
    assert np.array_equal(fft.fft(np.zeros((2, 0)), 4), np.zeros((2, 4)))


def test_both_libraries_spellings(device):
    x = uniform((4, 8), np.complex64)
    expected = np.fft.fft(x)
    for result in (fft.fft(a=x), fft.fft(x=x, workers=-1), fft.fft(x, None, -1, None, True, 2)):
        assert_close(result, expected)
    assert_close(fft.fftn(x, axes=1), expected)
    for name in scipy.fft.__all__:
        assert callable(getattr(fft, name))
    for name in fft.__all__:
        assert pickle.loads(pickle.dumps(getattr(fft, name))) is getattr(fft, name)
        for library in (np.fft, scipy.fft):
            theirs = inspect.signature(getattr(library, name, lambda: None)).parameters
            assert set(theirs) <= set(inspect.signature(getattr(fft, name)).parameters)


@brief
@pytest.mark.parametrize(
    ("call", "exception"),
    [
        (lambda x: fft.fft(x, 0), ValueError),
        (lambda x: fft.fft(x, -1), ValueError),
        (lambda x: fft.fft(x, 8.0), TypeError),
        (lambda x: fft.fft(x, 2**70), ValueError),
        (lambda x: fft.fft(x, axis=2), IndexError),
        (lambda x: fft.fftn(x, axes=(0, 2)), ValueError),
        (lambda x: fft.fftn(x, (4,), (0, 1)), ValueError),
        (lambda x: fft.fft(x, norm="unitary"), ValueError),
        (lambda x: fft.fft(x[0, 0]), IndexError),
        (lambda x: fft.fft(x.astype(np.longdouble)), TypeError),
        (lambda x: fft.fft(["one", "two"]), TypeError),
        (lambda x: fft.rfft(x + 0j), TypeError),
        (lambda x: fft.irfft(x[:, :1]), ValueError),
        (lambda x: fft.dct(x, 5), ValueError),
        (lambda x: fft.dct(x[:, :1], 1), ValueError),
        (lambda x: fft.fft(x, out=x), TypeError),
        (lambda x: fft.fft(x, out=np.zeros(3, complex)), ValueError),
        (lambda x: fft.fft(x, plan=1), NotImplementedError),
    ],
)
def test_mistakes(kernels, call, exception):
    with pytest.raises(exception):
        call(np.ones((4, 8), np.float32))


@brief
def test_helpers_are_scipys():
    for real in (False, True):
        for target in [*range(400), 1000003, 2**31 + 1, 10**12 + 1]:
            assert fft.next_fast_len(target, real) == scipy.fft.next_fast_len(target, real)
            assert fft.prev_fast_len(target, real) == scipy.fft.prev_fast_len(target, real)
    x = np.arange(30).reshape(5, 6)
    for axes in (None, 0, (1,), [0, -1]):
        assert np.array_equal(fft.fftshift(x, axes), np.fft.fftshift(x, axes))
        assert np.array_equal(fft.ifftshift(x, axes), np.fft.ifftshift(x, axes))
    assert np.array_equal(fft.rfftfreq(9, 0.5), np.fft.rfftfreq(9, 0.5))


@pytest.mark.parametrize("name", ["irfftn", "irfft2", "hfftn", "hfft2"])
@pytest.mark.parametrize("norm", NORMS)
def test_one_frequency_gives_one_point_as_in_scipy(device, name, norm):
    x = uniform((2, 1), np.complex64)
    assert_close(getattr(fft, name)(x, norm=norm), getattr(scipy.fft, name)(x, norm=norm))


@pytest.mark.parametrize("name", ["fftn", "ifft2", "dctn", "idstn"])
def test_a_transform_over_no_axes_gives_an_array(device, name):
    for x in ([1.0, 2.0], np.float32(2)):
        result = getattr(fft, name)(x, axes=())
        assert type(result) is np.ndarray and np.array_equal(result, x)
    out = np.zeros(2)
    assert getattr(fft, name)([1.0, 2.0], axes=(), out=out) is out
    assert list(out) == [1, 2]


@pytest.mark.parametrize("name", ["fft", "fftn", "dct"])
def test_out_may_come_in_a_tuple(device, name):
    x, out = uniform((4, 8), np.complex64), np.zeros((4, 8), np.complex64)
    assert getattr(fft, name)(x, out=(out,)) is out
    assert_close(out, getattr(scipy.fft, name)(x))


def test_norms_and_batch_counts_share_a_plan(device):
    fftgen.cache.clear()
    for count, norm in zip((8, 11, 15), NORMS, strict=True):
        x = uniform((count, 32), np.complex64)
        assert_close(fft.fft(x, norm=norm), np.fft.fft(x, norm=norm))
    assert [plan.problem for plan in fftgen.cache.plans()] == ["c2c f32 32 batch=8"]


@brief
def test_threads_share_one_plan(device):
    def work(seed):
        x = uniform((8, 32), np.complex64, seed)
        with fftgen.use_device(device):
            assert_close(fft.fft(x), np.fft.fft(x))

    fftgen.cache.clear()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(64)))
    assert len(fftgen.cache.plans()) == 1


def test_a_half_imported_library_is_passed_over(device, monkeypatch):
    for name in ("torch", "cupy"):
        monkeypatch.setitem(sys.modules, name, types.ModuleType(name))
    x = uniform((8, 32), np.complex64)
    assert_close(fft.fftshift(fft.fft(x)), np.fft.fftshift(np.fft.fft(x)))


def in_a_fork():
    fftgen.cache.clear()
    with pytest.raises(RuntimeError, match="do not survive a fork"):
        fft.fft(np.ones(4, np.float32))
    with scipy.fft.set_backend(fft):
        assert scipy.fft.fft(np.ones(4))[0] == 4


@brief
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_is_refused_rather_than_left_to_hang(device):
    fft.fft(uniform((8, 32), np.complex64))
    child = multiprocessing.get_context("fork").Process(target=in_a_fork)
    child.start()
    child.join()
    assert child.exitcode == 0


def test_tensors_on_the_cpu_come_back_as_tensors(device):
    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    x = torch.from_numpy(uniform((8, 32), np.complex64))
    assert_close(fft.fft(x.conj()).numpy(), torch.fft.fft(x.conj()).numpy())
    out = torch.empty_like(x)
    assert fft.fft(x, out=out) is out
    assert torch.equal(out, fft.fft(x))
    assert torch.equal(fft.fftshift(x), torch.fft.fftshift(x))
    with pytest.raises(TypeError, match="not on meta"):
        fft.fft(x.to("meta"))


def test_a_number_names_no_device():
    with pytest.raises(TypeError, match='such as "cuda:0", not by 0'):
        fftgen.set_device(0)
