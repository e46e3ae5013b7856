"""The serial port, opened without resetting the ESP32 behind it."""

import errno
import os
import select
import termios
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import serial

from merklink._engines.fabric import loaded, uart_users
from merklink._errors import InvalidInput, LinkError

_WRITE_SECONDS = 10
_READ_BYTES = 4096

_REMEDIES = {
    errno.EWOULDBLOCK: "another program is using it; stop that program first",
    errno.ENOENT: "there is no such port; check its name",
    errno.EACCES: "permission denied; join the group that owns it, often dialout",
    None: "it is not a serial port",
}


class _Serial(serial.Serial):
    """Leaves DTR and RTS alone: they are wired to the reset and boot pins of many ESP32 boards."""

    def _update_dtr_state(self) -> None:
        pass

    def _update_rts_state(self) -> None:
        pass


class SerialPort:
    def __init__(self, path: str, baud: int) -> None:
        self.path = path
        self.baud = baud
        self._in_use = threading.RLock()
        self._awaits_reopening = False
        self._open()
        uart_users.users.add(self)

    @contextmanager
    def closed_for_now(self) -> Iterator[None]:
        """Readers and writers wait. To the link, the gap is some lost bytes."""
        with self._in_use:
            self._serial.close()
            self._awaits_reopening = True
            try:
                yield
            finally:
                # A load that failed has left no UART. The earlier overlay may yet be put back.
                with suppress(LinkError):
                    self._open()

    def _open(self) -> None:
        path, baud = self.path, self.baud
        if uart_users.is_fabric_uart(path) and loaded.uart_has_gone():
            raise LinkError(
                f"cannot open {path}: another overlay has replaced the one that it belongs to; "
                "run `merklink doctor` to load that again"
            )
        try:
            self._serial = _Serial(
                path, baud, timeout=0, write_timeout=_WRITE_SECONDS, exclusive=True
            )
        except OSError as error:
            cause = _REMEDIES.get(error.errno) or os.strerror(error.errno or 0)
            if error.errno == errno.ENOENT and path.startswith(uart_users.DEVICE_PREFIX):
                cause = "it comes with the overlay, which `merklink doctor` loads"
            raise LinkError(f"cannot open {path}: {cause}") from error
        except (ValueError, OverflowError) as error:
            raise InvalidInput(f"cannot open {path} at {baud} baud: {error}") from error
        # With HUPCL the kernel would drop both lines on close, and raise them on the next open.
        attributes = termios.tcgetattr(self._serial)
        attributes[2] &= ~termios.HUPCL
        termios.tcsetattr(self._serial, termios.TCSANOW, attributes)
        self._awaits_reopening = False

    def read(self, timeout: float) -> bytes:
        with self._failing_as_link_error():
            select.select([self._serial], [], [], timeout)
            return self._serial.read(_READ_BYTES)

    def write(self, data: bytes) -> None:
        with self._failing_as_link_error():
            self._serial.write(data)

    def close(self) -> None:
        uart_users.users.discard(self)
        self._awaits_reopening = False
        self._serial.close()

    @contextmanager
    def _failing_as_link_error(self) -> Iterator[None]:
        try:
            with self._in_use:
                if self._awaits_reopening:
                    self._open()
                yield
        except OSError as error:
            raise LinkError(f"{self.path} stopped working; is the bridge unplugged?") from error
