"""High-water marks: this machine's own record of how far each range of each key has got.

A key file cannot tell that it is an old copy of itself, so the marks are kept outside it. A range
with no mark here may have copies anywhere, so it signs nothing until its owner adopts it.
"""

import hmac
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from merklink._errors import KeyRefused
from merklink._keys.records import Secret, State
from merklink._storage import database
from merklink._storage.files import state_dir

# An index can have 200 bits, so `start` is decimal text.
_FORMATS = [
    ["CREATE TABLE marks (key BLOB, start TEXT, body BLOB, tag BLOB, PRIMARY KEY (key, start))"]
]


class Marks:
    """The marks of one key's ranges, each a State."""

    def __init__(self, db: sqlite3.Connection, secret: Secret, public_key: bytes) -> None:
        self._db = db
        self._secret = secret
        self._public_key = public_key
        self._by_start: dict[int, State] = {}
        # A row that damage has hidden would look like a key that has never signed.
        if not database.is_intact(db):
            raise sqlite3.DatabaseError("it is damaged")
        for body, tag in db.execute(
            "SELECT CAST(body AS BLOB), CAST(tag AS BLOB) FROM marks WHERE key = ?", (public_key,)
        ):
            if not (body and tag and hmac.compare_digest(tag, secret.tag("mark", body))):
                raise sqlite3.DatabaseError("it is damaged, or another key has the same seed")
            mark = State.decode(body)
            self._by_start[mark.start] = mark

    def has(self, state: State) -> bool:
        """Whether this range was made or adopted on this machine."""
        return state.start in self._by_start

    def used_before(self, state: State) -> int:
        """The first index of this range that no copy is known to have used."""
        earlier = (mark.next for start, mark in self._by_start.items() if start <= state.start)
        return max(earlier, default=0)

    def inform(self, state: State) -> State:
        """What a copy may have missed: ranges that were split off, and roots that were signed."""
        end = min([state.end, *(start for start in self._by_start if start > state.start)])
        marked = self._by_start.get(state.start, state).roots
        roots = tuple(
            max(filter(None, pair), key=lambda tree: tree.number)  # on a tie, the mark's
            for pair in zip_longest(marked, state.roots)
        )
        return replace(state, next=min(state.next, end), end=end, roots=roots)

    def set(self, state: State) -> None:
        body = state.encode()
        row = (self._public_key, str(state.start), body, self._secret.tag("mark", body))
        with _explained():
            self._db.execute("REPLACE INTO marks VALUES (?, ?, ?, ?)", row)

    def begin(self, state: State) -> None:
        """Mark a range for the first time. A mark that it has already is never taken back."""
        if not self.has(state):
            self.set(replace(state, draft=""))

    def commit(self) -> None:
        with _explained():
            self._db.commit()


@contextmanager
def locked_marks(secret: Secret, public_key: bytes) -> Iterator[Marks]:
    """Keep every other signer on this machine waiting, even one with a copy of the key."""
    # The first `_path` imports a module, and a fork must not copy that import half done.
    with database.turn, database.transaction(_path(), _FORMATS, _damaged) as db:
        yield Marks(db, secret, public_key)


def _path() -> Path:
    return state_dir() / "marks.sqlite3"


def _explained() -> AbstractContextManager[None]:
    """Within a key file's transaction, which would take the blame."""
    return database.explained(_path(), _damaged)


def _damaged(cause: str) -> KeyRefused:
    return KeyRefused(
        f"cannot use this machine's record of used indexes, {_path()}: {cause}; delete that file, "
        "and run `merklink adopt` on each key that is not a copy or a backup",
        reason="damaged",
    )
