"""Signed releases, always the same, from the writer that `update create` uses."""

from dataclasses import dataclass
from random import Random

from merklink import PrivateKey
from merklink.update._anchors import Anchor
from merklink.update._envelope import Envelope
from merklink.update._envelope_writer import write_envelope


@dataclass(frozen=True)
class Release:
    sequence: int
    image: bytes
    envelope: bytes

    @property
    def signed(self):
        return Envelope.from_bytes(self.envelope).signed


class Vendor:
    def __init__(self, folder, name="vendor", params="5/4", hash_name="sha256-192", seed=""):
        self._folder = folder
        identifier = name.encode().ljust(16)
        seed = Random(name + seed).randbytes(24 if hash_name.endswith("192") else 32)
        self.key = PrivateKey.generate(
            folder / f"{name}.key", params, hash_name, seed=seed, identifier=identifier
        )
        self.public = self.key.public_key()

    def release(self, sequence, size=1500, image=None, next_trust=(), also=(), **identity):
        """`next_trust` has vendors, or what is to stand in the list. `also` has more signers."""
        listed = [Anchor(each.public) if isinstance(each, Vendor) else each for each in next_trust]
        keys = [each.key for each in (self, *also)]
        image = Random(f"{sequence} {size}").randbytes(size) if image is None else image
        source, path = self._folder / "app.bin", self._folder / "app.suit"
        source.write_bytes(image)
        write_envelope(path, keys, sequence, [source], next_trust=listed, **identity)
        return Release(sequence, image, path.read_bytes())
