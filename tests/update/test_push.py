"""Updates over the simulated link."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from merklink import LinkError, MessageRefused, PrivateKey
from merklink._demo.link import listening
from merklink._sim import Simulator
from merklink.link import Link, _wire
from merklink.link._endpoint import Endpoint
from merklink.update import _receiver
from merklink.update._envelope import Envelope
from merklink.update._protocol import FINISH, OFFER, PIECE, PIECE_BYTES
from merklink.update._push import Push
from merklink.update._receiver import MAX_REQUEST, receive
from merklink.update._refusals import REASONS
from update.devices import Vendor, bad_updates, image_of, install

LARGE = image_of(1, 2 * PIECE_BYTES + 100)


class Cut(BaseException):
    pass


def cut_after(limit):
    def progress(done, _total):
        if done > limit:
            raise Cut

    return progress


@pytest.fixture
def vendor(tmp_path):
    return Vendor(tmp_path)


@pytest.fixture
def device(vendor):
    return vendor.device()


@pytest.fixture
def bridges():
    with Simulator() as bridges:
        yield bridges


@pytest.fixture
def start(device):
    """Start a receiver on a thread. Closing the simulator ends one that is still waiting."""

    def serve(port, progress, key):
        with Endpoint(port, max_request=MAX_REQUEST) as endpoint:
            return receive(endpoint, device, progress, key)

    thread = ThreadPoolExecutor(1)
    yield lambda bridges, progress=None, key=None: thread.submit(serve, bridges.b, progress, key)
    thread.shutdown(wait=False)


def push(bridges, path, progress=None):
    with Envelope.open(path) as envelope, Endpoint(bridges.a) as endpoint:
        return Push(envelope).run(endpoint, progress=progress)


def offer_of(path):
    with Envelope.open(path) as envelope:
        return OFFER + envelope.signed


def piece(offset, data, image=0):
    return PIECE + _wire.encode({"image": image, "offset": offset}, data)


@pytest.mark.parametrize("size", [30_000, pytest.param(2_000_000, marks=pytest.mark.long)])
def test_a_push_through_errors_and_disconnects(vendor, device, start, size):
    images = {"design": image_of(1, size), "empty": b"", "notes": image_of(2)}
    with Simulator(uart_errors=0.0002, disconnect_every=0.3, seed=7) as bridges:
        receiver = start(bridges)
        assert push(bridges, vendor.release(1, images)).sent == size + 3000
        assert not receiver.result().already
    files = device.image.with_name("files").iterdir()
    assert {path.name: path.read_bytes() for path in files} == images


def test_both_ends_name_the_cause_of_a_refusal(cli, vendor, device, bridges, start):
    install(device, vendor.release(5))
    for reason, path in bad_updates(vendor)[1::5]:
        receiver = start(bridges)
        outcome = cli("update", "push", "--port", bridges.a, path, "--json", status=1)
        assert outcome.json["reason"] == receiver.exception().reason == reason
        assert REASONS[reason][0] in outcome.err
    assert device.image.read_bytes() == image_of(5)


def test_push_says_no_more_than_it_knows(cli, vendor, bridges, start, key_path):
    first, second = vendor.release(1), vendor.release(2)
    cli("export", key_path, "-o", "device.pub")
    with PrivateKey.open(key_path) as key:

        def run(*arguments):
            receiver = start(bridges, key=key)
            outcome = cli("update", "push", "--port", bridges.a, *arguments)
            receiver.result()
            return outcome

        assert run(first).out.endswith("somebody took it, unconfirmed without --to\n")
        assert run(first, "--json").json["authenticated"] is False
        addressed = second, "--to", "device.pub"
        assert run(*addressed).out.endswith("; the device has confirmed it\n")
        assert "does not show what it runs now" in run(*addressed).out
        again = run(*addressed, "--json").json
    assert [again[name] for name in ("status", "authenticated", "fresh")] == [
        "already-installed",
        True,
        False,
    ]


def test_a_transfer_resumes_after_either_side_restarts(vendor, device, bridges, start):
    path = vendor.release(1, {"large": LARGE})
    first, second = start(bridges, cut_after(2 * PIECE_BYTES - 1)), start(bridges)
    with pytest.raises(Cut):
        push(bridges, path, cut_after(PIECE_BYTES + 1))
    assert push(bridges, path).sent == len(LARGE) - PIECE_BYTES
    assert isinstance(first.exception(), Cut) and not second.result().already
    assert device.image.read_bytes() == LARGE

    receiver = start(bridges)  # as if the last reply had been lost
    again = push(bridges, path)
    assert again.already and again.sent == 0 and receiver.result().already


def test_a_strangers_pieces_cost_one_transfer(vendor, device, bridges, start):
    path, receiver = vendor.release(1), start(bridges)
    with Endpoint(bridges.a) as stranger:

        def ask(request):
            return _wire.decode(stranger.ask(request))[0]

        assert ask(piece(0, b"early")) == {"status": "no-offer"}
        nothing_taken = ask(offer_of(path))
        for request in PIECE, piece(1, b"x"), piece(-1, b"x"), piece(0, b"x", 1), FINISH:
            assert ask(request) == nothing_taken == {"image": 0, "offset": 0}
        ask(piece(0, bytes(1000)))
        ask(piece(1000, bytes(5000)))
    spare = device.slots.survey().spare
    assert spare.path(spare.manifest.components[0]).stat().st_size == 3000
    assert push(bridges, path).sent == 3000 and not receiver.result().already
    assert device.image.read_bytes() == image_of(1)


def test_a_stalled_push_gives_up_its_turn(vendor, device, bridges, start, monkeypatch):
    monkeypatch.setattr(_receiver, "_IDLE_SECONDS", 0.1)
    receiver, stalled = start(bridges), vendor.release(1)
    with Endpoint(bridges.a) as endpoint:
        endpoint.ask(offer_of(stalled))
    install(device, vendor.release(2))
    with pytest.raises(MessageRefused):
        push(bridges, stalled)
    assert receiver.exception().reason == "old-sequence"


def test_a_slow_piece_is_not_a_stall(vendor, start, monkeypatch):
    monkeypatch.setattr(_receiver, "_IDLE_SECONDS", 1)
    path = vendor.release(1, {"slow": bytes(16_000)})
    with Simulator(baud=115_200) as bridges:
        receiver = start(bridges)
        assert push(bridges, path).sent == 16_000
        assert not receiver.result().already


def test_the_sender_waits_for_a_slow_self_test(vendor, device, bridges, start):
    device.self_tests.append(lambda _: time.sleep(1.5))
    receiver = start(bridges)
    with Envelope.open(vendor.release(1)) as envelope, Endpoint(bridges.a) as endpoint:
        endpoint.ask(b"connect")
        Push(envelope).run(endpoint, timeout=1)
    assert not receiver.result().already


def test_commands_that_do_not_pair_say_so(vendor, bridges, start):
    path = vendor.release(1)
    with (
        Link(bridges.b, trust=[vendor.public]) as link,
        listening(link),
        pytest.raises(LinkError, match="update install --port"),
    ):
        push(bridges, path)
    receiver = start(bridges)
    with (
        PrivateKey.open(vendor.key_path) as key,
        Link(bridges.a) as link,
        pytest.raises(MessageRefused, match="`send` needs `listen`"),
    ):
        link.send(key, b"hello")
    assert not push(bridges, path).already and not receiver.result().already


def test_the_demo(cli):
    steps = cli("demo", "update", "--engine", "cpu", "--json").json["steps"]
    assert [step["name"] for step in steps] == ["update", "downgrade", "power cut", "resumed"]
    assert all(step["got"] == step["expected"] for step in steps)
