"""Prints seeded random problems of the sorts that real.txt lists, but none with one of its shapes.

usage: draw_problems.py SEED COUNT [LIST]...

Shapes in the further lists are left out too.
"""

import math
import random
import sys
from collections.abc import Callable
from pathlib import Path

MIB = 1 << 20
SMOOTH: list[int] = sorted(
    2**a * 3**b * 5**c * 7**d for a in range(24) for b in range(4) for c in range(4) for d in (0, 1)
)


class Draws:
    """Each public method draws the words of one sort of problem."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)

    def _between(self, low: float, high: float) -> float:
        return math.exp(self._random.uniform(math.log(low), math.log(high)))

    def _length(self, near: float, is_power: bool) -> int:
        if is_power:
            return 1 << round(math.log2(near))
        return min(SMOOTH, key=lambda length: abs(math.log(length / near)))

    def _words(self, kinds: str, shape: list[int], data_bytes: float, in_place: float) -> str:
        kind = self._random.choice(kinds.split(","))
        point_bytes = (8 if "f64" in kind else 4) * (2 if "c2c" in kind else 1)
        batch = max(1, round(data_bytes / point_bytes / math.prod(shape)))
        ending = " in-place" if self._random.random() < in_place else ""
        return f"{kind} {'x'.join(map(str, shape))} batch={batch}{ending}"

    def _sides(self, rank: int, low: float, high: float, powers: float) -> list[int]:
        side, is_power = self._between(low, high), self._random.random() < powers
        return [self._length(side * self._between(0.7, 1.4), is_power) for _ in range(rank)]

    def grid(self) -> str:
        kinds = "r2c f32,r2c f32,c2r f32,c2c f32,c2c f64,r2c f64"
        return self._words(kinds, self._sides(3, 40, 400, 0.25), 0, 0.4)

    def grids(self) -> str:
        shape = self._sides(3, 32, 160, 0.25)
        return self._words("r2c f32,c2c f32,c2c f64", shape, self._between(16, 400) * MIB, 0.4)

    def image(self) -> str:
        kinds = "r2c f32,r2c f32,c2r f32,c2c f32,c2c f32,r2c f64"
        return self._words(kinds, self._sides(2, 100, 4000, 0.6), 0, 0.15)

    def images(self) -> str:
        kinds = "r2c f32,r2c f32,c2r f32,c2c f32,c2c f32"
        shape = self._sides(2, 90, 1200, 0.4)
        return self._words(kinds, shape, self._between(16, 400) * MIB, 0.25)

    def signal(self) -> str:
        length = self._length(self._between(800, 5e6), self._random.random() < 0.6)
        length += 1 if self._random.random() < 0.1 else 0
        return self._words("c2c f32,c2c f32,r2c f32,c2c f64", [length], 0, 0.1)

    def signals(self) -> str:
        kinds = "c2c f32,c2c f32,r2c f32,c2r f32,c2c f64"
        shape = self._sides(1, 120, 80000, 0.65)
        return self._words(kinds, shape, self._between(0.3, 200) * MIB, 0.25)


def shape_of(line: str) -> str:
    return " ".join(line.split()[:3])


def main(seed: str, count: str, *lists: str) -> None:
    files = [Path(__file__).with_name("real.txt"), *map(Path, lists)]
    taken = {shape_of(line) for file in files for line in file.read_text().splitlines()}
    draws = Draws(int(seed))
    # The sorts come about as often as they do in real.txt.
    sorts: list[Callable[[], str]] = [draws.grid, draws.image, draws.images, draws.signal]
    sorts += [draws.signals, draws.grid, draws.images, draws.signal, draws.signals, draws.image]
    sorts += [draws.grid, draws.grids]
    for index in range(int(count)):
        draw = sorts[index % len(sorts)]
        while shape_of(words := draw()) in taken:
            pass
        taken.add(shape_of(words))
        print(words)


if __name__ == "__main__":
    main(*sys.argv[1:])
