"""The entry point of `torch.compile(model, backend="fftgen")`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from torch.fx import GraphModule


def backend(
    module: GraphModule,
    inputs: Sequence[Any],
    *,
    mode: str | None = None,
    options: Mapping[str, Any] | None = None,
) -> Callable[..., Any]:
    """Fuses the work around each transform into it, and hands the rest to Inductor.

    The option "report" is a function, such as `print`, that gets a line for each transform. The
    mode and all other options are Inductor's.
    """
    from ._compiler.backend import compile_graph  # Inductor takes seconds to import

    return compile_graph(module, inputs, mode, options or {})
