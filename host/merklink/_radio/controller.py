"""A real controller behind one of Bumble's transports: opening, resetting and releasing it."""

import asyncio
import fcntl
import logging
import os
from contextlib import AsyncExitStack, suppress

from bumble import hci
from bumble.drivers import intel
from bumble.transport import open_transport
from bumble.transport.common import Transport

from merklink._radio.failures import cannot_open
from merklink._radio.host import TolerantHost

_OPEN_SECONDS = 10.0
_RESET_SECONDS = 1.5
_RESETS = 3  # some dongles lose the first
_CLOSE_SECONDS = 2.0

# Bumble logs a traceback for each packet that it cannot parse, and a real room has such packets.
logging.getLogger("bumble").addHandler(logging.NullHandler())


class Controller:
    def __init__(self, spec: str) -> None:
        self.gone = asyncio.Event()
        self._spec = spec
        self._held = AsyncExitStack()
        self._transport: Transport | None = None
        self._has_answered = False

    async def open(self) -> None:
        try:
            self._lock()
            self._transport = await asyncio.wait_for(open_transport(self._spec), _OPEN_SECONDS)
        except Exception as error:
            raise cannot_open(self._spec, error) from error
        self._held.push_async_callback(self._transport.close)
        self._transport.source.terminated.add_done_callback(lambda _: self.gone.set())

    def new_host(self) -> TolerantHost:
        """It takes the place of any earlier one, and remembers nothing."""
        assert self._transport
        return TolerantHost(self._transport)

    async def wake(self, host: TolerantHost) -> None:
        """Bumble's own reset would wait for ever."""
        if not intel.Driver.check(host):  # whose boot loader is not like a controller
            for tries_left in reversed(range(_RESETS)):
                try:
                    await host.send_sync_command_raw(hci.HCI_Reset_Command(), _RESET_SECONDS)
                    break
                except asyncio.TimeoutError:
                    self._has_answered = False
                    if not tries_left:
                        raise
        self._has_answered = True

    async def close(self) -> None:
        """Bumble raises all sorts of errors over a controller that has gone, and none matters."""
        if self._has_answered and not self.gone.is_set():
            with suppress(Exception):  # left alone, it would go on advertising
                await self.new_host().send_sync_command(hci.HCI_Reset_Command(), _RESET_SECONDS)
        with suppress(Exception):
            await asyncio.wait_for(self._held.aclose(), _CLOSE_SECONDS)

    def _lock(self) -> None:
        """USB and Linux's sockets admit one user, but a serial port would let two mix commands."""
        kind, _, place = self._spec.partition(":")
        path = place.rpartition("]")[2].partition(",")[0]
        if kind in ("serial", "file") and path and "://" not in path:
            device = os.open(path, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
            self._held.callback(os.close, device)
            fcntl.flock(device, fcntl.LOCK_EX | fcntl.LOCK_NB)
