"""The functions' choice between specialised and general kernels."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.fft
import scipy.signal

import fftgen
from accuracy import assert_close, uniform
from fftgen import _cache, _native, fft

interpreted = pytest.mark.interpreted
compiled = pytest.mark.compiled

SMOOTH = (30, 36, 42, 60, 90)
AWKWARD = (33, 47, 58, 101)


@pytest.fixture(autouse=True)
def no_plans():
    fftgen.cache.clear()


def is_general(plan):
    return plan.schedule.startswith("general")


def kind_of(function, *arguments, **options):
    """G if a call takes only general plans, and S if only specialised ones."""
    fftgen.cache.clear()
    function(*arguments, **options)
    (general,) = {is_general(plan) for plan in fftgen.cache.plans()}
    return "G" if general else "S"


def kinds(function, shapes, dtype=np.float32):
    return "".join(kind_of(function, uniform(shape, dtype)) for shape in shapes)


@interpreted
def test_the_first_shapes_of_each_group_are_specialised():
    assert kinds(fft.rfft, AWKWARD) == "SGGG"
    assert kinds(fft.rfft, SMOOTH) == "SSSGG"
    assert kinds(fft.rfft, (8, 16, 32, 64)) == "SSSG"
    assert kinds(fft.rfft, AWKWARD[::-1] + SMOOTH[::-1]) == "GGGS" + "GGSSS"
    assert kinds(fft.rfft, AWKWARD[1:], np.float64) == "SGG"
    for function in (fft.fft, fft.ifft):
        assert kinds(function, AWKWARD[1:]) == "SGG"
    assert kinds(fft.rfft2, [(4, n) for n in AWKWARD]) == "SGGG"
    assert kinds(fft.irfft, (5, 9, 17, 33), np.complex64) == "SSSG"
    with fftgen.use_device("cuda:1"):
        assert kinds(fft.rfft, AWKWARD[1:]) == "SGG"


@interpreted
@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda n: fft.rfft(uniform((2, n), "f4"), 128), "SGGG"),
        (lambda n: fft.rfft(uniform((2, n), "f4"), 32), "SSSG"),
        (lambda n: fft.rfft(uniform((32, n), "f4"), axis=0), "SSSG"),
        (lambda n: fft.rfft(uniform((2, 32, n), "f4"), axis=1), "SSSG"),
        (lambda n: fftgen.convolve(uniform(64, "f4"), uniform(n, "f4")), "SSSG"),
        (lambda n: fftgen.correlate(uniform(n, "f4"), uniform(5, "f4")), "SGGG"),
    ],
    ids=["padded", "cut", "columns", "middle axis", "filter", "signal"],
)
def test_whatever_varies_stops_compiling(call, expected):
    assert "".join(kind_of(call, n) for n in AWKWARD) == expected


@interpreted
def test_data_of_any_length_stops_waiting_for_a_smooth_one():
    assert kinds(fft.rfft, [60]) == "S"
    assert kinds(fft.rfft, range(11 * 13, 11 * 22, 11)) == "S" + "G" * 8
    assert kinds(fft.rfft, [90, 60, 64]) == "GSS"


@interpreted
def test_short_primes_keep_the_accuracy_that_numpys_tests_ask_for():
    x = np.random.default_rng(0).random((100, 32)).view(np.complex128)
    assert kinds(fft.fft, AWKWARD, x.dtype) == kinds(fft.ifft, AWKWARD, x.dtype) == "SGGG"
    for n in (17, 19, 23, 29, 31):
        assert abs(fft.ifft(fft.fft(x, n))[:, :16] - x).max() <= 5 * np.spacing(1.0)


@interpreted
def test_batch_counts_are_not_shapes():
    counts = [(), (1,), (2,), (9,), (4, 10), (300,)]
    assert kinds(fft.rfft, [(*count, 33) for count in counts]) == "S" * len(counts)
    assert kinds(fft.rfft, [(*count, 47) for count in counts]) == "G" * len(counts)
    x = uniform((70, 47), np.float32)
    assert np.array_equal(fft.rfft(x)[:3], [fft.rfft(row) for row in x[:3]])


@interpreted
def test_a_problem_keeps_its_bits_when_its_plan_is_evicted(monkeypatch):
    monkeypatch.setattr(fftgen.cache, "limit_bytes", 0)
    signals = [uniform(n, np.float32) for n in SMOOTH + AWKWARD]
    smooth = fftgen.Filter(uniform(5, np.float32))
    first = [(fft.rfft(x), smooth.convolve(x)) for x in signals]
    assert len(fftgen.cache.plans()) == 2
    for x, (spectrum, smoothed) in reversed([*zip(signals, first, strict=True)]):
        assert np.array_equal(fft.rfft(x), spectrum)
        assert np.array_equal(smooth.convolve(x), smoothed)


@interpreted
def test_a_filters_spectrum_is_of_its_convolutions_kind():
    x, taps = uniform(900, np.float32), uniform(100, np.float32)
    smooth = fftgen.Filter(taps)
    results = []
    for kind in ("specialised", "general"):
        with fftgen.use_kernels(kind):
            results.append(smooth.convolve(x))
            assert np.array_equal(results[-1], fftgen.convolve(x, taps))
    assert not np.array_equal(*results)


@interpreted
@pytest.mark.parametrize("lengths", [range(901, 1000, 20), range(9001, 20000, 2500)], ids=str)
def test_nearby_lengths_share_a_filters_spectrum(lengths):
    taps = uniform(9, np.float32)
    smooth = fftgen.Filter(taps)
    with fftgen.use_kernels("general"):
        for n in lengths:
            x = uniform(n, np.float32)
            assert_close(smooth.convolve(x), scipy.signal.fftconvolve(x, taps))
    assert len(smooth._spectra.values()) == 1
    assert all(map(is_general, fftgen.cache.plans()))


@interpreted
def test_other_types_are_converted_for_general_kernels():
    for dtype in (np.int16, np.float16):
        assert kinds(fft.rfft, AWKWARD, dtype) == "SGGG"


@interpreted
def test_the_setting_forces_either_kind_and_uses_up_no_shape(monkeypatch):
    monkeypatch.setattr(fftgen._kernels, "_default", "auto")
    x = uniform(33, np.float32)
    fftgen.set_kernels("specialised")
    assert kinds(fft.rfft, AWKWARD) == "SSSS"
    specialised = fft.rfft(x)
    with fftgen.use_kernels("general"), ThreadPoolExecutor(1) as pool:
        assert not np.array_equal(fft.rfft(x), specialised)
        assert kinds(fft.rfft, AWKWARD) == "GGGG"
        assert pool.submit(kind_of, fft.rfft, x).result() == "S"
    assert fftgen.kernels() == "specialised"
    fftgen.set_kernels("auto")
    assert kinds(fft.rfft, AWKWARD[::-1]) == "SGGG"
    with pytest.raises(ValueError, match="'specialised', 'general'.*not 'fast'"):
        fftgen.set_kernels("fast")


@interpreted
def test_what_general_kernels_lack_stays_specialised():
    x = uniform(33, np.float32)
    with fftgen.use_kernels("general"):
        for name in ("dct", "idst", "hfft", "ihfft"):
            assert kind_of(getattr(fft, name), x) == "S"
            assert_close(getattr(fft, name)(x), getattr(scipy.fft, name)(x))
        assert kind_of(fftgen.stft, x, 8, 4) == "S"


@interpreted
def test_a_problem_past_the_general_kernels_limits_is_specialised(monkeypatch):
    create_plan = _native.create_plan

    def refuse_general(device, problem, *options):
        return create_plan(device, problem + " planar" * (options[4] == 2), *options)

    monkeypatch.setattr(_native, "create_plan", refuse_general)
    assert kinds(fft.rfft, AWKWARD) == "SSSS"


@interpreted
def test_threads_that_meet_new_shapes_at_once_agree():
    signals = [uniform(n, np.float32) for n in SMOOTH]
    start = threading.Barrier(len(signals))

    def work(first):
        start.wait()
        return {len(x): fft.rfft(x).tobytes() for x in signals[first:] + signals[:first]}

    with ThreadPoolExecutor(len(signals)) as pool:
        results = list(pool.map(work, range(len(signals))))
    assert all(result == results[0] for result in results)
    assert sum(map(is_general, fftgen.cache.plans())) == 2


@pytest.fixture
def write_wisdom(device, tmp_path, monkeypatch):
    path = tmp_path / "wisdom.txt"
    monkeypatch.setenv("FFTGEN_WISDOM", str(path))
    target = device.id.split(":")[0].replace("webgpu", "wgsl")

    def write(*entries):
        """Each is a device's name, a problem and a schedule."""
        lines = [f"{name}\t{target}\t{what}\t1\t{how}\t1.0\t0.1.0" for name, what, how in entries]
        path.write_text("\n".join(["fftgen-wisdom 1", *lines]))
        return path

    return write


