"""A device that was damaged, copied badly, given another key, or stopped in its self-test."""

import shutil
import signal
import subprocess
import sys

import pytest

from merklink import InvalidInput, MessageRefused
from merklink.update._device import Device
from merklink.update._manifest import identify
from update.devices import Vendor, image_of, install


@pytest.fixture
def vendor(tmp_path):
    return Vendor(tmp_path)


@pytest.mark.parametrize("name", ["image", "manifest.suit", "files/firmware-1.bin"])
def test_installing_again_repairs_any_part(vendor, name):
    device, envelope = vendor.device(), vendor.release(1)
    install(device, envelope)
    (device.folder / "current" / name).unlink()
    (device.folder / "current" / name).write_text("junk")
    assert not install(device, envelope).already
    assert device.image.read_bytes() == image_of(1)
    assert install(device, envelope).already


def test_the_running_update_is_stored_anew_under_a_new_key(vendor, tmp_path):
    install(vendor.device(), vendor.release(1))
    (tmp_path / "new").mkdir()
    successor = Vendor(tmp_path / "new")
    device = Device.set_up(tmp_path / "device", [successor.public], identify(), replace=True)
    install(device, successor.release(1))
    assert device.accept((device.folder / "current/manifest.suit").read_bytes()).sequence == 1


def test_a_lost_link_does_not_lower_the_floor(vendor, tmp_path):
    device, old = vendor.device(), vendor.release(1)
    install(device, old)
    install(device, vendor.release(3))
    copy = Device(shutil.copytree(device.folder, tmp_path / "copy"))
    with pytest.raises(InvalidInput, match="must be a symbolic link"):
        install(copy, old)
    (device.folder / "current").unlink()
    with pytest.raises(MessageRefused, match="it has 1, and the device has run 3"):
        install(device, old)


def test_new_settings_do_not_hide_a_damaged_record(vendor):
    folder = vendor.device().folder
    (folder / "state.json").write_text("")
    with pytest.raises(InvalidInput, match="damaged"):
        Device.set_up(folder, [vendor.public], identify(), replace=True)


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 130), (signal.SIGKILL, -9)])
def test_a_self_test_ends_with_its_installer(vendor, number, status):
    device = vendor.device(["/bin/sh", "-c", "echo started; sleep 1000; :"])
    command = [sys.executable, "-m", "merklink", "update", "install", vendor.release(1)]
    with subprocess.Popen([*command, "--device", device.folder], stderr=subprocess.PIPE) as process:
        assert process.stderr.readline() == b"started\n"
        process.send_signal(number)
        process.communicate(timeout=60)  # the pipe stays open while any of the test lives
    assert process.returncode == status
