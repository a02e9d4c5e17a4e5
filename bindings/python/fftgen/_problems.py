"""Writing a problem's batch and strides from the dimensions of two arrays."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ._forms import SCALARS, Form

MOST_DIMENSIONS = 8  # of a problem: its batch's and its axes


class Dimension(NamedTuple):
    extent: int
    source: int  # the strides
    target: int


def joined(numbers: Iterable[object], separator: str = "x") -> str:
    return separator.join(map(str, numbers))


def power_of_two_within(number: int) -> int:
    """The greatest that is at most `number`, and 1 for 0."""
    return 1 << max(number.bit_length() - 1, 0)


def batch_of(source: Form, target: Form, dimensions: Iterable[int]) -> list[Dimension]:
    """The fewest dimensions that visit the same items in the same order."""
    batch: list[Dimension] = []
    for d in dimensions:
        inner = Dimension(target.shape[d], source.strides[d], target.strides[d])
        if inner.extent == 1:
            continue
        spans = (inner.source * inner.extent, inner.target * inner.extent)
        if batch and (batch[-1].source, batch[-1].target) == spans:
            inner = inner._replace(extent=inner.extent * batch.pop().extent)
        batch.append(inner)
    return batch


def layout_words(
    source: Form, target: Form, batch: Sequence[Dimension], axes: Sequence[int], is_exact: bool
) -> tuple[str, int]:
    """The words for the batch and the strides, and the outermost count to launch with.

    The text has that count rounded down to a power of two, unless `is_exact` or the strides depend
    on it, so that arrays that differ only in it share a few plans.
    """
    if not batch:
        sizes = [math.prod(side.shape[axis] for axis in axes) for side in (source, target)]
        batch = [Dimension(1, *sizes)]
    extents, sources, targets = (list(column) for column in zip(*batch, strict=True))
    sources += [source.strides[axis] for axis in axes]
    targets += [target.strides[axis] for axis in axes]
    items = extents[0]
    if not is_exact and targets[0] >= max(targets):
        extents[0] = power_of_two_within(items)
    strides = f"in-strides={joined(sources, ',')} out-strides={joined(targets, ',')}"
    return f"batch={joined(extents)} {strides}", items


def input_words(source: Form, takes_complex: bool) -> str:
    real = " in-real" if takes_complex and not source.is_complex else ""
    return f"in-type={SCALARS[source.dtype]}{real}"


def logical_points(kind: str, lengths: Iterable[int]) -> int:
    """What a norm divides by."""
    extension = {"dct1": -1, "dst1": 1}.get(kind, 0)
    is_trigonometric = kind.startswith("d")
    return math.prod(2 * (n + extension) if is_trigonometric else n for n in lengths)


def norm_power(norm: str | None, inverse: bool) -> float:
    """The power of the logical points that scales the result."""
    if norm == "ortho":
        return -0.5
    return -1.0 if (norm or "backward") == ("backward" if inverse else "forward") else 0.0


def has_general_kernels(kind: str, inverse: bool) -> bool:
    """They take no fused function, which the Hermitian transforms need."""
    return (kind, inverse) in (("r2c", False), ("c2r", True)) or kind == "c2c"
