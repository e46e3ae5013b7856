"""What real controllers and real rooms do, and virtual ones do not."""

import pytest
from bumble import hci, ll

from merklink import LinkError
from merklink._cli.doctor_checks import _link
from merklink._link_figures.defaults import BAUD
from merklink._radio import controller, local_bridge, radio
from merklink.link._bridge import Role
from merklink.link._port import identity, open_port
from radio import fake_usb
from radio.controllers import New, Old, Status
from radio.ends import bridge, exchange, opened, pair, serve
from radio.room import wait_until

STRANGER = hci.Address("F0:11:22:33:44:55")
ADVERTISEMENT = b"\x09\x09merklink"


def advertise(room, data, address=STRANGER):
    room.do(lambda: room.link.send_advertising_pdu(None, ll.AdvInd(address, data)))


def test_a_usb_dongle_carries_packets_and_is_released(room, monkeypatch):
    dongle = fake_usb.install(monkeypatch, fake_usb.Device(room, Old))
    other = room.add(New)
    for ports in ("ble:usb:0", other.port), (other.port, "ble:usb:0"):
        with pair(*ports) as ends:
            exchange(*ends)
        assert not dongle.claimed and not dongle.controller.busy
    assert dongle.controller.offences == other.controller.offences == []


def test_a_controller_without_free_buffers_holds_the_host_back(room):
    here, there = room.add(New), room.add(New)
    with pair(here.port, there.port) as (sender, receiver):
        serve(sender, receiver, until=lambda: sender.connected and receiver.connected)
        here.controller.stalled = True
        for _ in range(12):
            sender.send(bytes(1000))
            sender.receive()
        assert sender.room < 1000 and here.controller.offences == []
        room.do(lambda: here.controller.lose_connections(noticed_here=True))
        here.controller.stalled = False
        serve(sender, receiver, until=lambda: sender.status.connections == 2)
        exchange(sender, receiver)


def test_what_was_written_before_closing_arrives_even_along_with_the_hang_up(room):
    class Batching(Old):
        batch = None

        def send_hci_packet(self, packet):
            if self.batch is None:
                return super().send_hci_packet(packet)
            self.batch += bytes(packet)
            if isinstance(packet, hci.HCI_Disconnection_Complete_Event):
                self.send_raw(self.batch)
                self.batch = None

    here, there = room.add(Old), room.add(Batching)
    with opened(here.port) as port, opened(there.port) as far:
        sender, receiver = bridge(port, Role.CENTRAL), bridge(far, Role.PERIPHERAL)
        serve(sender, receiver, until=lambda: sender.connected and receiver.connected)
        there.controller.batch = b""
        for number in range(3):
            sender.send(bytes([number]) * 500)
        port.close()
        serve(receiver, until=lambda: not receiver.connected)
        assert receiver.status.frames_to_host == 3


def test_a_peer_that_vanishes_before_the_connection_is_given_up(room, monkeypatch):
    monkeypatch.setattr(radio, "_CONNECT_SECONDS", 0.1)
    here, there = room.add(New), room.add(Old)
    with pair(here.port, there.port) as (central, peripheral):
        serve(central, until=lambda: here.controller.le_scan_enable)
        advertise(room, ADVERTISEMENT)
        wait_until(lambda: hci.HCI_LE_CREATE_CONNECTION_CANCEL_COMMAND in here.controller.commands)
        exchange(central, peripheral)


def test_a_peer_that_takes_our_name_is_found_though_duplicates_are_filtered(room, monkeypatch):
    monkeypatch.setattr(radio, "_SCAN_SECONDS", 0.3)
    here, there = room.add(Old), room.add(Old)
    with opened(here.port) as near, opened(there.port) as far:
        central = bridge(near, Role.CENTRAL)
        earlier = bridge(far, Role.PERIPHERAL, "another name")
        serve(central, earlier, until=lambda: here.controller._reported)
        assert here.controller.filter_duplicates
        exchange(central, bridge(far, Role.PERIPHERAL))


def test_broken_advertisements_are_passed_over(room):
    here, there = room.add(Old), room.add(Old)
    with pair(here.port, there.port) as (central, peripheral):
        serve(central, until=lambda: here.controller.le_scan_enable)
        for number, data in enumerate([b"", b"\x00", b"\x1f\x09me", b"\x03\x09\xff\xfe", b"\x01"]):
            advertise(room, data, hci.Address(f"F0:00:00:00:00:0{number}"))
        exchange(central, peripheral)
        assert here.controller.connections_made == 1


