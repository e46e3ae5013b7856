"""The SHA-256 of a message, taken while a scheme reads it."""

import hashlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, BinaryIO, cast

from merklink._schemes.message import Message, pieces_of

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

_WORTH_A_THREAD_BYTES = 4 << 20


def digesting(message: Message) -> tuple[Message, Callable[[], bytes]]:
    """The message to sign in its place, and what gives its digest afterwards."""
    if isinstance(message, bytes):
        return message, hashlib.sha256(message).digest
    pieces = pieces_of(message)  # which refuses a wrong type
    if isinstance(message, bytearray | memoryview):
        digest = hashlib.sha256()
        for piece in pieces:
            digest.update(piece)
        return message, digest.digest
    file = _Digesting(message)
    return cast(BinaryIO, file), file.digest


class _Digesting:
    """A scheme may go back and read the file again. The last reading is the one that it signs."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.raw = getattr(file, "raw", file)
        self._hash = hashlib.sha256()
        self._hashed_bytes = 0
        self._worker: ThreadPoolExecutor | None = None
        self._pending: Future[None] | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)

    def seek(self, *place: int) -> int:
        before = self._file.tell()
        self._file.seek(*place)
        if self._file.tell() != before:
            self._hash = hashlib.sha256()
        return self._file.tell()

    def read(self, size: int = -1) -> bytes:
        piece = self._file.read(size)
        self._hashed_bytes += len(piece)
        if self._hashed_bytes < _WORTH_A_THREAD_BYTES:
            self._hash.update(piece)
            return piece
        from concurrent.futures import ThreadPoolExecutor

        self._wait()
        self._worker = self._worker or ThreadPoolExecutor(1)  # its thread ends with this object
        self._pending = self._worker.submit(self._hash.update, piece)
        return piece

    def digest(self) -> bytes:
        self._wait()
        return self._hash.digest()

    def _wait(self) -> None:
        if self._pending:
            self._pending.result()
