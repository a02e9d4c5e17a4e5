"""Plans, functions, the tools, and the exceptions that the library's failures become."""

import _thread
import os
import pickle
import signal
import subprocess
import threading

import numpy as np
import pytest
import scipy.fft

import fftgen
from accuracy import assert_close, uniform
from fftgen import Plan

brief = pytest.mark.brief
compiled = pytest.mark.compiled

RAMP = """
local slope = extra.real("slope", 1)
local first = extra.integer("first")
return function(x, at) return where(at.place < first, 0, x * slope * at.place) end
"""


def test_any_count_with_or_without_a_batch(device):
    plan = Plan("R2C 16 batch=4 norm=ortho")
    assert plan.problem == "r2c f32 16 batch=4 norm=ortho"
    for shape in ((4, 16), (9, 16), (16,), (0, 16)):
        x = uniform(shape, np.float32)
        assert_close(plan(x, scale=2), 2 * np.fft.rfft(x, norm="ortho"))
    x, out = uniform((16, 4), np.float32).T, np.empty((9, 4), np.complex64).T
    assert plan(x, out) is out
    assert_close(out, np.fft.rfft(x, norm="ortho"))


def test_planar_sides_are_pairs(device):
    x = uniform((3, 16), np.complex64)
    real, imag = Plan("c2c 16 planar")((x.real, x.imag))
    assert_close(real + 1j * imag, np.fft.fft(x))
    assert_close(Plan("c2r 30 planar")((x.real, x.imag)), 30 * np.fft.irfft(x))


def along_one_axis(kind, x, axis, inverse, norm):
    if kind == "dht":
        spectrum = (scipy.fft.ifft if inverse else scipy.fft.fft)(x, axis=axis, norm=norm)
        return spectrum.real + (spectrum.imag if inverse else -spectrum.imag)
    return getattr(scipy.fft, "i" * inverse + kind[:3])(x, int(kind[3]), axis=axis, norm=norm)


@pytest.mark.parametrize(
    ("kinds", "inverse", "norm"),
    [
        ("dst1,dct2,dht", False, "backward"),
        ("dct3,dht,dst2", True, "ortho"),
        ("dst4,dct1,dst3", True, "backward"),
    ],
)
def test_each_axis_may_have_its_own_kind(device, kinds, inverse, norm):
    x = uniform((2, 5, 6, 8), np.float32)
    expected = x.astype(np.float64)
    for axis, kind in enumerate(kinds.split(","), 1):
        expected = along_one_axis(kind, expected, axis, inverse, norm)
    assert_close(Plan(f"{kinds} 5x6x8 norm={norm} {'inverse' * inverse}")(x), expected)


def test_complex_integers_have_a_last_dimension_of_two(device):
    x = np.arange(64, dtype=np.int16).reshape(2, 16, 2)
    assert_close(Plan("c2c 16 in-type=i16")(x), np.fft.fft(x[..., 0] + 1j * x[..., 1]))


@pytest.mark.parametrize("dtype", ["uint16", "int32"])
def test_wide_integers_saturate(device, dtype):
    limits, scalar = np.iinfo(dtype), {"uint16": "u16", "int32": "i32"}[dtype]
    x = np.array([[limits.max, 9], [limits.min, 9], [40000, 9]], dtype)
    exact = x.astype(np.int64) @ [[1, 1], [1, -1]]
    result = Plan(f"dht 2 in-type={scalar} out-type={scalar}")(x)
    expected = np.clip(exact.astype(np.float32).astype(np.int64), limits.min, limits.max)
    assert result.dtype == dtype and np.array_equal(result, expected)


@brief
@pytest.mark.parametrize("scalar", ["i4", "u4"])
def test_every_byte_is_unpacked(device, scalar):
    x = np.arange(256, dtype=np.uint8).reshape(256, 1)
    parts = np.array([x >> 4, x & 15], np.int64)
    real, imag = (parts + 8) % 16 - 8 if scalar == "i4" else parts
    assert np.array_equal(Plan(f"c2c 1 in-type={scalar}")(x), real + 1j * imag)


