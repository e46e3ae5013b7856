"""One slot: a folder with the images of one update.

files/NAME           the images
image -> files/NAME  the first of them
manifest.suit        the envelope without its images
keys.json            the device's keys once this update runs, so that one rename switches both
confirmation.cose    the device's signed word that it has installed them, once a sender has asked
"""

import hashlib
import os
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from merklink._errors import InvalidInput, InvalidSignature
from merklink._pki.digests import SHA256
from merklink._storage.files import blaming, read_at_most
from merklink._storage.records import reading_record, write_record
from merklink.update._checked_records import check, sealed
from merklink.update._envelope import MAX_SIGNED_BYTES
from merklink.update._envelope_signature import unverified_manifest
from merklink.update._keyring import Keyring
from merklink.update._manifest import Component, Manifest

FILES, IMAGE, SIGNED = "files", "image", "manifest.suit"
CONFIRMATION, KEYS = "confirmation.cose", "keys.json"


class Phase(Enum):
    RECEIVING = "receiving"
    TESTING = "testing"
    FAILED = "failed"
    PASSED = "passed"


@dataclass(frozen=True)
class Slot:
    folder: Path
    manifest: Manifest
    phase: Phase
    signed_sha256: str | None = None  # shows damage to a signature whose key is no longer trusted
    era: int = 0  # in which its sequence number counts
    keyring: Keyring | None = None  # from when it has passed

    def path(self, component: Component) -> Path:
        return self.folder / FILES / component.name

    def held(self, component: Component) -> int:
        """An image only grows, so its length is all the record that resuming needs."""
        try:
            return min(self.path(component).stat().st_size, component.size)
        except (FileNotFoundError, NotADirectoryError):
            return 0

    @property
    def received(self) -> int:
        return sum(map(self.held, self.manifest.components))

    def append(self, component: Component, data: bytes) -> None:
        with blaming(self.path(component)), self.path(component).open("ab") as file:
            file.write(data)

    def damaged(self) -> list[Component]:
        """Make the images durable, read them back, and return those that do not match."""
        components = self.manifest.components
        return [each for each in components if _digest_on_disk(self.path(each)) != each.sha256]

    def discard(self, component: Component) -> None:
        self.path(component).unlink(missing_ok=True)
        self.path(component).touch()

    def write_keys(self, keyring: Keyring) -> None:
        write_record(self.folder / KEYS, sealed({"era": self.era, "keys": keyring.fields()}))

    def fault(self) -> str | None:
        """Why it is not as its installation left it, if it is not."""
        if self.phase is not Phase.PASSED:
            return f"{self.folder} holds an update that has not passed"
        is_same_file = self.signed_sha256 in (None, fingerprint(signed_in(self.folder)))
        if manifest_in(self.folder) != self.manifest or not is_same_file:
            return f"{self.folder / SIGNED} is missing, or is not the manifest that was recorded"
        if self.keyring and keys_in(self.folder) != (self.era, self.keyring):
            return f"{self.folder / KEYS} is missing, or does not have the keys that were recorded"
        try:
            if damaged := self.damaged():
                return f"{self.path(damaged[0])} is missing, or is not the image that was signed"
        except OSError as error:
            return f"{error.filename} cannot be read: {error.strerror}"
        link, first = self.folder / IMAGE, self.path(self.manifest.components[0])
        if not (link.exists() and link.samefile(first)):
            return f"{link} does not lead to {first.name}"
        return None


def fingerprint(signed: bytes) -> str:
    return hashlib.sha256(signed).hexdigest()


def signed_in(folder: Path) -> bytes:
    """What a slot has of its envelope, which is nothing if that is lost."""
    path = folder / SIGNED
    try:
        return read_at_most(path, 2 * MAX_SIGNED_BYTES) if path.is_file() else b""
    except OSError:
        return b""


def manifest_in(folder: Path) -> Manifest | None:
    """A slot's own manifest, if that has its signed digest. Its key may have been retired since."""
    try:
        return unverified_manifest(signed_in(folder))
    except InvalidSignature:
        return None


def keys_in(folder: Path) -> tuple[int, Keyring | None]:
    """A slot's own era and keys. One that an earlier merklink wrote has none."""
    try:
        with reading_record(folder / KEYS, "") as fields:
            return check(fields)["era"], Keyring.from_fields(fields["keys"])
    except (InvalidInput, OSError):
        return 0, None


def _digest_on_disk(path: Path) -> bytes | None:
    if not path.is_file():
        return None
    with blaming(path), path.open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)  # the disk, not its cache
        return SHA256.of(file)
