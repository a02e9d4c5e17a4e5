#!/usr/bin/env python3
"""Makes a Markdown table and an SVG plot from the lines that `fftgen bench --json` prints.

With no RESULTS it runs the suite first, and keeps the lines as OUTPUT.jsonl.
"""

import argparse
import csv
import json
import math
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from html import escape
from pathlib import Path
from statistics import geometric_mean

OURS = "fftgen"
TITLES = {OURS: OURS, "general": "fftgen, general", "cufft": "cuFFT", "vkfft": "VkFFT"}
COLOURS = {OURS: "#0072b2", "cufft": "#009e73", "vkfft": "#d55e00"}
STROKES = {"cufft": "m-3 -3l6 6m0 -6l-6 6", "vkfft": "m-3 -3h6v6h-6z"}
EASY_CLASSES = ("on-chip", "real-small")
LOSS = 1.05
PANEL_WIDTH, PANEL_HEIGHT, MARGIN, COLUMNS = 250, 170, 45, 3


@dataclass
class Row:
    group: str
    problem: str
    schedule: str
    trips: dict[str, float]
    errors: dict[str, float]

    @property
    def points(self) -> int:
        return math.prod(int(length) for length in self.problem.split()[2].split("x"))

    @property
    def best_peer(self) -> float | None:
        return min((trips for name, trips in self.trips.items() if name != OURS), default=None)


def read_suite(path: Path) -> dict[str, str]:
    """The class of each problem, in the suite's order."""
    with path.open(encoding="utf-8-sig") as file:
        return {line["problem"]: line["class"] for line in csv.DictReader(file, delimiter="\t")}


def run_suite(command: str, suite: dict[str, str], results: Path) -> None:
    """A problem that fails is missing from the results, and the table says so."""
    with (
        tempfile.NamedTemporaryFile("w", encoding="utf-8") as listed,
        results.open("w", encoding="utf-8") as out,
    ):
        listed.write("\n".join(suite) + "\n")
        listed.flush()
        arguments = [*shlex.split(command), "--json", "--list", listed.name]
        subprocess.run(arguments, stdout=out, check=False)


def read_rows(paths: list[Path], suite: dict[str, str]) -> list[Row]:
    """Only correct results count, and a later one replaces an earlier one."""
    found: dict[str, Row] = {}
    for path in paths:
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            try:
                result = json.loads(line) if line.strip() else {}
                if not result.get("ok"):
                    continue
                problem = result["problem"]
                trips = {OURS: result["trips"], **result.get("peers", {})}
                errors = {OURS: result["error"], **result.get("peer_errors", {})}
                group = suite.get(problem, "other")
                found[problem] = Row(group, problem, result["schedule"], trips, errors)
            except (ValueError, KeyError, AttributeError):
                sys.exit(f"{path}:{number}: not a line of `fftgen bench --json`")
    order = {problem: index for index, problem in enumerate(suite)}
    return sorted(found.values(), key=lambda row: order.get(row.problem, len(order)))


def libraries(rows: list[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row.trips))


def by_class(rows: list[Row]) -> dict[str, list[Row]]:
    return {row.group: [other for other in rows if other.group == row.group] for row in rows}


def mean(values: list[float | None]) -> str:
    """The geometric mean, and how many values it covers if some are missing."""
    present = [value for value in values if value]
    if not present:
        return "-"
    partial = f" ({len(present)})" if len(present) < len(values) else ""
    return f"{geometric_mean(present):.2f}{partial}"


def table(heading: list[str], lines: list[list[str]]) -> str:
    cells = [heading, ["---"] * len(heading), *lines]
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def error_ratios(rows: list[Row], peer: str) -> list[float | None]:
    return [row.errors[OURS] / row.errors[peer] if row.errors.get(peer) else None for row in rows]


def markdown(rows: list[Row], suite: dict[str, str]) -> str:
    names = libraries(rows)
    titles = [TITLES.get(name, name) for name in names]
    groups = by_class(rows)
    groups["the hard classes"] = [row for row in rows if row.group not in (*EASY_CLASSES, "other")]
    summary = [
        [group, str(len(members))]
        + [mean([row.trips.get(name) for row in members]) for name in names]
        + [mean([row.best_peer for row in members])]
        for group, members in groups.items()
        if members
    ]
    details = [
        [row.group, f"`{row.problem}`"]
        + [mean([row.trips.get(name)]) for name in names]
        + [f"{row.errors[OURS]:.1e}", "slower" * (row.trips[OURS] > LOSS * (row.best_peer or 1e9))]
        for row in rows
    ]
    parts = [
        (
            "Geometric means of trips; lower is better, and 1.00 is a copy. A count in brackets\n"
            "says how many problems a figure covers, where that is not all.\n"
        ),
        table(["class", "problems", *titles, "the faster peer"], summary),
        *(
            f"The error is {mean(error_ratios(rows, name))} times {title}'s, in geometric mean.\n"
            for name, title in zip(names[1:], titles[1:])
        ),
        "The last column marks a problem that is over 5% slower than in the faster peer.\n",
        table(["class", "problem", *titles, "error", "loss"], details),
    ]
    missing = [f"`{name}`" for name in suite if all(row.problem != name for row in rows)]
    if missing:
        parts.append(f"With no correct result: {', '.join(missing)}.\n")
    return "\n".join(parts)


