"""`make demo-device`: the life of one device. Each step is checked, and the tests run them too."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from firmware.bench import Chip, checked, merklink, simulated_link, tool
from firmware.builds import ROOT, build
from merklink._storage.files import scratch_state

NAME, SRAM = "pump", 1


class Demo:
    """Works in the present folder. `run` takes a command's arguments, and returns its JSON."""

    def __init__(self, built, ports, run=merklink, say=print):
        self._built, self._run, self._say = built, run, say
        self._port = ports[0]
        self.chip = Chip(built, "pump.flash", ports[1])

    def all_of_it(self):
        with self.chip:
            self.factory()
            self.update()
            self.refusals()
            self.failed_trial()
            self.power_cuts()
            self.untrusted()
            self.damaged_flash()

    def factory(self, verifiers_params="5/4"):
        self._say("The factory makes keys, provisions a device and writes its flash.")
        for key in "vendor", "verifier", "maker":
            self._command(
                "keygen", key, "--params", verifiers_params if key == "verifier" else "5/4"
            )
        self._release("1", 1)
        keys = "--verifier", "verifier.pub", "--manufacturer", "maker.key"
        self._command("attest", "provision", NAME, "--chip", SRAM, "--firmware", "app-1.bin", *keys)
        keys = "--key", "verifier.key", "--manufacturer", "maker.pub"
        self._command("attest", "enrol", f"{NAME}/certificate.cose", *keys)
        arguments = "1.suit", "--trust", "vendor.pub", "--attest", NAME, "-o", "pump.flash"
        self._say(f"  $ python firmware/factory.py {' '.join(arguments)} --build ...")
        subprocess.check_output(tool("factory", *arguments, "--build", self._built))
        self._power_on()
        self._prints("firmware version 1")

    def update(self):
        self._say("\nThe device proves what it runs, takes an update, and proves that too.")
        self._release("2", 2)
        self._challenge("trusted", "--next-firmware", "app-2.bin")
        self._push("2.suit", "installed")
        self._prints("firmware version 2", "confirmed")
        self._challenge("trusted")

    def refusals(self):
        self._say("\nIt refuses an image with one changed bit, a downgrade and a stranger's key.")
        self._release("3", 4)
        envelope = Path("4.suit").read_bytes()
        Path("changed.suit").write_bytes(envelope[:-1] + bytes([envelope[-1] ^ 1]))
        self._push("changed.suit", "wrong-digest")
        self._push("1.suit", "old-sequence")
        self._command("keygen", "stranger", "--params", "5/4")
        self._release("3", 9, key="stranger.key")
        self._push("9.suit", "unknown-key")

    def failed_trial(self):
        self._say("\nA genuine image fails its self-test, and the old one comes back.")
        self._release("faulty", 3)
        self._push("3.suit", "self-test")
        self._prints("firmware version faulty", "not confirmed", "firmware version 2")

    def power_cuts(self):
        """One push outlasts both."""
        self._say(
            "\nThe power fails while an image arrives, and again while the slots are swapped."
        )
        place = self.chip.layout
        second_sector = place["ENVELOPE_BYTES"] + place["SECTOR_BYTES"]
        self._power_on("--power-fails-at", place["SPARE_AT"] + 2 * second_sector)
        self._prints("firmware version 2")
        with ThreadPoolExecutor(1) as thread:
            pushing = thread.submit(self._push, "4.suit", "installed")
            self._prints("power fails")
            self._power_on("--power-fails-at", place["RUNNING_AT"] + second_sector)
            self._prints("firmware version 2", "power fails")
            self._power_on()
            self._prints("firmware version 3", "confirmed")
            pushing.result()

    def untrusted(self):
        self._say("\nNobody announced that update to the verifier. Then the flash gets a new chip.")
        self._challenge("firmware-changed")
        self._power_on(sram=SRAM + 1)
        self._prints("firmware version 3")
        self._challenge("wrong-device")

    def damaged_flash(self):
        self._say("\nOne bit of the running image changes in the flash.")
        self.chip.power_off()
        self.chip.flip_bit(self.chip.layout["IMAGE_AT"] + 1000)
        self._power_on()
        self._prints("boot refused: 8")

    def _command(self, *arguments, may_fail=False):
        self._say(f"  $ merklink {' '.join(map(str, arguments))}")
        return self._run(*arguments) if may_fail else checked(*arguments, run=self._run)

    def _release(self, version, sequence, key="vendor.key"):
        image = Path(f"app-{version}.bin")
        image.write_bytes((self._built / image).read_bytes())
        options = "--key", key, "--sequence", sequence, image, "-o", f"{sequence}.suit"
        self._command("update", "create", *options)

    def _push(self, envelope, expected):
        arguments = "update", "push", "--port", self._port, "--name", NAME, envelope
        fields = self._command(*arguments, may_fail=True)
        self._expect("push", expected, fields.get("reason") or fields["status"])

    def _challenge(self, expected, *options):
        options += "--key", "verifier.key", "--port", self._port
        fields = self._command("attest", "challenge", NAME, *options, may_fail=True)
        self._expect("verdict", expected, fields.get("reason") or fields["verdicts"][0]["outcome"])

    def _power_on(self, *options, sram=SRAM):
        self._say(f"    (QEMU starts anew, with the modelled SRAM of chip {sram} in its memory)")
        self.chip.power_on("--chip", sram, *options)

    def _prints(self, *lines):
        for line in lines:
            self._expect("device", line, self.chip.line())

    def _expect(self, who, expected, got):
        self._say(f"    {who}: {got}")
        if got != expected:
            raise AssertionError(f"{who}: expected {expected!r}, and got {got!r}")


def main(board):
    sys.stdout.reconfigure(line_buffering=True)
    print(f"Building the firmware for {board}.\n")
    built = build(ROOT / "build/firmware" / board, board)
    with scratch_state() as folder, simulated_link() as ports:
        os.chdir(folder)
        try:
            Demo(built, ports).all_of_it()
        except (AssertionError, TimeoutError, EOFError) as error:
            sys.exit(f"The demo failed: {error}")
    print("\nEvery step went as expected. The chip, its flash and the radio were all simulated.")


if __name__ == "__main__":
    main(sys.argv[1])
