"""Tells the C library where NVIDIA's Python packages keep NVRTC, which the loader does not know."""

import importlib.util
import os
from pathlib import Path

_VARIABLE = "FFTGEN_NVRTC_PATH"
_SUBFOLDERS = ("cu13/lib", "cuda_nvrtc/lib")  # of the packages for CUDA 13 and for CUDA 12


def _installed_folders() -> list[str]:
    nvidia = importlib.util.find_spec("nvidia")
    roots = list(nvidia.submodule_search_locations or []) if nvidia else []
    folders = (Path(root, subfolder).absolute() for root in roots for subfolder in _SUBFOLDERS)
    return [str(folder) for folder in folders if any(folder.glob("libnvrtc.so*"))]


def announce() -> None:
    """Adds those folders after the user's own. Through the environment they also reach the
    command, and the programs that `fftgen exec` starts."""
    named = [folder for folder in os.environ.get(_VARIABLE, "").split(os.pathsep) if folder]
    added = [folder for folder in _installed_folders() if folder not in named]
    if added:
        os.environ[_VARIABLE] = os.pathsep.join(named + added)
