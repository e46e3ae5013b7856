"""A vendor who makes updates, and what a user sees of a device."""

from pathlib import Path
from random import Random

from merklink import PrivateKey
from merklink.update._device import Device
from merklink.update._envelope import Envelope
from merklink.update._envelope_writer import write_envelope
from merklink.update._manifest import identify
from merklink.update._self_test import Command


def image_of(seed, size=3000):
    return Random(seed).randbytes(size)


class Vendor:
    def __init__(self, folder, name="vendor"):
        self.folder = folder
        self.key_path = folder / f"{name}.key"
        with PrivateKey.generate(self.key_path, "5/2", engine="cpu") as key:
            self.public = key.public_key()
        (folder / f"{name}.pub").write_bytes(self.public.public_bytes())

    def release(self, sequence, images=None, **identity):
        """Return an envelope's path. By default, it has one image that follows from `sequence`."""
        images = {f"firmware-{sequence}.bin": image_of(sequence)} if images is None else images
        for name, data in images.items():
            (self.folder / name).write_bytes(data)
        with PrivateKey.open(self.key_path, engine="cpu") as key:
            path = self.folder / f"{self.key_path.stem}-{key.index}.suit"
            write_envelope(path, key, sequence, [self.folder / name for name in images], **identity)
        return path

    def device(self, command=(), folder="device"):
        return Device.set_up(
            self.folder / folder, [self.public], identify(), Command(tuple(command))
        )


def install(device, path):
    with Envelope.open(path) as envelope:
        return device.install(envelope)


def flipped(path, at):
    data = bytearray(path.read_bytes())
    data[at] ^= 1
    changed = Path(f"{path}.changed")
    changed.write_bytes(data)
    return changed


def bad_updates(vendor):
    """Each with the reason for which a device that runs sequence 5 refuses it."""
    return [
        ("old-sequence", vendor.release(4)),
        ("old-sequence", vendor.release(5, {"other": b"content"})),
        ("other-vendor", vendor.release(6, vendor="example.org")),
        ("other-class", vendor.release(6, class_="toaster")),
        ("unknown-key", Vendor(vendor.folder, "stranger").release(6)),
        ("bad-signature", flipped(vendor.release(6), 1000)),
        ("wrong-digest", flipped(vendor.release(6), -1)),
    ]
