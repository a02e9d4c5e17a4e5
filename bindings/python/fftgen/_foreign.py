"""Arrays of any other library that speaks DLPack, such as JAX, which come back as their own kind.

Such a library says nothing of its streams, and its arrays may be immutable and always row-major.
"""

import functools
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._devices import Device
from ._errors import UnsupportedArrayError
from ._forms import Form
from ._places import Cuda, Extras, Host, Launch, Operand
from ._types import Array


def refuse_tracer(x: object) -> None:
    if isinstance(x, getattr(sys.modules.get("jax.core"), "Tracer", ())):
        raise UnsupportedArrayError(
            "fftgen's functions cannot run under jax.jit, grad or vmap. There, call jax.numpy.fft,"
            " and start the program with `fftgen exec -- python PROGRAM` to run it on fftgen"
        )


def library_of(x: Array) -> Any:
    """The module that makes such arrays, or None if it cannot be told."""
    if hasattr(x, "__array_namespace__"):
        return x.__array_namespace__()
    package = sys.modules.get(type(x).__module__.partition(".")[0])
    return package if hasattr(package, "from_dlpack") else None


class ForeignHost(Host):
    def __init__(self, on: Device, library: Any) -> None:
        super().__init__(on, None)
        self._library = library

    def restore(self, array: Array) -> Array:
        return self._library.from_dlpack(np.asarray(array, order="C"))


class ForeignCuda(Cuda):
    """Results come from the library's functions of the array API standard. Launches go to the
    device's own queue, which follows the default stream as DLPack does, and each is waited for."""

    can_assign = False

    def __init__(self, library: Any, home: Any, index: int) -> None:
        super().__init__(index)
        self._library = library
        self._home = home  # the device, as the library names it

    def holds(self, thing: object) -> bool:
        return False  # so that nothing is written to a caller's array

    def operand(self, array: Array) -> Operand:
        return array.__dlpack__()

    def _checked(self, array: Array, form: Form) -> Array:
        made = self.form(array)
        if made.dtype != form.dtype:
            raise UnsupportedArrayError(
                f"the call computes in {form.dtype}, but {self._library.__name__} gives"
                f" {made.dtype} in its place: convert the arguments to single precision"
            )
        if not made.lies_as(form):
            raise UnsupportedArrayError(f"{self._library.__name__} has no strides {form.strides}")
        return array

    def empty(self, form: Form) -> Array:
        dtype = getattr(self._library, form.dtype)
        return self._checked(self._library.empty(form.shape, dtype=dtype, device=self._home), form)

    def assign(self, target: Array, values: Array) -> None:
        raise UnsupportedArrayError(
            f"this call writes to part of an array, which {self._library.__name__} may not allow"
        )

    def copy(self, values: Array, form: Form) -> Array:
        """A form that is not row-major gets the right bytes, with its dimensions permuted."""
        library, order = self._library, tuple(form.order())
        values = library.asarray(values, dtype=getattr(library, form.dtype), device=self._home)
        values = library.broadcast_to(values, form.shape)
        if not form.is_row_major():
            values = library.permute_dims(values, order)
            form = Form(form.dtype, *(tuple(each[d] for d in order) for each in form[1:]))
        flat = library.asarray(library.reshape(values, (-1,)), copy=True)
        return self._checked(library.reshape(flat, form.shape), form)

    def receive(self, array: NDArray[Any]) -> Array:
        return self.copy(array, Form(array.dtype.name, array.shape, (1,)))

    def download(self, array: Array) -> NDArray[Any]:
        return np.asarray(array)

    def run(self, launch: Launch, extras: Extras, *planes: Operand) -> None:
        """The workspace is held until the launch is done, as the library would reuse it at once."""
        plan, items, scale, late, needed, _, _ = launch
        workspace = needed and self.operand(self.empty(needed))
        _native.execute(plan, None, items, scale, late + extras, workspace, *planes)
        _native.wait(self.device.address)


foreign_host = functools.cache(ForeignHost)
foreign_cuda = functools.cache(ForeignCuda)
