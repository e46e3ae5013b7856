"""A whole bridge in this process: the core between a socket, for its UART, and a real radio."""

import asyncio
import logging
import socket
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from bumble import hci
from bumble.core import BaseBumbleError

from merklink._errors import LinkError
from merklink._link_figures.defaults import MTU
from merklink._radio import failures
from merklink._radio.controller import Controller
from merklink._radio.core import Config, Core
from merklink._radio.host import TolerantHost
from merklink._radio.radio import COMMAND_SECONDS, Radio
from merklink._radio.tasks import first_of

_CHUNK = 4096
_START_SECONDS = 30.0  # which may include loading firmware
_PULSE_SECONDS = 2.0
_PARTING_SECONDS = 2.0
_MAX_FAULTS = 3
_FAULT_MEMORY_SECONDS = 60.0

_log = logging.getLogger(__name__)


class LocalBridge:
    def __init__(self, spec: str, on_ready: Callable[[str], None]) -> None:
        """`on_ready` is called once, with a description of the controller."""
        self._spec = spec
        self._on_ready = on_ready
        self._controller = Controller(spec)
        self._for_host, self._for_air = asyncio.Event(), asyncio.Event()
        self._core = Core(self._on_change)
        self._config = Config()
        self._radio: Radio | None = None
        self._host_has_left = False
        self._started = False

    async def run(self, uart: socket.socket) -> None:
        """Until the other end of `uart` is shut down. The controller's failure is a LinkError."""
        asyncio.get_running_loop().set_exception_handler(self._on_stray_error)
        uart.setblocking(False)
        try:
            await first_of(
                self._fail_once_gone(),
                self._use_controller(),
                self._from_host(uart),
                self._to_host(uart),
            )
        finally:
            await self._controller.close()

    def _on_change(self) -> None:
        self._for_host.set()
        self._for_air.set()

    def _on_stray_error(self, _loop: object, context: dict[str, Any]) -> None:
        # Bumble's hci-socket lets the error of an unplugged adapter escape to the event loop.
        if isinstance(context.get("exception"), OSError) and "handle" in context:
            self._controller.gone.set()
        _log.debug(context["message"], exc_info=context.get("exception"))

    def _failure(self, cause: str) -> LinkError:
        name = f"ble:{self._spec}"
        what = f"{name} stopped working" if self._started else f"cannot open {name}"
        return LinkError(f"{what}: {cause}")

    async def _fail_once_gone(self) -> None:
        await self._controller.gone.wait()
        raise self._failure(failures.UNPLUGGED)

    async def _from_host(self, uart: socket.socket) -> None:
        while data := await asyncio.get_running_loop().sock_recv(uart, _CHUNK):
            self._core.from_host(data)
            if config := self._core.take_config():
                self._config = config
                if self._radio:
                    self._radio.configure(config)
            await asyncio.sleep(0)  # sock_recv lets nothing else run while there is more
        self._host_has_left = True
        if self._radio:  # which sends what is queued and hangs up, and so ends `run` sooner
            self._for_air.set()
            await asyncio.sleep(_PARTING_SECONDS)

    async def _to_host(self, uart: socket.socket) -> None:
        while True:
            self._for_host.clear()
            while data := self._core.to_host(_CHUNK):
                await asyncio.get_running_loop().sock_sendall(uart, data)
            await self._for_host.wait()

    async def _use_controller(self) -> None:
        """A controller that misbehaves is reset. To the link, that is a lost connection."""
        await self._controller.open()
        faults: deque[float] = deque(maxlen=_MAX_FAULTS)
        while not self._host_has_left:
            host, radio = await self._start()
            try:
                await first_of(radio.run(), self._to_air(host, radio), self._watch(host))
            except (BaseBumbleError, *failures.TIMEOUTS) as error:
                faults.append(time.monotonic())
                if len(faults) == _MAX_FAULTS and faults[-1] - faults[0] < _FAULT_MEMORY_SECONDS:
                    cause = f"even after a reset, {failures.misbehaviour(error)}"
                    raise self._failure(cause) from error
            except OSError as error:
                raise self._failure(failures.UNPLUGGED) from error
            self._radio = None
            self._core.disconnected()

    async def _start(self) -> tuple[TolerantHost, Radio]:
        host = self._controller.new_host()
        radio = Radio(host, self._core, MTU)
        try:
            await self._controller.wake(host)
            await asyncio.wait_for(radio.power_on(), _START_SECONDS)
        except Exception as error:  # a controller's odd answer can break Bumble in any way
            if self._started:
                raise self._failure(failures.misbehaviour(error)) from error
            raise self._failure(failures.cannot_start(self._spec, host, error)) from error
        if lack := failures.missing_firmware(host):
            raise self._failure(lack)
        radio.configure(self._config)
        self._radio = radio
        if not self._started:
            self._started = True
            self._on_ready(_describe(host, radio))
        return host, radio

    async def _to_air(self, host: TolerantHost, radio: Radio) -> None:
        """Bumble would queue without limit. What stays in the core holds the host back instead."""
        packets = host.le_acl_packet_queue
        assert packets
        packets.on("flow", self._for_air.set)
        while True:
            self._for_air.clear()
            while radio.transmit and packets.pending < packets.max_in_flight:
                if not (fragment := self._core.to_air()):
                    break
                await radio.transmit(fragment)
            if self._host_has_left and not (radio.transmit and packets.pending):
                radio.stop()
                self._for_air.clear()
            await self._for_air.wait()

    async def _watch(self, host: TolerantHost) -> None:
        """A controller that has died is as quiet as one with nothing to report, so ask it."""
        while not host.crashed.is_set():
            with suppress(asyncio.TimeoutError):
                await asyncio.wait_for(host.crashed.wait(), _PULSE_SECONDS)
            if not host.crashed.is_set():
                question = hci.HCI_Read_Local_Version_Information_Command()
                await asyncio.wait_for(host.send_sync_command(question), COMMAND_SECONDS)
        raise BaseBumbleError("a hardware error")


def _describe(host: TolerantHost, radio: Radio) -> str:
    version = "Bluetooth LE"
    if host.local_version:
        name = hci.SpecificationVersion(host.local_version.hci_version).name
        if name.startswith("BLUETOOTH_CORE_"):
            version = "Bluetooth " + name.removeprefix("BLUETOOTH_CORE_").replace("_", ".")
    if radio.has_long_packets:
        return f"{version}, with long packets"
    return f"{version}, without long packets, so it is slower"
