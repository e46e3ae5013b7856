"""Bumble's virtual controller, with two things that a real one does when a peer goes away."""

import asyncio

from bumble import hci
from bumble.controller import Controller

from merklink._link_figures.rates import LONG_PACKET

_Status = hci.HCI_ErrorCode


class VirtualController(Controller):
    le_acl_data_packet_length = LONG_PACKET

    def on_hci_le_create_connection_cancel_command(
        self, _command: hci.HCI_LE_Create_Connection_Cancel_Command
    ) -> hci.HCI_StatusReturnParameters:
        attempt, self.pending_le_connection = self.pending_le_connection, None
        if attempt is None:
            return hci.HCI_StatusReturnParameters(_Status.COMMAND_DISALLOWED_ERROR)
        given_up = hci.HCI_LE_Connection_Complete_Event(
            status=_Status.UNKNOWN_CONNECTION_IDENTIFIER_ERROR,
            connection_handle=0,
            role=hci.Role.CENTRAL,
            peer_address_type=attempt.peer_address_type,
            peer_address=attempt.peer_address,
            connection_interval=0,
            peripheral_latency=0,
            supervision_timeout=0,
            central_clock_accuracy=0,
        )
        asyncio.get_running_loop().call_soon(self.send_hci_packet, given_up)  # after the answer
        return hci.HCI_StatusReturnParameters(_Status.SUCCESS)

    def create_le_connection(self, peer_address: hci.Address) -> None:
        super().create_le_connection(peer_address)
        asyncio.get_running_loop().call_soon(self._end_if_unanswered, peer_address)

    def _end_if_unanswered(self, peer_address: hci.Address) -> None:
        """If the peer stopped advertising just then, only this end is connected."""
        ours, peer = (
            self.le_connections.get(peer_address),
            self.link.find_le_controller(peer_address),
        )
        if ours and not (peer and ours.self_address in peer.le_connections):
            self.on_le_disconnected(ours, _Status.CONNECTION_FAILED_TO_BE_ESTABLISHED_ERROR)
