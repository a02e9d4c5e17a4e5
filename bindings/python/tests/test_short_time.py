"""The short-time transform, its inverse and the filter bank, against SciPy and NumPy."""

import subprocess
import sys

import numpy as np
import pytest
import scipy.io.wavfile
import scipy.signal

import fftgen
from accuracy import assert_close, assert_within, exact, skip_f64, uniform
from test_manual import ROOT

DTYPES = [np.float32, np.float64, np.complex64, np.complex128]


def scipys_stft(x, window, hop, n, pad):
    """Frames are counted as ours are, and their phase is that of their first sample."""
    lead = 0 if pad == "none" else len(window) // 2
    boundary = {"none": None, "zeros": "zeros", "reflect": "even"}[pad]
    options = {"nfft": n, "boundary": boundary, "return_onesided": x.dtype.kind != "c"}
    width = len(window)
    _, _, frames = scipy.signal.stft(
        exact(x), 1, exact(window), width, width - hop, padded=False, **options
    )
    assert frames.shape[-1] == 1 + (x.shape[-1] + 2 * lead - width) // hop
    return frames.swapaxes(-1, -2) * exact(window).sum()


@pytest.mark.sweep
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("pad", ["none", "zeros", "reflect"])
@pytest.mark.parametrize(("width", "hop", "n"), [(400, 160, 400), (400, 160, 512), (63, 17, 63)])
def test_short_time_transforms_meet_the_bound(device, width, hop, n, pad, dtype):
    skip_f64(device, dtype)
    window = scipy.signal.get_window("hann", width).astype(np.finfo(dtype).dtype)
    fftgen.cache.clear()
    for samples in (3000, 2345):
        x = uniform((2, samples), dtype)
        expected = scipys_stft(x, window, hop, n, pad)
        result = fftgen.stft(x, window, hop, n, pad)
        assert_within(result, expected, np.result_type(dtype, 1j), [n])
    assert len(fftgen.cache.plans()) == 1


@pytest.mark.parametrize(
    ("output", "of_magnitude"),
    [
        ("magnitude", lambda m: m),
        pytest.param("power", np.square, marks=pytest.mark.brief),
        ("decibels", lambda m: 20 * np.log10(m)),
    ],
)
def test_spectrograms_of_integer_samples(device, output, of_magnitude):
    x = (uniform(2001, np.float64) * 30000).astype(np.int16)
    window = np.hanning(64)
    expected = of_magnitude(abs(scipys_stft(x, window, 16, 64, "reflect")))
    result = fftgen.spectrogram(x, window, 16, pad="reflect", output=output)
    assert result.dtype == np.float32
    assert_close(result, expected)


def test_a_rectangular_window_and_a_batch_of_several_dimensions(device):
    x = uniform((3, 100, 2), np.float32).swapaxes(1, 2)
    assert_close(fftgen.stft(x, 16, 8), scipys_stft(x, np.ones(16), 8, 16, "none"))
    assert fftgen.stft(x[:0], 16, 8).shape == (0, 2, 11, 9)


@pytest.mark.parametrize("name", ["hann", ("kaiser", 8), ("general_cosine", [0.6, 0.4])], ids=str)
def test_a_window_by_name_is_scipys(device, name):
    x = uniform(200, np.float32)
    expected = scipys_stft(x, scipy.signal.get_window(name, 32), 8, 32, "none")
    assert_close(fftgen.stft(x, name, 8, 32), expected)


def scipys_istft(spectra, window, hop, n):
    """All that the frames cover."""
    width = len(window)
    scaled = spectra.astype(np.complex128).swapaxes(-1, -2) / window.sum()
    options = {"nfft": n, "boundary": False, "input_onesided": spectra.shape[-1] != n}
    return scipy.signal.istft(scaled, 1, window, width, width - hop, **options)[1]


