"""Reading a key's log, in little memory however long it is."""

from collections.abc import Iterable, Iterator

from merklink._keys.log import Signed, Skipped, entries_in
from merklink._keys.status import KeyStatus


class History:
    """Go through `signatures` first. The other members are complete once that has ended."""

    def __init__(self, lines: Iterable[bytes], status: KeyStatus | None) -> None:
        """With a `status`, it leaves out what the key's other files have done after a split."""
        self._lines = lines
        self._used = status.used if status else None
        self._end = status.left.stop if status and status.left is not None else None
        self._accounted: list[range] = []
        self.skipped: list[Skipped] = []
        self.damaged_lines = 0

    def signatures(self) -> Iterator[Signed]:
        for entry in entries_in(self._lines):
            if entry is None:
                self.damaged_lines += 1
            elif isinstance(entry, Skipped):
                if self._account_for(entry.indexes):
                    self.skipped.append(entry)
            elif entry.number is None or self._account_for(range(entry.number, entry.number + 1)):
                yield entry

    def unknown(self) -> Iterator[range]:
        """The indexes that the key has left behind, and of which the log says nothing."""
        if self._used is None:
            return
        at, end = self._used.start, self._used.stop
        for known in [*sorted(self._accounted, key=lambda each: each.start), range(end, end)]:
            if gap := range(at, min(known.start, end)):
                yield gap
            at = max(at, known.stop)

    def _account_for(self, indexes: range) -> bool:
        if self._used is not None and not self._used.start <= indexes.start < (self._end or 0):
            return False
        if self._accounted and self._accounted[-1].stop == indexes.start:
            indexes = range(self._accounted.pop().start, indexes.stop)
        self._accounted.append(indexes)
        return True


def signed_sequences(lines: Iterable[bytes]) -> Iterator[Signed]:
    """The firmware updates among them."""
    for entry in entries_in(line for line in lines if b'"update"' in line):
        if isinstance(entry, Signed) and entry.sequence is not None:
            yield entry
