#!/usr/bin/env python3
"""Plots the table that `bench/replays` or `bench/tuning cold` prints, as SVG on standard output.

Each problem gets a row, with a mark for each library on a logarithmic axis.
"""

import argparse
import csv
import math
import sys
from html import escape
from pathlib import Path

from report import OURS, TITLES, label, marker

LEFT, WIDTH, TOP, ROW_HEIGHT = 230, 520, 62, 13
NAMES = {"untuned": OURS, "specialised": OURS}

Times = dict[str, float]


def read_table(path: Path) -> dict[str, Times]:
    """A heading is a library and a unit. A library that refused a problem has 0 or a dash."""
    with path.open(encoding="utf-8-sig") as file:
        heading, *lines = csv.reader(file, delimiter="\t")
    names = [title.split()[0].lower() for title in heading[1:] if title != "schedule"]
    return {
        line[0]: {
            NAMES.get(name, name): float(cell)
            for name, cell in zip(names, line[1:])
            if cell != "-" and float(cell) > 0
        }
        for line in lines
        if len(line) > 1
    }


def speeds_over(peer: str, table: dict[str, Times]) -> dict[str, Times]:
    return {
        problem: {name: times[peer] / time for name, time in times.items() if name != peer}
        for problem, times in table.items()
        if peer in times
    }


def plot(title: str, table: dict[str, Times]) -> str:
    values = [value for row in table.values() for value in row.values()]
    least, most = min(values) / 1.2, max(values) * 1.2
    bottom = TOP + ROW_HEIGHT * len(table)

    def across(value: float) -> float:
        return LEFT + WIDTH * math.log(value / least) / math.log(most / least)

    shapes = [
        (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {LEFT + WIDTH + 20} {bottom}"'
            f' width="{LEFT + WIDTH + 20}" font-family="sans-serif" font-size="11">'
        ),
        '<rect width="100%" height="100%" fill="white"/>',
        label(10, 18, escape(title), "start"),
    ]
    ticks = [digit * 10.0**power for power in range(-3, 6) for digit in (1, 2, 5)]
    for tick in (tick for tick in ticks if least < tick < most):
        colour = "#555" if tick == 1 else "#ddd"
        shapes.append(f'<path d="M{across(tick):.1f} {TOP - 10}V{bottom}" stroke="{colour}"/>')
        shapes.append(label(across(tick), TOP - 14, f"{tick:g}"))
    for index, name in enumerate(dict.fromkeys(name for row in table.values() for name in row)):
        x = LEFT + 110 * index
        shapes += [marker(name, x, 30), label(x + 8, 34, escape(TITLES.get(name, name)), "start")]
    in_order = sorted(table.items(), key=lambda item: -item[1].get(OURS, 0))
    for index, (problem, row) in enumerate(in_order):
        y = TOP + ROW_HEIGHT * index
        shapes.append(label(LEFT - 8, y + 4, escape(problem), "end"))
        shapes.append(f'<path d="M{LEFT} {y}h{WIDTH}" stroke="#f0f0f0"/>')
        shapes += [marker(name, across(value), y) for name, value in reversed(row.items())]
    return "\n".join([*shapes, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("title")
    parser.add_argument("--over", metavar="PEER", help="plot speeds over this library's, not times")
    arguments = parser.parse_args()
    try:
        table = read_table(arguments.table)
    except (OSError, ValueError) as error:
        sys.exit(f"{arguments.table}: {error}")
    if arguments.over:
        table = speeds_over(arguments.over, table)
    if not any(table.values()):
        sys.exit(f"{arguments.table}: it has no times to plot")
    sys.stdout.write(plot(arguments.title, table))


if __name__ == "__main__":
    main()
