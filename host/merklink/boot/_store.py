"""A store on disk: a folder with one file, which is replaced whole."""

import fcntl
import json
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from typing import Any

from merklink._errors import InvalidInput
from merklink._pki.certificate import Certificate
from merklink._safeguards.clock import written_at
from merklink._storage.files import open_folder, sync_folder
from merklink._storage.records import reading_record, write_record
from merklink.boot._lists import decode_lists, encode_lists
from merklink.boot._rules import Applied, State
from merklink.boot._signers import parsed
from merklink.boot._trust import Enrolled, Trust, Variable
from merklink.boot._update import Update, authenticate


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._path = folder / "trust.json"

    def create(self, state: State) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        sync_folder(self.folder.parent)
        with self._locked():
            if self._path.exists():
                raise InvalidInput(
                    f"{self.folder} is a trust store already; change it with "
                    "`merklink boot apply`, or choose another --store"
                )
            self._write(state)

    def apply(self, encoded: bytes) -> tuple[Update, Certificate, State]:
        """Return the update, its signer and the new state; or raise Refused, with no change."""
        self._require()
        with self._locked():
            state = self.read()
            update, signer = authenticate(encoded, state.trust.known)
            state = state.after(update, signer)
            self._write(state)
        return update, signer, state

    def read(self) -> State:
        self._require()
        with reading_record(self._path, "restore its latest version") as record:
            # A flipped bit in dbx would otherwise undo a revocation in silence.
            if record["sha256"] != _checksum(record["state"]):
                raise ValueError
            return _state_of(record["state"]).with_revocations_dated(written_at(self._path))

    def _require(self) -> None:
        if not self._path.exists():
            raise InvalidInput(
                f"{self.folder} is not a trust store; `merklink boot init` makes one"
            )

    def _write(self, state: State) -> None:
        fields = _fields_of(state)
        write_record(self._path, {"sha256": _checksum(fields), "state": fields})

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with open_folder(self.folder) as descriptor:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield


def _checksum(fields: object) -> str:
    return sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()


def _fields_of(state: State) -> dict[str, object]:
    variables = {
        variable.value: [
            {"by": by.hex(), "lists": b64encode(encode_lists(each.entry for each in run)).decode()}
            for by, run in groupby(content, lambda each: each.by)
        ]
        for variable, content in state.trust.variables.items()
    }
    history = {
        variable.value: [b64encode(each.der).decode() for each in held]
        for variable, held in state.trust.history.items()
    }
    applied = [
        [each.digest.hex(), each.by.hex(), each.variable.value, each.append, each.time]
        for each in state.applied
    ]
    return {"variables": variables, "history": history, "applied": applied}


def _state_of(fields: dict[str, Any]) -> State:
    variables = {
        variable: [
            Enrolled(entry, bytes.fromhex(run["by"]))
            for run in fields["variables"][variable.value]
            for entry in decode_lists(b64decode(run["lists"]))
        ]
        for variable in Variable
    }
    history = {
        variable: [parsed(b64decode(each)) for each in fields["history"][variable.value]]
        for variable in Variable
    }
    applied = [
        Applied(bytes.fromhex(digest), bytes.fromhex(by), Variable(variable), append, time)
        for digest, by, variable, append, time in fields["applied"]
    ]
    return State(Trust(variables, history), applied)
