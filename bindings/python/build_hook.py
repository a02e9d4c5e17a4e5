"""Adds the compiled files to a wheel, by running the project's own build in a scratch copy.

CONFIGURE_FLAGS is passed on to configure, and CC and CFLAGS have their usual meaning.
"""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_PRODUCTS = shutil.ignore_patterns(".*", "*.o", "*.lo", "*.la", "config.status", "build", "dist")
_TREES_OF_PRODUCTS = ("config.status", "pyvenv.cfg", "conda-meta")
_NEEDS = "gcc make autoconf automake libtool pkg-config liblua5.4-dev libjansson-dev python3-dev"


def _not_source(folder: str, names: list[str]) -> set[str]:
    trees = {
        name
        for name in names
        if any(os.path.exists(Path(folder, name, mark)) for mark in _TREES_OF_PRODUCTS)
    }
    return trees | _PRODUCTS(folder, names)


def _run(folder: Path, *command: str) -> None:
    try:
        subprocess.run(command, cwd=folder, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"fftgen: {error}\nfftgen: the build needs what Debian calls: {_NEEDS}")


class Hook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            sys.exit("fftgen: there is no editable install; run `make python-package` instead")
        self._scratch = tempfile.TemporaryDirectory(prefix="fftgen-wheel-")
        copy = Path(self._scratch.name, "source")
        shutil.copytree(self.root, copy, symlinks=True, ignore=_not_source)
        if not (copy / "configure").exists():
            _run(copy, "autoreconf", "--install")
        flags = shlex.split(os.environ.get("CONFIGURE_FLAGS", ""))
        _run(copy, "./configure", "--without-mpi", f"--with-python={sys.executable}", *flags)
        _run(copy, "make", "-s", f"-j{os.cpu_count()}", "python-package")
        package = copy / "python/fftgen"
        for binary in sorted([*package.glob("*.so*"), *package.glob("fftgen-nvrtc")]):
            _run(copy, "strip", "--strip-unneeded", str(binary))
            build_data["force_include"][str(binary)] = f"fftgen/{binary.name}"
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(pure_python=False, tag=f"cp311-abi3-{platform}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
