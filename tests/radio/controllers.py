"""Virtual controllers that hold a host to the rules that real ones do."""

import asyncio
from typing import ClassVar

from bumble import hci

from merklink._sim.controller import VirtualController

Status = hci.HCI_ErrorCode
Feature = hci.LeFeatureMask
SHORT_PACKET = 27
REPORTS = hci.HCI_LE_Advertising_Report_Event, hci.HCI_LE_Extended_Advertising_Report_Event
LEGACY = {
    hci.HCI_LE_SET_ADVERTISING_PARAMETERS_COMMAND,
    hci.HCI_LE_SET_ADVERTISING_DATA_COMMAND,
    hci.HCI_LE_SET_ADVERTISING_ENABLE_COMMAND,
    hci.HCI_LE_SET_SCAN_PARAMETERS_COMMAND,
    hci.HCI_LE_SET_SCAN_ENABLE_COMMAND,
    hci.HCI_LE_CREATE_CONNECTION_COMMAND,
}
EXTENDED = {
    hci.HCI_LE_SET_ADVERTISING_SET_RANDOM_ADDRESS_COMMAND,
    hci.HCI_LE_SET_EXTENDED_ADVERTISING_PARAMETERS_COMMAND,
    hci.HCI_LE_SET_EXTENDED_ADVERTISING_DATA_COMMAND,
    hci.HCI_LE_SET_EXTENDED_ADVERTISING_ENABLE_COMMAND,
    hci.HCI_LE_READ_NUMBER_OF_SUPPORTED_ADVERTISING_SETS_COMMAND,
    hci.HCI_LE_REMOVE_ADVERTISING_SET_COMMAND,
    hci.HCI_LE_SET_EXTENDED_SCAN_PARAMETERS_COMMAND,
    hci.HCI_LE_SET_EXTENDED_SCAN_ENABLE_COMMAND,
    hci.HCI_LE_EXTENDED_CREATE_CONNECTION_COMMAND,
}


