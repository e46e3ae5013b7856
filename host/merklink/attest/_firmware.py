"""Firmware images."""

from pathlib import Path

from merklink._errors import InvalidInput
from merklink._storage.files import StrPath, read_at_most

_MAX_MIB = 64


def read_firmware(path: StrPath) -> bytes:
    image = read_at_most(path, _MAX_MIB << 20)
    if len(image) > _MAX_MIB << 20:
        raise InvalidInput(
            f"{Path(path)} is over the limit of {_MAX_MIB} MiB for a firmware image; "
            "check that it is the right file"
        )
    return image
