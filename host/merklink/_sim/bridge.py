"""A simulated bridge: the core between its UART and its radio."""

import asyncio
from typing import BinaryIO

from bumble.host import Host
from bumble.link import LocalLink
from bumble.snoop import BtSnooper

from merklink._link_figures.rates import uart_rate
from merklink._radio.core import Config, Core, Role
from merklink._radio.radio import Radio
from merklink._sim.clock import Clock
from merklink._sim.controller import VirtualController
from merklink._sim.uart import Uart

_FIFO = 128  # of an ESP32's UART
_UNTIMED_CHUNK = 4096
_BOOT_SECONDS = 0.05
# Text in the manner of an ESP32's ROM, then what such text becomes at the wrong baud rate.
BOOT_LOG = (
    b"rst:0xc (SW_CPU_RESET),boot:0x13\r\nentry 0x40080000\r\n" + b"\x00\x80\xf8\x00x\xfe" * 40
)


class SimulatedBridge:
    def __init__(
        self,
        uart: Uart,
        baud: int | None,
        link: LocalLink,
        address: str,
        mtu: int,
        disconnect_every: float | None,
    ) -> None:
        self._changed = asyncio.Event()
        self.watchers = [self._changed]  # set whenever the core may have something new
        self.core = Core(self._on_change)
        controller = VirtualController(address, link=link)
        self._host = Host(controller, controller)
        self.radio = Radio(self._host, self.core, mtu, address)
        self._role = Role.IDLE
        self._disconnect_every = disconnect_every
        self._cut: asyncio.TimerHandle | None = None
        self._uart = uart
        self._byte_seconds = 1 / uart_rate(baud) if baud else 0.0
        self._chunk = _FIFO if baud else _UNTIMED_CHUNK
        self._booting = False

    async def run(self) -> None:
        await self.radio.power_on()
        await asyncio.gather(self.radio.run(), self._from_host(), self._to_host())

    def capture(self, file: BinaryIO) -> None:
        """Log all that passes between host and controller, as btsnoop."""
        self._host.snooper = BtSnooper(file)

    async def reset(self) -> None:
        """Forget the role, the connection and all that is queued, and be deaf for a moment."""
        self._booting = True
        self.radio.configure(Config())
        self.core.reset()
        self._uart.write(BOOT_LOG)
        await asyncio.sleep(_BOOT_SECONDS)
        self._booting = False
        self._on_change()

    def _on_change(self) -> None:
        for watcher in self.watchers:
            watcher.set()
        if self._disconnect_every:
            self._time_connection(self._disconnect_every)

    def _time_connection(self, seconds: float) -> None:
        if self._cut and not self.radio.transmit:
            self._cut.cancel()
            self._cut = None
        elif not self._cut and self.radio.transmit and self._role == Role.CENTRAL:
            self._cut = asyncio.get_running_loop().call_later(seconds, self.radio.reconnect)

    async def _from_host(self) -> None:
        clock = Clock()
        while True:
            await self._uart.readable()
            clock.resume()
            while data := self._uart.read(self._chunk):
                await clock.spend(len(data) * self._byte_seconds)
                if not self._booting:
                    self.core.from_host(data)
                    if config := self.core.take_config():
                        self._role = config.role
                        self.radio.configure(config)

    async def _to_host(self) -> None:
        clock = Clock()
        while True:
            self._changed.clear()
            while not self._booting and (data := self.core.to_host(self._chunk)):
                await clock.spend(len(data) * self._byte_seconds)
                self._uart.write(data)
            await self._changed.wait()
            clock.resume()
