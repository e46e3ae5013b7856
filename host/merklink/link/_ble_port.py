"""The port `ble:SPEC`: a bridge on a thread of this process, with a real radio under it."""

import asyncio
import atexit
import select
import socket
from concurrent.futures import Future
from contextlib import suppress
from importlib.util import find_spec
from threading import Thread

from merklink._errors import LinkError, install_extra
from merklink._link_figures.defaults import BAUD

_READ_BYTES = 4096
_WRITE_SECONDS = 10
_CLOSE_SECONDS = 10


class BlePort:
    baud = BAUD

    def __init__(self, path: str, spec: str) -> None:
        if find_spec("bumble") is None:
            raise LinkError(f"{path} needs Bumble; {install_extra('ble')}")
        self.path = path
        self._error: Exception | None = None
        self._ready: Future[str] = Future()
        self._socket, uart = socket.socketpair()
        self._socket.settimeout(_WRITE_SECONDS)
        # A daemon, or one that was left open would keep Python from exiting.
        self._thread = Thread(target=self._run, args=(spec, uart), name="merklink-ble", daemon=True)
        atexit.register(self.close)  # a radio outlives the process, and so would its connection
        try:
            self._thread.start()
            self.description = self._ready.result()
        except BaseException:
            self.close()
            raise

    def read(self, timeout: float) -> bytes:
        with suppress(OSError, ValueError):
            if not select.select([self._socket], [], [], timeout)[0]:
                return b""
            if data := self._socket.recv(_READ_BYTES):
                return data
        raise self._failure()

    def write(self, data: bytes) -> None:
        try:
            self._socket.sendall(data)
        except OSError:
            raise self._failure() from None

    def close(self) -> None:
        """Return once what was written has been sent, and the radio is free for another user."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)
        if self._thread.is_alive():
            self._thread.join(_CLOSE_SECONDS)
        self._socket.close()
        atexit.unregister(self.close)

    def _failure(self) -> Exception:
        return self._error or LinkError(f"{self.path} is closed; open it again")

    def _run(self, spec: str, uart: socket.socket) -> None:
        with uart:
            try:
                from merklink._radio.local_bridge import LocalBridge

                asyncio.run(LocalBridge(spec, self._ready.set_result).run(uart))
            except Exception as error:
                self._error = error
        if not self._ready.done():
            self._ready.set_exception(self._failure())
