"""Transforms of a grid that is spread over the ranks of an mpi4py communicator.

It calls libfftgen-mpi, which must be on the library path and built with mpi4py's MPI. Making,
calling and closing a plan are collective, and what goes wrong on one rank is raised on all.
"""

import ctypes
import functools
import math
import operator
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple, NoReturn, Self, get_args

from mpi4py import MPI  # type: ignore[import-not-found, unused-ignore]

from . import _devices, _native
from ._errors import check_choice
from ._forms import dense_form, dtype_of
from ._locate import locate
from ._places import Place
from ._signature import signature
from ._types import Array

__all__ = ["Box", "Plan"]

Order = Literal["natural", "transposed-out", "transposed-in"]
Transport = Literal["automatic", "staged", "direct"]

_Communicator: Any = (
    ctypes.c_int if MPI._sizeof(MPI.Comm) == ctypes.sizeof(ctypes.c_int) else ctypes.c_void_p
)
_Triple = ctypes.c_int64 * 3


class _Options(ctypes.Structure):
    _fields_ = (
        ("size", ctypes.c_size_t),
        ("grid", ctypes.c_int32 * 2),
        ("order", ctypes.c_int),
        ("transport", ctypes.c_int),
        ("chunks", ctypes.c_int32),
        ("message_limit", ctypes.c_int64),
        ("plan", ctypes.c_void_p),
    )


class _Box(ctypes.Structure):
    _fields_ = (
        ("size", ctypes.c_size_t),
        ("dims", ctypes.c_int32),
        ("is_complex", ctypes.c_int32),
        ("element_bytes", ctypes.c_int32),
        ("shape", _Triple),
        ("start", _Triple),
        ("count", _Triple),
        ("stride", _Triple),
        ("bytes", ctypes.c_int64),
    )


class _Info(ctypes.Structure):
    _fields_ = (
        ("size", ctypes.c_size_t),
        ("problem", ctypes.c_char_p),
        ("grid", ctypes.c_int32 * 2),
        ("transport", ctypes.c_int),
        ("exchanges", ctypes.c_int32),
        ("counts", ctypes.c_int64 * 5),
    )


class _Profile(ctypes.Structure):
    _fields_ = (
        ("size", ctypes.c_size_t),
        ("id", ctypes.c_char * 32),
        ("rest", ctypes.c_char * 984),
    )


class _Buffer(ctypes.Structure):
    _fields_ = (("handle", ctypes.c_void_p), ("offset", ctypes.c_int64), ("bytes", ctypes.c_int64))


@functools.cache
def _library() -> ctypes.CDLL:
    """It binds to the libfftgen that `_native` has loaded, and so shares its devices."""
    return ctypes.CDLL("libfftgen-mpi.so.0")


def _call(name: str, *arguments: object) -> None:
    _native.check(getattr(_library(), name)(*arguments))


def _choice(name: str, value: str, choices: object) -> int:
    check_choice(name, value, choices)
    return get_args(choices).index(value)


def _count(name: str, value: int) -> int:
    """ctypes would cut a larger one short in silence."""
    if not 0 <= operator.index(value) < 2**31:
        raise ValueError(f"{name} is {value}, and must be from 0 to 2^31 - 1")
    return value


@contextmanager
def _together(communicator: MPI.Comm) -> Iterator[None]:
    """Raises on every rank what the lowest failing one raised in the block."""
    failure: Exception | None = None
    try:
        yield
    except Exception as error:  # noqa: BLE001
        failure = error
    size = communicator.Get_size()
    first = communicator.allreduce(size if failure is None else communicator.Get_rank(), MPI.MIN)
    if first < size:
        kinds = (ValueError, TypeError, MemoryError, OSError)
        own = next((kind for kind in kinds if isinstance(failure, kind)), RuntimeError)
        kind, text = communicator.bcast((own, str(failure)), first)
        raise kind(f"rank {first}: {text}") from failure


def _open_device(communicator: MPI.Comm, name: str | None) -> _devices.Device:
    """The package's own handle on the device that libfftgen-mpi picks for this rank."""
    opened = ctypes.c_void_p()
    profile = _Profile(ctypes.sizeof(_Profile))
    handle = _Communicator(MPI._handleof(communicator))
    _call("fftgen_mpi_device_open", handle, name and name.encode(), ctypes.byref(opened))
    try:
        with _together(communicator):
            _call("fftgen_device_profile", opened, ctypes.byref(profile))
            return _devices.device(profile.id.decode())
    finally:
        _library().fftgen_device_close(opened)


class Box(NamedTuple):
    """This rank's part of the input or the output: `whole[box.slices]` has `box.shape`."""

    global_shape: tuple[int, ...]
    start: tuple[int, ...]
    shape: tuple[int, ...]
    dtype: str

    @property
    def slices(self) -> tuple[slice, ...]:
        return tuple(slice(at, at + n) for at, n in zip(self.start, self.shape, strict=True))


