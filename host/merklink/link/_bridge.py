"""The host's side of its bridge: role, status and credits.

What it offers is packets to the other host, which may be lost but are never changed, repeated
or reordered.
"""

import struct
import time
from collections import deque
from typing import NamedTuple

from merklink._errors import InvalidInput, LinkError
from merklink._radio.core import MAX_NAME_BYTES, Role
from merklink.link._frames import FRAME_OVERHEAD, MAX_PAYLOAD, Decoder, Frame, Kind, encode
from merklink.link._port import Port

_POLL_SECONDS = 0.1
_POLL_BITS = 1000  # on a slow UART, a status must be through before the next is asked for
_WAIT_SECONDS = 0.02
_POSITIONS = 1 << 16
_STATUS = struct.Struct(">HBH6I")


class Status(NamedTuple):
    position: int
    name: bytes
    room: int
    role: int
    mtu: int  # 0 without a connection
    connections: int
    frames_to_air: int
    frames_to_host: int
    frames_dropped: int
    uart_errors: int
    air_errors: int


def check_name(name: str) -> None:
    if not (name.isprintable() and 0 < len(name.encode()) <= MAX_NAME_BYTES):
        raise InvalidInput(f"a link's name is 1 to {MAX_NAME_BYTES} bytes of printable text")


class Bridge:
    def __init__(self, port: Port, name: str, peer: str = "listen") -> None:
        """`peer` is the command that the other board should be running."""
        self._peer = f"`merklink {peer}`"
        self.status: Status | None = None
        self._port = port
        self._name = name.encode()
        self._role = Role.IDLE
        self._decoder = Decoder()
        self._packets: deque[bytes] = deque()
        self._position = 0
        self._next_poll = 0.0
        self._poll_seconds = max(_POLL_SECONDS, _POLL_BITS / max(port.baud, 1))

    @property
    def connected(self) -> bool:
        return self.status is not None and self.status.mtu > 0 and self.status.name == self._name

    def prefer(self, role: Role) -> None:
        """Take this role whenever there is no connection. One that exists serves both ways."""
        self._role = role

    @property
    def room(self) -> int:
        """The longest packet that the bridge would take now; negative if it would take none."""
        if self.status is None or not self.connected:
            return -1
        unreported = (self._position - self.status.position) % _POSITIONS
        return self.status.room - unreported - FRAME_OVERHEAD

    def send(self, packet: bytes) -> None:
        """Send a packet. If there is no room, it is lost."""
        if len(packet) <= self.room:
            self._position = (self._position + len(packet) + FRAME_OVERHEAD) % _POSITIONS
            self._write(Kind.DATA, packet)

    def receive(self) -> bytes | None:
        """Return the next packet, or None after news of the bridge or a short wait."""
        if time.monotonic() >= self._next_poll:
            self._poll()
        if not self._packets:
            data = self._port.read(_WAIT_SECONDS)
            for frame in self._decoder.feed(data):
                self._on_frame(frame)
            if data and self.room >= MAX_PAYLOAD:  # a status would only hold up what is coming
                self._next_poll = time.monotonic() + self._poll_seconds
        return self._packets.popleft() if self._packets else None

    def probe(self, seconds: float) -> Status | None:
        """Ask for a status, without changing the bridge's role."""
        deadline = time.monotonic() + seconds
        while self.status is None and time.monotonic() < deadline:
            self.receive()
        return self.status

    def explain_silence(self) -> str:
        if self.status is None:
            return f"no bridge answers on {self._port.path}; check the wiring and the baud rate"
        if not self.connected:
            return (
                f"found no other board named {self._name.decode()!r}; "
                f"check that it is in range and running {self._peer}"
            )
        return f"the other board does not answer; is {self._peer} running there?"

    def _poll(self) -> None:
        self._next_poll = time.monotonic() + self._poll_seconds
        if self.status is None or self.connected:
            self._write(Kind.POLL)
        else:
            self._write(Kind.CONFIGURE, bytes([self._role]) + self._name)

    def _write(self, kind: Kind, payload: bytes = b"") -> None:
        self._port.write(encode(Frame(kind, self._position, payload)))

    def _on_frame(self, frame: Frame) -> None:
        if frame.kind >> 4 != Kind.STATUS >> 4:
            raise LinkError(
                f"the bridge on {self._port.path} speaks version {frame.kind >> 4} of the frame "
                "format; flash it with the firmware of this merklink"
            )
        if frame.kind == Kind.DATA:
            self._packets.append(frame.payload)
        elif frame.kind == Kind.STATUS and len(frame.payload) >= _STATUS.size:
            name = frame.payload[_STATUS.size :]
            self.status = Status(frame.position, name, *_STATUS.unpack_from(frame.payload))
