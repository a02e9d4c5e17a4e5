"""The operator `fftgen::convolve`. Both its adjoints are the same operator with other arguments."""

from collections.abc import Sequence
from typing import Any, NamedTuple, get_args

import torch
from torch import Tensor

from .. import _native
from .._cache import cache
from .._forms import dtype_of
from .._problems import joined
from .._signal import filters
from ._derivatives import Input
from ._launches import run
from ._library import (
    check_same_device,
    define,
    hidden_from_dynamo,
    register_batching,
    register_derivatives,
)
from ._recipes import Recipe, Side, Size, Window, leading, side_lengths
from ._stepwise import laid_out
from ._tensors import arithmetic_type, name_of, new_dense, precision_of


class Convolve(NamedTuple):
    """The operator's arguments after the signal x and the filter h. The two have one rank, and are
    both real or both complex. Along each of `dims`, with its `shift`, point o of the result is

        conv: the sum over j of h[j] * x[o + shift - j]
        corr: the sum over j of conj(h[j]) * x[o - shift + j]
    """

    kind: str
    dims: Sequence[int]
    shifts: Sequence[Size]
    counts: Sequence[Size]  # of the result's points
    is_circular: bool  # then the shifts are 0, and the period is the longest of the three
    dtype: torch.dtype

    def back_to(self, kind: str, given: Input, dtype: torch.dtype) -> "Convolve":
        counts = [given.shape[dim] for dim in self.dims]
        return self._replace(kind=kind, counts=counts, dtype=dtype)

    def result_shape(self, x: Sequence[Size], taps: Sequence[Size]) -> list[Size]:
        counts = dict(zip(self.dims, self.counts, strict=True))
        shape = []
        for dim, (n, m) in enumerate(zip(x, taps, strict=True)):
            if not (dim in counts or n == 1 or m == 1 or n == m):
                raise RuntimeError(f"{n} signals and {m} filters do not broadcast along dim {dim}")
            shape.append(counts.get(dim, m if dim not in counts and n == 1 else n))
        return shape


def shift_and_count(kind: str, mode: str, n: Size, m: Size) -> tuple[Size, Size]:
    """What a mode means along an axis with n samples and m taps."""
    if mode == "circular":
        return 0, n
    if mode == "valid":
        start, count = (m - 1, n - m + 1) if n >= m else (n - 1, m - n + 1)
    else:
        start, count = (m - 1) // 2 if mode == "same" else 0, n + m - 1 if mode == "full" else n
    return start if kind == "conv" else m - 1 - start, count


def _period(call: Convolve, n: int, m: int, shift: int, count: int) -> int:
    if call.is_circular:
        return max(n, m, count)
    shifted, other = (count, n) if call.kind == "conv" else (n, count)
    least = max(shift + shifted, other + m - 1 - shift, other, m)  # to stay clear of wrapping round
    return _native.periods(f"conv {least} filter=1 in-place")[0]


@cache.memoize
def _recipes(
    call: Convolve, shape: Sequence[int], taps: Sequence[int], precision: str
) -> tuple[Recipe, Recipe]:
    """For the filter's spectrum, and for the convolution in one period."""
    dims = tuple(call.dims)
    samples, widths = ([each[dim] for dim in dims] for each in (shape, taps))
    axes = list(zip(samples, widths, call.shifts, call.counts, strict=True))
    periods = tuple(_period(call, *axis) for axis in axes)
    kind = "c2c" if call.dtype.is_complex else "r2c"
    bins = Side(leading(side_lengths(kind, periods, is_output=True)))
    order = (*(dim for dim in range(len(shape)) if dim not in dims), *dims)
    taps_side, spectrum_type = Side(leading(widths)), dtype_of(precision, True)
    spectrum = Recipe(
        kind, False, precision, dims, periods, taps_side, bins, spectrum_type, order=order
    )
    if call.kind == "conv":
        load, store = leading(samples), tuple(Window(s, s + count) for _, _, s, count in axes)
    else:
        load, store = tuple(Window(s, s + n) for n, _, s, _ in axes), leading(call.counts)
    dtype = name_of(call.dtype)
    return spectrum, Recipe(
        call.kind, False, precision, dims, periods, Side(load), Side(store), dtype
    )


def _starts_in_full(call: Convolve, widths: Sequence[int]) -> list[int]:
    """Where the result begins in that of the mode "full"."""
    pairs = zip(call.shifts, widths, strict=True)
    return [shift if call.kind == "conv" else m - 1 - shift for shift, m in pairs]


