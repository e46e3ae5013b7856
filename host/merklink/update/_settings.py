"""device.json: what `update init` was told, and one copy of the keys."""

from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

from merklink._keys.public import PublicKey
from merklink._storage.records import reading_record, write_record
from merklink.update._anchors import Anchor
from merklink.update._checked_records import check, sealed
from merklink.update._keyring import Keyring
from merklink.update._self_test import Command

SETTINGS = "device.json"
REMEDY = "restore it, or set up a new device"
_FORMAT = 3

Names = tuple[str | None, str | None]  # the vendor's and the class's, unless given as UUIDs


@dataclass(frozen=True)
class Settings:
    keyring: Keyring
    identity: tuple[UUID, UUID]
    names: Names
    command: Command
    seconds: int
    experimental: bool


def read_settings(folder: Path) -> Settings:
    with reading_record(folder / SETTINGS, REMEDY, _FORMAT) as fields:
        if fields["format"] < 3:
            keys = [PublicKey.from_public_bytes(bytes.fromhex(each)) for each in fields["trust"]]
            keyring, experimental = (
                Keyring(tuple(map(Anchor, keys))),
                any(key.experimental for key in keys),
            )
        else:
            keyring = Keyring.from_fields(check(fields["keys"]))
            experimental = fields["experimental"] is True
        starts_in = fields["self_test_folder"] if fields["format"] > 1 else None
        words = tuple(map(str, fields["self_test"]))
        return Settings(
            keyring,
            (UUID(fields["vendor"]), UUID(fields["class"])),
            (fields.get("vendor_name"), fields.get("class_name")),
            Command(words, None if starts_in is None else Path(starts_in)),
            int(fields["self_test_seconds"]),
            experimental,
        )


def write_settings(folder: Path, settings: Settings) -> None:
    command = settings.command
    fields = {
        "vendor": str(settings.identity[0]),
        "class": str(settings.identity[1]),
        "vendor_name": settings.names[0],
        "class_name": settings.names[1],
        "self_test": list(command.words),
        "self_test_folder": command.folder and str(command.folder),
        "self_test_seconds": settings.seconds,
        "experimental": settings.experimental,
        "keys": sealed(settings.keyring.fields()),
    }
    write_record(folder / SETTINGS, fields, _FORMAT)
