"""Having compiled code call the kernel of `fftgen::fused` directly.

The way through PyTorch's dispatcher takes the host about as long as the launch. The direct call has
the operator's arguments and is found by name, so the code stays valid in Inductor's cache on disk.
"""

from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn
from torch._inductor import ir, lowering
from torch._inductor.select_algorithm import extern_kernels
from torch._inductor.virtualized import V

from .fused import fused, run_fused

PLAIN_CLASSES = (Tensor, nn.Parameter)


def call_fused(x: Tensor, operands: Sequence[Tensor], sizes: Sequence[int], text: str) -> Tensor:
    """A gradient may be a lazy conjugate or a wrapper, unknown to the graph. Those need the
    dispatcher."""
    for each in (x, *operands):
        if type(each) not in PLAIN_CLASSES or each.is_conj() or each.is_neg():
            return fused(x, operands, sizes, text)
    return run_fused(x, operands, sizes, text)


class _Call(ir.FallbackKernel):  # type: ignore[misc]
    def get_kernel_name(self) -> Any:
        return super().get_kernel_name() if V.graph.cpp_wrapper else "extern_kernels.fftgen_fused"


def _lower(*arguments: Any) -> Any:
    return ir.TensorBox.create(_Call.create(fused, *arguments))


extern_kernels.fftgen_fused = call_fused
lowering.add_needs_realized_inputs(fused)
lowering.register_lowering(fused, type_promotion_kind=None)(_lower)