def test_factors_vary_along_the_batch(device):
    x, maps = uniform((3, 4, 8), np.complex64), uniform((4, 8), np.complex64)
    gains, window = uniform((3, 1, 1), np.float32), uniform(8, np.float32)
    plan = Plan("c2c 8 batch=3x4 load=multiply_complex:4,multiply:w store=multiply:3x1")
    assert plan.extra_shapes == {"in_factor": (4, 8), "w_factor": (8,), "out_factor": (3, 1, 8)}
    result = plan(x, extras={"in_factor": maps, "w_factor": window, "out_factor": gains})
    assert_close(result, np.fft.fft(x * maps * window) * gains)


def test_late_strides_and_extents_are_read_off_the_arrays(device):
    plan = Plan("c2c 8 batch=2x? in-strides=?,?,?")
    whole = uniform((3, 7, 20), np.complex64)
    for x in (whole[:, :5, :8], whole[::-1, ::2, 1:17:2]):
        assert_close(plan(x), np.fft.fft(x))


def test_other_late_values_are_read_off_the_arrays(device):
    x, whole = uniform(16, np.complex64), np.zeros(24, np.complex64)
    plan = Plan("c2c 8 in-strides=? out-strides=?")
    assert_close(plan(x[::2], whole[::3]), np.fft.fft(x[::2]))
    with pytest.raises(ValueError, match="needs `out`"):
        plan(x[::2])
    pairs = np.arange(80, dtype=np.int16).reshape(40, 2)[::2]
    samples = pairs[:, 0] + 1j * pairs[:, 1]
    frames = Plan("c2c 8 in-type=i16 in-strides=? signal=? hop=6")(pairs)
    assert_close(frames, np.fft.fft([samples[at : at + 8] for at in (0, 6, 12)]))


def test_a_functions_path_may_hold_a_problems_words(device, tmp_path):
    path = tmp_path / "not in-place or arena" / "twice.lua"
    path.parent.mkdir()
    path.write_text("return function(x) return 2 * x end")
    x = uniform(15, np.complex64)
    assert_close(Plan(f'c2c 15 store="{path}"')(x.copy()), 2 * np.fft.fft(x))


def test_in_place(device):
    x = uniform((3, 16), np.complex64)
    expected = np.fft.fft(x)
    assert Plan("c2c 16 in-place")(x) is x
    assert_close(x, expected)
    rows = uniform((3, 18), np.float32)
    expected = np.fft.rfft(rows[:, :16])
    plan = Plan("r2c 16 batch=3 in-place")
    with pytest.raises(ValueError, match="`out` must view"):
        plan(rows[:, :16])
    assert_close(plan(rows[:, :16], rows.view(np.complex64)), expected)


def test_an_output_with_gaps_keeps_what_lies_between(device):
    x, whole = uniform((3, 8), np.complex64), np.zeros((3, 16), np.complex64)
    Plan("c2c 8 batch=3 out-strides=16,2")(x, whole[:, ::2])
    assert_close(whole[:, ::2], np.fft.fft(x))
    assert not whole[:, 1::2].any()


@brief
def test_functions_from_source_with_extras(device):
    plan = Plan("c2c 16 load=ramp,multiply_complex store=power", functions={"ramp": RAMP})
    assert plan.extras == {"slope": "real", "first": "integer", "in_factor": "complex64"}
    x, window = uniform((3, 16), np.complex64), np.hanning(16)
    ramp = np.arange(16) * (np.arange(16) >= 3)
    expected = abs(np.fft.fft(x * ramp * window)) ** 2
    assert_close(plan(x, extras={"first": 3, "in_factor": window}), expected)
    assert_close(plan(x, extras={"first": 3, "in_factor": window, "slope": 2}), 4 * expected)
    for extras, message in (
        ({"in_factor": window}, "first"),
        ({"first": 3, "in_factor": window[:8]}, "in_factor"),
        ({"frist": 3}, "no extra 'frist'"),
    ):
        with pytest.raises(ValueError, match=message):
            plan(x, extras=extras)


