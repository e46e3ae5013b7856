"""Every change to a key's indexes, made in its file and in its mark.

The mark must never be ahead of an honest file, even after a crash. So the file commits first when
the index rises, and last when it falls.
"""

import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from merklink._errors import InvalidInput, KeyRefused
from merklink._keys.keyfile import KeyFile, Records
from merklink._keys.marks import Marks, locked_marks
from merklink._keys.records import State

_RECEIPTS_KEPT = 8


class Ledger:
    def __init__(self, file: KeyFile, public_key: bytes) -> None:
        self._file = file
        self._public_key = public_key

    def spend(self, take: Callable[[State], State | None]) -> State | None:
        """Replace the state by what `take` makes of it, unless that is None."""
        with self._locked() as (records, marks):
            after = take(self._usable(records.read_state(), marks))
            if after:
                records.write_state(after)
                marks.set(after)
        return after

    def give_back(self, taken: State, first_unused: int) -> bool:
        """Undo the rest of a `spend`, if nobody has spent anything since. Return whether."""
        with self._locked() as (records, marks):
            state = records.read_state()
            untouched = marks.used_before(state) == state.next == taken.next
            if not (untouched and marks.inform(state).roots == taken.roots):
                return False
            state = replace(state, next=first_unused)
            marks.set(state)
            marks.commit()
            records.write_state(state)
        return True

    def advance(self, count: int) -> range:
        """Skip indexes, and return those that no copy is known to have used.

        A file that has fallen behind may, since that is how it catches up.
        """
        if count < 1:
            raise InvalidInput(f"a key advances by 1 or more, not by {count}")
        with self._locked() as (records, marks):
            state = marks.inform(records.read_state())
            if count > state.remaining:
                raise InvalidInput(
                    f"{self._file.name} has only {state.remaining} signatures left, "
                    f"so it cannot advance by {count}"
                )
            unused = range(max(state.next, marks.used_before(state)), state.next + count)
            state = replace(state, next=unused.stop)
            records.write_state(state)
            if marks.has(state) and state.next > marks.used_before(state):
                marks.set(state)
        return unused

    def cut(self, moved: State, receipt: str) -> None:
        """Give up the end of the range for good, unless the receipt shows that it is done."""
        with self._locked() as (records, marks):
            state = records.read_state()
            if receipt not in state.receipts:
                state = self._usable(state, marks)
                if state.end != moved.end or state.next >= moved.start:
                    raise InvalidInput(
                        f"another process used {self._file.name} during the split; split it again"
                    )
                receipts = (*state.receipts, receipt)[-_RECEIPTS_KEPT:]
                records.write_state(replace(state, end=moved.start, receipts=receipts))
            if marks.used_before(moved) <= moved.start:
                marks.set(moved)

    def adopt(self) -> None:
        with self._locked() as (records, marks):
            marks.begin(self._current(records.read_state(), marks))

    def is_adopted(self) -> bool:
        with self._locked() as (records, marks):
            return marks.has(records.read_state())

    def not_adopted(self) -> KeyRefused:
        name = self._file.name
        return KeyRefused(
            f"this machine has no record of {name}, so it may be a copy. If another copy signs, "
            "as on a second CI runner, both use the same one-time keys and anyone can forge "
            "signatures. If this is the only copy that will ever sign, run: "
            f"merklink adopt {shlex.quote(name)}",
            reason="not-adopted",
        )

    def usable_state(self) -> State:
        with self._locked() as (records, marks):
            return self._usable(records.read_state(), marks)

    def _usable(self, stored: State, marks: Marks) -> State:
        state = self._current(stored, marks)
        if not marks.has(state):
            raise self.not_adopted()
        return state

    def _current(self, stored: State, marks: Marks) -> State:
        """Refuse a file that is spent, or that this machine knows to have fallen behind."""
        name = self._file.name
        state = marks.inform(stored)
        used = marks.used_before(state)
        if max(state.next, used) >= state.end:
            by_whom = "" if stored.remaining == 0 else " by another copy of it"
            raise KeyRefused(f"{name} is spent{by_whom}; make a new key", reason="spent")
        if used > state.next:
            problem = f"stands at index {state.next}, but this machine has seen it reach {used}"
        elif state.end != stored.end:
            problem = f"still claims the indexes from {state.end} on, which were split off"
        else:
            return state
        raise KeyRefused(
            f"{name} {problem}: it is a backup or a copy that has fallen behind. Use the newer "
            "file; if that is lost and has signed nowhere else, run: "
            f"merklink advance {shlex.quote(name)} {max(used - state.next, 1)}",
            reason="stale-copy",
        )

    @contextmanager
    def _locked(self) -> Iterator[tuple[Records, Marks]]:
        with (
            locked_marks(self._file.secret, self._public_key) as marks,
            self._file.transaction() as records,
        ):
            yield records, marks
