"""The cosine and sine transforms, with SciPy's arguments, but `dim` for its axes."""

from collections.abc import Sequence
from typing import Protocol

from torch import Tensor

from ._arguments import Dims, check_length, dims_and_lengths, floating, named, power_of, result_type
from ._transform import apply

Shape = Sequence[int] | None


class OneDim(Protocol):
    def __call__(
        self,
        input: Tensor,
        type: int = 2,
        n: int | None = None,
        dim: int = -1,
        norm: str | None = None,
        orthogonalize: bool | None = None,
    ) -> Tensor: ...


class SeveralDims(Protocol):
    def __call__(
        self,
        input: Tensor,
        type: int = 2,
        s: Shape = None,
        dim: Dims = None,
        norm: str | None = None,
        orthogonalize: bool | None = None,
    ) -> Tensor: ...


def _run(
    name: str,
    x: Tensor,
    number: int,
    s: Shape,
    dim: Dims,
    norm: str | None,
    orthogonalize: bool | None,
) -> Tensor:
    if number not in (1, 2, 3, 4):
        raise ValueError(f"{name} has the types 1, 2, 3 and 4, not {number}")
    inverse = name.startswith("i")
    kind = f"{'dct' if 'dct' in name else 'dst'}{number}"
    x = floating(x, name)
    dims, lengths = dims_and_lengths(x, kind, s, dim)
    power = power_of(norm, inverse)
    dtype = result_type(x, x.dtype, x.is_complex())
    if not dims:
        return x.to(dtype, copy=True)
    is_orthogonal = norm == "ortho" if orthogonalize is None else orthogonalize
    return apply(x, kind, inverse, dims, lengths, power, dtype, edge=0.5 if is_orthogonal else 0.0)


def one_dim(name: str) -> OneDim:
    def function(
        input: Tensor,
        type: int = 2,
        n: int | None = None,
        dim: int = -1,
        norm: str | None = None,
        orthogonalize: bool | None = None,
    ) -> Tensor:
        if n is not None:
            check_length(name, n)
        return _run(name, input, type, None if n is None else [n], [dim], norm, orthogonalize)

    return named(function, name, "scipy.fft")


def several_dims(name: str) -> SeveralDims:
    def function(
        input: Tensor,
        type: int = 2,
        s: Shape = None,
        dim: Dims = None,
        norm: str | None = None,
        orthogonalize: bool | None = None,
    ) -> Tensor:
        return _run(name, input, type, s, dim, norm, orthogonalize)

    return named(function, name, "scipy.fft")
