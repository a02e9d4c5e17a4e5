"""Where arrays live: in host memory, or on a CUDA device under PyTorch or CuPy.

A place views its arrays, makes new ones, and runs launches on them. PyTorch and CuPy are never
imported here: whoever holds one of their arrays has done that.
"""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._devices import Device, device
from ._forms import SCALARS, Form, dense_form
from ._graphs import GraphMemory
from ._types import Array

# Device memory of the C library's, and the offset of an array's index 0 in it. The library frees it
# only when no stream and no graph uses it, so it may be dropped at any time.
Buffer: TypeAlias = tuple[object, int]
# What a launch takes for an array: a DLPack capsule, a Buffer, or on the host the array itself.
Operand: TypeAlias = Any
Extras: TypeAlias = tuple[tuple[str, object], ...]


class Launch(NamedTuple):
    """All of a launch that stays the same from one call to the next."""

    plan: object
    items: int  # the outermost batch count
    scale: float
    late: Extras  # the values of the problem's `?`
    workspace: Form | None
    result: Form
    in_place: bool


class Place(ABC):
    device: Device
    is_host = False
    can_assign = True  # to a part of an array

    @abstractmethod
    def holds(self, thing: object) -> bool:
        """Whether it is the kind of array that callers get from here."""

    @abstractmethod
    def operand(self, array: Array) -> Operand: ...

    @abstractmethod
    def describe(self, operand: Operand, /) -> tuple[str, tuple[int, ...], tuple[int, ...]]:
        """The fields of its Form."""

    @abstractmethod
    def address(self, array: Array) -> int: ...

    @abstractmethod
    def empty(self, form: Form) -> Array: ...

    @abstractmethod
    def upload(self, array: NDArray[Any]) -> Operand:
        """An operand with the bytes of a dense host array."""

    @abstractmethod
    def receive(self, array: NDArray[Any]) -> Array:
        """The values of a host array of one dimension. A copy goes on the current stream."""

    @abstractmethod
    def download(self, array: Array) -> NDArray[Any]:
        """An array's values on the host, which waits for them."""

    @abstractmethod
    def run(self, launch: Launch, extras: Extras, *planes: Operand) -> None:
        """`planes` are the input and the output, and then their imaginary planes or None."""

    def form(self, array: Array) -> Form:
        return Form(*self.describe(self.operand(array)))

    def take(self, own: "Place", array: Array) -> Operand:
        """The operand for a dense array that `locate_beside` found in the place `own`."""
        return self.upload(array) if own.is_host else self.operand(array)

    def loads(self, form: Form) -> bool:
        """Whether an input should be transformed as it lies."""
        return form.dtype in SCALARS

    def assign(self, target: Array, values: Array) -> None:
        target[...] = values

    def copy(self, values: Array, form: Form) -> Array:
        result = self.empty(form)
        self.assign(result, values)
        return result

    def dense(self, array: Array, dtype: str) -> Array:
        """A row-major array of this type, which is `array` itself if that is one."""
        form = self.form(array)
        if form.dtype == dtype and form.is_row_major():
            return array
        return self.copy(array, dense_form(dtype, form.shape))

    def restore(self, array: Array) -> Array:
        """The array as the kind that the caller gave."""
        return array

    def deliver(self, result: Array, out: Array) -> Array:
        """What the caller gets: `out` if there is one, which then holds the result."""
        if out is None:
            return self.restore(result)
        if out is result:
            self.mark_written(out)
        else:
            self.assign(out, self.restore(result))
        return out

    def stream(self) -> int | None:
        """Where launches would now go. None is the device's own queue."""
        return None

    def capture(self) -> int:
        """The id of the CUDA graph's capture that launches would now be part of, or 0."""
        return 0

    def wait(self) -> None:
        """Waits for the launches so far."""

    def mark_written(self, array: Array) -> None:
        """Tells the array's library that a launch wrote to it."""


