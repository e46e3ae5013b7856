"""The device's C against the host's Endpoint, through the simulator."""

from dataclasses import replace
from random import Random

import pytest

from merklink._sim import Simulator
from merklink.link import _transfer, _transport, _wire
from merklink.link._endpoint import Endpoint


def echoed(size):
    return b"e" + Random(size).randbytes(size - 1)


@pytest.fixture
def bridges():
    with Simulator() as bridges:
        yield bridges


def forget_limits(monkeypatch):
    """Read a want as the first release does, to which the limits are one more range."""

    def parse(packet):
        parsed = _transfer.parse_packet(packet)
        if isinstance(parsed, _transfer.Want) and parsed.buffer is not None:
            ranges = [*parsed.ranges, (0xFFFFFFFF, parsed.buffer)]
            return replace(parsed, ranges=ranges, buffer=None)
        return parsed

    monkeypatch.setattr(_transport, "parse_packet", parse)


@pytest.fixture(params=["knows limits", "knows none"])
def either_sender(request, monkeypatch):
    if request.param == "knows none":
        forget_limits(monkeypatch)


def test_each_request_is_served_once_and_others_are_refused(bridges, boot, either_sender):
    sizes = [1, 128, 129, 501, 502, 4097, 20_000]
    device = boot(bridges.b)
    with Endpoint(bridges.a) as a:
        for size in sizes:
            assert a.ask(echoed(size)) == echoed(size)
        for other in b"", b"d", b"f" * 20_000:
            assert a.ask(other) == _wire.encode({"status": "other-service"})
        assert a.ask(b"end") == b"end"
    assert device.events("request") == [*sizes, 3]


@pytest.mark.parametrize("buffer", [0, 2500])
def test_a_deaf_device_loses_no_piece_once_it_has_stated_its_limit(bridges, boot, buffer):
    device = boot(bridges.b, buffer, deaf_milliseconds=1)
    with Endpoint(bridges.a) as a:
        for size in 8000, 12_000:
            assert a.ask(echoed(size)) == echoed(size)
    first, *later = device.events("overrun")
    # How much a large buffer loses before the sender hears its limit is up to the scheduler.
    assert first > 0 or buffer, "the test's device can be overrun"
    assert len(later) == 4 and max(later) < 500, "only polls and statuses are lost"


def test_a_sender_that_knows_no_limits_is_paced_by_what_is_wanted(bridges, boot, monkeypatch):
    forget_limits(monkeypatch)
    device = boot(bridges.b, 0, deaf_milliseconds=1)
    with Endpoint(bridges.a) as a:
        assert a.ask(echoed(17_000)) == echoed(17_000)
    first, *later = device.events("overrun")
    assert first > 0 and max(later) < 500


def test_noise_and_disconnects_change_nothing(boot, either_sender):
    with Simulator(uart_errors=2e-4, disconnect_every=0.4, mtu=100, seed=1) as bridges:
        device = boot(bridges.b, 1200, deaf_milliseconds=1)
        with Endpoint(bridges.a) as a:
            assert a.ask(echoed(9000)) == echoed(9000)
        assert device.events("request") == [9000]


def test_either_bridge_may_reset_and_the_device_lose_power_in_mid_request(bridges, boot):
    devices = [boot(bridges.b)]

    def lose_power():
        assert devices[0].events("request") == []
        devices.append(boot(bridges.b))

    faults = [lambda: bridges.reset(bridges.b), lambda: bridges.reset(bridges.a), lose_power]

    def strike(done, _total):
        if faults and done > 1500 * (4 - len(faults)):
            faults.pop(0)()

    with Endpoint(bridges.a) as a:
        assert a.ask(echoed(8000), progress=strike) == echoed(8000)
    assert devices[1].events("request") == [8000]


def test_a_device_reboots_once_its_reply_has_arrived(bridges, boot):
    device = boot(bridges.b)
    with Endpoint(bridges.a) as a:
        assert a.ask(b"r" * 6000) == b"r" * 6000
        assert device.wait(30) == 0
    assert device.events("arrived") == [1]


@pytest.mark.long
@pytest.mark.parametrize(("buffer", "errors"), [(0, 1e-3), (64, 1e-4), (3000, 1e-3), (60_000, 0)])
def test_all_faults_at_once(boot, either_sender, buffer, errors):
    sizes = [20_000, 1, 700, 3000]
    faults = {"uart_errors": errors, "disconnect_every": 1.5, "reset_every": 4.0}
    with Simulator(**faults, baud=460_800, airtime=True, seed=buffer) as bridges:
        device = boot(bridges.b, buffer, deaf_milliseconds=300)
        with Endpoint(bridges.a) as a:
            for size in sizes:
                assert a.ask(echoed(size)) == echoed(size)
        assert device.events("request") == sizes
