"""The types that say, for a checker, that a function returns the kind of array it was given."""

from collections.abc import Callable
from typing import Any, Concatenate, Literal, ParamSpec, Protocol, TypeAlias, TypeVar, overload

from numpy.typing import ArrayLike, NDArray

# A NumPy, CuPy or PyTorch array. The last two are optional, and so cannot be named.
Array: TypeAlias = Any
Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None


class SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...


Tensor = TypeVar("Tensor", bound=SupportsDLPack)
Rest = ParamSpec("Rest")


class ArrayFunction(Protocol[Rest]):
    @overload
    def __call__(
        self, x: NDArray[Any], /, *args: Rest.args, **more: Rest.kwargs
    ) -> NDArray[Any]: ...
    @overload
    def __call__(self, x: Tensor, /, *args: Rest.args, **more: Rest.kwargs) -> Tensor: ...
    @overload
    def __call__(self, x: ArrayLike, /, *args: Rest.args, **more: Rest.kwargs) -> NDArray[Any]: ...


def keeps_kind(function: Callable[Concatenate[Array, Rest], Array]) -> ArrayFunction[Rest]:
    """Changes nothing at run time."""
    return function
