"""Devices, and the choice of the one that transforms arrays in host memory."""

import threading
from collections.abc import Callable, Iterator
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

    def __reduce__(self) -> tuple[Callable[[str], "Device"], tuple[str]]:
        """Another process opens its own device of this id."""
        return device, (self.id,)


_opened: dict[str | None, Device] = {}
_opening = threading.Lock()
_absence: str | None = None  # the message, once it is known that there is no device at all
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
            _opened[wanted] = _open(wanted)
        return _opened[wanted]


def _open(name: str | None) -> Device:
    """Two names, such as "cuda" and "cuda:0", may turn out to be of one device."""
    global _absence
    if not isinstance(name, str | None):
        raise TypeError(f'a device is named by text such as "cuda:0", not by {name!r}')
    # SciPy's backend asks at every call, and a search loads every driver.
    if name is None and _absence:
        raise RuntimeError(_absence)
    try:
        address, profile = _native.open_device(name)
    except RuntimeError as error:
        if name is None and not devices():
            _absence = str(error)
        raise
    opened = _opened.setdefault(profile[0], Device(*profile, address))
    if opened.address != address:
        _native.close_device(address)
    return opened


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