@pytest.mark.parametrize("is_real", [True, False])
@pytest.mark.parametrize(
    ("width", "hop", "n"),
    [pytest.param(64, 16, 64, marks=pytest.mark.brief), (40, 15, 64), (21, 21, 21), (9, 1, 9)],
)
def test_the_inverse_of_any_spectra_is_scipys_with_one_plan(device, width, hop, n, is_real):
    window = scipy.signal.get_window("hamming", width)
    fftgen.cache.clear()
    for frames in (1, 50):
        spectra = uniform((2, frames, n // 2 + 1 if is_real else n), np.complex64)
        result = fftgen.istft(spectra, window, hop, n)
        assert result.dtype == (np.float32 if is_real else np.complex64)
        assert_close(result, scipys_istft(spectra, window, hop, n))
    assert len(fftgen.cache.plans()) == 1


@pytest.mark.parametrize("pad", ["none", "zeros", "reflect"])
@pytest.mark.parametrize("length", [None, 0, 7, 100, 103, 108, 110, 300])
def test_the_inverse_has_the_length_that_is_asked_for(device, pad, length):
    window = scipy.signal.get_window("hamming", 15)
    spectra = uniform((21, 8), np.complex64)
    whole = np.pad(scipys_istft(spectra, window, 5, 15), (0, 300))
    start = 0 if pad == "none" else 7
    expected = whole[start:][: 115 - 2 * start if length is None else length]
    assert_close(fftgen.istft(spectra, "hamming", 5, 15, pad, length), expected)


@pytest.mark.brief
@pytest.mark.parametrize("dtype", DTYPES)
def test_the_inverse_gives_the_signal_back(gpu, dtype):
    x = uniform((2, 3, 1001), dtype)
    window = gpu.put(scipy.signal.get_window("hann", 64))
    spectra = fftgen.stft(gpu.put(x), window, 16, pad="reflect")
    assert_close(gpu.get(fftgen.istft(spectra, window, 16, pad="reflect", length=1001)), x)


def test_a_sample_with_no_weight_is_zero(device):
    result = fftgen.istft(uniform((4, 9), np.complex64), "hann", 4, 16)
    assert result[0] == 0
    assert np.isfinite(result).all()


def test_a_plan_takes_the_signals_length_from_its_output(device):
    plan = fftgen.Plan("c2r f32 8 norm=backward signal=? hop=8 sum=overlap")
    spectra = uniform((3, 5), np.complex64)
    assert_close(plan(spectra, np.empty(24, np.float32)), np.fft.irfft(spectra).ravel())
    with pytest.raises(ValueError, match="needs `out`"):
        plan(spectra)


def folded_spectra(x, taps, channels):
    frames = np.lib.stride_tricks.sliding_window_view(exact(x), len(taps), -1)[..., ::channels, :]
    weighted = np.pad(frames * taps, [(0, 0)] * x.ndim + [(0, -len(taps) % channels)])
    folded = weighted.reshape(*weighted.shape[:-1], -1, channels).sum(-2)
    return np.fft.fft(folded) if x.dtype.kind == "c" else np.fft.rfft(folded)


@pytest.mark.parametrize("dtype", [np.float32, np.complex64, np.int8, np.int16])
@pytest.mark.parametrize(
    ("channels", "taps"), [pytest.param(32, 256, marks=pytest.mark.brief), (15, 50), (16, 10)]
)
def test_the_filter_bank(device, dtype, channels, taps):
    is_integer = np.dtype(dtype).kind == "i"
    x = (uniform((2, 900), float if is_integer else dtype) * 100).astype(dtype)
    h = scipy.signal.firwin(taps, 1 / channels)
    result = fftgen.channelize(x, h, channels)
    assert result.dtype == np.complex64
    assert_close(result, folded_spectra(x, h, channels))


@pytest.mark.parametrize("dtype", [pytest.param(np.int8, marks=pytest.mark.brief), np.int16])
def test_complex_integers_are_pairs(device, dtype):
    pairs = (uniform((2, 301, 2), float) * 127).astype(dtype)
    x, h = (pairs @ [1, 1j]).astype(np.complex64), np.hanning(64)
    assert_close(fftgen.stft(pairs, h, 7, iq="pairs"), scipys_stft(x, h, 7, 64, "none"))
    assert_close(fftgen.channelize(pairs, h, 16, iq="pairs"), folded_spectra(x, h, 16))


def test_packed_samples(device):
    packed, h = np.arange(256, dtype=np.uint8), np.hanning(32)
    unsigned = (packed >> 4) + 1j * (packed & 15)
    signed = unsigned - 16 * ((unsigned.real > 7) + 1j * (unsigned.imag > 7))
    assert_close(fftgen.stft(packed, h, 8, iq="u4"), scipys_stft(unsigned, h, 8, 32, "none"))
    assert_close(fftgen.channelize(packed, h, 8, iq="i4"), folded_spectra(signed, h, 8))
    with pytest.raises(TypeError, match="bytes"):
        fftgen.stft(packed.astype(np.int16), h, 8, iq="i4")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda x: fftgen.stft(x, 16, 4), None),
        (lambda x: fftgen.stft(x, 4, 0), "hop"),
        (lambda x: fftgen.stft(x, x, 4), "one dimension"),
        (lambda x: fftgen.stft(x, 4, 2, pad="edge"), "padding"),
        (lambda x: fftgen.stft(x, 2, 1, iq="pairs"), "last dimension of 2"),
        (lambda x: fftgen.stft(x, "hann", 2), "give n"),
        (lambda x: fftgen.stft(x, "hanky", 2, 4), "window"),
        (lambda x: fftgen.istft(x, "hann", 8, 8), "cannot be inverted"),
        (lambda x: fftgen.istft(x, 8, 9), "cannot be inverted"),
        (lambda x: fftgen.istft(x, np.zeros(8), 1), "cannot be inverted"),
        (lambda x: fftgen.istft(x, np.full(8, np.nan), 1), "cannot be inverted"),
        (lambda x: fftgen.istft(x, 8, 0), "hop"),
        (lambda x: fftgen.istft(x, 10, 2), "has 6 bins"),
        (lambda x: fftgen.istft(x, 9, 2, 8), "longer than n"),
        (lambda x: fftgen.istft(x[0], 8, 2), "frames, bins"),
        (lambda x: fftgen.istft(x[:0], 8, 2), "with a frame"),
        (lambda x: fftgen.istft(x, 8, 2, length=-1), "negative"),
        (lambda x: fftgen.channelize(x, x[0], 0), "one channel"),
        (lambda x: fftgen.channelize(x, x[0] * 1j, 2), "real array"),
        (lambda x: fftgen.channelize(x, np.ones(9), 2), None),
    ],
)
def test_mistakes(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(np.ones((4, 8), np.float32))


def test_the_example_takes_noise_out_of_a_wav_file(tmp_path):
    time = np.arange(32000) / 16000
    tones = 8000 * np.sin(2 * np.pi * np.outer(time, [440, 660])) * (time % 1 > 0.5)[:, None]
    noisy = (tones + np.random.default_rng(0).normal(0, 1000, tones.shape)).astype(np.int16)
    paths = [tmp_path / "noisy.wav", tmp_path / "clean.wav"]
    scipy.io.wavfile.write(paths[0], 16000, noisy)
    command = [sys.executable, ROOT / "examples" / "denoise.py", *paths]
    subprocess.run(command, check=True)
    rate, clean = scipy.io.wavfile.read(paths[1])
    assert (rate, clean.dtype) == (16000, np.int16)
    assert np.linalg.norm(clean - tones) < np.linalg.norm(noisy - tones) / 3
    again = subprocess.run(command, check=False, capture_output=True, text=True)
    assert (again.returncode, "File exists" in again.stderr) == (1, True)
