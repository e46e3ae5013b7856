"""The rules of the flash that the boards have under QEMU."""

import subprocess
from pathlib import Path

import pytest

from firmware.bench import Chip
from firmware.builds import FIRMWARE, ROOT, layout
from m3.machine import FLAGS

pytestmark = pytest.mark.long


def chip_that_does(misuse, built, folder):
    place = layout(built)
    symbols = {**place, "PROGRAM_AT": place["FLASH_AT"], "PROGRAM_BYTES": place["BOOT_BYTES"]}
    command = ["arm-none-eabi-gcc", *FLAGS, f"-DMISUSE={misuse}", f"-I{ROOT}/device/include"]
    command += [f"-D{name}={value}U" for name, value in place.items() if name.isupper()]
    command += [f"-Wl,--defsym={name}={value}" for name, value in symbols.items() if name.isupper()]
    command += ["-Icommon", "-Icommon/libc", "-Tcommon/program.ld", "-o", folder / "elf"]
    command += ["common/start.c", "common/libc/string.c", "boards/mps2-an385/board.c"]
    command += ["boards/emulated/memories.c", Path(__file__).with_name("misuse.c")]
    subprocess.run(command, cwd=FIRMWARE, check=True)
    subprocess.run(["arm-none-eabi-objcopy", "-Obinary", "elf", "flash"], cwd=folder, check=True)
    flash = (folder / "flash").read_bytes().ljust(place["BOOT_BYTES"], b"\xff") + b"MKI\x01"
    (folder / "flash").write_bytes(flash.ljust(place["FLASH_END"] - place["FLASH_AT"], b"\xff"))
    return Chip(built, folder / "flash")


@pytest.mark.parametrize(
    ("misuse", "outcome"),
    [
        ("program(FLASH_END - 32, 32)", "allowed"),
        ("program(SPARE_AT, 32)", "flash: misused"),
        ("program(SPARE_AT + 48, 32)", "flash: misused"),
        ("program(SPARE_AT + 64, 64)", "flash: misused"),
        ("program(FLASH_END, 32)", "flash: misused"),
        ("erase(SPARE_AT + 32)", "flash: misused"),
        ("erase(IDENTITY_AT)", "flash: misused"),
    ],
)
def test_a_misuse_stops_the_chip(misuse, outcome, built, tmp_path):
    with chip_that_does(misuse, built, tmp_path) as chip:
        chip.power_on()
        assert (chip.line(), chip.line()) == ("proper", outcome)


def test_half_a_write_outlasts_a_killed_qemu(built, tmp_path):
    with chip_that_does("program(OFFER_AT, 32)", built, tmp_path) as chip:
        chip.power_on("--power-fails-at", chip.layout["OFFER_AT"])
        assert (chip.line(), chip.line()) == ("proper", "power fails")
    assert chip.read(chip.layout["OFFER_AT"], 32) == b"\x01" + bytes(15) + b"\xff" * 16
