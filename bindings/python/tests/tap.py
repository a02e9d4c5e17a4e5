"""A pytest plugin that reports in TAP: `pytest -p tap -p no:terminal`. TAP_FIRST is the number of
tests that came before, TAP_PREFIX starts each name, and the count is left in the file TAP_COUNT."""

import os
from pathlib import Path

count = int(os.environ.get("TAP_FIRST", "0"))


def report_line(report):
    global count
    count += 1
    name = os.environ.get("TAP_PREFIX", "") + report.nodeid.rpartition("/")[2].replace("#", "")
    skip = f" # SKIP {report.longrepr[2].removeprefix('Skipped: ')}" if report.skipped else ""
    print(f"{'not ok' if report.failed else 'ok'} {count} - {name}{skip}", flush=True)
    if report.failed:
        print("\n".join(f"# {line}" for line in report.longreprtext.splitlines()), flush=True)


def pytest_collectreport(report):
    if not report.passed:
        report_line(report)


def pytest_runtest_logreport(report):
    if report.when == "call" or not report.passed:
        report_line(report)


def pytest_unconfigure():
    Path(os.environ["TAP_COUNT"]).write_text(str(count))
