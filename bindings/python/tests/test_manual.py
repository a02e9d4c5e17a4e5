"""A page's examples, run in order as one program."""

import re
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[3]


def run_examples(page):
    source = (ROOT / page).read_text()
    examples = re.findall(r"^```python\n(.*?)^```", source, re.DOTALL | re.MULTILINE)
    assert examples
    names = {}
    exec("\n".join(examples), names)  # noqa: S102
    return names


def test_the_examples_run(device):
    run_examples("docs/python.md")


def test_the_readme_runs(device):
    names = run_examples("README.md")
    assert np.allclose(names["spectrum"], np.fft.rfft2(names["images"]), atol=1e-4)
