import shlex
from pathlib import Path

import click

from merklink._cli.common import json_option, on_failure, printable, report, tell
from merklink._cli.update.common import manifest_fields, name_of
from merklink._cli.update.device_common import device_option
from merklink._errors import InvalidInput, InvalidSignature, MerklinkError
from merklink.update._device import Device
from merklink.update._self_test import Command
from merklink.update._slot import Phase, Slot
from merklink.update._slots import Survey
from merklink.update._state import STATE


@click.command("status")
@device_option
@json_option
def command(folder: Path, as_json: bool) -> None:
    """Show what a device runs, and check it for damage.

    This reads the running images back, and fails if they are not the ones that were signed. It
    also shows the spare slot, which holds the previous update or one that is not yet installed.
    """
    device = Device(folder)
    with device.slots.locked(wait=False) as idle:
        survey = device.slots.survey()
        damage = device.damage(survey)
    running, spare = survey.running, survey.spare
    state = _state_of(spare, survey.floor, idle) if spare else ""
    fields = {
        **device_fields(device),
        "floor": survey.floor,
        "running": running and _slot_fields(running, "damaged" if damage else "running"),
        "spare": spare and _slot_fields(spare, state),
    }
    runs = _describe(running) if running else "nothing" if damage else "nothing yet"
    rows = {
        "Device": device.folder,
        "Vendor": device.vendor_id,
        "Class": device.class_id,
        "Trusts": ", ".join(key.identifier.hex() for key in device.trust),
        "Self-test": describe_self_test(device.command),
        "Running": f"damaged: {runs}" if running and damage else runs,
        "Image": device.image,
        "Spare": f"{state}: {_describe(spare)}" if spare else "empty",
    }
    lines = (printable(f"{label + ':':11}{value}") for label, value in rows.items())
    if failure := _failure(device, survey, damage):
        on_failure(**fields)
        if not as_json:
            click.echo("\n".join(lines))
        raise failure
    if running and not device.would_accept(running):
        tell(
            "warning: the running update is undamaged, but the device would not accept it now, "
            "because its keys, vendor or class have changed"
        )
    report(as_json, fields, "\n".join(lines))


def _failure(device: Device, survey: Survey, damage: str | None) -> MerklinkError | None:
    remedy = f"install sequence {survey.floor} again, or a later update"
    if damage:
        return InvalidSignature(f"the device is damaged: {damage}; {remedy}", reason="damaged")
    if survey.record_is_lost:
        cause = f"{device.folder / STATE} is damaged, missing or out of date"
        return InvalidInput(f"{cause}; {remedy}", reason="damaged")
    return None


def describe_self_test(self_test: Command) -> str:
    place = self_test.folder or "the new update's files"
    return f"{shlex.join(self_test.words)}, started in {place}" if self_test.words else "none"


def device_fields(device: Device) -> dict[str, object]:
    return {
        "device": str(device.folder),
        "image": str(device.image),
        "vendor": str(device.vendor_id),
        "class": str(device.class_id),
        "trust": [key.identifier.hex() for key in device.trust],
        "self_test": list(device.command.words) or None,
        "self_test_folder": device.command.folder and str(device.command.folder),
    }


def _state_of(spare: Slot, floor: int | None, idle: bool) -> str:
    if spare.phase is Phase.PASSED:
        newer = floor is None or spare.manifest.sequence > floor
        return "ready" if newer else "previous"
    if spare.phase is Phase.FAILED or (spare.phase is Phase.TESTING and idle):
        return "rolled-back"
    return str(spare.phase.value)


def _slot_fields(slot: Slot, state: str) -> dict[str, object]:
    fields = {"slot": slot.folder.name, "state": state, "received": slot.received}
    return fields | manifest_fields(slot.manifest)


def _describe(slot: Slot) -> str:
    part = f"{slot.received:,} of " if slot.phase is Phase.RECEIVING else ""
    return f"{name_of(slot.manifest)} ({part}{slot.manifest.size:,} bytes)"
