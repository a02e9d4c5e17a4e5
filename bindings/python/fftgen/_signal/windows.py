"""A window, which a caller gives as an array, as a name, or as the length of a rectangle."""

import functools
from operator import index
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._cache import cache
from .._devices import Device
from .._forms import dtype_of
from .._locate import locate_beside
from .._places import Buffer, Operand, Place, host_place
from .._types import Array

Name: TypeAlias = str | tuple[Any, ...]  # as `scipy.signal.get_window` takes it

_KEPT_WINDOWS = 64
# Below this share of the window's greatest square, a sample's weight counts as none.
LEAST_WEIGHT = 1e-10
NOT_INVERTIBLE = "the window and hop cannot be inverted: some samples have no weight in any frame"


def is_name(window: object) -> bool:
    """A tuple is a name and its parameters, such as ("kaiser", 8)."""
    first = window[0] if isinstance(window, tuple) and window else window
    return isinstance(first, str)


@functools.lru_cache(_KEPT_WINDOWS)
def _named_values(name: Name, width: int) -> NDArray[np.float64]:
    from scipy.signal import get_window  # which takes a second, and so waits until it is needed

    return np.asarray(get_window(name, width))


def _key(name: Name, width: int | None) -> tuple[Name, int]:
    """Hashable, though a parameter may be a list, as the weights of "general_cosine" are."""
    if width is None:
        raise ValueError(f"the window {name!r} needs a length: give n")
    if isinstance(name, tuple):
        name = tuple(tuple(part) if np.ndim(part) else part for part in name)
    return name, index(width)


def values_by_name(name: Name, width: int | None) -> NDArray[np.float64]:
    return _named_values(*_key(name, width)).copy()


@cache.memoize
def _on_device(device: Device, name: Name, width: int, dtype: str) -> Buffer:
    return host_place(device, None).to_device(_named_values(name, width).astype(dtype))


class Window:
    """For frames that lie in `place`. A name needs `named_width`."""

    def __init__(self, given: Array, place: Place, named_width: int | None = None) -> None:
        self._place = place
        self._name: Name | None = None
        self.is_rectangle = isinstance(given, int | np.integer)
        if self.is_rectangle:
            self._name, self.width = "boxcar", index(given)
        elif is_name(given):
            self._name, self.width = _key(given, named_width)
        else:
            self._own, self._array = locate_beside(given, place)
            form = self._own.form(self._array)
            if len(form.shape) != 1 or form.is_complex:
                raise ValueError("a window is a real array of one dimension")
            self.width = form.shape[0]
        if self.width < 1:
            raise ValueError(f"a window needs at least one point, not {self.width}")

    def operand(self, precision: str) -> Operand:
        dtype = dtype_of(precision, False)
        if self._name:
            return _on_device(self._place.device, self._name, self.width, dtype)
        return self._place.take(self._own, self._own.dense(self._array, dtype))

    def values(self) -> NDArray[np.float64]:
        """On the host, which waits for a window that lies on a device."""
        if self._name:
            return _named_values(self._name, self.width)
        if self._own.capture():
            raise RuntimeError(
                "during a graph's capture a window on the device has no values to read: give its"
                " name, or an array on the host"
            )
        return self._own.download(self._own.dense(self._array, "float64"))


def check_invertible(values: NDArray[np.float64], hop: int) -> None:
    """Every sample must lie in some frame with a weight that is not zero."""
    squares = values * values
    weights = np.bincount(np.arange(len(values)) % hop, squares)
    if hop > len(values) or not weights.min() > LEAST_WEIGHT * squares.max():
        raise ValueError(NOT_INVERTIBLE)
