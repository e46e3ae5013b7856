"""A device: whose updates it takes, and the steps from a manifest to a running image."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from uuid import UUID

from merklink._engines.fabric.installed import is_board
from merklink._errors import InvalidInput, InvalidSignature, MerklinkError
from merklink._keys.public import PublicKey
from merklink._presentation.progress import Progress
from merklink._storage.files import lasting_state_dir, sync_folder
from merklink._storage.records import reading_record, write_record
from merklink.update._envelope import Envelope
from merklink.update._envelope_signature import (
    UnknownSigner,
    authenticate,
    check_vendor_key,
    verify_manifest,
)
from merklink.update._manifest import Component, Manifest
from merklink.update._manifest_terms import BadEnvelope
from merklink.update._overlay import try_overlays
from merklink.update._refusals import UpdateRefused
from merklink.update._self_test import Command, SelfTest, run_command
from merklink.update._slot import IMAGE, SIGNED, Phase, Slot, signed_in
from merklink.update._slots import CURRENT, Slots, Survey
from merklink.update._state import REMEDY, STATE

SELF_TEST_SECONDS, MAX_SELF_TEST_SECONDS = 60, 3600
_SETTINGS, _FORMAT = "device.json", 2
_NO_COMMAND = Command()

_log = logging.getLogger("merklink")


@dataclass(frozen=True)
class Installed:
    manifest: Manifest
    already: bool  # it was running before, so nothing has changed


def default_folder() -> Path:
    return lasting_state_dir() / "device"


def is_device(folder: Path) -> bool:
    return (folder / _SETTINGS).exists()


class Device:
    def __init__(self, folder: Path) -> None:
        if not is_device(folder):
            raise InvalidInput(
                f"{folder} is not a device; set it up with `merklink update init --trust NAME.pub`"
            )
        self.folder = folder.absolute()
        self.image = self.folder / CURRENT / IMAGE
        self.slots = Slots(self.folder)
        with reading_record(folder / _SETTINGS, REMEDY, _FORMAT) as fields:
            self.trust = [PublicKey.from_public_bytes(bytes.fromhex(k)) for k in fields["trust"]]
            self.vendor_id, self.class_id = UUID(fields["vendor"]), UUID(fields["class"])
            starts_in = fields["self_test_folder"] if fields["format"] > 1 else None
            words = tuple(map(str, fields["self_test"]))
            self.command = Command(words, None if starts_in is None else Path(starts_in))
            self.seconds = int(fields["self_test_seconds"])
        self.self_tests: list[SelfTest] = []
        if self.command.words:
            self.self_tests.append(partial(run_command, self.command, self.seconds))
        if is_board() and self.folder.resolve() == default_folder().resolve():
            self.self_tests.append(try_overlays)

    @classmethod
    def set_up(
        cls,
        folder: Path,
        trust: Iterable[PublicKey],
        identity: tuple[UUID, UUID],
        command: Command = _NO_COMMAND,
        seconds: int = SELF_TEST_SECONDS,
        *,
        replace: bool = False,
        experimental: bool = False,
    ) -> "Device":
        """With `replace`, a device gets these settings, and keeps its images and its floor."""
        trust = list(trust)
        for key in trust:
            check_vendor_key(key, experimental)
        folder.mkdir(parents=True, exist_ok=True)
        sync_folder(folder.absolute().parent)
        slots = Slots(folder)
        with slots.locked():
            if not is_device(folder):
                slots.claim()
            elif not replace:
                raise InvalidInput(
                    f"{folder} is a device already; add --force to change its settings"
                )
            slots.survey()  # new settings bring back no floor that is lost
            fields = {
                "trust": [key.public_bytes().hex() for key in trust],
                "vendor": str(identity[0]),
                "class": str(identity[1]),
                "self_test": list(command.words),
                "self_test_folder": command.folder and str(command.folder),
                "self_test_seconds": seconds,
            }
            write_record(folder / _SETTINGS, fields, _FORMAT)
        return cls(folder)

    def accept(self, signed: bytes) -> Manifest:
        """The manifest, if it is from a trusted key and for this device."""
        try:
            manifest = verify_manifest(signed, self.trust)
        except UnknownSigner:
            raise UpdateRefused("unknown-key") from None
        except InvalidSignature as error:
            reason = "bad-envelope" if isinstance(error, BadEnvelope) else "bad-signature"
            raise UpdateRefused(reason, str(error)) from None
        if manifest.vendor_id != self.vendor_id:
            raise UpdateRefused("other-vendor", f"{manifest.vendor_id}, not {self.vendor_id}")
        if manifest.class_id != self.class_id:
            raise UpdateRefused("other-class", f"{manifest.class_id}, not {self.class_id}")
        return manifest

    @contextmanager
    def installing(self, manifest: Manifest, signed: bytes) -> Iterator["Installation | None"]:
        """Take a turn at the slots for an accepted manifest. Yield None if it runs already."""
        with self.slots.locked():
            survey = self.slots.survey()
            if not survey.admits(manifest):
                numbers = f"it has {manifest.sequence}, and the device has run {survey.floor}"
                raise UpdateRefused("old-sequence", numbers)
            if survey.record_is_lost:
                _log.warning("%s was damaged or lost, and is written anew", self.folder / STATE)
            running = survey.running
            # After a change of key, the same update is stored again with its new signature.
            is_there = running and running.manifest == manifest and self.would_accept(running)
            if running and is_there and not self.damage(survey):
                sync_folder(self.folder)  # whoever switched to it may have died before this
                self.slots.record_as_running(running)
                yield None
            else:
                yield Installation(self, manifest, signed)

    def damage(self, survey: Survey) -> str | None:
        """Why the device does not run its last update, whole, if it does not."""
        running, link = survey.running, self.folder / CURRENT
        if running is None:
            return None if survey.floor is None else f"{link} is gone, or leads to no update"
        if fault := running.fault():
            return fault
        if running.manifest.sequence != survey.floor:
            return f"{link} leads to sequence {running.manifest.sequence}, an older update"
        try:
            authenticate(Envelope.from_bytes(signed_in(running.folder)), self.trust)
        except UnknownSigner:
            pass  # the keys were changed, which harms no image
        except InvalidSignature:
            return f"the signature in {running.folder / SIGNED} does not match"
        return None

    def would_accept(self, slot: Slot) -> bool:
        """Whether a slot's own manifest passes under today's keys, vendor and class."""
        try:
            self.accept(signed_in(slot.folder))
        except UpdateRefused:
            return False
        return True

    def install(self, envelope: Envelope, progress: Progress | None = None) -> Installed:
        manifest = self.accept(envelope.signed)
        for component in manifest.components:
            envelope.image(component)  # one that is missing must not cost the spare slot
        with self.installing(manifest, envelope.signed) as installation:
            while installation and not installation.finish():
                while wanted := installation.wanted():
                    for piece in envelope.image(*wanted):
                        installation.slot.append(wanted[0], piece)
                        if progress:
                            progress(installation.slot.received, manifest.size)
        return Installed(manifest, already=installation is None)


class Installation:
    """An update on its way into the spare slot."""

    def __init__(self, device: Device, manifest: Manifest, signed: bytes) -> None:
        self._device = device
        self.slot = device.slots.prepare(manifest, signed)
        self._inherited = self.slot.received > 0

    def wanted(self) -> tuple[Component, int] | None:
        """The first image that is not all there, and where it goes on."""
        for component in self.slot.manifest.components:
            if (held := self.slot.held(component)) < component.size:
                return component, held
        return None

    def finish(self) -> bool:
        """Check, test and switch; or return False if something is still, or again, `wanted`."""
        if self.wanted():
            return False
        if damaged := self.slot.damaged():
            for component in damaged:
                self.slot.discard(component)
            if not self._inherited:
                raise UpdateRefused("wrong-digest", damaged[0].name)
            # What an earlier attempt left may be a stranger's, or torn by a power cut.
            self._inherited = False
            return False
        if self._device.self_tests:
            self._test()
        self._device.slots.switch(self.slot)
        return True

    def _test(self) -> None:
        self._device.slots.mark(self.slot, Phase.TESTING)
        try:
            for test in self._device.self_tests:
                test(self.slot.folder)
            if changed := self.slot.damaged():
                raise UpdateRefused("self-test", f"the test changed {changed[0].name}")
        except MerklinkError as error:
            self._device.slots.mark(self.slot, Phase.FAILED)
            if isinstance(error, UpdateRefused):
                raise
            raise UpdateRefused("self-test", str(error)) from error
