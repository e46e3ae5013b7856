"""state.json: what each slot holds, how far it has come, and which update ran last."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import UUID

from merklink._storage.records import reading_record, write_record
from merklink.update._checked_records import check, sealed
from merklink.update._keyring import Keyring
from merklink.update._manifest import Component, Manifest
from merklink.update._settings import REMEDY
from merklink.update._slot import Phase, Slot, manifest_in

STATE = "state.json"
SLOT_NAMES = ("a", "b")
_FORMAT = 3


@dataclass(frozen=True)
class State:
    slots: dict[str, Slot]
    last_run: Manifest | None  # it outlasts the slot that holds it, and the link to that
    era: int = 0  # of `last_run`
    keyring: Keyring | None = None


def read_state(folder: Path) -> State:
    with reading_record(folder / STATE, REMEDY, _FORMAT) as fields:
        if fields["format"] > 1:
            check(fields)
        slots = {name: _slot(folder / name, fields[name]) for name in SLOT_NAMES if name in fields}
        if fields["format"] == 1:
            return State(slots, _newest_passed(slots))
        last_run = fields["last_run"] and _manifest(fields["last_run"])
        return State(slots, last_run, *_keys(fields))


def write_state(folder: Path, state: State) -> None:
    fields: dict[str, object] = {name: _slot_fields(slot) for name, slot in state.slots.items()}
    fields["last_run"] = state.last_run and _manifest_fields(state.last_run)
    write_record(folder / STATE, sealed(fields | _keys_fields(state)), _FORMAT)


def _newest_passed(slots: dict[str, Slot]) -> Manifest | None:
    """Format 1 does not say what ran, and has no checksum. So whatever passed may have run."""
    passed = [slot for slot in slots.values() if slot.phase is Phase.PASSED]
    known = [each for slot in passed for each in (manifest_in(slot.folder), slot.manifest) if each]
    return max(known, key=lambda manifest: manifest.sequence, default=None)


def _slot_fields(slot: Slot) -> dict[str, object]:
    own = {"phase": slot.phase.value, "signed_sha256": slot.signed_sha256}
    return own | _manifest_fields(slot.manifest) | _keys_fields(slot)


def _slot(folder: Path, fields: dict[str, Any]) -> Slot:
    return Slot(
        folder,
        _manifest(fields),
        Phase(fields["phase"]),
        fields.get("signed_sha256"),
        *_keys(fields),
    )


def _keys_fields(holder: State | Slot) -> dict[str, object]:
    return {"era": holder.era, "keys": holder.keyring and holder.keyring.fields()}


def _keys(fields: dict[str, Any]) -> tuple[int, Keyring | None]:
    """Formats 1 and 2 have neither."""
    keys = fields.get("keys")
    return fields.get("era", 0), keys and Keyring.from_fields(keys)


def _manifest_fields(manifest: Manifest) -> dict[str, object]:
    return {
        "sequence": manifest.sequence,
        "vendor": str(manifest.vendor_id),
        "class": str(manifest.class_id),
        "components": [vars(each) | {"sha256": each.sha256.hex()} for each in manifest.components],
        "next_trust": [each.hex() for each in manifest.next_trust],
    }


def _manifest(fields: dict[str, Any]) -> Manifest:
    components = tuple(
        Component(str(each["name"]), int(each["size"]), bytes.fromhex(each["sha256"]), each["uri"])
        for each in fields["components"]
    )
    identity = UUID(fields["vendor"]), UUID(fields["class"])
    next_trust = tuple(map(bytes.fromhex, fields.get("next_trust", ())))
    return Manifest(int(fields["sequence"]), *identity, components, next_trust)
