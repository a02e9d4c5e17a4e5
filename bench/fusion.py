#!/usr/bin/env python3
"""Times the fused problems of fusion.tsv, and the same work unfused in PyTorch, on one CUDA device.

It prints a Markdown table. Both sides get the same batch, and are measured against the same copy.
"""

import argparse
import csv
import importlib
import json
import math
import shlex
import subprocess
import sys
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any

torch: Any = importlib.import_module("torch")
Step = Callable[[Any], Any]
RUNS = 9


def convolution(n: int, device: str) -> Step:
    spectrum = torch.fft.rfft(torch.rand(n, device=device), 2 * n)
    return lambda x: torch.fft.irfft(torch.fft.rfft(x, 2 * n) * spectrum)[..., :n]


def spectrogram(n: int, hop: int, device: str) -> Step:
    window = torch.hann_window(n, device=device)
    return lambda x: torch.stft(x, n, hop, window=window, return_complex=True).abs() ** 2


def magnitude(transform: Step, n: int, device: str) -> Step:
    window = torch.hann_window(n, device=device)
    return lambda x: transform(x * window).abs()


def cosine(shape: list[int], device: str) -> Step:
    """Makhoul's DCT-II along each axis in turn: reorder, transform, twiddle."""
    twiddles = {
        n: 2 * torch.exp(-0.5j * math.pi / n * torch.arange(n, device=device)) for n in shape
    }

    def last_axis(x: Any) -> Any:
        reordered = torch.cat([x[..., ::2], x[..., 1::2].flip(-1)], -1)
        return (torch.fft.fft(reordered) * twiddles[x.shape[-1]]).real

    def every_axis(x: Any) -> Any:
        for _ in shape:
            x = last_axis(x).movedim(-1, 1)
        return x.contiguous()

    return every_axis


def unfused(group: str, problem: str, batch: int, device: str) -> tuple[Step, Any]:
    """The PyTorch code for a row, and random input for it."""
    kind, _, lengths, *rest = problem.split()
    words = dict(word.split("=") for word in rest if "=" in word)
    shape = [int(length) for length in lengths.split("x")]
    transform = torch.fft.fft if kind == "c2c" else torch.fft.rfft
    steps: dict[str, Callable[[], Step]] = {
        "convolution": lambda: convolution(shape[0], device),
        "spectrogram": lambda: spectrogram(shape[0], int(words["hop"]), device),
        "magnitude": lambda: magnitude(transform, shape[0], device),
        "cosine": lambda: cosine(shape, device),
        "plain": lambda: transform,
    }
    stored = [int(words["signal"])] if "signal" in words else shape
    dtype = torch.complex64 if kind == "c2c" else torch.float32
    return steps[group](), torch.rand(batch, *stored, dtype=dtype, device=device)


def seconds(step: Step, data: Any) -> float:
    """The median by the device's clock, after a warm-up."""
    events = [torch.cuda.Event(enable_timing=True) for _ in range(RUNS + 4)]
    for event in events:
        step(data)
        event.record()
    torch.cuda.synchronize()
    times = [float(start.elapsed_time(end)) for start, end in pairwise(events[3:])]
    return median(times) / 1000


def run_fftgen(command: str, rows: Path) -> dict[str, Any]:
    """The correct results, by problem. The command reports the others itself."""
    arguments = [*shlex.split(command), "--json", "--list", str(rows)]
    lines = subprocess.run(arguments, stdout=subprocess.PIPE, check=False).stdout.splitlines()
    return {result["problem"]: result for result in map(json.loads, lines) if result["ok"]}


def cells(row: dict[str, str], results: dict[str, Any]) -> list[str]:
    """`over plain` is the time over that of the same transform with no functions."""
    problem, measure = row["problem"], row["measure"]
    ours = results.get(problem)
    plain = results.get(problem.split(" load=")[0] if measure == "over plain" else problem)
    if not ours or not plain:
        return [f"`{problem}`", measure, row["target"], "failed", "-", "-", "-", "-"]
    figure = ours["seconds"] / plain["seconds"] if measure == "over plain" else ours[measure]
    theirs = seconds(*unfused(row["class"], problem, ours["batch"], "cuda"))
    verdict = "" if not row["target"] else "met" if figure <= float(row["target"]) else "missed"
    return [
        f"`{problem}`",
        measure,
        row["target"],
        f"{figure:.2f}",
        f"{figure * theirs / ours['seconds']:.2f}",
        f"{1000 * ours['seconds']:.3f}",
        f"{ours['error']:.1e}",
        verdict,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=Path, default=Path(__file__).with_name("fusion.tsv"))
    parser.add_argument("--command", default="fftgen bench --device cuda", help="how to run fftgen")
    arguments = parser.parse_args()
    try:
        with arguments.rows.open(encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file, delimiter="\t", restval=""))
        results = run_fftgen(arguments.command, arguments.rows)
    except OSError as error:
        sys.exit(str(error))
    print("| problem | measure | target | fftgen | PyTorch | fftgen's ms | error | |")
    print("| --- " * 8 + "|")
    for row in rows:
        print(f"| {' | '.join(cells(row, results))} |", flush=True)
    sys.exit(any(row["problem"] not in results for row in rows))


if __name__ == "__main__":
    main()
