"""Asking an agent. Each request has its own connection, so threads and forks share nothing."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from merklink._errors import LinkError
from merklink._keys.agent.wire import Fields, Wire, address_of, decode_status
from merklink._keys.statements import Use
from merklink._keys.status import KeyStatus
from merklink._schemes.message import Message, pieces_of, rewinder

_GREETING_SECONDS = 120  # a signature may take as long as a tree does, but nothing else may


class AgentClient:
    def __init__(self, socket_path: Path) -> None:
        self._path = socket_path
        self._address = address_of(socket_path)
        self.refresh()

    def refresh(self) -> KeyStatus:
        with self._request("status") as (_, reply):
            self.key_path = Path(reply["key_path"])
            self.status = decode_status(reply)
        return self.status

    def sign(self, use: Use, data: Message, context: bytes) -> bytes:
        pieces = pieces_of(data)
        with self._request(
            "sign",
            public_key=self.status.public_key.public_bytes("raw").hex(),
            statement=use.statement and use.statement.name,
            name=use.name[-1024:],
            content_sha256=use.content_sha256 and use.content_sha256.hex(),
            sequence=use.sequence,
            context=context.hex(),
            size=_size_of(data),
        ) as (wire, _):
            with suppress(BrokenPipeError, ConnectionResetError):  # its reply says why
                for piece in pieces:
                    wire.send_piece(piece)
                wire.send(b"")
            wire.frame_seconds = None
            self.status = decode_status(wire.receive_reply())
            return wire.receive()

    def recognizes(self, signature: bytes) -> bool:
        with self._request("recognize") as (wire, _):
            wire.send_piece(signature)
            wire.send(b"")
            return bool(wire.receive_reply()["recognized"])

    def skip_one(self) -> None:
        with self._request("skip") as (_, reply):
            self.status = decode_status(reply)

    def log_lines(self) -> Iterator[bytes]:
        with self._request("log") as (wire, _):
            yield from iter(wire.receive, b"")

    @contextmanager
    def _request(self, request: str, **fields: object) -> Iterator[tuple[Wire, Fields]]:
        with socket.socket(socket.AF_UNIX) as connection:
            try:
                connection.connect(self._address)
            except OSError as error:
                raise self._unreachable(error) from None
            try:
                wire = Wire(connection, _GREETING_SECONDS)
                with suppress(BrokenPipeError):  # its reply says why
                    wire.send_fields(request=request, **fields)
                yield wire, wire.receive_reply()
            except (ConnectionError, TimeoutError) as error:
                raise self._unreachable(error) from None

    def _unreachable(self, error: OSError) -> LinkError:
        return LinkError(
            f"cannot reach an agent at {self._path}: {error.strerror or error}; start it with "
            "`merklink agent`, and check any ssh forwarding",
            reason="no-agent",
        )


def _size_of(data: Message) -> int:
    """As far as it is known, so that the agent can refuse at once."""
    if isinstance(data, bytes | bytearray | memoryview):
        return memoryview(data).nbytes
    if not (rewind := rewinder(data)):
        return 0
    with suppress(OSError):
        start = data.tell()
        data.seek(0, 2)
        size = data.tell() - start
        rewind()
        return size
    return 0
