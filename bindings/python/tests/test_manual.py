"""The examples in docs/python.md, run in order as one program."""

import re
from pathlib import Path

MANUAL = Path(__file__).parents[3] / "docs" / "python.md"


def test_the_examples_run(device):
    examples = re.findall(r"^```python\n(.*?)^```", MANUAL.read_text(), re.DOTALL | re.MULTILINE)
    assert examples
    exec("\n".join(examples), {})  # noqa: S102
