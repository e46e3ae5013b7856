"""Bytes that may be too long to hold in memory, or to copy.

`Data` is either kind, and can be measured, sliced and joined as bytes can. Whatever is short is
plain `bytes`, so code that looks at a head or a field need not know the difference.
"""

import hashlib
import io
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

SHORT_BYTES = 1 << 17

Source = Callable[[int, int], bytes]  # gives the bytes from a start to a stop, and always the same


class _Part(NamedTuple):
    source: Source
    start: int
    stop: int


class LongBytes:
    def __init__(self, parts: Sequence[_Part]) -> None:
        self._parts = parts

    def __len__(self) -> int:
        return sum(part.stop - part.start for part in self._parts)

    def __getitem__(self, wanted: slice) -> "Data":
        start, stop, _ = wanted.indices(len(self))
        parts = []
        for source, first, last in self._parts:
            parts.append(_Part(source, first + max(start, 0), min(first + stop, last)))
            start, stop = start - (last - first), stop - (last - first)
        return _of([part for part in parts if part.start < part.stop])

    def __bytes__(self) -> bytes:
        return b"".join(source(start, stop) for source, start, stop in self._parts)

    def __reduce__(self) -> tuple[object, ...]:
        return bytes, (bytes(self),)


Data = bytes | LongBytes


def frozen(buffer: bytes) -> bytes:
    """Bytes as they are, and a copy of any other buffer, which might change."""
    return buffer if type(buffer) is bytes else bytes(memoryview(buffer))


def from_source(source: Source, size: int) -> Data:
    return _of([_Part(source, 0, size)])


def joined(*items: Data) -> Data:
    return _of([part for item in items for part in _parts_of(item)])


def pieces(data: Data) -> Iterator[bytes]:
    return (bytes(data[at : at + SHORT_BYTES]) for at in range(0, len(data), SHORT_BYTES))


def digest_of(data: Data) -> bytes:
    digest = hashlib.sha256()
    for piece in pieces(data):
        digest.update(piece)
    return digest.digest()


def reader(data: Data) -> BinaryIO:
    return io.BytesIO(data) if isinstance(data, bytes) else io.BufferedReader(_Reader(data))


def _parts_of(data: Data) -> Sequence[_Part]:
    if isinstance(data, LongBytes):
        return data._parts
    return [_Part(lambda start, stop: data[start:stop], 0, len(data))]


def _of(parts: Sequence[_Part]) -> Data:
    long = LongBytes(parts)
    return long if len(long) > SHORT_BYTES else bytes(long)


class _Reader(io.RawIOBase):
    def __init__(self, data: LongBytes) -> None:
        self._data = data
        self._at = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = max((0, self._at, len(self._data))[whence] + offset, 0)
        return self._at

    def readinto(self, buffer: "WriteableBuffer") -> int:
        room = memoryview(buffer)
        piece = bytes(self._data[self._at : self._at + len(room)])
        room[: len(piece)] = piece
        self._at += len(piece)
        return len(piece)