def test_data_that_overtakes_its_connection_is_kept(room):
    class DataFirst(Old):
        held = None

        def send_hci_packet(self, packet):
            if isinstance(packet, hci.HCI_LE_Connection_Complete_Event):
                self.held = packet
                return
            super().send_hci_packet(packet)
            if self.held and isinstance(packet, hci.HCI_AclDataPacket):
                super().send_hci_packet(self.held)
                self.held = None

    with pair(room.add(Old).port, room.add(DataFirst).port) as ends:
        exchange(*ends)


def test_a_lost_reset_and_an_answer_for_the_last_program_do_no_harm(room, monkeypatch):
    class Stale(Old):
        def on_hci_read_local_supported_commands_command(self, command):
            self.send_raw(bytes.fromhex("040e0401030c00"))  # a reset is complete
            return super().on_hci_read_local_supported_commands_command(command)

    monkeypatch.setattr(controller, "_RESET_SECONDS", 0.3)
    here = room.add(Stale)
    here.controller.deaf_for = 1
    with opened(here.port) as port:
        assert port.description.startswith("Bluetooth 4.0")


def test_a_radio_that_refuses_long_packets_uses_short_ones(room):
    here, there = room.add(New), room.add(New)
    here.controller.refusals[hci.HCI_LE_SET_DATA_LENGTH_COMMAND] = (
        Status.UNSUPPORTED_REMOTE_FEATURE_ERROR
    )
    with pair(here.port, there.port) as ends:
        exchange(*ends)
    assert there.controller.longest_on_air == 27


def test_a_hardware_error_costs_only_the_connection(room):
    here, there = room.add(New), room.add(Old)
    with pair(here.port, there.port) as (central, peripheral):
        exchange(central, peripheral)
        room.do(lambda: here.controller.send_raw(bytes.fromhex("04100100")))
        serve(central, peripheral, until=lambda: central.status.connections == 2)
        exchange(central, peripheral)


def test_a_radio_that_keeps_refusing_is_given_up(room):
    here = room.add(Old)
    here.controller.refusals[hci.HCI_LE_SET_SCAN_ENABLE_COMMAND] = Status.COMMAND_DISALLOWED_ERROR
    with opened(here.port) as port, pytest.raises(LinkError, match=r"after a reset.*DISALLOWED"):
        serve(bridge(port, Role.CENTRAL), until=lambda: False)


def test_a_radio_that_falls_silent_is_noticed(room, monkeypatch):
    here = room.add(Old)
    monkeypatch.setattr(local_bridge, "_PULSE_SECONDS", 0.05)
    with (
        opened(here.port) as port,
        pytest.raises(LinkError, match="stopped working: the radio does"),
    ):
        monkeypatch.setattr(local_bridge, "COMMAND_SECONDS", 0.05)
        monkeypatch.setattr(controller, "_RESET_SECONDS", 0.05)
        here.controller.deaf_for = 1000
        serve(bridge(port, Role.IDLE), until=lambda: False)


def test_one_link_at_a_time_has_a_radio(room):
    here, there = room.add(Old), room.add(Old)
    for _ in range(2):
        with pair(here.port, there.port) as ends:
            with pytest.raises(LinkError, match="another program or link is using it"):
                open_port(here.port, BAUD)
            exchange(*ends)


def test_a_closed_port_says_so(room):
    with opened(room.add(Old).port) as port:
        pass
    port.close()
    for use in lambda: port.read(0), lambda: port.write(b"x"):
        with pytest.raises(LinkError, match="is closed"):
            use()


def test_a_baud_rate_is_not_dropped_in_silence(room, caplog):
    open_port(room.add(Old).port, 9600).close()
    assert "baud rate is ignored" in caplog.text


def test_a_radios_name_is_not_taken_for_a_path():
    assert identity("ble:usb:0") == "ble:usb:0"


@pytest.mark.parametrize(
    ("kind", "words"),
    [(Old, "Bluetooth 4.0, without long packets"), (New, "Bluetooth 5.0, with long packets")],
)
def test_doctor_describes_the_radio(room, kind, words):
    described, answering = _link(room.add(kind).port, BAUD)
    assert (described.name, described.status) == ("radio", "ok") and words in described.detail
    assert (answering.name, answering.status) == ("bridge", "ok")
