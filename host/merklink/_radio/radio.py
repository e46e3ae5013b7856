"""The part that BTstack and esp32_bridge/main play on the ESP32, on a Bumble host.

It works in rounds: seek a peer, carry data, hang up. Bumble raises when an answer reaches a
cancelled operation, so nothing here is cancelled while an answer can still come.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from bumble import hci
from bumble.core import UUID, AdvertisingData, BaseBumbleError
from bumble.core import ConnectionError as BluetoothConnectionError
from bumble.device import Advertisement, Connection, ConnectionParametersPreferences, Device, Peer
from bumble.gatt import Characteristic, CharacteristicValue, Service
from bumble.host import Host

from merklink._link_figures.defaults import NAME
from merklink._link_figures.rates import LONG_PACKET
from merklink._radio.core import Config, Core, Role

# The Nordic UART Service. The central writes to RX and is notified on TX.
SERVICE = UUID("6E400001-B5A3-F393-E0A9-E50E24DCCA9E")
RX = UUID("6E400002-B5A3-F393-E0A9-E50E24DCCA9E")
TX = UUID("6E400003-B5A3-F393-E0A9-E50E24DCCA9E")

COMMAND_SECONDS = 5.0

_DISCOVERABLE_WITHOUT_BR_EDR = b"\x06"
_ADVERTISING_MS = 20
_LONG_PACKET_US = 2120
# In milliseconds, and the same as the firmware's. Packets may fill the whole interval.
_PARAMETERS = ConnectionParametersPreferences(
    connection_interval_min=7.5,
    connection_interval_max=15,
    supervision_timeout=2000,
    max_ce_length=15,
)
# A controller reports each address once in a scan, and would hide a peer that changes its name.
_SCAN_SECONDS = 2.0
_CONNECT_SECONDS = 2.0
_SETUP_SECONDS = 5.0


class Radio:
    """`run` raises if the controller refuses a command that it needs, or does not answer."""

    def __init__(self, host: Host, core: Core, mtu: int, address: str | None = None) -> None:
        """Without an `address`, it makes up a random one: not every controller has its own."""
        # Carries one fragment to the peer; None unless data can flow.
        self.transmit: Callable[[bytes], Awaitable[None]] | None = None
        self._core = core
        self._config = Config()
        self._found: hci.Address | None = None
        self._welcome: hci.Role | None = None  # our role in a connection that this round wants
        self._round_over = False  # the config has changed, or the connection is gone
        self._stopping = False
        self._news = asyncio.Event()

        own = hci.Address(address) if address else hci.Address.generate_static_address()
        self._device = Device(NAME, own, host=host)
        self._device.command_timeout = COMMAND_SECONDS
        self._device.gatt_server.max_mtu = mtu
        # Device's own events miss a report or a connection that overtakes a command's answer.
        host.on("advertising_report", self._on_report)
        host.on("le_connection", self._on_connection)

        properties = Characteristic.Properties
        self._tx: Characteristic[bytes] = Characteristic(
            TX, properties.NOTIFY, Characteristic.Permissions(0)
        )
        self._tx.on("subscription", self._on_subscription)
        rx: Characteristic[bytes] = Characteristic(
            RX,
            properties.WRITE | properties.WRITE_WITHOUT_RESPONSE,
            Characteristic.WRITEABLE,
            CharacteristicValue(write=lambda _, value: core.from_air(value)),
        )
        self._device.add_service(Service(SERVICE, [rx, self._tx]))

    @property
    def has_long_packets(self) -> bool:
        return self._device.supports_le_features(hci.LeFeatureMask.LE_DATA_PACKET_LENGTH_EXTENSION)

    def configure(self, config: Config) -> None:
        self._config = config
        self._end_round()

    def reconnect(self, mtu: int | None = None) -> None:
        """End any connection, and agree to no more than `mtu` on the next."""
        if mtu:
            self._device.gatt_server.max_mtu = mtu
        self._end_round()

    def stop(self) -> None:
        """Make `run` hang up and return."""
        self._stopping = True
        self._end_round()

    async def power_on(self) -> None:
        await self._device.power_on()

    async def run(self) -> None:
        while not self._stopping:
            self._round_over = False
            if self._config.role == Role.CENTRAL:
                await self._be_central()
            elif self._config.role == Role.PERIPHERAL:
                await self._be_peripheral()
            else:
                await self._wait()
            self._end_round()
            await self._hang_up()

    async def _wait(
        self, until: Callable[[], object] = lambda: False, seconds: float | None = None
    ) -> None:
        """Wait for a condition, for the end of the round, or for that long."""
        with suppress(asyncio.TimeoutError):
            await self._until(lambda: self._round_over or until(), seconds)

    async def _until(self, condition: Callable[[], object], seconds: float | None) -> None:
        async def watch() -> None:
            while not condition():
                self._news.clear()
                await self._news.wait()

        await asyncio.wait_for(watch(), seconds)

    async def _hang_up(self) -> None:
        while self._device.connections:
            await self._disconnect(next(iter(self._device.connections)))

    async def _disconnect(self, handle: int) -> None:
        reason = hci.HCI_REMOTE_USER_TERMINATED_CONNECTION_ERROR
        command = hci.HCI_Disconnect_Command(connection_handle=handle, reason=reason)
        # It is refused if the peer hangs up in the same instant.
        await self._device.send_async_command(command, check_status=False)
        await self._until(lambda: handle not in self._device.connections, COMMAND_SECONDS)

    async def _be_peripheral(self) -> None:
        fields = [
            (AdvertisingData.FLAGS, _DISCOVERABLE_WITHOUT_BR_EDR),
            (AdvertisingData.COMPLETE_LOCAL_NAME, self._config.name),
        ]
        self._welcome = hci.Role.PERIPHERAL
        await self._device.start_advertising(
            advertising_data=bytes(AdvertisingData(fields)),
            advertising_interval_min=_ADVERTISING_MS,
            advertising_interval_max=_ADVERTISING_MS,
        )
        await self._wait(lambda: self._device.connections)
        await self._carry_data()
        try:
            await self._device.stop_advertising()
        except hci.HCI_Error:  # some controllers refuse to stop what a connection has just stopped
            await self._device.stop_advertising()

    async def _be_central(self) -> None:
        self._found = None
        await self._device.start_scanning(
            active=False, filter_duplicates=True, scanning_phys=[hci.HCI_LE_1M_PHY]
        )
        await self._wait(lambda: self._found, _SCAN_SECONDS)
        await self._device.stop_scanning()
        if self._found is None or self._round_over:
            return
        await self._connect(self._found)
        for connection in list(self._device.connections.values()):
            # It ends with the connection at the latest, which cancels Bumble's requests.
            subscribing = asyncio.create_task(self._subscribe(connection))
            await self._carry_data()
            self._end_round()
            await self._hang_up()
            subscribing.cancel()

    async def _connect(self, address: hci.Address) -> None:
        self._welcome = hci.Role.CENTRAL
        connecting = asyncio.create_task(
            self._device.connect(
                address, connection_parameters_preferences={hci.Phy.LE_1M: _PARAMETERS}
            )
        )
        connecting.add_done_callback(lambda _: self._news.set())
        await self._wait(connecting.done, _CONNECT_SECONDS)
        if not connecting.done():  # a controller tries for ever, though the peer has gone
            with suppress(hci.HCI_Error):  # it has just succeeded
                await self._device.send_sync_command(hci.HCI_LE_Create_Connection_Cancel_Command())
            await self._until(connecting.done, COMMAND_SECONDS)
        with suppress(BluetoothConnectionError):
            connecting.result()

    async def _carry_data(self) -> None:
        """Until the round is over, unless the central does not subscribe in time."""
        if self._round_over:
            return
        if self.has_long_packets:
            for connection in list(self._device.connections.values()):
                with suppress(hci.HCI_Error):  # the peer may lack them; short ones do as well
                    await connection.set_data_length(LONG_PACKET, _LONG_PACKET_US)
        await self._wait(lambda: self.transmit, _SETUP_SECONDS)
        if self.transmit:
            await self._wait()

    async def _subscribe(self, connection: Connection) -> None:
        peer = Peer(connection)
        # The peer may be some other device of the same name. The round then runs out.
        with suppress(BaseBumbleError, LookupError):
            await peer.request_mtu(self._device.gatt_server.max_mtu)
            service = (await peer.discover_service(SERVICE))[0]
            found = {each.uuid: each for each in await service.discover_characteristics()}
            await peer.subscribe(found[TX], self._core.from_air)
            self._start_data(connection, partial(peer.write_value, found[RX]))

    def _on_report(self, report: Any) -> None:
        seen = Advertisement.from_advertising_report(report)
        if seen and seen.is_connectable:
            name = seen.data.get(AdvertisingData.COMPLETE_LOCAL_NAME, raw=True)
            if name == self._config.name:
                self._found = seen.address
                self._news.set()

    def _on_connection(self, handle: int, *_: object) -> None:
        connection = self._device.connections[handle]
        # Bumble hands over a write a moment late, so the last ones would come after the end.
        loop = asyncio.get_running_loop()
        connection.on("disconnection", lambda _reason: loop.call_soon(self._end_round))
        if connection.role != self._welcome:  # it was under way when an earlier round ended
            self._end_round()
        self._welcome = None
        self._news.set()

    def _on_subscription(self, connection: Connection, notify: bool, _indicate: bool) -> None:
        if notify:
            notifier = partial(self._device.notify_subscriber, connection, self._tx)
            self._start_data(connection, notifier)
        elif self.transmit:
            self._end_round()

    def _start_data(
        self, connection: Connection, transmit: Callable[[bytes], Awaitable[None]]
    ) -> None:
        if not self._round_over:
            self.transmit = transmit
            self._core.connected(connection.att_mtu)
            self._news.set()

    def _end_round(self) -> None:
        self.transmit = self._welcome = None
        self._round_over = True
        self._core.disconnected()
        self._news.set()
