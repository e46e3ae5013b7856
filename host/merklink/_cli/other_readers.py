"""Naming a signed file that is not a file's signature, with the command that does read it."""

from contextlib import suppress
from pathlib import Path

from merklink._errors import InvalidSignature
from merklink._keys.formats.kinds import Kind, kind_at

_READERS = {
    Kind.ACKNOWLEDGEMENT: "only the sender of that message can check it",
    Kind.CONFIRMATION: "`merklink update push --to` checks it",
    Kind.DEVICE_CERTIFICATE: "`merklink attest enrol` checks it",
}


def what_else_is(path: Path) -> str | None:
    """What completes "it is ...", if it is such a file. A pipe is left unread."""
    kind = kind_at(path)
    if kind in _READERS:
        return f"{kind.value}; {_READERS[kind]}"
    if kind in (Kind.UNKNOWN, Kind.SIZED_SIGNATURE) and path.is_file():
        from merklink.update._envelope import Envelope

        with suppress(InvalidSignature), Envelope.open(path):
            return "a firmware update; `merklink update inspect` describes and checks it"
    return None
