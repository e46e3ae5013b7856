"""The time, for whatever signs it."""

from contextlib import suppress
from datetime import datetime, timedelta, timezone
from pathlib import Path

from merklink._errors import InvalidInput
from merklink._storage.files import StrPath

# merklink is younger than this. A board without a battery wakes in 1970, or at its image's date.
EARLIEST = datetime(2026, 1, 1, tzinfo=timezone.utc)
_LATEST = EARLIEST.replace(year=EARLIEST.year + 30)
_SLACK = timedelta(hours=26)  # FAT keeps local time, so a file may be off by any two time zones


def signing_time(key_path: StrPath) -> datetime:
    """Now, unless the clock cannot be right. The key's file and this one were written earlier."""
    now = datetime.now(timezone.utc)
    if not EARLIEST <= now <= _LATEST:
        raise _refusal(now, "which cannot be right")
    for witness in key_path, __file__:
        with suppress(OSError):
            if now + _SLACK < (written := written_at(Path(witness))):
                raise _refusal(
                    now,
                    f"but {witness} was written on {written:%Y-%m-%d}",
                    "; or, if the clock is right, `touch` that file",
                )
    return now


def written_at(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime, timezone.utc)


def _refusal(now: datetime, doubt: str, or_else: str = "") -> InvalidInput:
    return InvalidInput(
        f"this command signs the current time, and this machine's clock says "
        f"{now:%Y-%m-%d %H:%M} UTC, {doubt}; set it with `timedatectl` or `sudo date -s`{or_else}",
        reason="wrong-clock",
    )
