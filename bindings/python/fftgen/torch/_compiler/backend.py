"""Inductor, with fftgen's transforms and two more passes.

1. `calls` replaces the calls of `torch.fft` and `torch.stft` in Dynamo's graph.
2. Inductor traces the forward and the backward pass into one graph of ATen operators.
3. `fusion` folds the work around each transform into it.
4. `parts` rewrites the complex work that is left on real numbers, which Inductor can compile.
5. Inductor splits the two passes, and compiles them. `direct` is how its code calls a transform,
   and `bare` runs a pass that leaves it nothing to compile.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch._inductor import compile_fx, config, list_mode_options
from torch._inductor.custom_graph_pass import CustomGraphPass
from torch._inductor.decomposition import select_decomp_table
from torch.fx import Graph, GraphModule

from ... import _native
from .bare import Passes
from .calls import replace_calls
from .fusion import fuse
from .graphs import aten
from .parts import split_complex
from .report import describe

Report = Callable[[str], object]

# Inductor would rewrite these, for complex tensors, into several nodes on the real parts.
_KEPT_WHOLE = (aten.add, aten.angle)


class _Fusion(CustomGraphPass):  # type: ignore[misc]
    def __init__(self, report: Report | None, earlier: Any) -> None:
        self._report = report
        self._earlier = earlier if isinstance(earlier, Sequence) else [earlier] * bool(earlier)

    def __call__(self, graph: Graph) -> None:
        for users_pass in self._earlier:
            users_pass(graph)
        fuse(graph)
        if self._report:
            for line in describe(graph):
                self._report(line)
        split_complex(graph)

    def uuid(self) -> str:
        """Inductor's cache is keyed by this and by the graph that the pass leaves."""
        return f"fftgen {_native.version}"

    def __deepcopy__(self, _: object) -> "_Fusion":
        return self


def compile_graph(
    module: GraphModule, inputs: Sequence[Any], mode: str | None, options: Mapping[str, Any]
) -> Callable[..., Any]:
    settings = {name.replace("-", "_"): setting for name, setting in options.items()}
    report = settings.pop("report", None)
    if report and not callable(report):
        raise TypeError(f"the option 'report' is a function such as print, not {report!r}")
    settings = {**(list_mode_options(mode) if mode else {}), **settings}
    compiled: Callable[..., Any]
    if not replace_calls(module):
        compiled = compile_fx.compile_fx(module, inputs, config_patches=settings)
        return compiled
    earlier = settings.get("joint_custom_pre_pass", config.joint_custom_pre_pass)
    settings["joint_custom_pre_pass"] = _Fusion(report, earlier)
    decompositions = {
        op: function
        for op, function in select_decomp_table().items()
        if getattr(op, "overloadpacket", op) not in _KEPT_WHOLE
    }
    passes = Passes(inputs)
    # That cache would skip the pass, and so lose its report and the guards that it adds.
    with torch._functorch.config.patch(enable_autograd_cache=False):
        compiled = compile_fx.compile_fx(
            module, inputs, passes.compile, config_patches=settings, decompositions=decompositions
        )
    return passes.program(compiled)
