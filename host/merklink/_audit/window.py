"""A file's bytes, which stay on disk until a slice of them is asked for."""

import os
from dataclasses import dataclass

from merklink._errors import InvalidInput
from merklink._keys.formats.kinds import MAX_FILE_BYTES


@dataclass(frozen=True)
class Window:
    size: int
    head: bytes  # the first bytes, which for most files are all
    descriptor: int = -1

    @classmethod
    def of(cls, content: bytes) -> "Window":
        return cls(len(content), content)

    @property
    def is_small(self) -> bool:
        return self.size <= MAX_FILE_BYTES

    def read(self, start: int, stop: int) -> bytes:
        if stop <= len(self.head):
            return self.head[start:stop]
        if stop - start > MAX_FILE_BYTES:
            raise InvalidInput(f"a part of it is over the limit of {MAX_FILE_BYTES >> 20} MiB")
        if stop <= self.size:
            piece = os.pread(self.descriptor, stop - start, start)
            if len(piece) == stop - start:
                return piece
        raise InvalidInput("it is truncated")

    def whole(self) -> bytes:
        return self.read(0, self.size)