@cache.memoize
def _mode_by_blocks(
    call: Convolve, shape: Sequence[int], taps: Sequence[int]
) -> filters.Mode | None:
    """If the signal is so much longer than the filter that overlap-save pays, a mode for that."""
    sizes = [(shape[dim], taps[dim]) for dim in call.dims]
    samples, widths = zip(*sizes, strict=True)
    periods = _native.periods(f"conv {joined(samples)} filter={joined(widths)}")
    if all(period >= n for period, n in zip(periods, samples, strict=True)):
        return None
    wanted = list(zip(call.shifts, call.counts, strict=True))
    if call.is_circular:
        return "circular" if tuple(call.counts) == samples else None
    mode: filters.Mode
    for mode in get_args(filters.Mode):
        if mode != "circular" and wanted == [shift_and_count(call.kind, mode, *s) for s in sizes]:
            return mode if mode != "valid" or all(n >= m for n, m in sizes) else "full"
    ranges = zip(_starts_in_full(call, widths), call.counts, sizes, strict=True)
    return "full" if all(0 <= start < n + m - count for start, count, (n, m) in ranges) else None


def _by_blocks(
    call: Convolve, mode: filters.Mode, x: Tensor, taps: Tensor, precision: str
) -> Tensor:
    dtype = arithmetic_type(precision, call.dtype.is_complex)
    values = filters.filter_once(call.kind, x.detach(), taps.detach().to(dtype), mode, call.dims)
    if mode == "full":
        starts = _starts_in_full(call, [taps.shape[dim] for dim in call.dims])
        for dim, start, count in zip(call.dims, starts, call.counts, strict=True):
            values = values.narrow(dim, start, count)
    return laid_out(values, call.dtype, ())


def _run(x: Tensor, taps: Tensor, *rest: Any) -> Tensor:
    check_same_device(x, taps, "filter")
    call = Convolve._make(tuple(each) if isinstance(each, list) else each for each in rest)
    precision = precision_of(x.dtype, taps.dtype, call.dtype)
    shape = call.result_shape(x.shape, taps.shape)
    if not (x.numel() and taps.numel()):
        return _fake(x, taps, *rest).zero_()
    if mode := _mode_by_blocks(call, x.shape, taps.shape):
        return _by_blocks(call, mode, x, taps, precision)
    spectrum, convolution = _recipes(call, x.shape, taps.shape, precision)
    x = x.expand([-1 if dim in call.dims else size for dim, size in enumerate(shape)])
    return run(convolution, x, [run(spectrum, taps)])


def _fake(x: Tensor, taps: Tensor, *rest: Any) -> Tensor:
    check_same_device(x, taps, "filter")
    call = Convolve(*rest)
    return new_dense(x, call.result_shape(x.shape, taps.shape), call.dtype, ())


def _gradient(call: Convolve, kind: str, x: Tensor, taps: Tensor, given: Input) -> Tensor:
    """Where an input was broadcast its gradient is a sum, which is rounded only at the end."""
    back = call.back_to(kind, given, given.dtype)
    if back.result_shape(x.shape, taps.shape) == list(given.shape):
        return convolve(x, taps, *back)
    exact = arithmetic_type(precision_of(x.dtype, taps.dtype, given.dtype), given.dtype.is_complex)
    return convolve(x, taps, *back._replace(dtype=exact)).sum_to_size(given.shape).to(given.dtype)


def _adjoints(
    gradient: Tensor, x: Input, taps: Input, *rest: Any
) -> tuple[Tensor | None, Tensor | None]:
    call = Convolve(*rest)
    is_conv = call.kind == "conv"
    for_x = for_taps = None
    # This one first, so that its large temporaries are gone before the other result is made.
    if taps.wants_gradient:
        signal, other = (gradient, x.values) if is_conv else (x.values, gradient)
        for_taps = _gradient(call, "corr", signal, other, taps)
    if x.wants_gradient:
        for_x = _gradient(call, "corr" if is_conv else "conv", gradient, taps.values, x)
    return for_x, for_taps


def _batched(x: Tensor, taps: Tensor, *rest: Any) -> Tensor:
    call = Convolve(*rest)
    return convolve(x, taps, *call._replace(dims=[dim + 1 for dim in call.dims]))


convolve = define(
    "convolve(Tensor x, Tensor taps, str kind, int[] dims, SymInt[] shifts, SymInt[] counts,"
    " bool is_circular, ScalarType dtype) -> Tensor",
    hidden_from_dynamo(_run),
    _fake,
)
register_derivatives(convolve, _adjoints)
register_batching(convolve, _batched)
