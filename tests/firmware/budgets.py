"""`make device-size`: the flash and RAM of the Cortex-M3's programs. It fails if one is over."""

import re
import subprocess
import sys
from dataclasses import dataclass

from firmware.builds import FIRMWARE, M3, ROOT, build, layout
from firmware.stack import Calls, depth, linked_functions

# Flash and RAM, in bytes. The boot loader is to be smaller than wolfBoot's 8,116.
BUDGETS = {"boot": (8115, 2000), "receiver": (16000, 6000)}
TITLES = {"boot": "Boot loader", "receiver": "Receiver", "app-1": "Receiver with attestation"}
IDENTITY_BYTES = 4 + 16 + 16 + 61  # what the boot loader needs of it: the ids and the vendor's key


@dataclass(frozen=True)
class Size:
    flash: int
    static: int
    chain: list[tuple[str, int]]

    @property
    def ram(self):
        return self.static + depth(self.chain)


def calls_of(built, program):
    return Calls(linked_functions(built, program))


def size_of(built, program):
    table = subprocess.check_output(["arm-none-eabi-size", built / f"{program}.elf"], text=True)
    _, data, zeroed = map(int, table.splitlines()[1].split()[:3])
    flash = (built / f"{program}.bin").stat().st_size + IDENTITY_BYTES * (program == "boot")
    return Size(flash, data + zeroed, calls_of(built, program).deepest("reset"))


def faults(built, sizes, budgets=BUDGETS):
    for program, (flash, ram) in budgets.items():
        for what, used, most in (
            ("flash", sizes[program].flash, flash),
            ("RAM", sizes[program].ram, ram),
        ):
            if used > most:
                yield f"{TITLES[program]}: {used:,} bytes of {what} are over the budget of {most:,}"
    config = (FIRMWARE / "common/merklink_config.h").read_text()
    for_lms, for_others = map(int, re.findall(r"MKL_DEEPEST_CALLEE_BYTES +(\d+)", config))
    wiped = for_lms if layout(built)["vendor_key"] == "LMS" else for_others
    if (secret := stack_with_secrets(built)) > wiped:
        yield f"The prover wipes {wiped:,} bytes of stack, and may use {secret:,}"


def stack_with_secrets(built):
    calls = calls_of(built, "app-1")
    working = calls.callees("mkl_attest") - {"mkl_wipe_stack"}
    return max(depth(calls.deepest(each)) for each in working)


def main():
    built = build(ROOT / "build/firmware" / M3, targets=TITLES)
    sizes = {program: size_of(built, program) for program in TITLES}
    print("| Program | Flash | Budget | Static RAM | Stack | RAM in all | Budget |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    for program, size in sizes.items():
        flash, ram = BUDGETS.get(program, (None, None))
        cells = size.flash, flash, size.static, depth(size.chain), size.ram, ram
        texts = ("" if cell is None else f"{cell:,}" for cell in cells)
        print(f"| {TITLES[program]} | {' | '.join(texts)} |")
    for program, size in sizes.items():
        chain = ", ".join(f"{name} {frame}" for name, frame in size.chain)
        print(f"\n{TITLES[program]}, deepest calls: {chain}")
    sys.exit("\n".join(faults(built, sizes)) or None)


if __name__ == "__main__":
    main()