def label(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{words}</text>'


def marker(name: str, x: float, y: float) -> str:
    """Shapes differ as well as colours."""
    colour = COLOURS.get(name, "#777")
    if name == OURS:
        return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{colour}"/>'
    strokes = STROKES.get(name, "m0 -4l4 7h-8z")
    return f'<path d="M{x:.1f} {y:.1f}{strokes}" fill="none" stroke="{colour}" stroke-width="1.3"/>'


def panel(group: str, rows: list[Row]) -> list[str]:
    """Trips against points, both on logarithmic axes, with the origin at the top left."""
    bits = [math.log2(row.points) for row in rows]
    left, right = math.ceil(min(bits)) - 1, math.floor(max(bits)) + 1
    every = [trips for row in rows for trips in row.trips.values()]
    bottom, top = math.log(0.93 * min(1, *every)), math.log(1.1 * max(1.5, *every))

    def across(exponent: float) -> float:
        return PANEL_WIDTH * (exponent - left) / (right - left)

    def down(trips: float) -> float:
        return PANEL_HEIGHT * (top - math.log(trips)) / (top - bottom)

    shapes = [label(PANEL_WIDTH / 2, -8, f'<tspan font-weight="bold">{escape(group)}</tspan>')]
    for tick in (tick for tick in (1, 1.5, 2, 3, 5, 10, 20, 50) if math.log(tick) < top):
        colour = "#555" if tick == 1 else "#ddd"
        shapes.append(f'<path d="M0 {down(tick):.1f}h{PANEL_WIDTH}" stroke="{colour}"/>')
        shapes.append(label(-5, down(tick) + 4, str(tick), "end"))
    for tick in range(left, right + 1, math.ceil((right - left) / 6)):
        power = f'2<tspan dy="-4" font-size="8">{tick}</tspan>'
        shapes.append(label(across(tick), PANEL_HEIGHT + 15, power))
    for name in reversed(libraries(rows)):
        shapes += [
            marker(name, across(exponent), down(row.trips[name]))
            for row, exponent in zip(rows, bits)
            if name in row.trips
        ]
    return shapes


def plot(rows: list[Row]) -> str:
    groups = by_class(rows)
    width = COLUMNS * (PANEL_WIDTH + MARGIN) + MARGIN // 2
    height = math.ceil(len(groups) / COLUMNS) * (PANEL_HEIGHT + MARGIN) + MARGIN + 10
    shapes = [
        (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}"'
            f' width="{width}" font-family="sans-serif" font-size="11">'
        ),
        f'<rect width="{width}" height="{height}" fill="white"/>',
        label(MARGIN, 18, "Trips (time over a copy's; lower is better) against points", "start"),
    ]
    for index, name in enumerate(libraries(rows)):
        x = width - 250 + 80 * index
        shapes += [marker(name, x, 14), label(x + 8, 18, escape(TITLES.get(name, name)), "start")]
    for index, (group, members) in enumerate(groups.items()):
        x = MARGIN + index % COLUMNS * (PANEL_WIDTH + MARGIN)
        y = MARGIN + 10 + index // COLUMNS * (PANEL_HEIGHT + MARGIN)
        shapes += [f'<g transform="translate({x} {y})">', *panel(group, members), "</g>"]
    return "\n".join([*shapes, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="*", type=Path, metavar="RESULTS")
    parser.add_argument("-o", "--output", default="suite", help="writes OUTPUT.md and OUTPUT.svg")
    parser.add_argument("--suite", type=Path, default=Path(__file__).with_name("suite.tsv"))
    parser.add_argument("--command", default="fftgen bench", help="how to run the benchmark")
    arguments = parser.parse_args()
    try:
        suite = read_suite(arguments.suite)
        results = arguments.results or [Path(f"{arguments.output}.jsonl")]
        if not arguments.results:
            run_suite(arguments.command, suite, results[0])
        rows = read_rows(results, suite)
        if not rows:
            sys.exit("there are no correct results to report")
        Path(f"{arguments.output}.md").write_text(markdown(rows, suite), encoding="utf-8")
        Path(f"{arguments.output}.svg").write_text(plot(rows), encoding="utf-8")
    except OSError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
