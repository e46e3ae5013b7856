import struct
import time
from collections import Counter
from contextlib import closing
from random import Random

import pytest
from bumble.controller import Controller

from merklink._link_figures.rates import air_rate, uart_rate
from merklink._radio.core import Core
from merklink._sim import Simulator, clock
from merklink._sim.bridge import BOOT_LOG
from merklink._sim.uart import Noise
from merklink.link._bridge import Bridge, Role
from merklink.link._frames import Decoder, Frame, Kind, encode
from merklink.link._serial_port import SerialPort


def pair(port_a, port_b):
    a, b = Bridge(port_a, "pair"), Bridge(port_b, "pair")
    a.prefer(Role.CENTRAL)
    b.prefer(Role.PERIPHERAL)
    return a, b


def pass_a_packet(port_a, port_b):
    a, b = pair(port_a, port_b)
    while b.receive() != b"through":
        a.receive()
        a.send(b"through")


def test_noise_drops_and_changes_bytes_at_its_rate_however_they_are_cut():
    data = bytes(100_000)
    noisy = Noise(0.01, Random(1))(data)
    assert 400 < len(data) - len(noisy) < 600
    assert 400 < len(noisy) - noisy.count(0) < 600
    in_parts = Noise(0.01, Random(1))
    assert in_parts(data[:333]) + in_parts(data[333:]) == noisy


def test_the_faults_and_the_mtu_show_in_the_bridges_own_status():
    with (
        Simulator(uart_errors=0.01, disconnect_every=0.05, mtu=100, seed=1) as bridges,
        closing(SerialPort(bridges.a, 9600)) as port_a,
        closing(SerialPort(bridges.b, 9600)) as port_b,
    ):
        a, b = pair(port_a, port_b)
        while not (a.connected and a.status.connections > 2 and a.status.uart_errors):
            a.send(bytes(10))
            a.receive()
            b.receive()
        assert (a.status.role, a.status.mtu, a.status.air_errors) == (Role.CENTRAL, 100, 0)


def test_roles_may_change_at_any_moment(bridges, caplog):
    random = Random(1)
    with (
        closing(SerialPort(bridges.a, 9600)) as port_a,
        closing(SerialPort(bridges.b, 9600)) as port_b,
    ):
        for _ in range(300):
            config = bytes([random.choice(list(Role))]) + b"x"
            random.choice([port_a, port_b]).write(encode(Frame(Kind.CONFIGURE, 0, config)))
            time.sleep(random.choice([0, 0.001, 0.003, 0.02]))
        pass_a_packet(port_a, port_b)
    assert not caplog.records


def test_a_connection_that_only_the_central_believes_in_is_given_up(bridges, monkeypatch):
    def miss_once(*_):
        monkeypatch.setattr(Controller, "on_le_connect_ind", accept)

    accept = Controller.on_le_connect_ind
    monkeypatch.setattr(Controller, "on_le_connect_ind", miss_once)
    with (
        closing(SerialPort(bridges.a, 9600)) as port_a,
        closing(SerialPort(bridges.b, 9600)) as port_b,
    ):
        pass_a_packet(port_a, port_b)
    assert Controller.on_le_connect_ind is accept


def test_the_limits_are_those_calculated_for_8n1_and_ble_4_2():
    assert uart_rate(115_200) == 11_520
    assert round(air_rate(), -2) == 98_900


@pytest.mark.parametrize("options", [{"baud": 115_200}, {"airtime": True}], ids=str)
def test_every_byte_is_charged_to_the_clock(options, monkeypatch):
    charged = Counter()
    spend = clock.Clock.spend

    async def count(self, seconds):
        charged[self] += seconds
        await spend(self, 0)

    monkeypatch.setattr(clock.Clock, "spend", count)
    with (
        Simulator(**options) as bridges,
        closing(SerialPort(bridges.a, 115_200)) as port_a,
        closing(SerialPort(bridges.b, 115_200)) as port_b,
    ):
        a, b = pair(port_a, port_b)
        while not (a.connected and b.connected):
            a.receive()
            b.receive()
        for _ in range(3):
            a.send(bytes(1000))
        for _ in range(3):
            while b.receive() is None:
                pass
    rate, wires = (11_520, 2) if "baud" in options else (98_900, 1)
    assert sum(seconds > 3000 / rate for seconds in charged.values()) == wires


def test_the_bridges_are_reset_in_turn():
    with Simulator(reset_every=0.05) as bridges:
        for path in bridges.a, bridges.b:
            with closing(SerialPort(path, 115_200)) as port:
                seen = b""
                while BOOT_LOG not in seen:
                    seen += port.read(1)


def test_a_capture_is_btsnoop_and_replaces_only_a_capture(tmp_path, cli):
    (tmp_path / "air.btsnoop").write_bytes(b"btsnoop\0 of an earlier run")
    (tmp_path / "notes").write_text("mine")
    with (
        Simulator(capture=tmp_path / "air.btsnoop") as bridges,
        closing(SerialPort(bridges.a, 9600)) as port_a,
        closing(SerialPort(bridges.b, 9600)) as port_b,
    ):
        pass_a_packet(port_a, port_b)
    assert "exists" in cli("sim", "--capture", "notes", status=2).err
    assert (tmp_path / "notes").read_text() == "mine"
    assert "missing" in cli("sim", "--capture", "missing/air.btsnoop", status=2).err
    log = (tmp_path / "air.btsnoop").read_bytes()
    assert log.startswith(b"btsnoop\0" + struct.pack(">II", 1, 1002))  # version 1, HCI over UART
    assert b"through" in log


def test_room_that_the_air_makes_is_announced_unasked():
    statuses = []
    core = Core(lambda: statuses.extend(Decoder().feed(core.to_host(4096))))
    core.connected(247)
    core.from_host(encode(Frame(Kind.DATA, 1014, bytes(1000))))
    core.from_host(encode(Frame(Kind.DATA, 2028, bytes(1000))))
    statuses.clear()
    while core.to_air():
        pass
    assert [frame.kind for frame in statuses] == [Kind.STATUS]
