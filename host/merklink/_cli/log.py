import json
import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from merklink._cli.common import PATH, json_option, printable, tell
from merklink._cli.passphrases import passphrase_option
from merklink._cli.signing_key import open_key, status_of
from merklink._keys.agent.names import socket_named_by
from merklink._keys.formats.kinds import PUBLIC_KEYS, kind_at
from merklink._keys.history import History
from merklink._keys.log import Log, Signed
from merklink._keys.public import PublicKey

_UNKNOWN = "reserved, use unknown"


@click.command("log")
@click.argument("key_path", metavar="NAME.key", type=PATH)
@click.option(
    "--last", metavar="N", type=click.IntRange(0), help="List only the latest N signatures."
)
@passphrase_option
@json_option
def command(key_path: Path, last: int | None, as_json: bool) -> None:
    """List what NAME.key has signed on this machine, oldest first.

    Each line has a signature's index, its time, its purpose, the SHA-256 of what was signed, and a
    name. The indexes that were skipped follow. An index whose use is unknown was reserved before a
    crash, or was used on another machine or before this log began. It may have signed something.

    For a key that signs through --sign-with, give its public key.
    """
    history, file = _history_of(key_path)
    signatures: Iterable[Signed] = history.signatures()
    if last is not None:
        signatures = deque(signatures, min(last, sys.maxsize))
    sys.stdout.writelines(
        _as_json(signatures, history, file) if as_json else _as_text(signatures, history)
    )
    if history.damaged_lines:
        tell(f"warning: left out {history.damaged_lines:,} damaged line(s) of {file or 'the log'}")


def _history_of(path: Path) -> tuple[History, Path | None]:
    if socket_named_by(path):
        with open_key(path) as key:
            return History(key._log_lines(), key._status()), None
    status = None if kind_at(path) in PUBLIC_KEYS else status_of(path)
    log = Log((status.public_key if status else PublicKey.open(path)).public_bytes("raw"))
    return History(log.lines(), status), log.path


def _as_json(signatures: Iterable[Signed], history: History, file: Path | None) -> Iterator[str]:
    """One object, in pieces, since a million entries would not fit in a board's memory."""
    yield '{"entries": ['
    for position, each in enumerate(signatures):
        fields = {
            "index": each.number,
            "time": _time(each.time),
            "purpose": each.purpose,
            "name": each.name,
            "sha256": each.sha256.hex(),
            "signed_sha256": each.signed_sha256.hex(),
            "sequence": each.sequence,
        }
        yield ", " * bool(position) + json.dumps(fields)
    rest = {
        "skipped": [
            {**_ends(each.indexes), "time": _time(each.time), "cause": each.cause}
            for each in history.skipped
        ],
        "unknown": [{**_ends(each), "cause": _UNKNOWN} for each in history.unknown()],
        "file": file and str(file),
    }
    yield f"], {json.dumps(rest).removeprefix('{')}\n"


def _as_text(signatures: Iterable[Signed], history: History) -> Iterator[str]:
    is_empty = True
    for each in signatures:
        is_empty = False
        index = "-" if each.number is None else each.number
        sequence = "" if each.sequence is None else f" (sequence {each.sequence})"
        what = f"{each.purpose:<6}  {each.sha256.hex()}  {each.name}{sequence}"
        yield f"{index:>5}  {_time(each.time)}  {printable(what).rstrip()}\n"
    if is_empty:
        yield "No signatures to list.\n"
    for skipped in history.skipped:
        when, cause = _time(skipped.time), printable(skipped.cause)
        yield f"{_name(skipped.indexes)}: skipped at {when} ({cause})\n"
    for indexes in history.unknown():
        yield f"{_name(indexes)}: {_UNKNOWN}\n"


def _ends(indexes: range) -> dict[str, int]:
    return {"first": indexes[0], "last": indexes[-1]}


def _name(indexes: range) -> str:
    first, last = indexes[0], indexes[-1]
    return f"Index {first}" if first == last else f"Indexes {first} to {last}"


def _time(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
