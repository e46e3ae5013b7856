"""A PE image as Authenticode sees it: what is hashed, and the table of signatures that is not.

The digest leaves out the gaps between sections, and where sections overlap it can skip other bytes.
So a gap must hold zeros and an overlap is refused. A digest then fixes the whole file, less the
checksum, the table and its address.
"""

import stat
import struct
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from merklink._errors import InvalidInput
from merklink.boot._firmware_digest import digests_of
from merklink.boot._pe_headers import ALIGNMENT, DIRECTORY, DOS_HEADER, MAGIC, WORD, Headers

MAX_IMAGE_SIZE = 512 << 20
MAX_TABLE_SIZE = 1 << 20
MAX_SIGNATURES = 16

_HEADERS_BYTES = 512  # enough to reach the certificate table's address
_WIN_CERTIFICATE = struct.Struct("<IHH")  # dwLength, wRevision, wCertificateType
_REVISION_2_SIGNED_DATA = (0x200, 2)


class MalformedImage(InvalidInput):
    """The file claims to be a PE image, but has no one digest or no readable table."""


def is_image(path: Path) -> bool:
    """Whether the file claims to be a PE image. It may still be malformed."""
    if not stat.S_ISREG(path.stat().st_mode):
        return False  # a pipe would block, or lose what is read
    with path.open("rb") as file:
        header = file.read(DOS_HEADER.size)
        if len(header) < DOS_HEADER.size or not header.startswith(b"MZ"):
            return False
        file.seek(DOS_HEADER.unpack(header)[1])
        return file.read(len(MAGIC)) == MAGIC


@dataclass(frozen=True)
class Image:
    content: memoryview
    body: memoryview  # all before the table
    checksum_at: int
    directory_at: int
    entries: tuple[bytes, ...]  # each WIN_CERTIFICATE's bCertificate

    @classmethod
    def read(cls, path: Path) -> "Image":
        size = path.stat().st_size
        if size > MAX_IMAGE_SIZE:
            raise InvalidInput(f"{path} is larger than an image may be: {MAX_IMAGE_SIZE >> 20} MiB")
        try:
            with path.open("rb") as file:
                return cls.parse(file.read(size))
        except MalformedImage as error:
            raise MalformedImage(f"{path} is not a well-formed EFI image: {error}") from None

    @classmethod
    def parse(cls, content: bytes) -> "Image":
        data = memoryview(content)
        checksum_at, directory_at, sections_end = _layout(data)
        table_at, table_size = DIRECTORY.unpack_from(data, directory_at)
        if not table_size:
            return cls(data, data, checksum_at, directory_at, ())
        if table_at < sections_end:
            raise MalformedImage("its certificate table overlaps its sections")
        if table_at + table_size != len(data):
            raise MalformedImage("its certificate table does not end where the file does")
        if table_at % ALIGNMENT or table_size % ALIGNMENT:
            raise MalformedImage(f"its certificate table is not aligned to {ALIGNMENT} bytes")
        return cls(data, data[:table_at], checksum_at, directory_at, _entries(data[table_at:]))

    def digest(self, algorithm: str = "sha256") -> bytes:
        """With the padding that a table needs, so that signing does not change it."""
        digests = digests_of(self.content, algorithm)
        assert digests  # `parse` is the stricter
        return digests.once_signed

    def require_room(self, entry_size: int) -> None:
        """Refuse a further entry of this size, if the result would be past a limit."""
        sizes = [entry_size, *map(len, self.entries)]
        table_size = sum(_WIN_CERTIFICATE.size + size + ALIGNMENT for size in sizes)
        if len(sizes) > MAX_SIGNATURES or table_size > MAX_TABLE_SIZE:
            raise InvalidInput("the image has no room for a signature; remove one with sbattach")
        if len(self.body) + table_size > MAX_IMAGE_SIZE:
            raise InvalidInput(f"signed, the image would be larger than {MAX_IMAGE_SIZE >> 20} MiB")

    def with_entries(self, entries: tuple[bytes, ...]) -> bytearray:
        """The whole file, with these signatures in place of its own."""
        table = b"".join(
            _WIN_CERTIFICATE.pack(_WIN_CERTIFICATE.size + len(entry), *_REVISION_2_SIGNED_DATA)
            + entry
            + _padding(len(entry))
            for entry in entries
        )
        table_at = len(self.body) + len(_padding(len(self.body))) if table else 0
        file = bytearray().join([self.body, _padding(len(self.body)), table])
        DIRECTORY.pack_into(file, self.directory_at, table_at, len(table))
        WORD.pack_into(file, self.checksum_at, 0)
        WORD.pack_into(file, self.checksum_at, _checksum(memoryview(file)))
        return file


