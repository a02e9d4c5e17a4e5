"""Devices, and the choice of the one that transforms arrays in host memory."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from . import _native


@dataclass(frozen=True, eq=False)
class Device:
    """An open device. There is one object for each, and it lasts as long as the process."""

    id: str  # such as "cuda:0"
    name: str
    driver: str
    is_gpu: bool
    has_f64: bool
    memory_bytes: int
    address: int = field(repr=False)  # of the C library's fftgen_device


_opened: dict[str | None, Device] = {}
_opening = threading.Lock()
_default: Device | None = None
_scoped: ContextVar[Device | None] = ContextVar("fftgen.device", default=None)


def refuse_after_fork() -> None:
    if _native.is_inherited():
        raise RuntimeError(
            "device drivers do not survive a fork: use multiprocessing's 'spawn' or 'forkserver'"
        )


def devices() -> list[str]:
    """The ids of the devices present, best first."""
    refuse_after_fork()
    found: list[str] = []
    while profile := _native.describe_device(len(found)):
        found.append(profile[0])
    return found


def device(name: str | Device | None = None) -> Device:
    """The device called "cuda", "opencl" or "webgpu", with an optional ":INDEX".

    With no name it is the one that `use_device` or `set_device` chose, or else the best.
    """
    refuse_after_fork()
    wanted = name if name is not None else _scoped.get() or _default
    if isinstance(wanted, Device):
        return wanted
    with _opening:
        if wanted not in _opened:
            address, profile = _native.open_device(wanted)
            _opened[wanted] = _opened.setdefault(profile[0], Device(*profile, address))
            if _opened[wanted].address != address:
                _native.close_device(address)
        return _opened[wanted]


def set_device(name: str | Device | None) -> None:
    """Chooses the device for host arrays, in every thread. None goes back to the best."""
    global _default
    _default = None if name is None else device(name)


@contextmanager
def use_device(name: str | Device) -> Iterator[Device]:
    """Chooses the device for host arrays, in this thread and until the block ends."""
    chosen = device(name)
    token = _scoped.set(chosen)
    try:
        yield chosen
    finally:
        _scoped.reset(token)