class Strict(VirtualController):
    total_num_le_acl_data_packets = 4

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.offences = []
        self.commands = []
        self.refusals = {}  # the status with which to refuse a command, by its code
        self.deaf_for = 0  # packets
        self.stalled = False  # frees no buffer, as when the peer is at the edge of its range
        self.longest_on_air = 0
        self.connections_made = 0
        self._forget()

    def _forget(self):
        self._packet_size = SHORT_PACKET
        self._buffered = 0
        self._reported = set()

    @property
    def busy(self):
        advertisers = self.le_legacy_advertiser, *self.advertising_sets.values()
        seeking = self.le_scan_enable or self.pending_le_connection
        return bool(seeking or self.le_connections or any(each.enabled for each in advertisers))

    def on_packet(self, packet):
        if self.deaf_for:
            self.deaf_for -= 1
        else:
            super().on_packet(packet)

    def on_hci_command_packet(self, command):
        self.commands.append(command.op_code)
        if not self.knows(command.op_code):
            self.offences.append(command.name)
            self._send_hci_command_status(Status.UNKNOWN_HCI_COMMAND_ERROR, command.op_code)
        elif status := self.refusals.get(command.op_code):
            self._refuse(command, status)
        else:
            super().on_hci_command_packet(command)

    def knows(self, code):
        return code in self.supported_commands or code not in hci.HCI_SUPPORTED_COMMANDS_MASKS

    def _refuse(self, command, status):
        if isinstance(command, hci.HCI_SyncCommand):
            answer = bytes([1, *command.op_code.to_bytes(2, "little"), status])
            self.send_raw(bytes([hci.HCI_EVENT_PACKET, hci.HCI_COMMAND_COMPLETE_EVENT, 4]) + answer)
        else:
            self._send_hci_command_status(status, command.op_code)

    def send_raw(self, packet):
        super().send_hci_packet(packet)

    def on_hci_reset_command(self, command):
        self.lose_connections()
        for advertiser in self.le_legacy_advertiser, *self.advertising_sets.values():
            advertiser.stop()
        self.advertising_sets.clear()
        self.le_scan_enable, self.pending_le_connection = False, None
        self._forget()
        return super().on_hci_reset_command(command)

    def lose_connections(self, *, noticed_here=False):
        for ours in list(self.le_connections.values()):
            peer = self.link.find_le_controller(ours.peer_address)
            if peer and (theirs := peer.le_connections.get(ours.self_address)):
                peer.on_le_disconnected(theirs, Status.CONNECTION_TIMEOUT_ERROR)
            if noticed_here:
                self.on_le_disconnected(ours, Status.CONNECTION_TIMEOUT_ERROR)
        self.le_connections.clear()

    def on_le_disconnected(self, connection, reason):
        self._forget()
        super().on_le_disconnected(connection, reason)

    def on_hci_le_set_data_length_command(self, command):
        self._packet_size = command.tx_octets
        return hci.HCI_StatusAndConnectionHandleReturnParameters(
            Status.SUCCESS, command.connection_handle
        )

    def on_hci_le_set_scan_enable_command(self, command):
        self._reported.clear()
        return super().on_hci_le_set_scan_enable_command(command)

    def on_hci_le_set_extended_scan_enable_command(self, command):
        self._reported.clear()
        self.le_scan_enable = bool(command.enable)
        self.filter_duplicates = bool(command.filter_duplicates)
        return hci.HCI_StatusReturnParameters(Status.SUCCESS)

    def on_hci_le_set_extended_scan_parameters_command(self, _command):
        return hci.HCI_StatusReturnParameters(Status.SUCCESS)

    def on_hci_acl_data_packet(self, packet):
        if self.find_connection_by_handle(packet.connection_handle):
            self._buffered += 1
            if self._buffered > self.total_num_le_acl_data_packets:
                self.offences.append("more packets than buffers")
            if len(packet.data) > self.le_acl_data_packet_length:
                self.offences.append("a packet longer than a buffer")
            super().on_hci_acl_data_packet(packet)

    def on_link_acl_data(self, sender_address, _transport, data):
        if connection := self.le_connections.get(sender_address):
            sender = self.link.find_le_controller(sender_address)
            size = min(self._packet_size, sender._packet_size)
            for offset in range(0, len(data), size):
                part = data[offset : offset + size]
                self.longest_on_air = max(self.longest_on_air, len(part))
                boundary = 1 if offset else 2
                self.send_hci_packet(
                    hci.HCI_AclDataPacket(connection.handle, boundary, 0, len(part), part)
                )

    def send_hci_packet(self, packet):
        if isinstance(packet, hci.HCI_Number_Of_Completed_Packets_Event):
            if self.stalled:
                return
            asyncio.get_running_loop().call_soon(self._free_a_buffer)
        elif isinstance(packet, REPORTS):
            address = bytes(packet.reports[0].address)
            if self.filter_duplicates and address in self._reported:
                return
            self._reported.add(address)
        elif isinstance(packet, hci.HCI_LE_Connection_Complete_Event):
            self.connections_made += packet.status == Status.SUCCESS
        super().send_hci_packet(packet)

    def _free_a_buffer(self):
        self._buffered = max(self._buffered - 1, 0)


class Old(Strict):
    """Bluetooth 4.0, like the cheapest dongles: legacy commands, and packets of 27 bytes."""

    hci_version = hci.HCI_VERSION_BLUETOOTH_CORE_4_0
    le_features = Feature.LE_ENCRYPTION
    le_acl_data_packet_length = SHORT_PACKET
    supported_commands: ClassVar = {
        code for code in Strict.supported_commands if code <= hci.HCI_LE_TEST_END_COMMAND
    }


class New(Strict):
    """Bluetooth 5.0. A host that has used an extended command may use no legacy one."""

    le_features = Strict.le_features | Feature.LE_EXTENDED_ADVERTISING
    supported_commands: ClassVar = Strict.supported_commands - LEGACY | EXTENDED
