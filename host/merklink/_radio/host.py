"""Bumble's host, made to bear with what real controllers do."""

import asyncio
import time
from collections import deque
from typing import Any

from bumble import hci
from bumble.host import Host
from bumble.transport.common import Transport

_EARLY_PACKETS = 16
_EARLY_SECONDS = 0.1


class TolerantHost(Host):
    def __init__(self, transport: Transport) -> None:
        self.crashed = asyncio.Event()  # the controller has reported a hardware error
        self._early: deque[tuple[float, hci.HCI_AclDataPacket]] = deque(maxlen=_EARLY_PACKETS)
        super().__init__(transport.source, transport.sink)

    def on_hci_hardware_error_event(self, _event: hci.HCI_Event) -> None:
        self.crashed.set()

    def on_command_processed(
        self, event: hci.HCI_Command_Complete_Event[Any] | hci.HCI_Command_Status_Event
    ) -> None:
        # A dongle may still hold an answer that was meant for the last program.
        if self.pending_command is None or self.pending_command.op_code == event.command_opcode:
            super().on_command_processed(event)

    def on_hci_acl_data_packet(self, packet: hci.HCI_AclDataPacket) -> None:
        # USB has one pipe for events and one for data, so data can overtake its connection.
        if packet.connection_handle in self.connections:
            super().on_hci_acl_data_packet(packet)
        else:
            self._early.append((time.monotonic(), packet))

    def on_hci_le_connection_complete_event(self, event: Any) -> None:
        super().on_hci_le_connection_complete_event(event)
        while self._early:
            came, packet = self._early.popleft()
            if time.monotonic() - came < _EARLY_SECONDS:
                super().on_hci_acl_data_packet(packet)
