"""`make bench-vendor-keys`: what each kind of vendor's key costs the Cortex-M3."""

import os
from pathlib import Path
from statistics import mean

from firmware.boot_cost import SIGNATURES, stopwatch, time_a_start
from firmware.budgets import size_of
from firmware.builds import OTHER_KEYS, ROOT, build
from merklink._storage.files import scratch_state
from merklink.update._envelope import Envelope
from update.vendor_keys import make_key

IMAGE_BYTES = 1024


def row(name):
    programs = "boot", "receiver"
    built = build(ROOT / "build/firmware" / name, targets=programs, VENDOR_KEY=name)
    boot, receiver = (size_of(built, each) for each in programs)
    image, options = stopwatch(built).ljust(IMAGE_BYTES, b"\0"), make_key(name, name)
    starts = [time_a_start(built, image, name, n + 1, *options)[0] for n in range(SIGNATURES)]
    with Envelope.open(Path("image.suit")) as envelope:
        signed = len(envelope.signed)
    cells = (built / "boot.bin").stat().st_size, boot.ram, receiver.flash, receiver.ram, signed
    return f"| {name} | {' | '.join(f'{cell:,}' for cell in cells)} | {mean(starts) / 1e6:.1f} M |"


def main():
    print("| Key | Boot loader's flash | Its RAM | Receiver's flash | Its RAM | Manifest | Start |")
    print("| --- |" + " ---: |" * 6)
    with scratch_state() as scratch:
        os.chdir(scratch)
        for name in OTHER_KEYS:
            print(row(name), flush=True)


if __name__ == "__main__":
    main()
