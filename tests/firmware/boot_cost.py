"""`make bench-device`: the Cortex-M3's instructions from a reset to the image's first one."""

import os
import subprocess
from pathlib import Path
from statistics import mean

from firmware.bench import Chip, checked, tool
from firmware.builds import FIRMWARE, ROOT, build, layout
from m3.machine import FLAGS
from merklink._storage.files import scratch_state

KEYS = "10/4", "15/8,10/8"
KIB = 1, 16, 64, 256, 512
SIGNATURES = 4  # the work depends on the digest that is signed
INSTRUCTIONS_A_TICK = 40  # each takes a nanosecond, and the counter runs at 25 MHz


def stopwatch(built):
    place = layout(built)
    symbols = {"PROGRAM_AT": "IMAGE_AT", "PROGRAM_BYTES": "IMAGE_BYTES"}
    symbols |= {"RAM_AT": "RAM_AT", "RAM_BYTES": "RAM_BYTES"}
    link = [f"-Wl,--defsym={symbol}={place[name]}" for symbol, name in symbols.items()]
    link += [f"-T{FIRMWARE}/common/program.ld", "-o", "stopwatch.elf"]
    source = Path(__file__).with_name("stopwatch.c")
    subprocess.run(["arm-none-eabi-gcc", *FLAGS, source, *link], check=True)
    subprocess.run(["arm-none-eabi-objcopy", "-Obinary", "stopwatch.elf", "image"], check=True)
    return Path("image").read_bytes()


def time_a_start(built, image, key, sequence=1, signing=(), opt_in=(), handover=b""):
    """Return the instructions, and the bytes of stack that the boot loader used."""
    Path("image").write_bytes(image)
    options = *(signing or ("--key", f"{key}.key")), "--sequence", sequence, "-o", "image.suit"
    checked("update", "create", "image", *options)
    options = "--build", built, "--trust", f"{key}.pub", "-o", "flash", "--force", *opt_in
    subprocess.check_output(tool("factory", "image.suit", *options))
    with Path("flash").open("r+b") as flash:
        flash.seek(layout(built)["HANDOVERS_AT"] - layout(built)["FLASH_AT"])
        flash.write(handover)
    with Chip(built, "flash") as chip:
        chip.power_on("--count-instructions")
        booting, looping = (INSTRUCTIONS_A_TICK * int(chip.line(), 16) for _ in range(2))
        assert abs(looping - 2_000_000) <= INSTRUCTIONS_A_TICK, "the counter is not what it seems"
        return booting, chip.stack_used()


def main():
    folder = ROOT / "build/firmware/large-slots"
    built = build(folder, targets=["boot"], IMAGE_BYTES=max(KIB) << 10)
    with scratch_state() as scratch:
        os.chdir(scratch)
        program = stopwatch(built)
        for key, params in enumerate(KEYS):
            checked("keygen", key, "--params", params, "--seed", "11" * 32, "--id", f"{key:032}")
        print(f"| Image | {' | '.join(f'Key {params}' for params in KEYS)} |")
        print("| ---: |" + " ---: |" * len(KEYS))
        for kib in KIB:
            image, cells = program.ljust(kib << 10, b"\0"), []
            for key in range(len(KEYS)):
                starts = [time_a_start(built, image, key, n + 1)[0] for n in range(SIGNATURES)]
                cells.append(f"{mean(starts) / 1e6:.1f} M")
            print(f"| {kib} KiB | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
