"""Takes steady noise, such as hiss or hum, out of a WAV file.

    python examples/denoise.py noisy.wav clean.wav

A frequency's noise is estimated from the tenth of the frames in which it is weakest. Each bin is then
scaled by the share of its power that stands above that noise.
"""

import argparse
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.io import wavfile

import fftgen

POINTS, HOP = 1024, 256
QUIET = 0.1  # the share of the frames that hold only noise, at the least
MARGIN = 4  # noise comes and goes, so several times its mean power is taken away
LEAST_GAIN = 0.1  # deeper cuts leave lone bins ringing


def denoised(channels: NDArray[np.float32]) -> NDArray[np.float32]:
    """Of [channels, samples]."""
    spectra = fftgen.stft(channels, "hann", HOP, POINTS, pad="zeros")
    power = np.abs(spectra) ** 2
    # The power of noise is exponentially distributed, so a quantile gives its mean.
    noise = np.quantile(power, QUIET, axis=-2, keepdims=True) / -np.log1p(-QUIET)
    gain = 1 - MARGIN * noise / np.maximum(power, np.finfo(np.float32).tiny)
    spectra *= np.maximum(gain, LEAST_GAIN)
    return fftgen.istft(spectra, "hann", HOP, POINTS, pad="zeros", length=channels.shape[-1])


def denoised_samples(samples: NDArray[Any]) -> NDArray[Any]:
    """As a WAV file holds them: [samples] or [samples, channels], where bytes are unsigned."""
    silence = 128 if samples.dtype == np.uint8 else 0
    result = denoised(samples.T.astype(np.float32) - silence).T.astype(np.float64) + silence
    if samples.dtype.kind != "f":
        limits = np.iinfo(samples.dtype)
        result = result.round().clip(limits.min, limits.max)
    return result.astype(samples.dtype)


def main() -> None:
    parser = argparse.ArgumentParser(description="Takes steady noise out of a WAV file.")
    parser.add_argument("noisy")
    parser.add_argument("clean", help="a file that does not exist yet")
    paths = parser.parse_args()
    try:
        rate, samples = wavfile.read(paths.noisy)
        result = denoised_samples(samples)
        with open(paths.clean, "xb") as file:
            wavfile.write(file, rate, result)
    except (OSError, ValueError) as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
