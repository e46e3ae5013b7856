"""What a device runs, whom it trusts, and whether it is damaged."""

from dataclasses import dataclass

from merklink._errors import InvalidInput, InvalidSignature, MerklinkError
from merklink._keys.public import PublicKey
from merklink.update._anchors import Anchor
from merklink.update._device import Device
from merklink.update._manifest import Manifest
from merklink.update._slot import Phase, Slot
from merklink.update._slots import Survey
from merklink.update._state import STATE


@dataclass(frozen=True)
class SlotStatus:
    """One slot: its `name`, its update's `manifest`, and the bytes of images it has `received`.

    The `state` of the running slot is `running` or `damaged`. That of the spare slot is
    `receiving`, `testing`, `rolled-back`, `ready` or `previous`.
    """

    name: str
    state: str
    manifest: Manifest
    received: int


@dataclass(frozen=True)
class Status:
    """A device at one moment.

    `trust` has the keys that it trusts now, and a new update needs a sequence number above
    `floor`. `running` and `spare` are `None` if that slot is empty. `damage` is `None`, or the
    error that says what is wrong and how to repair it.
    """

    trust: list[PublicKey]
    floor: int | None
    running: SlotStatus | None
    spare: SlotStatus | None
    damage: MerklinkError | None
    _anchors: tuple[Anchor, ...]
    _would_refuse_running: bool


def status_of(device: Device) -> Status:
    with device.slots.locked(wait=False) as idle:
        survey = device.slots.survey()
        damage = device.damage(survey)
    running, spare, anchors = survey.running, survey.spare, survey.keyring.anchors
    return Status(
        [anchor.key for anchor in anchors],
        survey.floor,
        _slot(running, "damaged" if damage else "running") if running else None,
        _slot(spare, _state_of(spare, survey, idle)) if spare else None,
        _failure(device, survey, damage),
        anchors,
        bool(running and not device.would_accept(running)),
    )


def _slot(slot: Slot, state: str) -> SlotStatus:
    return SlotStatus(slot.folder.name, state, slot.manifest, slot.received)


def _state_of(spare: Slot, survey: Survey, idle: bool) -> str:
    if spare.phase is Phase.PASSED:
        newer = survey.last is None or (spare.era, spare.manifest.sequence) > survey.last
        return "ready" if newer else "previous"
    if spare.phase is Phase.FAILED or (spare.phase is Phase.TESTING and idle):
        return "rolled-back"
    return str(spare.phase.value)


def _failure(device: Device, survey: Survey, damage: str | None) -> MerklinkError | None:
    remedy = f"install sequence {survey.last and survey.last[1]} again, or a later update"
    if damage:
        return InvalidSignature(f"the device is damaged: {damage}; {remedy}", reason="damaged")
    if survey.record_is_lost:
        cause = f"{device.folder / STATE} is damaged, missing or out of date"
        return InvalidInput(f"{cause}; {remedy}", reason="damaged")
    return None
