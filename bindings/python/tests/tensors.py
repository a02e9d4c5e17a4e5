"""For the tests of fftgen.torch: tensors on the GPU if there is one, and comparing them."""

import pytest

from libraries import is_interpreted

torch = pytest.importorskip("torch", reason="PyTorch is not installed")

WHERE = "cuda" if not is_interpreted() and torch.cuda.is_available() else "cpu"
MARKS = [
    pytest.mark.usefixtures("quick_kernels"),
    pytest.mark.filterwarnings(
        "error::RuntimeWarning",
        "ignore:ComplexHalf",
        "ignore:Torchinductor does not support code generation",
        "ignore::DeprecationWarning",
    ),
]


def random(*shape, dtype=torch.float32, seed=0):
    generator = torch.Generator().manual_seed(seed)
    exact = torch.complex128 if dtype.is_complex else torch.float64
    return torch.randn(shape, dtype=exact, generator=generator).to(WHERE, dtype)


def exact(x):
    return x.detach().to(torch.complex128 if x.is_complex() else torch.float64)


def assert_near(result, expected, roundoffs=30, least_size=0):
    """Within so many of the result's units of roundoff, relative to the whole."""
    assert result.shape == expected.shape
    assert result.is_complex() == expected.is_complex()
    error, size = (exact(result) - exact(expected)).norm(), exact(expected).norm()
    assert error <= roundoffs * torch.finfo(result.dtype).eps * max(size, least_size)
