import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
FOLDERS = "device/include", "device/src", "device/link", "esp32_bridge/core"
SOURCES = [*ROOT.glob("device/link/*.c"), ROOT / "esp32_bridge/core/frame.c"]


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    built = tmp_path_factory.mktemp("device_link") / "device"
    flags = ["-std=c11", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    flags += [f"-I{ROOT / folder}" for folder in FOLDERS]
    subprocess.run(["cc", *flags, HERE / "device.c", *SOURCES, "-o", built], check=True)
    return built


class Device(subprocess.Popen):
    def events(self, name):
        """End it, and return the numbers that it printed after `name`."""
        if not self.stdout.closed:
            self.terminate()
            self.lines = [line.split() for line in self.communicate()[0].splitlines()]
        assert self.returncode <= 0, "a check or a sanitizer has stopped it"
        return [int(number) for event, number in self.lines if event == name]


@pytest.fixture
def boot(program):
    """Start device.c on a port. It is gone by the end of the test."""
    with ExitStack() as devices:

        def boot(port, buffer=256, deaf_milliseconds=0):
            command = [program, port, str(buffer), str(deaf_milliseconds)]
            device = devices.enter_context(Device(command, stdout=subprocess.PIPE, text=True))
            devices.callback(device.kill)
            return device

        yield boot
