"""Times whole jobs that are written plainly with torch.fft: eager, under Inductor, and under
fftgen's backend. It prints a Markdown table, and fails if it misses one of its aims.

Jobs: the backend is twice as fast as eager PyTorch in geometric mean, and always beats Inductor.
Training steps: it has each one's own speed-up over eager PyTorch, and takes no more memory.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, fft

from fftgen.torch import backend

MEAN_SPEED_UP = 2.0
TOLERANCE = 1e-4
ROUNDS = 9
CALLS = 20


def split_step(psi: Tensor, potential: Tensor, kinetic: Tensor) -> Tensor:
    """Of the Gross-Pitaevskii equation, with a time step of 0.01."""
    psi = psi * torch.exp(-0.005j * (potential + 10 * psi.abs() ** 2))
    psi = fft.ifftn(kinetic * fft.fftn(psi))
    return psi * torch.exp(-0.005j * (potential + 10 * psi.abs() ** 2))


def spectral_layer(x: Tensor, low: Tensor, high: Tensor) -> Tensor:
    """Of a Fourier neural operator. The weights are [in, out, modes, modes]."""
    rows, columns = low.shape[2:]
    spectrum = fft.rfft2(x)
    out = torch.zeros(*x.shape[:-1], x.shape[-1] // 2 + 1, dtype=spectrum.dtype, device=x.device)
    mix = partial(torch.einsum, "bixy,ioxy->boxy")
    out[:, :, :rows, :columns] = mix(spectrum[:, :, :rows, :columns], low)
    out[:, :, -rows:, :columns] = mix(spectrum[:, :, -rows:, :columns], high)
    return fft.irfft2(out, s=x.shape[-2:])


def causal_convolution(x: Tensor, taps: Tensor) -> Tensor:
    n = x.shape[-1]
    return fft.irfft(fft.rfft(x, 2 * n) * fft.rfft(taps, 2 * n), 2 * n)[..., :n]


def phase_correlation(a: Tensor, b: Tensor) -> Tensor:
    cross = fft.rfft2(a) * fft.rfft2(b).conj()
    return fft.irfft2(cross / (cross.abs() + 1e-8), s=a.shape)


def root_sum_of_squares(coils: Tensor) -> Tensor:
    """The image from centred MRI data."""
    images = fft.fftshift(fft.ifft2(fft.ifftshift(coils, (-2, -1)), norm="ortho"), (-2, -1))
    return images.abs().square().sum(0).sqrt()


class Job(NamedTuple):
    title: str
    function: Callable[..., Tensor]
    inputs: Sequence[tuple[torch.dtype, tuple[int, ...]]]
    training_aim: float = 0  # the speed-up, if it is a forward and a backward pass


REAL, COMPLEX = torch.float32, torch.complex64
GRID = (256, 256, 256)
LAYER = [(REAL, (20, 32, 64, 64)), (COMPLEX, (32, 32, 12, 12)), (COMPLEX, (32, 32, 12, 12))]
SEQUENCES = [(REAL, (4, 768, 8192)), (REAL, (768, 8192))]
JOBS = [
    Job("a split step, 256³", split_step, [(COMPLEX, GRID), (REAL, GRID), (COMPLEX, GRID)]),
    Job("a spectral layer, 20 × 32 × 64 × 64, 12 modes", spectral_layer, LAYER),
    Job("causal convolution, 4 × 768 × 8192", causal_convolution, SEQUENCES),
    Job("phase correlation, 2048²", phase_correlation, [(REAL, (2048, 2048))] * 2),
    Job("centred MRI, 15 coils of 640 × 368", root_sum_of_squares, [(COMPLEX, (15, 640, 368))]),
    Job("training the causal convolution", causal_convolution, SEQUENCES, training_aim=3),
    Job("training the spectral layer", spectral_layer, LAYER, training_aim=1.5),
]

Call = Callable[[], list[Tensor]]


def prepare(job: Job, mode: str) -> list[Call]:
    """Eager, Inductor's and fftgen's, which have been compiled and found to agree."""
    torch.manual_seed(0)
    inputs = [torch.randn(shape, dtype=dtype, device="cuda") for dtype, shape in job.inputs]
    if job.function is spectral_layer:
        for weights in inputs[1:]:
            weights[..., 0] = (
                0  # on CUDA, PyTorch's inverse is defined only for a real image's spectrum
            )
    gradient = torch.randn_like(inputs[0])
    for x in inputs:
        x.requires_grad_(job.training_aim > 0)

    def call(function: Callable[..., Tensor]) -> list[Tensor]:
        result = function(*inputs)
        return list(torch.autograd.grad(result, inputs, gradient)) if job.training_aim else [result]

    compiled = [
        torch.compile(job.function, backend=each, mode=mode) for each in ("inductor", backend)
    ]
    calls: list[Call] = [partial(call, function) for function in (job.function, *compiled)]
    for expected, *results in zip(*(each() for each in calls), strict=True):
        if not (results[-1] - expected).norm() <= TOLERANCE * expected.norm():
            sys.exit(f"{job.title}: the result differs from PyTorch's")
    return calls


def milliseconds(call: Call) -> float:
    """By the wall clock, so that the host's time counts where the device has to wait for it."""
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(CALLS):
        call()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / CALLS * 1e3


def peak_mebibytes(call: Call) -> float:
    """Beyond the inputs."""
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    call()
    return float(torch.cuda.max_memory_allocated() - before) / 2**20


def measure(job: Job, calls: list[Call]) -> tuple[float, bool]:
    """Prints its row. Gives its speed-up, and whether it met the aims that are its own."""
    rounds = [[milliseconds(call) for call in calls] for _ in range(ROUNDS)]
    eager, inductor, ours = map(statistics.median, zip(*rounds, strict=True))
    eager_memory, _, memory = map(peak_mebibytes, calls)
    print(
        f"| {job.title} | {eager:.3f} | {inductor:.3f} | {ours:.3f} | {eager / ours:.2f}"
        f" | {eager_memory:.0f} | {memory:.0f} |"
    )
    if job.training_aim:
        return eager / ours, eager / ours >= job.training_aim and memory <= eager_memory
    return eager / ours, ours < inductor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mode", default="default", help="of torch.compile, for both backends")
    parser.add_argument(
        "--job",
        type=int,
        action="append",
        choices=range(1, len(JOBS) + 1),
        help="a row of the table to run, counted from 1. The default is all of them",
    )
    arguments = parser.parse_args()
    if not torch.cuda.is_available():
        sys.exit("PyTorch finds no CUDA device")
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}\n")
    print("| job | eager, ms | Inductor | fftgen | times as fast | eager, MiB | fftgen |")
    print("| --- " * 7 + "|")
    missed, speed_ups = [], []
    for job in [JOBS[row - 1] for row in arguments.job] if arguments.job else JOBS:
        torch.compiler.reset()
        speed_up, is_met = measure(job, prepare(job, arguments.mode))
        speed_ups += [] if job.training_aim else [speed_up]
        missed += [] if is_met else [job.title]
    if not arguments.job:
        mean = statistics.geometric_mean(speed_ups)
        print(f"\nThe geometric mean of the jobs is {mean:.2f} times as fast.")
        missed += [] if mean >= MEAN_SPEED_UP else ["the mean"]
    if missed:
        sys.exit(f"these miss their aims: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
