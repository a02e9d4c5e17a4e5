"""Times the signal-processing jobs beside the same jobs in PyTorch, on about 512 MiB. It prints a
Markdown table, and fails unless each is three times as fast.

A trip is the time of a copy that moves as many bytes as the job must read and write.
"""

import statistics
import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple

import torch
from torch import Tensor

import fftgen

LEAST_SPEED_UP = 3.0
TOLERANCE = 1e-4
ROUNDS = 7
CALLS = 5
POINTS = 1024
TAPS = 8


class Job(NamedTuple):
    title: str
    source: Tensor
    ours: Callable[[], Tensor]
    theirs: Callable[[], Tensor]


def inverse(signals: int, hann: Tensor) -> Job:
    hop = POINTS // 4
    x = torch.randn(signals, 2**25 // signals, device="cuda")
    spectra = fftgen.stft(x, hann, hop, pad="zeros")
    return Job(
        f"`istft`, hop {hop}, {signals} × {x.shape[1]}",
        spectra,
        lambda: fftgen.istft(spectra, "hann", hop, POINTS, pad="zeros"),
        lambda: torch.istft(spectra.transpose(1, 2), POINTS, hop, window=hann),
    )


def welch(detrends: bool, hann: Tensor) -> Job:
    x = torch.randn(16, 2**23, device="cuda")
    weights = torch.full([POINTS // 2 + 1], 2.0, device="cuda") / hann.square().sum()
    weights[[0, -1]] /= 2

    def theirs() -> Tensor:
        frames = x.unfold(-1, POINTS, POINTS // 2)
        if detrends:
            frames = frames - frames.mean(-1, keepdim=True)
        power: Tensor = torch.fft.rfft(frames * hann).abs().square()
        return power.mean(-2) * weights

    return Job(
        f"`welch`, half overlap, {'less the means' if detrends else 'no detrending'}",
        x,
        lambda: fftgen.welch(x, nperseg=POINTS, detrend="constant" if detrends else False)[1],
        theirs,
    )


def filter_bank() -> Job:
    x = torch.randint(-128, 128, (8, 2**23, 2), dtype=torch.int8, device="cuda")
    taps = torch.randn(TAPS * POINTS, device="cuda")

    def theirs() -> Tensor:
        rows = torch.view_as_complex(x.float()).view(len(x), -1, POINTS)
        frames = rows.shape[1] - TAPS + 1
        pieces = taps.view(TAPS, POINTS)
        folded = rows[:, :frames] * pieces[0]
        for tap in range(1, TAPS):
            folded.addcmul_(rows[:, tap : tap + frames], pieces[tap])
        spectra: Tensor = torch.fft.fft(folded)
        return spectra

    title = f"`channelize`, complex `i8`, {TAPS} taps"
    return Job(title, x, lambda: fftgen.channelize(x, taps, POINTS, iq="pairs"), theirs)


def jobs() -> Iterator[Job]:
    hann = torch.hann_window(POINTS, device="cuda")
    yield inverse(64, hann)
    yield inverse(1, hann)
    yield welch(False, hann)
    yield welch(True, hann)
    yield filter_bank()


def milliseconds(call: Callable[[], object]) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    call()
    start.record()
    for _ in range(CALLS):
        call()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / CALLS


def measure(job: Job) -> float:
    """Prints its row, and gives its speed-up."""
    result, expected = job.ours(), job.theirs()
    if not (result - expected).norm() <= TOLERANCE * expected.norm():
        sys.exit(f"{job.title}: the result differs from PyTorch's")
    block = torch.empty((job.source.nbytes + result.nbytes) // 8, device="cuda")
    calls = (job.theirs, job.ours, block.clone)
    rounds = [[milliseconds(call) for call in calls] for _ in range(ROUNDS)]
    theirs, ours, trip = map(statistics.median, zip(*rounds, strict=True))
    print(f"| {job.title} | {theirs:.3f} | {ours:.3f} | {theirs / ours:.1f} | {ours / trip:.2f} |")
    return float(theirs / ours)


def main() -> None:
    if not torch.cuda.is_available():
        sys.exit("PyTorch finds no CUDA device")
    torch.manual_seed(0)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}\n")
    print(f"| job, on {POINTS} points | PyTorch, ms | fftgen | times as fast | trips |")
    print("| --- " * 5 + "|")
    missed = [job.title for job in jobs() if measure(job) < LEAST_SPEED_UP]
    if missed:
        sys.exit(f"these miss their aim: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