@interpreted
def test_a_shape_with_wisdom_is_specialised_and_uses_up_no_other(write_wisdom):
    write_wisdom(("Interpreter", "C2C 47", "47"), ("another", "c2c f32 101", "rader(101:10x10)"))
    for function in (fft.fft, fft.ifft):
        assert kinds(function, (47, 33, 58, 101, (20, 47)), np.complex64) == "SSGGS"
    write_wisdom(("interpreter", "c2c f32 58", "2x29"))
    assert kinds(fft.fft, (47, 58), np.complex64) == "SG"


@interpreted
def test_a_convolution_takes_the_period_that_tuning_found_fastest(write_wisdom):
    problem = "conv f32 100 in-real filter=5 mode=same"
    path = write_wisdom(
        ("Interpreter", problem, "real(8x7)"), ("Interpreter", f"{problem} period=32", "real(4x4)")
    )
    path.write_text(path.read_text().replace("real(4x4)\t1.0", "real(4x4)\t0.9"))
    x, taps = uniform(100, np.float32), uniform(5, np.float32)
    expected = scipy.signal.convolve(x.astype(float), taps.astype(float), "same")
    assert np.allclose(fftgen.convolve(x, taps, "same"), expected, atol=1e-5)
    assert np.allclose(fftgen.Filter(taps, "same").convolve(x), expected, atol=1e-5)
    (plan,) = (plan for plan in fftgen.cache.plans() if plan.filter_problem)
    assert "period=32" in plan.problem and plan.schedule.startswith("real(4x4)")


