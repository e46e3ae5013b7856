"""The device's C compiles for the ESP32. No linker here takes the result, so it has never run."""

import importlib.util
import subprocess
from pathlib import Path

import pytest

from firmware.builds import FIRMWARE, ROOT, layout

# Debian's Clang does not know the ESP32, but its llc does.
CLANG = ["clang-22", "--target=xtensa", "-Os", "-std=c11", "-ffreestanding", "-nostdlibinc"]
LLC = ["llc-22", "-mcpu=esp32", "--function-sections", "--align-all-functions=2"]
WARNINGS = ["-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Wvla", "-Werror"]
FROM_THE_LINKER = {"identity", "image_start", "image_end", "data_in_flash"}
FROM_THE_LINKER |= {"data_start", "data_end", "bss_start", "bss_end"}


@pytest.mark.long
@pytest.mark.parametrize("program", ["boot/main.c", "app/main.c app/release.c app/attestation.c"])
def test_everything_but_a_board_compiles(program, tmp_path, built):
    zcbor = Path(importlib.util.find_spec("zcbor").submodule_search_locations[0])
    folders = [ROOT / "device" / each for each in ("include", "src", "link")]
    folders += [ROOT / "esp32_bridge/core", FIRMWARE / "common", FIRMWARE / "common/libc"]
    flags = [*(f"-I{each}" for each in folders), f"-isystem{zcbor}/include"]
    flags += [f"-D{name}={value}U" for name, value in layout(built).items() if name.isupper()]
    flags += ['-DMKL_CONFIG_FILE="merklink_config.h"', "-DZCBOR_PRINT_FUNC=none"]
    flags += ['-DRELEASE_NAME="1"', "-DIS_FAULTY=0", "-S", "-emit-llvm"]
    ours = [FIRMWARE / each for each in program.split()]
    ours += [*FIRMWARE.glob("common/**/*.c"), ROOT / "esp32_bridge/core/frame.c"]
    for part in "src", "prover", "link", "update":
        ours += (ROOT / "device" / part).rglob("*.c")
    theirs = [zcbor / f"src/zcbor_{each}.c" for each in ("common", "decode", "encode")]

    parts = []
    for source in ours + theirs:
        parts.append(tmp_path / f"{len(parts)}.ll")
        warnings = WARNINGS if source in ours else ["-w"]
        subprocess.run([*CLANG, *flags, *warnings, source, "-o", parts[-1]], check=True)
    module = subprocess.check_output(["llvm-link-22", *parts])
    subprocess.run([*LLC, "-filetype=obj", "-o", tmp_path / "all.o"], input=module, check=True)

    missing = subprocess.check_output(["llvm-nm-22", "-uj", tmp_path / "all.o"], text=True).split()
    assert "board_flash_erase" in missing
    # Names with two underscores are the compiler's own arithmetic.
    assert {each for each in missing if not each.startswith(("board_", "__"))} <= FROM_THE_LINKER
