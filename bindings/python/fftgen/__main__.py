"""`python -m fftgen` and the script `fftgen`, which become the command that the package holds."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def main() -> NoReturn:
    # Python ignores these two, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(Path(__file__).with_name("bin") / "fftgen", ["fftgen", *sys.argv[1:]])


if __name__ == "__main__":
    main()
