"""What the verifier remembers of each device, in SQLite beside its key."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import cbor2

from merklink._errors import InvalidInput, KeyRefused
from merklink._storage import database

_FIRST_FORMAT = (
    # A device that has lost its name to another stays, so that it never starts at index 0 again.
    "CREATE TABLE devices (device BLOB PRIMARY KEY, name TEXT UNIQUE, body BLOB, digest BLOB)",
    "CREATE TABLE verifier (public_key BLOB, next_index TEXT)",
)
_FORMATS = [_FIRST_FORMAT]


@dataclass(frozen=True, kw_only=True)
class Record:
    name: str
    device: bytes
    scheme: str
    index: int
    keys: dict[bytes, bytes]  # this index's one-time key, for each measurement that has one
    approved: list[bytes]  # the firmware last proven, then the updates announced since
    request: bytes = b""  # the only one that this index will ever have
    signature: bytes = b""
    last_outcome: str | None = None
    last_trusted: int | None = None

    @property
    def expected_next(self) -> bytes:
        return self.approved[-1]


class Records:
    """Valid for one transaction."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._database = db

    def all(self) -> list[Record]:
        return self._select("name IS NOT NULL ORDER BY name")

    def is_empty(self) -> bool:
        return not self._select("name IS NOT NULL LIMIT 1")

    def named(self, name: str) -> Record | None:
        return next(iter(self._select("name = ?", name.encode(errors="replace").decode())), None)

    def of_device(self, device: bytes) -> Record | None:
        return next(iter(self._select("device = ?", device)), None)

    def add(self, record: Record) -> None:
        """It takes its name from whichever device has had it."""
        self._database.execute("UPDATE devices SET name = NULL WHERE name = ?", (record.name,))
        row = record.device, record.name, *_sealed(record)
        self._database.execute("REPLACE INTO devices VALUES (?, ?, ?, ?)", row)

    def update(self, record: Record) -> None:
        statement = "UPDATE devices SET body = ?, digest = ? WHERE device = ?"
        self._database.execute(statement, (*_sealed(record), record.device))

    @property
    def next_key_index(self) -> int:
        """The verifier's key has signed below this index only what these records know of."""
        (index,) = self._database.execute("SELECT next_index FROM verifier").fetchone()
        if not (isinstance(index, str) and index.isdecimal()):
            raise sqlite3.DatabaseError("the count of the key's signatures is damaged")
        return int(index)

    @next_key_index.setter
    def next_key_index(self, index: int) -> None:
        self._database.execute("UPDATE verifier SET next_index = ?", (str(index),))

    def _select(self, condition: str, *values: object) -> list[Record]:
        query = f"SELECT CAST(body AS BLOB), digest FROM devices WHERE {condition}"
        rows = self._database.execute(query, values).fetchall()
        if any(hashlib.sha256(body or b"").digest() != digest for body, digest in rows):
            raise sqlite3.DatabaseError("a device's record is damaged")
        return [Record(**cbor2.loads(body)) for body, _ in rows]


def _sealed(record: Record) -> tuple[bytes, bytes]:
    body = cbor2.dumps(asdict(record))
    return body, hashlib.sha256(body).digest()


@contextmanager
def transaction(path: Path, public_key: bytes) -> Iterator[Records]:
    """One at a time, across threads and processes; on disk once it ends."""

    def damaged(cause: str) -> KeyRefused:
        return KeyRefused(
            f"cannot use the devices' records in {path}: {cause}; put back the newest copy",
            reason="damaged",
        )

    with database.transaction(path, _FORMATS, damaged) as db:
        owner = db.execute("SELECT public_key FROM verifier").fetchone()
        if owner is None:
            db.execute("INSERT INTO verifier VALUES (?, '0')", (public_key,))
        elif owner != (public_key,):
            raise InvalidInput(
                f"{path} holds the devices of another key; move it out of this folder"
            )
        yield Records(db)
