"""The flash of the Cortex-M3 demo, with an image that must not run."""

import hashlib
import struct

from cbor2 import dumps, loads

from device_update.releases import Vendor
from device_update.rig import journal_entry, stored
from device_update.verdicts import with_wrapper
from merklink._encoding import cose
from merklink._schemes.hss.native_verifier import ParsedSignature
from merklink.update._envelope import Envelope
from merklink.update._envelope_signature import Wrapper
from merklink.update._manifest import identify
from update.test_envelope import CLASS, VENDOR, block_of, digest_of, envelope_of, manifest_of

FLOOR, SWAPPING = 5, 2
# Each with the boot loader's verdict on it.
KINDS = {
    "image": "wrong-digest",
    "manifest": "bad-signature",
    "signature": "bad-signature",
    "lower-tree": "bad-signature",
    "unsigned": "unknown-key",
    "severed": "bad-envelope",
    "downgrade": "old-sequence",
    "other-class": "other-class",
    "handover": "unknown-key",
    "retired-key": "unknown-key",
    "update": None,
}


def _signature_of(signed):
    (block,) = Wrapper.of(Envelope.from_bytes(signed)).blocks
    return cose.Sign1.parse(block, detached=b"").signature


def _with_blocks(signed, blocks):
    return with_wrapper(signed, lambda wrapper: Wrapper(wrapper.digest, blocks))


class Forgery:
    """Each word of the forged image is its entry point, so a stray load of one starts it too."""

    def __init__(self, kind, folder, boot_loader, layout):
        self._layout = layout
        self.entry = layout["IMAGE_AT"] + 0x100
        self.forged = struct.pack("<I", self.entry | 1) * 80
        self.genuine_entry = layout["IMAGE_AT"] + 0x80
        self.genuine = struct.pack("<I", self.genuine_entry | 1) * 80
        self.flash = bytearray(b"\xff" * (layout["FLASH_END"] - layout["FLASH_AT"]))
        params = "5/4,5/4" if kind == "lower-tree" else "5/2"
        (folder / "forger").mkdir()
        self._vendor = Vendor(folder, params=params)
        name = "heir" if kind in ("handover", "retired-key") else "vendor"
        self._forger = Vendor(folder / "forger", name, params=params, seed="another")
        with self._vendor.key, self._forger.key:
            signed = getattr(self, f"_{kind.replace('-', '_')}")()

        ids = b"".join(each.bytes for each in identify())
        key = self._vendor.public.public_bytes()
        self._put("FLASH_AT", boot_loader)
        self._put("IDENTITY_AT", b"MKI\x03" + ids + bytes([len(key)]) + key)
        self._put("JOURNAL_AT", journal_entry(1, floor=0) + journal_entry(2, FLOOR))
        self._put("RUNNING_AT", self._slot(signed, self.forged))
        if kind == "update":
            sector = layout["SECTOR_BYTES"]
            self._put("SPARE_AT", self._slot(signed, self.forged), sector)
            self._put("RUNNING_AT", self._slot(self._running, self.genuine))
            sectors = layout["ENVELOPE_BYTES"] // sector + 1
            self._put("JOURNAL_AT", journal_entry(3, FLOOR, SWAPPING, sectors=sectors), 64)

    def _put(self, place, data, offset=0):
        at = self._layout[place] - self._layout["FLASH_AT"] + offset
        self.flash[at : at + len(data)] = data

    def _slot(self, signed, image):
        assert len(stored(signed)) <= self._layout["ENVELOPE_BYTES"]
        return stored(signed).ljust(self._layout["ENVELOPE_BYTES"], b"\xff") + image

    def _image(self):
        """A genuine envelope, with another image."""
        return self._vendor.release(FLOOR, image=self.genuine).signed

    def _manifest(self):
        """The manifest has the forged image's digest, and all else is genuine."""
        digests = (hashlib.sha256(each).digest() for each in (self.genuine, self.forged))
        return self._image().replace(*digests)

    def _signature(self):
        """All fits together, but the key has only the identifier of the vendor's."""
        return self._forger.release(FLOOR + 1, image=self.forged).signed

    def _lower_tree(self):
        """A genuine signature of the top tree, over a lower tree that is the forger's."""
        genuine, forged = _signature_of(self._image()), self._signature()
        top = 4 + ParsedSignature(genuine).levels[0].signature_bytes
        return forged.replace(_signature_of(forged)[:top], genuine[:top])

    def _unsigned(self):
        return _with_blocks(self._signature(), ())

    def _severed(self):
        """A genuine manifest, with the forger's commands in place of its severed ones."""

        def install(image):
            digest = dumps([-16, hashlib.sha256(image).digest()])
            return dumps([20, {3: digest, 14: len(image), 21: "#fw"}, 21, 2, 3, 15])

        shared = [20, {1: VENDOR, 2: CLASS}, 1, 15, 2, 15]
        members = loads(manifest_of(shared, members={20: digest_of(install(self.genuine))}))
        manifest = dumps({key: value for key, value in members.items() if key != 7})
        block = block_of(self._vendor.key, manifest)
        return envelope_of(manifest, block, members={20: install(self.forged)})

    def _downgrade(self):
        return self._vendor.release(FLOOR - 1, image=self.forged).signed

    def _other_class(self):
        return self._vendor.release(FLOOR, image=self.forged, class_="toaster").signed

    def _handover(self):
        """The forger has stored a handover to its own key, and signed that itself."""
        handover = self._forger.release(FLOOR, next_trust=[self._forger])
        self._put("HANDOVERS_AT", stored(handover.signed))
        return self._signature()

    def _retired_key(self):
        """The vendor has handed over, and its old key has signed the forgery."""
        handover = self._vendor.release(FLOOR, next_trust=[self._forger])
        self._put("HANDOVERS_AT", stored(handover.signed))
        self._put("JOURNAL_AT", journal_entry(3, FLOOR, version=2, handovers=1), 64)
        return self._vendor.release(FLOOR + 1, image=self.forged).signed

    def _update(self):
        """A genuine image runs, and a forged update waits to be swapped in."""
        self._running = self._image()
        return self._unsigned()
