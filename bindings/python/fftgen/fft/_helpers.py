"""Frequencies, shifts and fast lengths."""

import sys
from collections.abc import Iterator, Sequence
from operator import index
from typing import Any

import numpy as np

from .._problems import power_of_two_within
from .._types import Array, keeps_kind


def _frequencies(name: str, n: int, d: float, device: Any, xp: Any) -> Array:
    function = getattr((xp or np).fft, name)
    return function(n, d=d) if device is None else function(n, d=d, device=device)


def fftfreq(n: int, d: float = 1.0, device: Any = None, *, xp: Any = None) -> Array:
    """The frequencies of `fft`'s bins, as an array of the library `xp`, by default NumPy."""
    return _frequencies("fftfreq", n, d, device, xp)


def rfftfreq(n: int, d: float = 1.0, device: Any = None, *, xp: Any = None) -> Array:
    """The frequencies of `rfft`'s bins, as an array of the library `xp`, by default NumPy."""
    return _frequencies("rfftfreq", n, d, device, xp)


def _shifted(x: Array, axes: int | Sequence[int] | None, sign: int) -> Array:
    torch: Any = sys.modules.get("torch")
    library: Any = np  # which hands CuPy's arrays on to CuPy
    if isinstance(x, getattr(torch, "Tensor", ())):
        library = torch
    elif hasattr(x, "__array_namespace__") and not isinstance(x, np.ndarray):
        library = x.__array_namespace__()
    shape = np.shape(x) if library is np else x.shape
    listed = [axes] if isinstance(axes, int | np.integer) else axes
    chosen = tuple(range(len(shape)) if listed is None else map(index, listed))
    shifts = tuple(sign * (shape[axis] // 2) for axis in chosen)
    return (
        library.roll(x, shifts, chosen)
        if library is torch
        else library.roll(x, shifts, axis=chosen)
    )


@keeps_kind
def fftshift(x: Array, axes: int | Sequence[int] | None = None) -> Array:
    """Moves frequency 0 to the centre. In a Plan, `store=fftshift` does it at no cost."""
    return _shifted(x, axes, 1)


@keeps_kind
def ifftshift(x: Array, axes: int | Sequence[int] | None = None) -> Array:
    """Undoes `fftshift`."""
    return _shifted(x, axes, -1)


def _products(primes: Sequence[int], most: int) -> Iterator[int]:
    """Every number up to `most` that has no other prime factors."""
    if not primes:
        yield 1
        return
    for product in _products(primes[1:], most):
        while product <= most:
            yield product
            product *= primes[0]


def _odd_parts(target: int, real: bool) -> Iterator[int]:
    if not 0 <= index(target) < 1 << 62:
        raise ValueError(f"Target length must be from 0 to 2**62, not {target}")
    return _products((3, 5) if real else (3, 5, 7, 11), 2 * index(target))


def next_fast_len(target: int, real: bool = False) -> int:
    """The least length from `target` on with no prime factor over 11, or over 5 if `real`."""
    lengths = []
    for odd in _odd_parts(target, real):
        doublings = ((index(target) - 1) // odd).bit_length()  # the fewest that reach the target
        lengths.append(odd << doublings)
    return min(lengths, default=0)


def prev_fast_len(target: int, real: bool = False) -> int:
    """The greatest length up to `target` with no prime factor over 11, or over 5 if `real`."""
    fitting = (odd for odd in _odd_parts(target, real) if odd <= target)
    return max((odd * power_of_two_within(index(target) // odd) for odd in fitting), default=0)
