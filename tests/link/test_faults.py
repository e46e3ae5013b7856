"""One fault at a time. test_endurance.py has them all at once."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import count
from random import Random

import pytest

from merklink import LinkError
from merklink._demo.link import listening
from merklink._radio.core import Core
from merklink._sim import Simulator
from merklink._sim.bridge import BOOT_LOG
from merklink._sim.uart import Noise
from merklink.link import Link, _timers
from merklink.link._bridge import Bridge, Role
from merklink.link._frames import MAX_PAYLOAD, Decoder, Frame, Kind, encode
from merklink.link._serial_port import SerialPort

PAYLOAD = Random(1).randbytes(40_000)


@contextmanager
def delivering_once(key, bridges):
    """Yields a sender. PAYLOAD must arrive, once, for one index."""
    with (
        Link(bridges.b, trust=[key.public_key()]) as b,
        listening(b) as outcomes,
        Link(bridges.a) as a,
    ):
        yield a
    assert [outcomes.get().payload for _ in range(outcomes.qsize())] == [PAYLOAD]
    assert key.index == 1


def send_through(key, bridges, *faults):
    """Each fault strikes in mid-message, once the message has moved on from the last."""
    waiting = list(faults)

    def strike(done, _total):
        if waiting and done > 6000 * (1 + len(faults) - len(waiting)):
            waiting.pop(0)()

    with delivering_once(key, bridges) as a:
        a.send(key, PAYLOAD, progress=strike)
    assert not waiting


def test_every_mtu_carries_frames_whole_even_if_it_is_agreed_in_mid_frame():
    frames = [Frame(Kind.DATA, 0, PAYLOAD[:size]) for size in (MAX_PAYLOAD, 0, 1, 700)]
    for mtu in range(23, 518):
        near, far = Core(lambda: None), Core(lambda: None)
        near.connected(23)
        far.connected(23)
        near.from_host(b"".join(map(encode, frames)))
        early = near.to_air()
        near.connected(mtu)
        values = list(iter(near.to_air, b""))
        assert (len(early), max(map(len, values))) == (20, min(mtu - 3, 512))
        for value in early, *values:
            far.from_air(value)
        arrived = Decoder().feed(far.to_host(4096))
        assert [frame for frame in arrived if frame.kind == Kind.DATA] == frames


def test_sending_goes_on_after_reconnects_at_other_mtus(key, bridges):
    send_through(key, bridges, *(lambda mtu=mtu: bridges.reconnect(mtu) for mtu in (23, 517, 100)))


def test_a_disconnect_in_mid_send_gives_all_credit_back():
    with (
        Simulator(airtime=True, mtu=23) as bridges,
        closing(SerialPort(bridges.a, 115200)) as port_a,
        closing(SerialPort(bridges.b, 115200)) as port_b,
    ):
        a, b = Bridge(port_a, "pair"), Bridge(port_b, "pair")
        a.prefer(Role.CENTRAL)
        b.prefer(Role.PERIPHERAL)
        rooms = []
        for connection in 1, 2, 3:
            while not (a.connected and a.status.connections >= connection):
                a.receive()
                b.receive()
            rooms.append(a.room)
            while a.room >= 1000:
                a.send(PAYLOAD[:1000])
            while b.receive() is None:
                pass
            bridges.reconnect(23)
    assert rooms == [4096 - 14] * 3


def test_either_bridge_may_reset_in_mid_message(key, bridges):
    send_through(key, bridges, lambda: bridges.reset(bridges.a), lambda: bridges.reset(bridges.b))


def test_a_reset_puts_a_boot_log_on_the_port_and_forgets_the_role(bridges):
    with closing(SerialPort(bridges.a, 115200)) as port:
        bridge = Bridge(port, "x")
        bridge.prefer(Role.PERIPHERAL)
        while not (bridge.status and bridge.status.role == Role.PERIPHERAL):
            bridge.receive()
        bridges.reset(bridges.a)
        seen = b""
        while not (frames := Decoder().feed(seen.partition(BOOT_LOG)[2])):
            seen += port.read(1)
    assert (frames[0].kind, frames[0].payload[2]) == (Kind.STATUS, Role.IDLE)


def test_opening_a_port_may_reset_its_bridge(key, bridges):
    with delivering_once(key, bridges) as a:
        bridges.reset(bridges.a)
        a.send(key, PAYLOAD)


@pytest.mark.parametrize("kept", [128, 0], ids=["a full FIFO", "a flash write"])
def test_runs_of_uart_bytes_may_be_lost(key, bridges, monkeypatch, kept):
    bursts = count(1)

    def overrun(_, data):
        return data[:kept] if len(data) > 128 and next(bursts) % 4 == 0 else data

    monkeypatch.setattr(Noise, "__call__", overrun)
    send_through(key, bridges)
    assert next(bursts) > 8


def test_a_slow_receiver_is_sent_nothing_twice(key, bridges, monkeypatch):
    read, reads = SerialPort.read, count()

    def read_late(port, timeout):
        if port.path == bridges.b:
            time.sleep(0.3 if next(reads) == 12 else 0.02)
        return read(port, timeout)

    monkeypatch.setattr(SerialPort, "read", read_late)
    send_through(key, bridges)
    assert len(PAYLOAD) < bridges.air_bytes < 1.25 * len(PAYLOAD)


@pytest.fixture
def quick_roles(monkeypatch):
    monkeypatch.setattr(_timers, "_ROLE_SECONDS", {Role.CENTRAL: 0.15, Role.PERIPHERAL: 0.15})


def test_two_senders_with_no_listener_are_told_so(key, stranger, bridges, quick_roles):
    def send(link, key):
        for _ in range(20):  # until the two have found each other
            with pytest.raises(LinkError, match=r"gave up after .*listen") as failure:
                link.send(key, b"", timeout=0.7)
            if "sending too" in str(failure.value):
                return True
        return False

    with Link(bridges.a) as a, Link(bridges.b) as b, ThreadPoolExecutor(2) as threads:
        assert any(list(threads.map(send, (a, b), (key, stranger))))
    assert key.index == stranger.index == 0