def entries_of(read: Callable[[int, int], bytes], size: int) -> tuple[bytes, ...]:
    """Only an image's signatures, however long it is. `read` takes a start and a stop."""
    try:
        coff_at = DOS_HEADER.unpack(read(0, min(size, DOS_HEADER.size)))[1]
        head = read(coff_at, min(size, coff_at + _HEADERS_BYTES)) if coff_at < size else b""
        at = Headers.at(memoryview(head), 0).directory_at if head.startswith(MAGIC) else None
        table_at, table_size = DIRECTORY.unpack_from(head, at) if at else (0, 0)
    except (struct.error, KeyError):
        return ()
    if table_size % ALIGNMENT:
        raise MalformedImage(f"its certificate table is not aligned to {ALIGNMENT} bytes")
    return _entries(memoryview(read(table_at, table_at + table_size))) if table_size else ()


def _padding(length: int) -> bytes:
    return bytes(-length % ALIGNMENT)


def _layout(data: memoryview) -> tuple[int, int, int]:
    """Where the checksum and the table's address are, and where the last section ends."""
    try:
        dos_magic, coff_at = DOS_HEADER.unpack_from(data)
        if dos_magic != b"MZ" or data[coff_at : coff_at + len(MAGIC)] != MAGIC:
            raise MalformedImage("it has no PE header")
        if coff_at < DOS_HEADER.size:
            raise MalformedImage("its headers overlap")
        headers = Headers.at(data, coff_at)
    except struct.error:
        raise MalformedImage("its headers are cut short") from None
    except KeyError:
        raise MalformedImage("it is neither PE32 nor PE32+") from None
    if not headers.directory_at:
        raise MalformedImage("its headers have no place for a certificate table")
    if headers.directories_end > headers.section_table.start:
        raise MalformedImage("its headers overlap")
    if not headers.section_table.stop <= headers.size <= len(data):
        raise MalformedImage("its headers are cut short")

    end = headers.size
    for start, size in headers.sections(data):
        if start < end:
            raise MalformedImage(f"its sections overlap at byte {start:,}")
        if bytes(data[end:start]).strip(b"\0"):
            raise MalformedImage(f"it has data in the gap at byte {end:,}, which goes unsigned")
        end = start + size
    if end > len(data):
        raise MalformedImage("its last section is cut short")
    return headers.checksum_at, headers.directory_at, end


def _entries(table: memoryview) -> tuple[bytes, ...]:
    if len(table) > MAX_TABLE_SIZE:
        raise MalformedImage(f"its certificate table is larger than {MAX_TABLE_SIZE >> 20} MiB")
    entries: list[bytes] = []
    while table:
        if len(entries) == MAX_SIGNATURES:
            raise MalformedImage(f"it has more than {MAX_SIGNATURES} signatures")
        entry = f"entry {len(entries) + 1} of its certificate table"
        length, revision, kind = _WIN_CERTIFICATE.unpack_from(table)
        if not _WIN_CERTIFICATE.size < length <= len(table):
            raise MalformedImage(f"{entry} has an impossible length")
        if (revision, kind) != _REVISION_2_SIGNED_DATA:
            raise MalformedImage(f"{entry} is not an Authenticode signature")
        end = length + len(_padding(length))
        if any(table[length:end]):
            raise MalformedImage(f"{entry} is padded with something other than zeros")
        entries.append(bytes(table[_WIN_CERTIFICATE.size : length]))
        table = table[end:]
    return tuple(entries)


def _checksum(file: memoryview) -> int:
    """The sum of the 16-bit words with end-around carry, plus the length.

    That sum is the file, read as one number, modulo 0xffff; but 0xffff stands for 0.
    """
    step = 1 << 16
    total = sum(int.from_bytes(file[at : at + step], "little") for at in range(0, len(file), step))
    return (total % 0xFFFF or 0xFFFF) + len(file)
