"""An emulated device on one of `merklink sim`'s ports, and the ordinary commands on the other."""

import json
import os
import select
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from firmware.builds import FIRMWARE, layout

PATIENCE_SECONDS = 60


def merklink(*arguments):
    """Runs a command, and returns its JSON."""
    command = [sys.executable, "-m", "merklink", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)


def checked(*arguments, run=merklink):
    fields = run(*arguments)
    if "reason" in fields:
        raise AssertionError(fields["explanation"])
    return fields


def tool(name, *arguments):
    return [sys.executable, FIRMWARE / f"{name}.py", *map(str, arguments)]


@contextmanager
def simulated_link(*options):
    """Yields the two ports."""
    command = [sys.executable, "-m", "merklink", "sim", "--json", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            ports = json.loads(process.stdout.readline())
            yield ports["a"], ports["b"]
        finally:
            process.terminate()


class Chip:
    """A flash file, and the QEMU that runs it while the power is on."""

    def __init__(self, build, flash, port=None):
        self.layout = layout(build)
        self._flash = Path(flash)
        self._command = tool("emulate", flash, "--build", build, *(["--port", port] * bool(port)))
        self._qemu = None
        self._unread = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.power_off()

    def power_on(self, *options):
        self.power_off()
        self._qemu = subprocess.Popen(
            [*self._command, *map(str, options)], stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )

    def power_off(self):
        if self._qemu:
            self._qemu.kill()
            self._qemu.communicate()
        self._qemu, self._unread = None, b""

    def line(self):
        """The console's next line."""
        while b"\n" not in self._unread:
            if not select.select([self._qemu.stdout], [], [], PATIENCE_SECONDS)[0]:
                raise TimeoutError("the device prints nothing")
            if not (more := os.read(self._qemu.stdout.fileno(), 4096)):
                raise EOFError(f"QEMU has ended: {self._qemu.stderr.read().decode()}")
            self._unread += more
        line, _, self._unread = self._unread.partition(b"\n")
        return line.decode()

    def read(self, address, size):
        with self._flash.open("rb") as file:
            file.seek(address - self.layout["FLASH_AT"])
            return file.read(size)

    def flip_bit(self, address):
        (byte,) = self.read(address, 1)
        with self._flash.open("r+b") as file:
            file.seek(address - self.layout["FLASH_AT"])
            file.write(bytes([byte ^ 1]))

    def stack_used(self, static_bytes=0):
        """How deep the stack has been since the power came on."""
        ram = self.read(self.layout["RAM_AT"], self.layout["RAM_BYTES"])
        return len(ram[static_bytes:].lstrip(b"\xa5"))
