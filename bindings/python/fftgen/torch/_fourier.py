"""The Fourier transforms, with the arguments of `torch.fft`."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import torch
from torch import Tensor

from ._arguments import (
    Dims,
    check_length,
    delivered,
    dims_and_lengths,
    floating,
    named,
    power_of,
    result_type,
)
from ._transform import apply

Shape = Sequence[int] | None


class OneDim(Protocol):
    def __call__(
        self,
        input: Tensor,
        n: int | None = None,
        dim: int = -1,
        norm: str | None = None,
        *,
        out: Tensor | None = None,
    ) -> Tensor: ...


class SeveralDims(Protocol):
    def __call__(
        self,
        input: Tensor,
        s: Shape = None,
        dim: Dims = ...,
        norm: str | None = None,
        *,
        out: Tensor | None = None,
    ) -> Tensor: ...


class Fourier(NamedTuple):
    """One function of `torch.fft`."""

    name: str
    kind: str
    inverse: bool
    # The backend sets these, where a result must be just as PyTorch's.
    dtype: torch.dtype | None = None
    order: tuple[int, ...] = ()

    def _run(self, x: Tensor, s: Shape, dim: Dims, norm: str | None) -> Tensor:
        name, kind, inverse, dtype, order = self
        x = floating(x, name)
        if kind == "r2c" and x.is_complex():
            raise RuntimeError(f"{name} expects a real input tensor, but got {x.dtype}")
        dims, lengths = dims_and_lengths(x, kind, s, dim)
        power = power_of(norm, inverse)
        if dtype is None:
            dtype = result_type(x, x.dtype, is_complex=kind != "c2r")
        if dims:
            return apply(x, kind, inverse, dims, lengths, power, dtype, order=order)
        if kind != "c2c":
            raise RuntimeError(f"{name} must transform at least one axis")
        return x.to(dtype, copy=True)

    def one_dim(self) -> OneDim:
        def function(
            input: Tensor,
            n: int | None = None,
            dim: int = -1,
            norm: str | None = None,
            *,
            out: Tensor | None = None,
        ) -> Tensor:
            if n is not None:
                check_length(self.kind, n)
            return delivered(self._run(input, None if n is None else [n], [dim], norm), out)

        return named(function, self.name, "torch.fft")

    def several_dims(self) -> SeveralDims:
        default = (-2, -1) if self.name.endswith("2") else None

        def function(
            input: Tensor,
            s: Shape = None,
            dim: Dims = default,
            norm: str | None = None,
            *,
            out: Tensor | None = None,
        ) -> Tensor:
            return delivered(self._run(input, s, dim, norm), out)

        return named(function, self.name, "torch.fft")


_FAMILIES = (
    Fourier("fft", "c2c", inverse=False),
    Fourier("ifft", "c2c", inverse=True),
    Fourier("rfft", "r2c", inverse=False),
    Fourier("irfft", "c2r", inverse=True),
    Fourier("hfft", "c2r", inverse=False),
    Fourier("ihfft", "r2c", inverse=True),
)
FOURIER = {
    family.name + suffix: family._replace(name=family.name + suffix)
    for family in _FAMILIES
    for suffix in ("", "2", "n")
}
