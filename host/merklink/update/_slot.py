"""One slot: a folder with the images of one update.

files/NAME           the images
image -> files/NAME  the first of them
manifest.suit        the envelope without its images
confirmation.cose    the device's signed word that it has installed them, once a sender has asked
"""

import hashlib
import os
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from merklink._errors import InvalidSignature
from merklink._pki.digests import SHA256
from merklink._storage.files import blaming, read_at_most
from merklink.update._envelope import MAX_SIGNED_BYTES
from merklink.update._envelope_signature import unverified_manifest
from merklink.update._manifest import Component, Manifest

FILES, IMAGE, SIGNED = "files", "image", "manifest.suit"
CONFIRMATION = "confirmation.cose"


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

    def fault(self) -> str | None:
        """Why it is not as its installation left it, if it is not."""
        if self.phase is not Phase.PASSED:
            return f"{self.folder} holds an update that has not passed"
        is_same_file = self.signed_sha256 in (None, fingerprint(signed_in(self.folder)))
        if manifest_in(self.folder) != self.manifest or not is_same_file:
            return f"{self.folder / SIGNED} is missing, or is not the manifest that was recorded"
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


def _digest_on_disk(path: Path) -> bytes | None:
    if not path.is_file():
        return None
    with blaming(path), path.open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)  # the disk, not its cache
        return SHA256.of(file)
