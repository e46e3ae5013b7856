"""The old image or the new one is whole, after any fault at any step."""

import re
import signal
import subprocess
import sys

import pytest

from update.devices import Vendor, image_of, install


@pytest.mark.parametrize(
    ("mode", "scenario"),
    [
        pytest.param(
            mode, what, marks=[] if (mode, what) == ("kill", "third") else pytest.mark.long
        )
        for mode in ("kill", "fail once", "disk full")
        for what in ("first", "third", "handover", "keys alone")
    ],
)
def test_a_fault_at_each_step(run_under_faults, mode, scenario):
    assert int(run_under_faults("update.under_faults", mode, scenario)[-1]) > (
        8 if scenario == "keys alone" else 30
    )


def test_nothing_depends_on_what_is_not_yet_synced(run_under_faults):
    """A kill keeps the kernel's cache, and a power cut does not. So the order matters too."""
    calls = run_under_faults("update.under_faults", "trace", "third")
    switch = calls.index("rename device/current")
    assert calls[switch + 1] == "sync device"
    for at, call in enumerate(calls[:switch]):
        if call.startswith("write device"):
            assert call.replace("write", "sync", 1) in calls[at:switch]
        if renamed := re.fullmatch("rename (.*)/.*", call):
            assert f"sync {renamed[1]}" in calls[at:switch]
    assert "sync device/a/files" in calls[:switch]
    assert "sync device" in calls[: calls.index("unlink design.bin")]  # the last switch, that is
    assert not [call for call in calls if "device/b" in call]


def test_a_crash_during_the_self_test_rolls_back(cli, tmp_path):
    vendor = Vendor(tmp_path)
    device = vendor.device(["sh", "-c", 'test ! -e fatal || kill -KILL "$PPID"'])
    install(device, vendor.release(1))
    command = ["merklink", "update", "install", "--device", device.folder]
    done = subprocess.run([sys.executable, "-m", *command, vendor.release(9, {"fatal": b""})])
    assert done.returncode == -signal.SIGKILL
    assert device.image.read_bytes() == image_of(1)
    assert "rolled-back: sequence 9" in cli("update", "status", "--device", device.folder).out
    install(device, vendor.release(2))
