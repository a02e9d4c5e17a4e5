"""Adds the compiled files to a wheel, by running the project's own build in a scratch copy.

CONFIGURE_FLAGS is passed on to configure, and CC and CFLAGS have their usual meaning.
FFTGEN_WHEEL_LICENSES may name a folder with the licences of libraries that are linked in.
"""

import importlib.util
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
_COMPILED = ("*.so", "bin/*", "lib/**/*.so*", "libexec/*/*")


def _not_source(folder: str, names: list[str]) -> set[str]:
    trees = {
        name
        for name in names
        if any(os.path.exists(Path(folder, name, mark)) for mark in _TREES_OF_PRODUCTS)
    }
    return trees | _PRODUCTS(folder, names)


def _has_module(query: str) -> bool:
    return subprocess.run(["pkg-config", "--exists", query], check=False).returncode == 0


def _missing_packages(needs_autotools: bool) -> list[str]:
    """What the build needs and the machine lacks, by Debian's names."""
    compiler = shlex.split(os.environ.get("CC") or "cc")[0]
    programs = {"gcc": compiler, "make": "make", "pkg-config": "pkg-config"}
    if needs_autotools:
        programs.update(autoconf="autoreconf", automake="automake", libtool="libtoolize")
    found = {package: bool(shutil.which(program)) for package, program in programs.items()}
    found["python3-dev"] = Path(sysconfig.get_path("include"), "Python.h").exists()
    can_ask = found["pkg-config"]
    found["libjansson-dev"] = can_ask and _has_module("jansson")
    found["liblua5.4-dev"] = can_ask and any(
        _has_module(f"{name} >= 5.4 {name} < 5.5") for name in ("lua5.4", "lua-5.4", "lua54", "lua")
    )
    return [package for package, is_found in found.items() if not is_found]


def _nvidia_package(name: str) -> Path | None:
    nvidia = importlib.util.find_spec("nvidia")
    roots = list(nvidia.submodule_search_locations or []) if nvidia else []
    return next((Path(root, name) for root in roots if Path(root, name, "include").is_dir()), None)


def _cuda_from_packages(headers: Path) -> dict[str, str]:
    """The variables that make the build use NVIDIA's Python packages, and so need no toolkit.

    The packages are missing only from a build without isolation, which is left to configure.
    """
    runtime, nvrtc = _nvidia_package("cuda_runtime"), _nvidia_package("cuda_nvrtc")
    if not runtime or not nvrtc:
        return {}
    # The packages' own paths may have spaces, which compiler flags cannot.
    headers.mkdir()
    shutil.copy(runtime / "include/cuda.h", headers)
    shutil.copy(nvrtc / "include/nvrtc.h", headers)
    return {"CUDA_CFLAGS": f"-isystem {headers}", "FFTGEN_NVRTC_PATH": str(nvrtc / "lib")}


def _build(source: Path, needs_autotools: bool) -> Path:
    """Returns the folder of the package."""
    environment = dict(os.environ) | _cuda_from_packages(source.with_name("cuda"))

    def run(*command: str) -> None:
        if subprocess.run(command, cwd=source, env=environment, check=False).returncode != 0:
            sys.exit(f"fftgen: `{shlex.join(command)}` failed; the cause is above")

    if missing := _missing_packages(needs_autotools):
        sys.exit(
            "fftgen: the build needs more than this machine has. On Debian or Ubuntu, run:\n"
            f"    sudo apt-get install {' '.join(missing)}"
        )
    if needs_autotools:
        run("autoreconf", "--install")
    flags = shlex.split(os.environ.get("CONFIGURE_FLAGS", ""))
    run("./configure", "--quiet", "--without-mpi", f"--with-python={sys.executable}", *flags)
    run("make", "-s", f"-j{os.cpu_count()}", "python-package")
    return source / "python/fftgen"


class Hook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            sys.exit("fftgen: there is no editable install; run `make python-package` instead")
        self._scratch = tempfile.TemporaryDirectory(prefix="fftgen-wheel-")
        copy = Path(self._scratch.name, "source")
        shutil.copytree(self.root, copy, symlinks=True, ignore=_not_source)
        # A checkout's `configure` may be older than its sources. A release archive's is not.
        is_archive = (copy / "configure").exists() and not Path(self.root, ".git").exists()
        package = _build(copy, needs_autotools=not is_archive)
        for binary in sorted(path for pattern in _COMPILED for path in package.glob(pattern)):
            subprocess.run(["strip", "--strip-unneeded", binary.resolve()], check=True)
            build_data["force_include"][str(binary)] = str(binary.relative_to(package.parent))
        if licenses := os.environ.get("FFTGEN_WHEEL_LICENSES"):
            build_data["force_include"][licenses] = "fftgen/licenses"
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(pure_python=False, tag=f"cp311-abi3-{platform}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