class Host(Place):
    """NumPy arrays, which are copied to the device and back."""

    is_host = True

    def __init__(self, on: Device, torch: Any) -> None:
        self.device = on
        self.torch = torch  # the module, if the caller's arrays are its tensors

    def holds(self, thing: object) -> bool:
        return isinstance(thing, self.torch.Tensor if self.torch else np.ndarray)

    def operand(self, array: Array) -> Operand:
        return array

    def describe(self, operand: Operand, /) -> tuple[str, tuple[int, ...], tuple[int, ...]]:
        strides = tuple(stride // max(operand.itemsize, 1) for stride in operand.strides)
        return operand.dtype.name, operand.shape, strides

    def address(self, array: Array) -> int:
        return int(array.ctypes.data)

    def loads(self, form: Form) -> bool:
        return super().loads(form) and form.is_dense()

    def empty(self, form: Form) -> Array:
        if form.is_row_major():
            return np.empty(form.shape, form.dtype)
        first, end = form.span()
        strides = [stride * form.item_bytes for stride in form.strides]
        return np.ndarray(form.shape, form.dtype, np.empty(end - first, np.uint8), -first, strides)

    def upload(self, array: NDArray[Any]) -> Operand:
        return array

    def receive(self, array: NDArray[Any]) -> Array:
        return array

    def download(self, array: Array) -> NDArray[Any]:
        return np.asarray(array)

    def restore(self, array: Array) -> Array:
        return self.torch.from_numpy(array) if self.torch else array

    def run(self, launch: Launch, extras: Extras, *planes: Operand) -> None:
        sources, targets = planes[::2], planes[1::2]
        buffers: list[Buffer | None] = []
        for source, target in zip(sources, targets, strict=True):
            if launch.in_place:
                from_buffer = to_buffer = self._allocate_for(source, target)
            else:
                from_buffer, to_buffer = self._allocate_for(source), self._allocate_for(target)
            self._transfer(from_buffer, source, uploads=True)
            buffers += [from_buffer, to_buffer]
        staged = tuple(
            (name, self.to_device(value) if isinstance(value, np.ndarray) else value)
            for name, value in extras
        )
        self._execute(launch, staged, *buffers)
        for buffer, target in zip(buffers[1::2], targets, strict=True):
            self._transfer(buffer, target, uploads=False)

    def run_to_device(self, launch: Launch, source: NDArray[Any]) -> Buffer:
        """Transforms a host array, and leaves the result on the device, ready for any stream."""
        result = self._allocate(*launch.result.span())
        self._execute(launch, (), self.to_device(source), result)
        return result

    def to_device(self, array: NDArray[Any]) -> Buffer:
        buffer = self._allocate(*self.form(array).span())
        self._transfer(buffer, array, uploads=True)
        return buffer

    def _execute(self, launch: Launch, extras: Extras, *buffers: Buffer | None) -> None:
        """It brings a workspace and waits, so that no memory stays taken after a call."""
        plan, items, scale, late, needed, _, _ = launch
        workspace = needed and self._allocate(*needed.span())
        _native.execute(plan, None, items, scale, late + extras, workspace, *buffers)
        _native.wait(self.device.address)

    def _allocate(self, first: int, end: int) -> Buffer:
        """Memory for the bytes [first, end) around an index 0 that is aligned to 16 bytes."""
        offset = _round_up(-first, 16)
        return _native.allocate(self.device.address, _round_up(offset + end, 4)), offset

    def _allocate_for(self, *arrays: Array) -> Buffer | None:
        """One buffer that any of these fits in. A plane that is absent is None."""
        spans = [self.form(array).span() for array in arrays if array is not None]
        if not spans:
            return None
        return self._allocate(min(first for first, _ in spans), max(end for _, end in spans))

    def _transfer(self, buffer: Buffer | None, array: Array, uploads: bool) -> None:
        if buffer and array is not None:
            first, end = self.form(array).span()
            place = (buffer[0], buffer[1] + first)
            _native.transfer(place, self.address(array) + first, end - first, uploads)


def _round_up(size: int, multiple: int) -> int:
    return (size + multiple - 1) // multiple * multiple


class Cuda(Place):
    """Arrays that kernels use where they are, on their library's current stream.

    A workspace or another temporary array comes from `empty`, and is dropped as soon as its
    launch is enqueued. That is safe because the allocator hands it out again only behind the work
    on this stream, and during a capture only within the same graph.
    """

    describe = staticmethod(_native.form)

    def __init__(self, index: int) -> None:
        self.index = index
        self.device = device(f"cuda:{index}")

    def address(self, array: Array) -> int:
        return _native.address(self.operand(array))

    def capture(self) -> int:
        stream = self.stream()  # the default stream, 0, cannot be captured
        return _native.capture(self.device.address, stream) if stream else 0

    def upload(self, array: NDArray[Any]) -> Operand:
        # A captured copy would read the host's array at each replay, when it may be long gone.
        if self.capture():
            return host_place(self.device, None).to_device(array)
        return self.operand(self.receive(array.ravel("K")))

    def run(self, launch: Launch, extras: Extras, *planes: Operand) -> None:
        plan, items, scale, late, needed, _, _ = launch
        workspace = needed and self.operand(self.empty(needed))
        _native.execute(plan, self.stream(), items, scale, late + extras, workspace, *planes)


class Torch(Cuda):
    def __init__(self, torch: Any, index: int) -> None:
        super().__init__(index)
        self.torch = torch
        self._home = torch.device("cuda", index)
        # Inductor's way to a new tensor on the current device, which is several times as quick.
        self._quick_empty = getattr(torch._C._dynamo.guards, "_empty_strided_cuda", None)
        self._current_device = getattr(torch._C, "_cuda_getDevice", None)
        self._export = torch.utils.dlpack.to_dlpack
        # The public way to the stream takes as long as a launch.
        self._raw_stream: Callable[[int], int] = getattr(
            torch._C,
            "_cuda_getCurrentRawStream",
            lambda index: torch.cuda.current_stream(index).cuda_stream,
        )

    def holds(self, thing: object) -> bool:
        return isinstance(thing, self.torch.Tensor)

    def operand(self, array: Array) -> Operand:
        return self._export(array)

    def _maker(self, form: Form) -> Callable[[], Array]:
        dtype, shape, strides = getattr(self.torch, form.dtype), form.shape, form.strides
        quick, current = self._quick_empty, self._current_device

        def make() -> Array:
            if quick and current and current() == self.index:
                return quick(shape, strides, dtype)
            return self.torch.empty_strided(shape, strides, dtype=dtype, device=self._home)

        return make

    def empty(self, form: Form) -> Array:
        return self._maker(form)()

    def prepared(self, launch: Launch, source: Form) -> Callable[..., Array]:
        """`empty` and `run` for the calls that have no time to spare: a function of a tensor of this
        form and of any extras, which gives a new tensor. No stride in PyTorch is negative, so a
        tensor's bytes start at its address."""
        plan, items, scale, late, needed, form, _ = launch
        new_result, new_workspace = self._maker(form), needed and self._maker(needed)
        read, written, spare = source.span()[1], form.span()[1], needed and needed.span()[1]
        raw_stream, index = self._raw_stream, self.index

        def run(x: Array, extras: Extras = ()) -> Array:
            result = new_result()
            workspace: Array = new_workspace and new_workspace()
            _native.execute(
                plan,
                raw_stream(index),
                items,
                scale,
                late + extras,
                spare and (workspace.data_ptr(), spare),
                (x.data_ptr(), read),
                (result.data_ptr(), written),
            )
            return result

        return run

    def receive(self, array: NDArray[Any]) -> Array:
        return self.torch.from_numpy(array.copy()).to(self._home)

    def download(self, array: Array) -> NDArray[Any]:
        return np.asarray(array.cpu().numpy())

    def stream(self) -> int:
        return self._raw_stream(self.index)

    def wait(self) -> None:
        self.torch.cuda.current_stream(self.index).synchronize()

    def mark_written(self, array: Array) -> None:
        self.torch.autograd.graph.increment_version(array)


class CuPy(Cuda):
    def __init__(self, cupy: Any, index: int) -> None:
        super().__init__(index)
        self.cupy = cupy
        self._graph_memory = GraphMemory(cupy, self.device)

    def _entered(self) -> Any:
        return self.cupy.cuda.Device(self.index)

    def holds(self, thing: object) -> bool:
        return isinstance(thing, self.cupy.ndarray)

    def operand(self, array: Array) -> Operand:
        with self._entered():
            return array.__dlpack__(stream=-1)  # no ordering is needed on its own stream

    def empty(self, form: Form) -> Array:
        first, end = form.span()
        strides = tuple(stride * form.item_bytes for stride in form.strides)
        with self._entered():
            memory = self._graph_memory.allocate(end - first, self.stream(), self.capture())
            start = memory + -first if first else memory
            return self.cupy.ndarray(form.shape, form.dtype, start, strides)

    def receive(self, array: NDArray[Any]) -> Array:
        with self._entered():
            return self.cupy.asarray(array)

    def download(self, array: Array) -> NDArray[Any]:
        with self._entered():
            return np.asarray(self.cupy.asnumpy(array))

    def assign(self, target: Array, values: Array) -> None:
        with self._entered():
            target[...] = values

    def stream(self) -> int:
        return int(self.cupy.cuda.get_current_stream(self.index).ptr)

    def wait(self) -> None:
        with self._entered():
            self.cupy.cuda.get_current_stream().synchronize()


host_place = functools.cache(Host)
torch_place = functools.cache(Torch)
cupy_place = functools.cache(CuPy)