@pytest.mark.parametrize("shape", [(4, 6), (24,), (1, 4, 6), (6,), (4, 1), (1,), ()], ids=str)
def test_an_extra_broadcasts_to_its_shape_or_is_flat(device, shape):
    plan = Plan("c2c 4x6 batch=2 load=multiply")
    assert plan.extra_shapes == {"in_factor": (4, 6)}
    x, factor = uniform((2, 4, 6), np.complex64), uniform(shape, np.float64, seed=1)
    expected = np.fft.fft2(x * (factor.reshape(4, 6) if shape == (24,) else factor))
    assert_close(plan(x, extras={"in_factor": factor}), expected)


@pytest.mark.parametrize("shape", [(2, 4, 6), (6, 4), (4, 7), (25,), (4,), (0,)], ids=str)
def test_an_extra_of_another_shape_is_refused(device, shape):
    plan = Plan("c2c 4x6 batch=2 load=multiply")
    with pytest.raises(ValueError, match=r"'in_factor' has the shape \(4, 6\)"):
        plan(uniform((2, 4, 6), np.complex64), extras={"in_factor": np.ones(shape)})


TABLES = """
local curve, gains = extra.real_array("curve", 5), extra.real_array("gains")
return function(x, at) return x * curve[at.place] * gains[at.transform] end
"""


@pytest.mark.parametrize(
    ("problem", "shapes"),
    [
        (
            "r2c 4x8 in-shape=3x8 load=multiply store=multiply",
            {"in_factor": (3, 8), "out_factor": (4, 5)},
        ),
        (
            "c2c 4x6 in-shape=4x3 out-shape=2x6 load=multiply store=multiply",
            {"in_factor": (4, 3), "out_factor": (2, 6)},
        ),
        ("c2c 4x6 out-shape=2x6 store=multiply,fftshift", {"out_factor": (4, 6)}),
        ("c2c 4x6 load=tables", {"curve": (5,)}),
        ("conv 4x6 batch=3 filter=2x2 channels=3 mode=circular in-real", {"spectrum": (3, 4, 4)}),
    ],
)
def test_the_shapes_of_extras(device, problem, shapes):
    assert Plan(problem, functions={"tables": TABLES}).extra_shapes == shapes


def test_a_whole_spectrum_is_refused_for_a_real_convolution(device):
    plan = Plan("conv 4x6 filter=4x6 mode=circular in-real")
    x, taps = uniform((4, 6), np.float32), uniform((4, 6), np.float32, seed=1)
    expected = np.fft.irfft2(np.fft.rfft2(x) * np.fft.rfft2(taps))
    assert_close(plan(x, extras={"spectrum": np.fft.rfft2(taps)}), expected)
    with pytest.raises(ValueError, match="'spectrum' has the shape"):
        plan(x, extras={"spectrum": np.fft.fft2(taps)})


def test_functions_from_files(device, tmp_path):
    path = tmp_path / "my functions" / "twice.lua"
    path.parent.mkdir()
    path.write_text("return function(x) return 2 * x end")
    x = uniform(15, np.complex64)
    plan = Plan(f'c2c 15 store="{path}",fftshift')
    assert_close(plan(x), 2 * np.fft.fftshift(np.fft.fft(x)))


def test_a_filter_given_as_a_spectrum(device):
    plan = Plan("conv 32 filter=5 mode=causal in-real")
    x, taps = uniform(32, np.float32), uniform(5, np.float32, seed=1)
    spectrum = Plan(plan.filter_problem)(taps)
    assert_close(plan(x, extras={"spectrum": spectrum}), np.convolve(x, taps)[:32])


