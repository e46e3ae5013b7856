"""An overlay is a bitstream and the files that PYNQ loads with it. They are vouched for as one."""

import hashlib
import os
from collections.abc import Container, Mapping
from dataclasses import dataclass
from pathlib import Path

import cbor2

from merklink._encoding import der
from merklink._errors import InvalidInput
from merklink._pki.digests import SHA256
from merklink._pki.signed_data import SignedData
from merklink.boot._refusals import Refused

# The signed attribute that lists a bitstream's companions. The arc 2.25 is for UUIDs.
_COMPANIONS = "2.25.90688829460360743988215840362975313703"
_FORMAT = 1
_ENDINGS = (".hwh", ".dtbo", ".xclbin")
_LOADABLE = (".bit", ".bin", ".xsa")


def companions_of(stage: Path) -> list[Path]:
    if stage.suffix.lower() not in _LOADABLE:
        return []
    found: list[Path] = []
    for ending in _ENDINGS:
        small, capital = stage.with_suffix(ending), stage.with_suffix(ending.upper())
        is_one = small.exists() and capital.exists() and small.samefile(capital)  # as on FAT
        found += filter(os.path.lexists, [small] if is_one else [small, capital])
    return found


def is_overlay(stage: Path) -> bool:
    """A .bin may be any program, so there it takes a companion to tell."""
    return stage.suffix.lower() == ".bit" or bool(companions_of(stage))


@dataclass(frozen=True)
class Companions:
    """Their endings and digests. Their name is the bitstream's, which may change."""

    digests: Mapping[Path, bytes]

    @classmethod
    def read(cls, paths: list[Path]) -> "Companions":
        digests = {}
        for path in paths:
            if not path.is_file():
                raise InvalidInput(f"{path} belongs to an overlay, but is not a regular file")
            with path.open("rb") as file:
                digests[path] = SHA256.of(file)
        return cls(digests)

    @classmethod
    def among(cls, resolved: Container[Path], bitstream: Path) -> "Companions":
        return cls.read([each for each in companions_of(bitstream) if each.resolve() in resolved])

    def as_attributes(self) -> dict[str, bytes]:
        """For the bitstream's signature."""
        return {_COMPANIONS: der.octets(self._encoded())}

    def digest_with(self, bitstream_digest: bytes) -> bytes:
        """The whole overlay's, as db lists it."""
        return hashlib.sha256(b"merklink overlay" + bitstream_digest + self._encoded()).digest()

    def check(self, bitstream: Path, signed: SignedData) -> None:
        """Raise Refused unless this signature, which is good, is for these very companions."""
        if _COMPANIONS not in signed.attributes:
            if is_overlay(bitstream):
                raise Refused(
                    "unbound",
                    "its signature does not say which .hwh and .dtbo go with it; sign the overlay "
                    "with `merklink boot sign`",
                )
            return
        listed = _listed_in(signed)
        for path, digest in self.digests.items():
            if path.suffix.lower() not in dict(listed):
                raise Refused("unsigned", "it was not signed with this bitstream", file=path)
            if (path.suffix.lower(), digest) not in listed:
                raise Refused(
                    "bad-signature",
                    "it differs from the file that was signed with this bitstream",
                    file=path,
                )
        for ending, _ in sorted(listed - self._listing()):
            absent = bitstream.with_name(bitstream.stem + ending)
            raise Refused("missing", "it was signed with this bitstream, but is gone", file=absent)

    def _listing(self) -> set[tuple[str, bytes]]:
        return {(path.suffix.lower(), digest) for path, digest in self.digests.items()}

    def _encoded(self) -> bytes:
        return cbor2.dumps([_FORMAT, sorted(self._listing())])


def _listed_in(signed: SignedData) -> set[tuple[str, bytes]]:
    try:
        (value,) = signed.attributes[_COMPANIONS]
        version, pairs = cbor2.loads(der.read_octets(value))
        listed = {(ending, digest) for ending, digest in pairs}
        if version == _FORMAT and all(ending in _ENDINGS for ending, _ in listed):
            return listed
    except (*der.MALFORMED, cbor2.CBORError):
        pass
    raise Refused("malformed", "its signature lists its files in a way that needs a newer merklink")
