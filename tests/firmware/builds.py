"""Builds firmware/ with CMake, as its guide does."""

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
FIRMWARE = ROOT / "firmware"
M3, M4, RV32 = BOARDS = "mps2-an385", "mps2-an386", "riscv-virt"
VERSIONS = "1", "2", "3", "faulty"
OTHER_KEYS = "ML-DSA-44", "ML-DSA-65", "ML-DSA-87", "Falcon-512", "Falcon-1024"  # than LMS
# These change no code. They make GCC write what stack.py reads.
REPORTS = "-fcallgraph-info=su -fdump-tree-optimized -fdump-ipa-cgraph"


def build(folder, board=M3, targets=(), source=FIRMWARE, **settings):
    """Leaves NAME.elf and NAME.bin in `folder`, for `boot`, `receiver` and each `app-VERSION`."""
    settings = {
        "BOARD": board,
        "VERSIONS": ";".join(VERSIONS),
        "MERKLINK_PYTHON": sys.executable,
        "CMAKE_C_FLAGS": REPORTS,
        **settings,
    }
    _cmake("-S", source, "-B", folder, *(f"-D{name}={value}" for name, value in settings.items()))
    _cmake("--build", folder, "-j", "2", *(["--target", *targets] if targets else []))
    return folder


def layout(folder):
    """The addresses and sizes of firmware/layout.cmake."""
    return json.loads((folder / "layout.json").read_text())


def _cmake(*arguments):
    done = subprocess.run(["cmake", *arguments], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"the firmware does not build:\n{done.stdout[-2000:]}{done.stderr}")
