"""A pytest plugin that points NumPy's or SciPy's own FFT tests, as installed, at fftgen.

    pytest -p upstream --suite numpy|scipy|scipy-kernels

`numpy` replaces the functions of numpy.fft. `scipy` makes fftgen.fft the only backend, so nothing
falls back. `scipy-kernels` does that too, for the tests that SciPy aims at its own kernels.
"""

import importlib
import importlib.util
import multiprocessing
import re
from pathlib import Path

import pytest

import fftgen

SUITES = ("numpy", "scipy", "scipy-kernels")
# The tests that must fail, by a pattern of their names, and why.
EXPECTED_FAILURES = {"(?i)longdouble": "no device has long double"}


def kernels_module():
    names = ("scipy.fft._duccfft", "scipy.fft._pocketfft")
    return next(name for name in names if importlib.util.find_spec(name))


def pytest_addoption(parser):
    parser.addoption("--suite", choices=SUITES, required=True)


def redirect(module, source):
    for name in fftgen.fft.__all__:
        if hasattr(module, name):
            setattr(module, name, getattr(source, name))


def pytest_configure(config):
    suite = config.getoption("suite")
    package = importlib.import_module("numpy.fft" if suite == "numpy" else "scipy.fft")
    if suite == "numpy":
        for name in set(package.__all__) - {"fftfreq", "rfftfreq"}:  # ours are NumPy's own
            setattr(package, name, getattr(fftgen.fft, name))
    else:
        package.set_global_backend(fftgen.fft, only=True)
        multiprocessing.set_start_method("forkserver", force=True)
        multiprocessing.set_forkserver_preload(["upstream_child"])
    if suite == "scipy-kernels":
        redirect(importlib.import_module(f"{kernels_module()}.realtransforms"), package)
        redirect(importlib.import_module(kernels_module()), package)
        package = importlib.import_module(kernels_module())
    package.fft([1.0, 2.0])
    assert fftgen.cache.plans(), "the suite does not reach fftgen"
    config.args = [str(Path(package.__file__).with_name("tests"))]


def pytest_collection_modifyitems(items):
    for pattern, reason in EXPECTED_FAILURES.items():
        for item in items:
            if re.search(pattern, item.nodeid):
                item.add_marker(pytest.mark.xfail(reason=reason, strict=True))
