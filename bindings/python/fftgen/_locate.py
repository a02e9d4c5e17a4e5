"""Finding the place of a caller's array."""

import sys
from typing import Any

import numpy as np

from ._autograd import plain_tensor
from ._devices import Device, device
from ._errors import UnsupportedArrayError
from ._foreign import foreign_cuda, foreign_host, library_of, refuse_tracer
from ._forms import Form, dense_form
from ._places import Place, cupy_place, host_place, torch_place
from ._types import Array

_DLPACK_HOST_TYPES = (1, 3)  # plain and pinned memory
_DLPACK_CUDA = 2


def _has_whole_strides(array: Array) -> bool:
    return not any(stride % max(array.itemsize, 1) for stride in array.strides)


def _locate_host(x: Any, on: Device | None, torch: Any = None) -> tuple[Place, Array]:
    array = np.asarray(x)
    if not (array.dtype.isnative and _has_whole_strides(array)):
        array = array.astype(array.dtype.newbyteorder("="))
    return host_place(device(on), torch), array


def _locate_tensor(torch: Any, x: Any, on: Device | None) -> tuple[Place, Array]:
    x = plain_tensor(torch, x)
    # DLPack has no way to say that a view is conjugated or negated.
    if x.is_conj() or x.is_neg():
        x = x.resolve_conj().resolve_neg()
    if x.layout is not torch.strided:
        raise UnsupportedArrayError(f"fftgen takes strided tensors, not {x.layout}")
    if x.is_cuda:
        return torch_place(torch, x.get_device()), x
    if not x.is_cpu:
        raise UnsupportedArrayError(
            f"fftgen takes tensors on the CPU or on CUDA, not on {x.device}"
        )
    if x.dtype in (torch.bfloat16, torch.complex32):  # which NumPy lacks
        x = x.to(torch.complex64 if x.is_complex() else torch.float32)
    return _locate_host(x.numpy(), on, torch)


def _locate_cupy(cupy: Any, x: Any) -> tuple[Place, Array]:
    place = cupy_place(cupy, x.device.id)
    if _has_whole_strides(x):
        return place, x
    return place, place.copy(x, dense_form(x.dtype.name, x.shape))


def _locate_foreign(x: Any, on: Device | None) -> tuple[Place, Array]:
    library = library_of(x)
    kind, index = x.__dlpack_device__()
    if kind in _DLPACK_HOST_TYPES:
        place, array = _locate_host(x if hasattr(x, "__array__") else np.from_dlpack(x), on)
        return foreign_host(place.device, library) if library else place, array
    if kind != _DLPACK_CUDA or not hasattr(x, "__array_namespace__"):
        raise UnsupportedArrayError(
            "on a GPU fftgen takes CUDA arrays of CuPy, PyTorch, or a library that follows the"
            f" array API standard, and not this {type(x)}"
        )
    place = foreign_cuda(library, x.device, index)
    form = place.form(x)
    return place, x if form.is_row_major() else place.copy(x, dense_form(form.dtype, form.shape))


def locate(x: Any, on: Device | None = None) -> tuple[Place, Array]:
    """Where `x` is transformed, and `x` as that place's array. `on` is for host arrays."""
    # A module may be absent, or half imported by another thread.
    torch = sys.modules.get("torch")
    if isinstance(x, getattr(torch, "Tensor", ())):
        return _locate_tensor(torch, x, on)
    cupy = sys.modules.get("cupy")
    if isinstance(x, getattr(cupy, "ndarray", ())):
        return _locate_cupy(cupy, x)
    if not isinstance(x, np.ndarray):
        refuse_tracer(x)
        if hasattr(x, "__dlpack_device__"):
            return _locate_foreign(x, on)
    return _locate_host(x, on)


def locate_beside(x: Any, place: Place) -> tuple[Place, Array]:
    """Locates a second operand, such as a window, which lies in `place` or on the host."""
    own, array = locate(x, place.device)
    if not own.is_host and own is not place:
        raise ValueError("the arrays belong to different devices or libraries")
    return own, array


def locate_output(out: Any, place: Place) -> tuple[Form, bool]:
    """Checks `out`. Gives its form, and whether a launch may write straight to it."""
    if not place.holds(out):
        raise TypeError("return arrays must be of ArrayType, and of the input's library")
    own, array = locate(out, place.device)
    if own is not place and not (own.is_host and place.is_host):
        raise ValueError("the output is not on the input's device")
    return place.form(array), array is out and not place.is_host