def _box_of(box: _Box) -> Box:
    scalar = "f32" if box.element_bytes == 4 * (1 + box.is_complex) else "f64"
    shape, start, count = (tuple(each[: box.dims]) for each in (box.shape, box.start, box.count))
    return Box(shape, start, count, dtype_of(scalar, bool(box.is_complex)))


class Plan:
    """A distributed transform, such as `Plan("r2c f64 512x512x512", MPI.COMM_WORLD)`.

    `device` is "cuda" or "opencl", with an optional ":INDEX"; without one, the ranks of a node
    take its GPUs in turn. The other options are those of fftgen-mpi.h, where 0 leaves the choice
    to the library. Close a plan, or use it in a `with`: collecting garbage is not collective.
    """

    def __init__(
        self,
        problem: str,
        communicator: MPI.Comm,
        *,
        device: str | None = None,
        grid: tuple[int, int] = (0, 0),
        order: Order = "natural",
        transport: Transport = "automatic",
        chunks: int = 0,
        message_limit: int = 0,
    ) -> None:
        if not isinstance(communicator, MPI.Intracomm) or communicator == MPI.COMM_NULL:
            raise TypeError(f"a plan needs an mpi4py intracommunicator, not {communicator!r}")
        self._plan = ctypes.c_void_p()
        self._communicator = communicator.Dup()
        try:
            with _together(self._communicator):
                _library()
                if not isinstance(problem, str) or not isinstance(device, str | None):
                    raise TypeError("the problem and the device are given as text")
                rows, columns = (_count("the grid", each) for each in grid)
                options = _Options(
                    ctypes.sizeof(_Options),
                    (rows, columns),
                    _choice("order", order, Order),
                    _choice("transport", transport, Transport),
                    _count("chunks", chunks),
                    _count("message_limit", message_limit),
                )
                words = problem.encode()
            self.device = _open_device(self._communicator, device)
            self._create(words, options)
        except Exception:
            self.close()
            raise

    def _create(self, words: bytes, options: _Options) -> None:
        _call(
            "fftgen_mpi_plan_create",
            _Communicator(MPI._handleof(self._communicator)),
            ctypes.c_void_p(self.device.address),
            words,
            ctypes.byref(options),
            ctypes.byref(self._plan),
        )
        info = _Info(ctypes.sizeof(_Info))
        source, target = _Box(ctypes.sizeof(_Box)), _Box(ctypes.sizeof(_Box))
        _call("fftgen_mpi_plan_info", self._plan, ctypes.byref(info))
        _call("fftgen_mpi_plan_boxes", self._plan, ctypes.byref(source), ctypes.byref(target))
        self.problem: str = info.problem.decode()
        self.grid: tuple[int, int] = (info.grid[0], info.grid[1])
        self.transport: Transport = get_args(Transport)[info.transport]
        self.input = _box_of(source)
        self.output = _box_of(target)
        self._room: int = target.bytes // target.element_bytes
        if signature(self.problem).in_place:
            raise ValueError("a call returns a new array, so the problem cannot be in-place")

    def _prepare(self, x: object) -> tuple[Place, Array, Array]:
        place, array = locate(x, self.device)
        form = place.form(array)
        if place.capture():
            raise RuntimeError("a distributed transform waits for MPI, so no graph can capture it")
        if place.device.id != self.device.id:
            raise ValueError(f"the array is on {place.device.id}, not on {self.device.id}")
        if form.shape != self.input.shape:
            raise ValueError(f"the array has the shape {form.shape}, not {self.input.shape}")
        if form.is_complex and not self.input.dtype.startswith("complex"):
            raise TypeError(f"the input must be real, not {form.dtype}")
        source = place.dense(array, self.input.dtype)
        room = math.prod(self.output.shape) if place.is_host else self._room
        target = place.empty(dense_form(self.output.dtype, (room,)))
        place.wait()
        return place, source, target

    def __call__(self, x: object) -> Array:
        """Transforms this rank's box, a NumPy, CuPy or PyTorch array, into a new one of its kind."""
        if not self._plan:
            raise ValueError("the plan is closed")
        with _together(self._communicator):
            place, source, target = self._prepare(x)
            addresses = [place.address(source), place.address(target)]
            on_host = place.is_host
        if self._communicator.allreduce(int(on_host)) not in (0, self._communicator.Get_size()):
            raise ValueError("some ranks have host arrays, and others have device arrays")
        if on_host:
            _call("fftgen_mpi_execute_host", self._plan, *map(ctypes.c_void_p, addresses))
        else:
            _call("fftgen_mpi_execute", self._plan, *(_Buffer(each) for each in addresses))
        return place.restore(target[: math.prod(self.output.shape)].reshape(self.output.shape))

    def close(self) -> None:
        if self._plan:
            _library().fftgen_mpi_plan_destroy(self._plan)
            self._plan = ctypes.c_void_p()
        if self._communicator != MPI.COMM_NULL and not MPI.Is_finalized():
            self._communicator.Free()

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "making a distributed plan is collective, so it cannot be pickled or copied"
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
