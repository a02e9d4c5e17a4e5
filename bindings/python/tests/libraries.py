"""The GPU array libraries, behind one face for the tests.

Under the interpreter, whose CUDA memory is the host's, CuPy is a mock over NumPy, and PyTorch's
tensors on the CPU pass for CUDA ones.
"""

import contextlib
import ctypes
import importlib
import sys
import types

import numpy as np
import pytest

import fftgen
from fftgen import _locate, _places, _transforms


def is_interpreted():
    return hasattr(ctypes.CDLL(None), "interpreted_stream")


def interpreted_variable(name):
    return ctypes.c_int64.in_dll(ctypes.CDLL(None), f"interpreted_{name}")


def need_cuda():
    if "cuda:0" not in fftgen.devices():
        pytest.skip("there is no CUDA device")


class MockArray(np.ndarray):
    """A DLPack producer that is as strict as CuPy about what reaches it."""

    device = types.SimpleNamespace(id=0)

    def __dlpack__(self, *, stream):
        assert stream == -1
        return self.view(np.ndarray).__dlpack__()

    def __setitem__(self, index, values):
        assert np.isscalar(values) or isinstance(values, MockArray)
        super().__setitem__(index, values)


class MockMemory:
    """A MemoryPointer, whose address is the array of its bytes."""

    device_id = 0

    def __init__(self, size, data=None, offset=0, mem=None):
        self.data = np.full(size, 0xFF, np.uint8) if data is None else data
        self.offset = offset
        self.mem = mem

    @property
    def ptr(self):
        return self.data

    def __add__(self, offset):
        return MockMemory(0, self.data, self.offset + offset, self.mem)


class MockArrayType(type):
    def __instancecheck__(cls, thing):
        return isinstance(thing, MockArray)

    def __call__(cls, shape, dtype, memory, strides):
        array = MockArray(shape, dtype, memory.data, memory.offset, strides)
        array.memory = memory
        return array


def mock_cupy():
    cupy = types.ModuleType("cupy")
    cupy.ndarray = MockArrayType("ndarray", (), {})
    cupy.asarray = lambda array: np.array(array).view(MockArray)
    cupy.asnumpy = np.array
    cupy.stream = types.SimpleNamespace(ptr=0, synchronize=lambda: None)
    cupy.cuda = types.SimpleNamespace(
        Device=lambda index: contextlib.nullcontext(),
        alloc=MockMemory,
        MemoryAsync=(),
        UnownedMemory=lambda ptr, size, owner, device_id: (ptr, owner),
        MemoryPointer=lambda unowned, offset: MockMemory(0, unowned[0], offset, unowned),
        get_current_stream=lambda index=-1: cupy.stream,
    )
    return cupy


class CuPy:
    def __init__(self, monkeypatch):
        need_cuda()
        if is_interpreted():
            monkeypatch.setitem(sys.modules, "cupy", mock_cupy())
        self.module = pytest.importorskip("cupy", reason="CuPy is not installed")
        self.type = self.module.ndarray
        self.put = self.module.asarray
        self.get = self.module.asnumpy

    def permuted(self, array, order):
        return array.transpose(order)


class Torch:
    def __init__(self, monkeypatch):
        need_cuda()
        self.module = torch = pytest.importorskip("torch", reason="PyTorch is not installed")
        self.type = torch.Tensor
        self.where = "cpu" if is_interpreted() else "cuda"
        if is_interpreted():
            place = _places.Torch(torch, 0)
            monkeypatch.setattr(place, "_home", "cpu")
            monkeypatch.setattr(place, "_raw_stream", lambda index: 0)
            monkeypatch.setattr(place, "wait", lambda: None)
            monkeypatch.setattr(place, "_quick_empty", None)
            operators = importlib.import_module("fftgen.torch._tensors")
            for module in (_locate, _transforms, operators):
                monkeypatch.setattr(module, "torch_place", lambda torch, index: place)
            monkeypatch.setattr(torch.Tensor, "is_cuda", True, raising=False)
        elif not torch.cuda.is_available():
            pytest.skip("PyTorch has no CUDA device")

    def put(self, array):
        return self.module.tensor(np.ascontiguousarray(array), device=self.where)

    def get(self, tensor):
        return tensor.cpu().resolve_conj().numpy().copy()

    def permuted(self, tensor, order):
        return tensor.permute(order)


LIBRARIES = {"cupy": CuPy, "torch": Torch}