@interpreted
def test_damaged_wisdom_is_a_warning(write_wisdom):
    write_wisdom().write_text("damaged\n")
    with pytest.warns(RuntimeWarning, match="this is not wisdom"):
        assert kinds(fft.rfft, AWKWARD) == "SGGG"


@pytest.mark.brief
@compiled
def test_another_process_cannot_change_a_schedule(device, write_wisdom, new_process):
    def factors():
        fftgen.cache.clear()
        for n in (6, 10):
            fft.fft(uniform(n, np.complex64))
        return [plan.schedule.split()[0] for plan in fftgen.cache.plans()]

    write_wisdom((device.name, "c2c f32 6", "2x3"))
    _, untuned = factors()
    other = "2x5" if untuned != "2x5" else "5x2"
    write_wisdom((device.name, "c2c f32 6", "3x2"), (device.name, "c2c f32 10", other))
    assert factors() == ["2x3", untuned]
    new_process()
    assert factors() == ["3x2", other]


@pytest.mark.brief
@compiled
def test_tuning_specialises_a_shape_that_came_late(write_wisdom, monkeypatch):
    monkeypatch.setattr(_cache, "_choose", _cache._choose.original)  # tuning tells its own device
    for stride in range(17, 33):
        fftgen.cache.chooses_general(
            fftgen.device(), f"c2c 16 batch=2 in-strides={stride},1", "auto"
        )
    problem = "c2c f32 16 batch=8"  # which no built-in wisdom has
    assert fftgen.cache.chooses_general(fftgen.device(), problem, "auto")
    report = fftgen.tune(problem, budget=0.3)
    fft.fft(uniform((8, 16), np.complex64))
    assert [plan.schedule for plan in fftgen.cache.plans()] == [report.schedule]
