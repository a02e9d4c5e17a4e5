"""Trains a small model of long convolutions twice, and shows that the losses agree.

The model is written with torch.fft, and knows nothing of fftgen. One copy runs eagerly, and the
other is compiled with backend="fftgen". It learns to undo an echo.

    python examples/training.py --steps 100
"""

import argparse
import copy
import sys

import torch
from torch import Tensor, nn

CHANNELS = 8
BATCH = 4
TOLERANCE = 1e-3


class LongConvolution(nn.Module):  # type: ignore[misc]
    """A causal filter for each channel, which is as long as the sequence."""

    def __init__(self, length: int) -> None:
        super().__init__()
        self.taps = nn.Parameter(torch.randn(CHANNELS, length) / length)

    def forward(self, x: Tensor) -> Tensor:
        n = x.shape[-1]
        spectrum = torch.fft.rfft(x, 2 * n) * torch.fft.rfft(self.taps, 2 * n)
        return x + torch.fft.irfft(spectrum, 2 * n)[..., :n]


def train(model: nn.Module, steps: int, length: int, device: str) -> list[float]:
    generator = torch.Generator().manual_seed(1)
    optimiser = torch.optim.SGD(model.parameters(), lr=0.2)
    delay = length // 4
    losses = []
    for _ in range(steps):
        clean = torch.randn(BATCH, CHANNELS, length, generator=generator).to(device)
        echo = nn.functional.pad(clean[..., :-delay], (delay, 0))
        loss = nn.functional.mse_loss(model(clean + 0.6 * echo), clean)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return losses


def main() -> None:
    parser = argparse.ArgumentParser(description="Trains one model with and without fftgen.")
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--length", type=int, default=1024, help="of a sequence")
    arguments = parser.parse_args()
    if arguments.steps < 1 or arguments.length < 4:
        parser.error("it needs at least 1 step, and a length of at least 4")
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.manual_seed(0)
    layers = [
        LongConvolution(arguments.length),
        nn.PReLU(init=1),
        LongConvolution(arguments.length),
    ]
    model = nn.Sequential(*layers).to(device)
    compiled = torch.compile(copy.deepcopy(model), backend="fftgen", options={"report": print})
    eager, ours = (
        train(each, arguments.steps, arguments.length, device) for each in (model, compiled)
    )
    print("\nstep     eager    fftgen")
    for step in range(0, arguments.steps, max(arguments.steps // 10, 1)):
        print(f"{step:4}  {eager[step]:.6f}  {ours[step]:.6f}")
    difference = max(abs(a - b) / a for a, b in zip(eager, ours, strict=True))
    if not difference <= TOLERANCE:
        sys.exit(f"The losses differ by up to {difference:.1e} of their size.")
    print(f"The losses agree within {difference:.1e} of their size.")


if __name__ == "__main__":
    main()
