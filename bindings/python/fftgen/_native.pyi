"""libfftgen's calls. A device is its address, and a plan or an allocation is a capsule."""

from typing import Literal, TypeAlias

# id, name, driver, is_gpu, has_f64, memory_bytes
_Profile: TypeAlias = tuple[str, str, str, bool, bool, int]
_Integers: TypeAlias = tuple[int, ...]
_Functions: TypeAlias = tuple[tuple[str, str], ...]
# A buffer is None, a DLPack capsule, a pair of an allocation and an offset in bytes, or a pair of an
# address and the number of bytes from there on.
_Buffer: TypeAlias = object
# A value is an int, a float or a buffer.
_Extras: TypeAlias = tuple[tuple[str, object], ...]

version: str

def check(status: int, /) -> None: ...
def is_inherited() -> bool: ...
def describe_device(index: int, /) -> _Profile | None: ...
def open_device(name: str | None, /) -> tuple[int, _Profile]: ...
def close_device(device: int, /) -> None: ...
def wait(device: int, /) -> None: ...
def form(dlpack: object, /) -> tuple[str, _Integers, _Integers]: ...
def address(dlpack: object, /) -> int: ...
def create_plan(
    device: int,
    problem: str,
    bundle: str | None,
    functions: _Functions,
    schedule: str | None,
    wisdom: str | None,
    effort: int,
    budget: float,
    workspace_limit: int,
    warnings: list[str],
    /,
) -> object: ...

# problem, schedule, filter problem, retained bytes, number of extras
def plan_facts(plan: object, /) -> tuple[str, str, str | None, int, int]: ...

# name, "integer" or "real" or "buffer"; and a buffer's scalar, whether it is complex, and its shape
def plan_extra(plan: object, index: int, /) -> tuple[str, str, str, int, _Integers]: ...

# whether it is in place, is an arena, and has `batch=`; and the names of its `?`
def describe(problem: str, /) -> tuple[bool, bool, bool, tuple[str, ...]]: ...

# a convolution's, along each axis
def periods(problem: str, /) -> _Integers: ...

# scalar, whether it is complex, planes, dimensions, those of the batch, whether it has blocks
def storage(problem: str, is_output: bool, /) -> tuple[str, int, int, int, int, bool]: ...

# scalar, whether it is complex, planes, shape, strides
def layout(
    problem: str, is_output: bool, count: int, extras: _Extras, /
) -> tuple[str, int, int, _Integers, _Integers]: ...
def workspace_bytes(plan: object, count: int, extras: _Extras, /) -> int: ...
def capture(device: int, stream: int, /) -> int: ...
def graph_exists(device: int, capture: int, /) -> bool: ...
def allocate(device: int, size: int, /) -> object: ...
def transfer(place: tuple[object, int], host: int, size: int, uploads: bool, /) -> None: ...

# With no stream it runs on the device's own queue.
def execute(
    plan: object,
    stream: int | None,
    count: int,
    scale: float,
    extras: _Extras,
    workspace: _Buffer,
    source: _Buffer,
    target: _Buffer,
    source_imag: _Buffer = None,
    target_imag: _Buffer = None,
    /,
) -> None: ...

# whether the problem gets general kernels, and its schedule from wisdom
def choose(
    device: int, problem: str, functions: _Functions, kernels: int, warnings: list[str], /
) -> tuple[bool, str | None]: ...
def choose_period(device: int, problem: str, warnings: list[str], /) -> _Integers: ...

# problem, schedule, batch, error, bound, seconds, trips, the peers' trips
def measure(
    tool: Literal["check", "bench", "tune", "tune_periods"],
    device: int,
    problem: str,
    functions: _Functions,
    extras: _Extras,
    schedule: str | None,
    wisdom: str | None,
    peers: str | None,
    budget: float,
    warnings: list[str],
    /,
) -> tuple[str, str, int, float, float, float, float, dict[str, float]]: ...
