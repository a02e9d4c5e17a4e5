"""Fixtures. A test that takes `device` runs on each one that FFTGEN_TEST_DEVICES allows, one that
takes `gpu` with each GPU array library, and one that takes `kernels` with each kind of those."""

import collections
import dataclasses
import os
import threading

import pytest

import fftgen
from fftgen import _cache, _native
from libraries import LIBRARIES, CuPy, Torch, is_interpreted


def allowed_devices():
    if is_interpreted():
        return ["cuda:0"]
    names = [name for name in os.environ.get("FFTGEN_TEST_DEVICES", "").split(",") if name]
    return [d for d in fftgen.devices() if not names or d in names or d.split(":")[0] in names]


def pytest_configure(config):
    for marker in (
        "brief: few enough plans for a device that compiles slowly",
        "sweep: many plans, and left out of a plain `make check`",
        "compiled: only for the run on real devices",
        "interpreted: only for the run on the interpreter",
    ):
        config.addinivalue_line("markers", marker)


def pytest_addoption(parser):
    parser.addoption("--sample", action="store_true", help="with no GPU, run few of a test's cases")


def sample_of(items):
    """One case in seven of each test. The tests start at different cases, so that they cover the
    devices and the kinds of kernels between them."""
    cases = collections.defaultdict(list)
    for item in items:
        cases[item.path, item.originalname].append(item)
    return [
        item
        for number, group in enumerate(cases.values())
        for item in group[number % min(len(group), 7) :: 7]
    ]


# It follows pytest's own choice by markers.
@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    other_run = "compiled" if is_interpreted() else "interpreted"
    items[:] = [item for item in items if not item.get_closest_marker(other_run)]
    has_gpu = not is_interpreted() and any(name.startswith("cuda") for name in allowed_devices())
    if config.getoption("sample") and not has_gpu:
        items[:] = sample_of(items)


@pytest.fixture(autouse=True)
def new_process(monkeypatch):
    """The choice of kernels starts afresh in each test, so that none depends on those before it.
    A device remembers its choices, so each is asked through a twin that is opened for the test.
    The fixture's value starts afresh once more."""
    twins = {}

    def on_twin(choose):
        def choose_on_twin(device, *arguments):
            with opening:
                if device not in twins:
                    address, _ = _native.open_device(device.id)
                    twins[device] = dataclasses.replace(device, address=address)
            return choose(twins[device], *arguments)

        choose_on_twin.original = choose
        return choose_on_twin

    def start():
        while twins:
            _native.close_device(twins.popitem()[1].address)
        fftgen.cache._forget_launches()

    opening = threading.Lock()
    for name in ("_choose", "_choose_period"):
        monkeypatch.setattr(_cache, name, on_twin(getattr(_cache, name)))
    start()
    yield start
    start()


@pytest.fixture(params=["specialised", "general"])
def kernels(request):
    with fftgen.use_kernels(request.param):
        yield request.param


@pytest.fixture
def quick_kernels():
    """The interpreter makes a plan at once, and is slow to run the general kernels."""
    with fftgen.use_kernels("specialised" if is_interpreted() else "auto"):
        yield


@pytest.fixture(params=allowed_devices())
def device(request):
    with fftgen.use_device(request.param) as chosen:
        yield chosen


@pytest.fixture
def f64_device(device):
    if not device.has_f64:
        pytest.skip(f"{device.id} has no f64")
    return device


@pytest.fixture(params=LIBRARIES)
def gpu(request, monkeypatch):
    return LIBRARIES[request.param](monkeypatch)


@pytest.fixture
def torch_gpu(monkeypatch):
    return Torch(monkeypatch)


@pytest.fixture
def cupy_gpu(monkeypatch):
    return CuPy(monkeypatch)


@pytest.fixture
def graphs(request, monkeypatch):
    """Inductor takes seconds for each graph, so but for the tests that ask for `inductor` the
    graphs that it would compile run as they are, and are listed here."""
    import torch
    from torch._inductor import compile_fx
    from torch._inductor.fx_passes.post_grad import view_to_reshape

    listed = []

    def as_it_is(module, *arguments, **options):
        listed.append(module.graph)
        view_to_reshape(module)
        module.recompile()
        return torch._functorch.aot_autograd.make_boxed_func(module)

    if "inductor" not in request.fixturenames:
        monkeypatch.setattr(compile_fx, "compile_fx_inner", as_it_is)
    torch.compiler.reset()
    return listed


@pytest.fixture
def inductor():
    from torch._inductor import metrics

    metrics.reset()
