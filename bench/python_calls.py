"""Measures fftgen.fft on PyTorch's CUDA tensors, and fails if it misses either of its aims.

Small: the host time of a cached call is at most that of torch.fft.
Large: a call takes the device as long as the C library's own benchmark of the same problem.
"""

import importlib
import math
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import fftgen

HOST_RATIO = 1.0
DEVICE_RATIO = 1.05
INPUT_BYTES = 512 << 20

# A function, its input's type, and the shape: whole for the small, and of one item for the large.
SMALL = [
    ("fft", "complex64", (64,)),
    ("fft", "complex64", (16, 1024)),
    ("rfft", "float32", (8, 400)),
    ("fft2", "complex64", (64, 64)),
]
LARGE = [
    ("fft", "complex64", (2048,)),
    ("fft", "complex64", (65536,)),
    ("ifft", "complex64", (65536,)),
    ("fft", "complex64", (10007,)),
    ("fft", "complex128", (1 << 20,)),
    ("rfft", "float32", (4096,)),
    ("fft2", "complex64", (1024, 1024)),
]

torch: Any = importlib.import_module("torch")
Call = Callable[[], object]


def host_seconds(call: Call, calls: int = 200) -> float:
    """Too few calls to fill the driver's queue, so that the host never waits for the device."""
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(calls):
        call()
    return (time.perf_counter() - start) / calls


def device_seconds(call: Call, calls: int = 15) -> float:
    events = [torch.cuda.Event(enable_timing=True) for _ in range(calls + 1)]
    for _ in range(3):
        call()
    for event in events:
        call()
        event.record()
    torch.cuda.synchronize()
    pairs = pairwise(events)
    return float(statistics.median(start.elapsed_time(end) for start, end in pairs)) / 1e3


def both_calls(name: str, dtype: str, shape: tuple[int, ...]) -> tuple[Call, Call]:
    """Ours and PyTorch's, which have been run once and found to agree."""
    x = torch.randn(shape, dtype=getattr(torch, dtype), device="cuda")
    ours, theirs = (partial(getattr(module, name), x) for module in (fftgen.fft, torch.fft))
    expected = theirs()
    if not (ours() - expected).norm() <= 1e-5 * expected.norm():
        sys.exit(f"{name} of {dtype} {shape} differs from PyTorch's")
    return ours, theirs


def measure_small(name: str, dtype: str, shape: tuple[int, ...]) -> bool:
    calls = both_calls(name, dtype, shape)
    rounds = [[host_seconds(call) for call in calls] for _ in range(25)]
    ours, theirs = (statistics.median(column) * 1e6 for column in zip(*rounds, strict=True))
    print(f"| `{name}` | {dtype} {shape} | {ours:.1f} | {theirs:.1f} | {ours / theirs:.2f} |")
    return bool(ours <= HOST_RATIO * theirs)


def measure_large(name: str, dtype: str, shape: tuple[int, ...]) -> bool:
    items = INPUT_BYTES // (math.prod(shape) * getattr(torch, dtype).itemsize)
    fftgen.cache.clear()
    ours, theirs = (device_seconds(call) * 1e3 for call in both_calls(name, dtype, (items, *shape)))
    words = fftgen.cache.plans()[0].problem.split()
    problem = " ".join(f"batch={items}" if word.startswith("batch=") else word for word in words)
    in_c = fftgen.bench(problem, "cuda", peers="none").seconds * 1e3
    print(f"| `{problem}` | {ours:.3f} | {in_c:.3f} | {ours / in_c:.2f} | {theirs:.3f} |")
    return ours <= DEVICE_RATIO * in_c


def main() -> None:
    if not torch.cuda.is_available():
        sys.exit("PyTorch finds no CUDA device")
    fftgen.set_kernels("specialised")  # as the C library's benchmark has
    print(f"{fftgen.device('cuda').name}, PyTorch {torch.__version__}\n")
    print("| call | input | host µs | torch.fft's | ratio |\n| --- | --- | --- | --- | --- |")
    met = [measure_small(*row) for row in SMALL]
    print("\n| problem | device ms | in C | ratio | torch.fft's |\n| --- | --- | --- | --- | --- |")
    met += [measure_large(*row) for row in LARGE]
    if not all(met):
        sys.exit(f"{met.count(False)} of {len(met)} rows miss their aim")


if __name__ == "__main__":
    main()
