"""A message of any size, in pieces."""

import io
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import BinaryIO

from merklink._core.source import Span

Message = bytes | bytearray | memoryview | BinaryIO

_PIECE_BYTES = 1 << 18
_HELD_BYTES = 1 << 20


def pieces_of(message: Message) -> Iterable[bytes]:
    """Refuses a wrong type at once, before anything is spent on it."""
    if isinstance(message, bytes) or (isinstance(message, memoryview) and not message.ndim):
        return (bytes(message),)
    if isinstance(message, bytearray | memoryview):  # one piece would be a copy of it all
        starts = range(0, len(message), _PIECE_BYTES)
        return (bytes(message[at : at + _PIECE_BYTES]) for at in starts)
    if isinstance(message, io.TextIOBase) or not hasattr(message, "read"):
        kind = type(message).__name__
        raise TypeError(f"a message is bytes or a file opened in binary mode, not {kind}")
    return iter(partial(message.read, _PIECE_BYTES), b"")


def rewinder(message: Message) -> Callable[[], object] | None:
    """What lets the message be read again from where it now stands. A pipe has none."""
    if isinstance(message, bytes | bytearray | memoryview):
        return lambda: None
    with suppress(AttributeError, OSError):
        if message.seekable():
            return partial(message.seek, message.tell())
    return None


@contextmanager
def span_of(message: Message) -> Iterator[Span]:
    """Give a message a length, and let it be read again. A long pipe goes to a temporary file."""
    if isinstance(message, bytes | bytearray | memoryview):
        whole = bytes(message)
        yield Span(io.BytesIO(whole), 0, len(whole))
        return
    pieces, head = iter(pieces_of(message)), io.BytesIO()
    # Reading comes first, since files such as those in /proc misstate their size.
    for piece in pieces:
        head.write(piece)
        if head.tell() > _HELD_BYTES:
            break
    else:
        yield Span(head, 0, head.tell())
        return
    if span := _in_place(message, head.tell()):
        yield span
        return
    from tempfile import TemporaryFile

    with TemporaryFile() as copy:
        copy.write(head.getvalue())
        copy.writelines(pieces)
        yield Span(copy, 0, copy.tell())


def _in_place(file: BinaryIO, already_read: int) -> Span | None:
    """Only a file on disk: others may seek by reading everything again, or not at all."""
    if not isinstance(getattr(file, "raw", file), io.FileIO):
        return None
    status = os.fstat(file.fileno())
    if not stat.S_ISREG(status.st_mode) or status.st_size < file.tell():
        return None
    start = file.tell() - already_read
    return Span(file, start, status.st_size - start)