@brief
@pytest.mark.parametrize(
    ("call", "exception", "message"),
    [
        (lambda: Plan("c2c 16 invers"), ValueError, "did you mean 'inverse'"),
        (lambda: Plan(16), TypeError, "must be str"),
        (lambda: Plan("c2c 16\0"), ValueError, "null character"),
        (lambda: Plan("c2c 16", "cuda:99"), RuntimeError, "device|driver"),
        (lambda: Plan("c2c 16", schedule="3x5"), ValueError, "16"),
        (lambda: Plan("c2c 16", effort="patient"), ValueError, "effort"),
        (lambda: Plan("c2c 16", bundle="/no/such/folder"), OSError, "/no/such/folder"),
        (lambda: Plan("c2c 16 load=f", functions={"f": "\nreturn +"}), ValueError, ":2:"),
        (lambda: Plan("c2c 16 load=f", functions={"f": 1}), TypeError, "strings"),
    ],
)
def test_failures_carry_the_librarys_message(call, exception, message):
    with pytest.raises(exception, match=message):
        call()


def test_arrays_that_do_not_suit(device):
    plan = Plan("c2c 16 batch=4 in-strides=20,1")
    x = uniform((4, 20), np.complex64)[:, :16]
    for arguments, exception in (
        ((x.astype(complex),), TypeError),
        ((x[:, :8],), ValueError),
        ((x[None],), ValueError),
        ((x.copy(),), ValueError),
        ((x, x[:3]), ValueError),
        ((x, x.real), TypeError),
        ((x, "out"), TypeError),
    ):
        with pytest.raises(exception):
            plan(*arguments)


@brief
@compiled
def test_a_bundle_from_the_command(device, tmp_path):
    command = os.environ.get("fftgen")
    if not command:
        pytest.skip("the command's path is not given")
    subprocess.run([command, "emit", "c2c 32", "--target", "all", "-o", tmp_path], check=True)
    x = uniform((8, 32), np.complex64)
    assert_close(Plan("c2c 32", bundle=tmp_path)(x), np.fft.fft(x))
    with pytest.raises(NotImplementedError, match="the bundle has no"):
        Plan("c2c 64", bundle=tmp_path)


def test_a_plan_is_general_only_when_asked(device):
    x = uniform((3, 30), np.complex64)
    with fftgen.use_kernels("general"):
        assert not Plan("c2c 30").schedule.startswith("general")
    plan = pickle.loads(pickle.dumps(Plan("c2c 30", effort="general")))
    assert plan.schedule.startswith("general")
    assert_close(plan(x), np.fft.fft(x))
    with pytest.raises(NotImplementedError, match="general kernels do not take cosine"):
        Plan("dct2 30", effort="general")


@brief
@compiled
def test_tuning_records_wisdom_that_plans_then_follow(tmp_path):
    wisdom = tmp_path / "wisdom.txt"
    problem = "c2c f32 32 batch=8"
    report = fftgen.tune(problem, budget=0.5, wisdom=wisdom)
    assert report.schedule in wisdom.read_text()
    assert Plan(problem, wisdom=wisdom).schedule == report.schedule
    checked = fftgen.check(problem, wisdom=wisdom)
    assert 0 < checked.error <= checked.bound
    wisdom.write_text("damaged\n")
    with pytest.warns(RuntimeWarning, match="wisdom"):
        Plan(problem, wisdom=wisdom)


@brief
@compiled
def test_tuning_can_try_other_periods(tmp_path):
    wisdom = tmp_path / "wisdom.txt"
    report = fftgen.tune("conv 40 filter=3 batch=8", budget=0.01, try_periods=True, wisdom=wisdom)
    entries = [line.split("\t") for line in wisdom.read_text().splitlines()[1:]]
    trips = {entry[2]: float(entry[5]) for entry in entries}
    assert len(trips) == 4
    assert trips[report.problem.replace(" batch=8", "")] == min(trips.values())


@brief
@compiled
def test_other_threads_run_during_a_search_and_can_interrupt_it(tmp_path):
    # A shell starts its background jobs with this signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    interrupter = threading.Timer(0.3, _thread.interrupt_main)
    interrupter.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            fftgen.tune("c2c f32 256 batch=8", budget=60, wisdom=tmp_path / "wisdom.txt")
    finally:
        interrupter.cancel()
        signal.signal(signal.SIGINT, before)
