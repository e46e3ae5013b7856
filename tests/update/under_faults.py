"""As keys/under_faults.py, for an install: the first, or one that overwrites a used slot."""

import itertools
import os
import shutil
import signal
import sys
from pathlib import Path

from keys.under_faults import MODES, UNHARMED, faults, mode, run_spoiled
from merklink import _cli
from merklink.update._anchors import Anchor
from merklink.update._device import Device
from merklink.update._slot import Phase
from update.devices import Vendor, image_of, install

SCENARIO = sys.argv[3]
EARLIER = {"first": [], "third": [1, 2], "handover": [1, 2], "keys alone": [1, 2]}[SCENARIO]
NEW = 3


def images(sequence):
    return {"design.bin": image_of(sequence), f"notes-{sequence}": image_of(100 + sequence)}


def running(device):
    """The sequence number, once its record and the files at the stable path prove to agree."""
    slot = device.slots.survey().running
    if slot is None:
        assert not os.path.lexists("device/current")
        return None
    found = {path.name: path.read_bytes() for path in Path("device/current/files").iterdir()}
    assert found == images(slot.manifest.sequence)
    assert device.image.read_bytes() == found["design.bin"] and slot.phase is Phase.PASSED
    return slot.manifest.sequence


def check_keys_alone(envelope, succeeded, keys):
    device = Device(Path("device"))
    assert (trusted(device), device.slots.survey().floor) in [
        (keys[1], NEW),
        *[(keys[0], 2)] * (not succeeded),
    ]
    install(device, envelope)
    assert (trusted(device), running(device)) == (keys[1], 2)


def trusted(device):
    (anchor,) = device.slots.survey().keyring.anchors
    return anchor.key


def check_aftermath(envelope, succeeded, keys):
    device = Device(Path("device"))
    assert trusted(device) == keys[running(device) == NEW]
    assert running(device) in ([NEW] if succeeded else [max(EARLIER, default=None), NEW])
    spare = device.slots.survey().spare
    if spare and spare.phase is Phase.RECEIVING:
        # Unlike a kill, a power cut may keep the length of unsynced data, and not its bytes.
        for component in spare.manifest.components:
            spare.path(component).write_bytes(bytes(spare.held(component)))
    install(device, envelope)
    assert (running(device), trusted(device)) == (NEW, keys[1])


def main():
    vendor = Vendor(Path.cwd())
    device = vendor.device(["true"], "start/device")
    for sequence in EARLIER:
        install(device, vendor.release(sequence, images(sequence)))
    heir = vendor if SCENARIO in ("first", "third") else Vendor(Path.cwd(), "heir")
    has_images, next_trust = SCENARIO != "keys alone", [Anchor(heir.public)] * (heir is not vendor)
    envelope = vendor.release(NEW, images(NEW) if has_images else {}, next_trust=next_trust)
    check = check_aftermath if has_images else check_keys_alone

    def scenario():
        return _cli.run(["update", "install", "--device", "device", str(envelope)])

    import merklink._cli.update.install  # noqa: F401 - once, and not in each child

    for step in itertools.count():
        os.chdir(shutil.copytree(device.folder.parent, vendor.folder / str(step), symlinks=True))
        if mode == MODES["trace"]:
            faults.faults_arm(mode, 0)
            scenario()
            print(faults.faults_trace().decode().replace(f"{Path.cwd()}/", ""))
            return
        status = run_spoiled(scenario, step)
        assert status in (0, 2, UNHARMED, -signal.SIGKILL), f"step {step} ended with {status}"
        check(envelope, status in (0, UNHARMED), (vendor.public, heir.public))
        if status == UNHARMED:
            print(step)
            return


main()
