"""Running a bare graph: one that leaves Inductor nothing to compile, as a convolution's does.

Such a graph is a few launches, and the layers that PyTorch has around a compiled graph can take the
host longer than those take the device. So it runs as it is. If a plain function has only bare
graphs, they are called directly, or in training by one small `autograd.Function`.
"""

import copy
import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch._functorch._aot_autograd.schemas import OutputType
from torch._guards import TracingContext
from torch._inductor import compile_fx, config
from torch._inductor.fx_passes.post_grad import view_to_reshape
from torch.fx import Graph, GraphModule, Node
from torch.fx.graph import _BoxedCodeGen

from .direct import PLAIN_CLASSES, call_fused
from .fused import fused
from .graphs import is_tensor, value

# It takes a list of inputs and empties it, so that each is freed after its last use.
Pass = Callable[[list[Any]], Sequence[Any]]

_NEW_TENSORS = (OutputType.non_alias, OutputType.unsafe_view_alias)


def _is_left_to_pytorch(node: Node) -> bool:
    """Inductor compiles no operator that gives a complex tensor."""
    is_aten = getattr(node.target, "namespace", None) == "aten"
    is_complex = is_tensor(node) and value(node).is_complex()
    return is_aten and is_complex and not node.target._schema.is_mutable


def _is_bare(graph: Graph) -> bool:
    """Each result must be an input or a transform's, as only those are sure to have the strides
    that were traced."""
    results = graph.output_node().all_input_nodes
    return all(
        node.op in ("placeholder", "output")
        or node.target is fused
        or (node not in results and _is_left_to_pytorch(node))
        for node in graph.nodes
    )


def _as_it_is(module: GraphModule) -> Pass:
    own = GraphModule(module, copy.deepcopy(module.graph))
    view_to_reshape(own)
    for node in own.graph.find_nodes(op="call_function", target=fused):
        node.target = call_fused
    own.graph.set_codegen(_BoxedCodeGen())
    own.recompile()
    run = functools.partial(own.forward)
    vars(run)["_boxed_call"] = True
    return run


def _is_plain(traced: Any, classes: Sequence[type], records: bool) -> bool:
    """Whether it only takes tensors and gives new ones, with gradients if any input wants one.

    `traced` is what AOTAutograd has found out about it, and `classes` are those of its inputs.
    With `records`, gradients are enabled where it is called.
    """
    is_trained = records and any(each.requires_grad for each in traced.input_info)
    return (
        len(classes) == len(traced.input_info)
        and all(each in PLAIN_CLASSES for each in classes)
        and not any(each.mutates_data or each.mutates_metadata for each in traced.input_info)
        and all(each.output_type in _NEW_TENSORS for each in traced.output_info)
        and all(each.requires_grad == is_trained for each in traced.output_info)
        and traced.grad_enabled_mutation is None
        and not traced.num_tensors_saved_with_no_vc_check
    )


def _function(forward_pass: Pass, backward_pass: Pass, count: int) -> Callable[..., Any]:
    """The forward pass gives `count` results and then what it saves. The backward pass takes what
    was saved and then the results' gradients."""

    def forward(ctx: Any, *inputs: Tensor) -> tuple[Tensor, ...]:
        outputs = forward_pass(list(inputs))
        ctx.save_for_backward(*outputs[count:])
        return tuple(outputs[:count])

    def gradients_for(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        return tuple(backward_pass([*ctx.saved_tensors, *(y.contiguous() for y in gradients)]))

    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        if torch.is_grad_enabled():
            return _Underived.apply(  # type: ignore[no-any-return]
                lambda: gradients_for(ctx, *gradients), *ctx.saved_tensors, *gradients
            )
        return gradients_for(ctx, *gradients)

    methods = {each.__name__: staticmethod(each) for each in (forward, backward)}
    function: Any = type("FftgenCompiled", (torch.autograd.Function,), methods)
    apply: Callable[..., Any] = function.apply
    return apply


class _Underived(torch.autograd.Function):  # type: ignore[misc]
    """Gives gradients that refuse to be differentiated, as those of any compiled function do."""

    @staticmethod
    def forward(_: Any, compute: Callable[[], Any], *__: Tensor) -> Any:
        return compute()

    @staticmethod
    def backward(*_: Any) -> None:
        raise RuntimeError("torch.compile does not support double backward")


class Passes:
    """Compiles the forward graph of one program, and at its first gradient the backward graph."""

    def __init__(self, inputs: Sequence[Any]) -> None:
        self._classes = [type(each) for each in inputs]
        self._records = torch.is_grad_enabled()
        self._forward: Pass | None = None  # if it is bare
        self._plain: Any = None  # what AOTAutograd has traced, if the function is plain too
        self._function: Callable[..., Any] | None = None

    def compile(self, module: GraphModule, inputs: Sequence[Any], **options: Any) -> Any:
        is_inductor_needed = (
            options.get("cudagraphs")
            or config.cpp_wrapper
            or config.post_grad_custom_pre_pass
            or config.post_grad_custom_post_pass
        )
        if is_inductor_needed or not _is_bare(module.graph):
            # Inductor would take it that its forward pass has aligned the inputs that were saved.
            if self._forward:
                options["static_input_idxs"] = ()
            return compile_fx.compile_fx_inner(module, inputs, **options)
        run = _as_it_is(module)
        if options.get("is_backward"):
            self._join(run, module.graph)
            return run
        self._forward = run
        if _is_plain(traced := TracingContext.get().fw_metadata, self._classes, self._records):
            self._plain = traced
            if options.get("is_inference"):
                self._function = lambda *inputs: run(list(inputs))
        return run

    def _join(self, backward: Pass, graph: Graph) -> None:
        """AOTAutograd detaches an input that wants a gradient and gets none, so it keeps those."""
        if self._forward and self._plain:
            pairs = zip(self._plain.input_info, graph.output_node().args[0], strict=True)
            if all(each.requires_grad == (gradient is not None) for each, gradient in pairs):
                self._function = _function(self._forward, backward, len(self._plain.output_info))

    def program(self, general: Callable[..., Any]) -> Callable[..., Any]:
        """`general` is what PyTorch has made of the passes."""

        @functools.wraps(general)
        def run(*inputs: Any) -> Any:
            return (self._function or general)(*inputs)

        return run if self._plain else general
