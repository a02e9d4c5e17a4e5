"""Loaded by multiprocessing's fork server, so that the children of SciPy's tests use fftgen too."""

import scipy.fft

import fftgen

scipy.fft.set_global_backend(fftgen.fft, only=True)
