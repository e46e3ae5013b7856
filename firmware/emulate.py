"""Powers up a device under QEMU. Its console is the standard output, and Ctrl-C cuts the power."""

import fcntl
import json
import os
import stat
from pathlib import Path
from typing import Any, NoReturn

import click

from merklink._cli.common import PATH
from merklink.attest import modelled_sram
from merklink.attest._sram import POWER_UPS

MEMORY_MIB = 16
UNUSED_RAM = b"\xa5"  # so that the file shows how deep the stack has been


def machine(layout: dict[str, Any]) -> list[str]:
    """QEMU's command for the board. The character devices are `bridge` and `console`."""
    board = layout["board"]
    if board in ("mps2-an385", "mps2-an386"):
        vectors = f"armv7m.init-nsvtor={layout['FLASH_AT']}"
        uarts = ["-serial", "chardev:bridge", "-serial", "chardev:console"]
        return ["qemu-system-arm", "-M", board, "-global", vectors, *uarts]
    if board == "riscv-virt":
        uarts = ["-serial", "chardev:bridge", "-semihosting-config", "enable=on,chardev=console"]
        return ["qemu-system-riscv32", "-M", "virt", "-bios", "none", *uarts]
    fail(f"QEMU has no model of {board}; build for one of the folders in firmware/boards")


def sram_cells(chip: int) -> bytes:
    """The first power-up that the factory has not seen, so its noise is new to the device."""
    sram = modelled_sram(chip)
    return [sram() for _ in range(POWER_UPS + 1)][-1]


def power_up(flash: Path, layout: dict[str, Any], chip: int | None, power_fails_at: int) -> None:
    """The file grows to the size of QEMU's memory. Beyond the flash, nothing outlasts a start."""
    lock = os.open(flash, os.O_RDONLY)
    os.set_inheritable(lock, True)  # QEMU holds it until it ends
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        fail(f"{flash} is already running; stop that device first")
    with flash.open("r+b") as file:
        file.seek(layout["IDENTITY_AT"] - layout["FLASH_AT"])
        if file.read(3) != b"MKI":
            fail(f"{flash} is not the flash of a device of this build; make one with factory.py")
        file.truncate(layout["FLASH_END"] - layout["FLASH_AT"])
        file.truncate(MEMORY_MIB << 20)
        for place, content in {
            "RAM_AT": UNUSED_RAM * layout["RAM_BYTES"],
            "PUF_AT": b"" if chip is None else sram_cells(chip),
            "POWER_SWITCH_AT": power_fails_at.to_bytes(4, "little"),
        }.items():
            file.seek(layout[place] - layout["FLASH_AT"])
            file.write(content)


def fail(message: str) -> NoReturn:
    click.echo(f"emulate: {message}", err=True)
    raise SystemExit(2)


def quoted(path: Path) -> str:
    return str(path).replace(",", ",,")


@click.command(help=__doc__)
@click.argument("flash", type=PATH)
@click.option("--build", metavar="DIR", type=PATH, required=True, help="CMake's build folder.")
@click.option("--port", type=PATH, help="The bridge's serial port, such as one of `merklink sim`.")
@click.option("--chip", type=click.IntRange(0), help="Load the SRAM of this simulated chip.")
@click.option(
    "--power-fails-at",
    metavar="ADDRESS",
    type=lambda text: int(text, 0),
    default="0",
    help="Stop halfway through the first write or erase of the flash at this address.",
)
@click.option(
    "--count-instructions", is_flag=True, help="Let each instruction take a nanosecond of its time."
)
def main(
    flash: Path,
    build: Path,
    port: Path | None,
    chip: int | None,
    power_fails_at: int,
    count_instructions: bool,
) -> None:
    try:
        layout = json.loads((build / "layout.json").read_text())
        command = machine(layout)
        if port and not stat.S_ISCHR(port.stat().st_mode):
            fail(f"{port} is not a serial port; `merklink sim` prints two")
        if power_fails_at and not layout["RUNNING_AT"] <= power_fails_at < layout["FLASH_END"]:
            fail("nothing is written at that address; layout.json has those of the slots")
        power_up(flash, layout, chip, power_fails_at)
    except OSError as error:
        fail(str(error))
    bridge = f"serial,id=bridge,path={quoted(port)}" if port else "null,id=bridge"
    # The file is shared, so each write of the device is in it at once, however QEMU ends.
    memory = f"memory-backend-file,id=all,share=on,size={MEMORY_MIB}M,mem-path={quoted(flash)}"
    command += ["-display", "none", "-monitor", "none", "-nic", "none"]
    command += ["-chardev", bridge, "-chardev", "stdio,id=console"]
    command += ["-object", memory, "-machine", "memory-backend=all", "-m", f"{MEMORY_MIB}M"]
    # Without sleep=off, the clock would also count the time that QEMU takes to start.
    command += ["-icount", "shift=0,sleep=off"] * count_instructions
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # or QEMU would change the terminal's modes
    try:
        os.execvp(command[0], command)
    except FileNotFoundError:
        fail(f"{command[0]} is not installed; `tools/provide {command[0]}` installs it")


if __name__ == "__main__":
    main()
