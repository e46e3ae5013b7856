"""Two slots, `a` and `b`, and the link `current` to the one that runs.

Renaming `current` is the one step that commits, so a power cut leaves nothing to repair. What has
run is then on the disk twice, in the slot's signed manifest and in state.json. The higher number
of the two is the floor, so that no one damaged file lets an older update in.
"""

import fcntl
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from merklink._errors import InvalidInput
from merklink._storage.files import blaming, open_folder, sync_folder
from merklink._storage.whole_files import link_whole, write_whole
from merklink.update._manifest import Manifest
from merklink.update._refusals import UpdateRefused
from merklink.update._slot import (
    CONFIRMATION,
    FILES,
    IMAGE,
    SIGNED,
    Phase,
    Slot,
    fingerprint,
    manifest_in,
)
from merklink.update._state import REMEDY, SLOT_NAMES, STATE, State, read_state, write_state

CURRENT = "current"
_HEADROOM = 1 << 20  # for the records, which must still be written after the images

_log = logging.getLogger("merklink")


@dataclass(frozen=True)
class Survey:
    """The slots at one moment."""

    running: Slot | None
    spare: Slot | None
    have_run: list[Manifest]  # by each witness; in a sound device they all name one update
    record_is_lost: bool

    @property
    def floor(self) -> int | None:
        return max((manifest.sequence for manifest in self.have_run), default=None)

    def admits(self, manifest: Manifest) -> bool:
        """A newer update, or the very one that ran, which repairs it."""
        if self.floor is None or manifest.sequence > self.floor:
            return True
        return manifest.sequence == self.floor and manifest in self.have_run


class Slots:
    """Whoever changes them holds `locked`. Reading needs no lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def claim(self) -> None:
        """Begin in a folder that has nothing of its own under our names, for we delete slots."""
        if (self.folder / STATE).exists():
            self.survey()  # it must be ours
            return
        for name in (*SLOT_NAMES, CURRENT):
            if os.path.lexists(self.folder / name):
                raise InvalidInput(f"{self.folder / name} is in the way; choose another folder")
        write_state(self.folder, State({}, None))

    @contextmanager
    def locked(self, *, wait: bool = True) -> Iterator[bool]:
        """Yield whether the lock is ours. It ends with its process, however that ends."""
        with open_folder(self.folder) as descriptor:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                ours = True
            except BlockingIOError:
                if ours := wait:
                    _log.info("waiting for another installer to finish")
                    fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield ours

    def survey(self) -> Survey:
        current, (state, is_lost) = self._current(), self._read()
        if current != self._current():  # an installer switched meanwhile
            return self.survey()
        running = state.slots.get(current or "")
        signed = manifest_in(self.folder / current) if current else None
        if current and signed and not running:  # the record is an older copy
            running, is_lost = Slot(self.folder / current, signed, Phase.PASSED), True
        spare = state.slots.get(self._spare_name(state))
        witnesses = state.last_run, running and running.manifest, signed
        return Survey(running, spare, [each for each in witnesses if each], is_lost)

    def prepare(self, manifest: Manifest, signed: bytes) -> Slot:
        """Give the spare slot to this update, keeping what it already holds of it."""
        state, _ = self._read()
        folder = self.folder / self._spare_name(state)
        spare = state.slots.get(folder.name)
        self._check_room(manifest, folder)
        for abandoned in self.folder.glob(".merklink-*"):
            abandoned.unlink()
        if not (spare and spare.manifest == manifest and _is_sound_tree(folder)):
            # This also makes the last switch durable, before the image it replaced is destroyed.
            others = {name: slot for name, slot in state.slots.items() if slot is not spare}
            write_state(self.folder, replace(state, slots=others))
            _remove(folder)
        slot = Slot(folder, manifest, Phase.RECEIVING, fingerprint(signed))
        (folder / FILES).mkdir(parents=True, exist_ok=True)
        _remove(folder / CONFIRMATION)  # a repair is a new installation, and is confirmed anew
        for component in manifest.components:
            slot.path(component).touch()
        link_whole(folder / IMAGE, f"{FILES}/{manifest.components[0].name}")
        write_whole(folder / SIGNED, signed, replace=True)
        self.mark(slot, Phase.RECEIVING)
        return slot

    def mark(self, slot: Slot, phase: Phase) -> None:
        state, _ = self._read()
        slots = state.slots | {slot.folder.name: replace(slot, phase=phase)}
        write_state(self.folder, replace(state, slots=slots))

    def switch(self, slot: Slot) -> None:
        """To a slot whose images `damaged` has made durable."""
        with blaming(slot.folder):
            sync_folder(slot.folder / FILES)
        self.mark(slot, Phase.PASSED)
        link_whole(self.folder / CURRENT, slot.folder.name)
        self.record_as_running(slot)

    def record_as_running(self, slot: Slot) -> None:
        state, is_lost = self._read()
        slots = state.slots | {slot.folder.name: replace(slot, phase=Phase.PASSED)}
        if is_lost or State(slots, slot.manifest) != state:
            write_state(self.folder, State(slots, slot.manifest))

    def _check_room(self, manifest: Manifest, spare: Path) -> None:
        reusable = sum(path.lstat().st_size for path in spare.glob(f"{FILES}/*"))
        room = max(shutil.disk_usage(self.folder).free + reusable - _HEADROOM, 0)
        if manifest.size > room:
            raise UpdateRefused("too-large", f"{manifest.size:,} bytes, with room for {room:,}")

    def _current(self) -> str | None:
        """The slot that the link leads to, if there is a link and it leads to one."""
        path = self.folder / CURRENT
        if path.exists() and not path.is_symlink():
            raise InvalidInput(f"{path} must be a symbolic link to a slot; copy with `cp -a`")
        target = Path(os.path.realpath(path))
        is_slot = target.name in SLOT_NAMES and target.parent == self.folder.resolve()
        return target.name if is_slot else None

    def _spare_name(self, state: State) -> str:
        """With the link lost, the slot that ran last is still the one to keep."""
        ran = (name for name, slot in state.slots.items() if slot.manifest == state.last_run)
        kept = self._current() or next(ran, None)
        return next(name for name in SLOT_NAMES if name != kept)

    def _read(self) -> tuple[State, bool]:
        """The state, and whether its record is lost, so that the running slot had to tell it."""
        try:
            return read_state(self.folder), False
        except FileNotFoundError:
            loss = InvalidInput(f"{self.folder / STATE} is missing; {REMEDY}", reason="damaged")
        except InvalidInput as error:
            if error.reason != "damaged":
                raise
            loss = error
        name = self._current()
        if not (name and (manifest := manifest_in(self.folder / name))):
            raise loss
        return State({name: Slot(self.folder / name, manifest, Phase.PASSED)}, manifest), True


def _is_sound_tree(slot: Path) -> bool:
    """Whether it has only the kinds of entry that we make, so that writing there is safe."""
    folders, files = [slot, slot / FILES], [*slot.glob(f"{FILES}/*"), *slot.glob(SIGNED)]
    return (
        all(path.is_dir() for path in folders)
        and all(path.is_file() for path in files)
        and not any(path.is_symlink() for path in folders + files)
        and not (slot / IMAGE).is_dir()
    )


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    elif os.path.lexists(path):
        path.unlink()
