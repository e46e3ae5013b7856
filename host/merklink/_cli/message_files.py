"""A signed link message as a file. Import this late, since it brings in the whole link."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from merklink._errors import InvalidInput
from merklink._keys.formats.kinds import MAX_FILE_BYTES, Kind, kind_of, noun_for, unspelt
from merklink._link_figures.defaults import MAX_LIMIT
from merklink._schemes.message import pieces_of
from merklink.link._long_bytes import Data, from_source
from merklink.link._messages import MAX_OVERHEAD, Content
from merklink.link._spool import spooled

MAX_MESSAGE_BYTES = MAX_LIMIT + MAX_OVERHEAD


@contextmanager
def open_message(path: Path, copy_to: Path | None = None) -> Iterator[Data]:
    """The file's bytes, which stay on disk if they are many.

    Whoever reads them twice names a folder to `copy_to`, so that they cannot change in between.
    """
    with path.open("rb") as file:
        yield read_message(path, file, file.read(MAX_FILE_BYTES + 1), copy_to)


def read_message(path: Path, file: BinaryIO, head: bytes, copy_to: Path | None = None) -> Data:
    """For a file whose `head` has been read: all of it, or more than MAX_FILE_BYTES."""
    if kind_of(head) is not Kind.MESSAGE:
        raise InvalidInput(f"{path} is not a signed link message: it is {noun_for(head)}")
    if len(head) <= MAX_FILE_BYTES:
        return unspelt(head)
    if unspelt(head) != head:
        raise InvalidInput(
            f"{path} is over the limit of {MAX_FILE_BYTES >> 20} MiB for a message in hex or "
            "base64; decode it first"
        )
    if path.is_file() and not copy_to:
        size = os.fstat(file.fileno()).st_size
        return from_source(lambda start, stop: os.pread(file.fileno(), stop - start, start), size)
    return spooled(chain([head], pieces_of(file)), copy_to, MAX_MESSAGE_BYTES)


def message_fields(content: Content) -> dict[str, object]:
    return {
        "name": content.name,
        "size": len(content.payload),
        "key_id": content.key_id.hex(),
        "to": None if content.to is None else content.to.hex(),
    }
