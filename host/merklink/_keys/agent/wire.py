"""What crosses an agent's socket: frames, of which some hold JSON."""

import json
import socket
import time
from pathlib import Path
from typing import Any

from merklink._errors import EngineError, InvalidInput, KeyRefused, LinkError, MerklinkError
from merklink._keys.public import key_of
from merklink._keys.purposes import checked_purpose
from merklink._keys.status import KeyStatus
from merklink._schemes import table

VERSION = 1
MAX_FRAME_BYTES = 1 << 18
_LENGTH_BYTES = 4
_MAX_PATH_BYTES = 107  # of sockaddr_un
_ERRORS = {each.__name__: each for each in (InvalidInput, KeyRefused, EngineError, LinkError)}

Fields = dict[str, Any]


def address_of(path: Path) -> bytes:
    if len(bytes(path)) > _MAX_PATH_BYTES:
        raise InvalidInput(
            f"a socket's path has at most {_MAX_PATH_BYTES} bytes, and {path} has more; "
            "choose a shorter one"
        )
    return bytes(path)


class Wire:
    """A broken or malformed stream raises OSError."""

    def __init__(self, connection: socket.socket, frame_seconds: float | None = None) -> None:
        self._connection = connection
        self.frame_seconds = frame_seconds

    def send(self, frame: bytes) -> None:
        self._connection.settimeout(self.frame_seconds)
        # Without the flag, a peer that has hung up would end this whole process by SIGPIPE.
        length = len(frame).to_bytes(_LENGTH_BYTES, "big")
        self._connection.sendall(length + frame, socket.MSG_NOSIGNAL)

    def receive(self) -> bytes:
        deadline = self.frame_seconds and time.monotonic() + self.frame_seconds
        length = int.from_bytes(self._read(_LENGTH_BYTES, deadline), "big")
        if length > MAX_FRAME_BYTES:
            raise ConnectionError(f"a frame is over the limit of {MAX_FRAME_BYTES:,} bytes")
        return self._read(length, deadline)

    def send_piece(self, piece: bytes) -> None:
        """Of a stream, which an empty frame ends."""
        for at in range(0, len(piece), MAX_FRAME_BYTES):
            self.send(piece[at : at + MAX_FRAME_BYTES])

    def send_fields(self, **fields: object) -> None:
        self.send(json.dumps({"version": VERSION, **fields}).encode())

    def receive_fields(self) -> Fields:
        try:
            fields: Fields = json.loads(self.receive())
            version = fields["version"]
        except (ValueError, LookupError, TypeError, RecursionError):
            raise ConnectionError("what arrived is not the protocol of merklink's agent") from None
        if version != VERSION:
            raise InvalidInput("the agent and its client differ in version; update the older one")
        return fields

    def send_error(self, error: MerklinkError) -> None:
        kind = next((name for name, each in _ERRORS.items() if isinstance(error, each)), "")
        self.send_fields(error=kind, reason=error.reason, explanation=str(error))

    def receive_reply(self) -> Fields:
        if "error" in (reply := self.receive_fields()):
            kind = _ERRORS.get(reply["error"], MerklinkError)
            raise kind(f"the agent says: {reply['explanation']}", reason=reply["reason"])
        return reply

    def _read(self, length: int, deadline: float | None) -> bytes:
        data = bytearray()
        while len(data) < length:
            self._connection.settimeout(deadline and max(deadline - time.monotonic(), 1e-3))
            if not (piece := self._connection.recv(length - len(data))):
                raise ConnectionError("the other end hung up")
            data += piece
        return bytes(data)


def encode_status(status: KeyStatus) -> Fields:
    used, left = status.used, status.left
    return {
        "params": status.params.name,
        "hash": status.params.hash,
        "public_key": status.public_key.public_bytes("raw").hex(),
        "purpose": status.purpose,
        "has_passphrase": status.has_passphrase,
        "indexes": None if used is None or left is None else [used.start, left.start, left.stop],
    }


def decode_status(fields: Fields) -> KeyStatus:
    params = table.parse_params(fields["params"], fields["hash"])
    public = key_of(params.algorithm, bytes.fromhex(fields["public_key"]))
    known = params, public, checked_purpose(fields["purpose"]), fields["has_passphrase"]
    if not fields["indexes"]:
        return KeyStatus(*known)
    start, index, end = fields["indexes"]
    return KeyStatus(*known, range(start, index), range(index, end))
