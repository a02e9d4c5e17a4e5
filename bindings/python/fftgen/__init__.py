"""Fourier transforms on CUDA, OpenCL and WebGPU devices, for NumPy, CuPy and PyTorch arrays."""

from . import _native, _nvrtc, fft
from ._cache import cache
from ._devices import Device, device, devices, set_device, use_device
from ._kernels import kernels, set_kernels, use_kernels
from ._plan import Plan
from ._signal.filters import Filter, convolve, correlate
from ._signal.short_time import channelize, istft, spectrogram, stft
from ._signal.stream import Stream
from ._signal.welch import welch
from ._tools import Report, bench, check, tune

_nvrtc.announce()

__version__ = _native.version
__all__ = [
    "Device",
    "Filter",
    "Plan",
    "Report",
    "Stream",
    "bench",
    "cache",
    "channelize",
    "check",
    "convolve",
    "correlate",
    "device",
    "devices",
    "fft",
    "istft",
    "kernels",
    "set_device",
    "set_kernels",
    "spectrogram",
    "stft",
    "tune",
    "use_device",
    "use_kernels",
    "welch",
]
