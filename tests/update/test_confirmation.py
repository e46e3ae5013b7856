"""`update push --to`. The ends talk directly here, and over the simulated link in test_push.py."""

import resource

import pytest

from merklink import InvalidSignature, LinkError, MessageRefused, PrivateKey
from merklink._encoding.cose import Sign1
from merklink.link import _wire, sign_message, verify_message
from merklink.update import _confirmation
from merklink.update._envelope import Envelope
from merklink.update._protocol import ADDRESSED_OFFER
from merklink.update._push import Push
from merklink.update._receiver import _Receiver
from update.devices import Vendor, bad_updates, image_of, install


class Killed(BaseException):
    pass


class Answering:
    def __init__(self, answer):
        self.ask = lambda request, *_: answer(request)


class Board:
    def __init__(self, vendor, key):
        self.device, self.key, self.public = vendor.device(), key, key.public_key()
        self.last_reply = b""

    def push(self, path, *, addressed=True):
        """To an installer that has just started."""
        receiver = _Receiver(self.device, None, self.key)

        def answer(request):
            self.last_reply = receiver.answer(request)
            return self.last_reply

        try:
            return push(path, self.public if addressed else None, answer)
        finally:
            receiver.release()


def push(path, to, answer):
    with Envelope.open(path) as envelope:
        return Push(envelope, to).run(Answering(answer))


def known(pushed):
    return pushed.already, pushed.authenticated, pushed.fresh


INSTALLED_NOW, RUNS_NOW, INSTALLED_ONCE = (
    (False, True, True),
    (True, True, True),
    (True, True, False),
)


@pytest.fixture
def vendor(tmp_path):
    return Vendor(tmp_path)


@pytest.fixture
def board(vendor, key_path):
    with PrivateKey.open(key_path) as key:
        yield Board(vendor, key)


def test_an_installation_costs_one_signature_whoever_asks(vendor, board):
    path = vendor.release(5)
    assert known(board.push(path, addressed=False)) == (False, False, False)
    assert board.key.index == 0
    assert known(board.push(path)) == RUNS_NOW
    for _ in range(3):
        assert known(board.push(path)) == INSTALLED_ONCE
    for reason, bad in bad_updates(vendor):
        with pytest.raises(MessageRefused) as refused:
            board.push(bad)
        assert refused.value.reason == reason
    assert known(board.push(path)) == INSTALLED_ONCE and board.key.index == 1
    assert known(board.push(vendor.release(7))) == INSTALLED_NOW and board.key.index == 2


def test_a_replay_proves_only_the_past_and_only_of_its_manifest(vendor, board):
    first, twin = vendor.release(1), vendor.release(1, {"other": b"content"})
    assert known(board.push(first)) == INSTALLED_NOW
    recorded = board.last_reply
    board.push(second := vendor.release(2))
    assert known(push(first, board.public, lambda _: recorded)) == INSTALLED_ONCE
    for path, to in (twin, board.public), (second, board.public), (first, vendor.public):
        with pytest.raises(LinkError, match="may not be installed"):
            push(path, to, lambda _: recorded)


def test_nothing_else_passes_for_a_confirmation(vendor, board):
    path = vendor.release(1)
    board.push(path)
    signed = _wire.decode(board.last_reply)[1]
    payload = Sign1.parse(signed).payload
    changed = signed.replace(payload, payload[:-2] + bytes([payload[-2] ^ 1]) + payload[-1:])
    for bad in b"", signed[:-1], changed, sign_message(board.key, payload):
        reply = _wire.encode({"status": "installed"}, bad)
        with pytest.raises(LinkError) as refused:
            push(path, board.public, lambda _, reply=reply: reply)
        assert refused.value.reason == "unconfirmed"
    with pytest.raises(InvalidSignature):
        verify_message(board.public, signed)


def test_the_wrong_device_refuses_before_it_stores_anything(vendor, board):
    path = vendor.release(1)
    for key in board.key, None:
        with pytest.raises(MessageRefused) as refused:
            push(path, vendor.public, _Receiver(board.device, None, key).answer)
        assert refused.value.reason == "meant-for-another"
    address = {"to": board.public.identifier, "nonce": bytes(17)}
    with Envelope.open(path) as envelope:
        for body in b"", _wire.encode(address, envelope.signed):
            reply = _Receiver(board.device, None, board.key).answer(ADDRESSED_OFFER + body)
            assert _wire.decode(reply) == ({"status": "bad-envelope"}, b"")
    assert board.device.slots.survey().spare is None and board.key.index == 0
    with pytest.raises(LinkError, match="leave out --to"):  # as the first release answers
        push(path, board.public, lambda _: _wire.encode({"status": "other-service"}))


def test_each_repair_is_confirmed_anew(vendor, board):
    path = vendor.release(1)
    for _ in range(3):  # the third returns to the first slot
        assert known(board.push(path)) == INSTALLED_NOW
        board.device.image.write_bytes(b"damaged")


def test_a_damaged_confirmation_or_another_keys_is_replaced(vendor, board, tmp_path):
    board.push(path := vendor.release(1))
    board.device.image.with_name("confirmation.cose").write_bytes(b"damaged")
    assert [known(board.push(path)) for _ in range(2)] == [RUNS_NOW, INSTALLED_ONCE]
    with PrivateKey.generate(tmp_path / "new.key", "5/2") as board.key:
        board.public = board.key.public_key()
        assert known(board.push(path)) == RUNS_NOW


@pytest.mark.parametrize("signs", [False, True])
def test_a_kill_around_the_signature_loses_nothing(vendor, board, monkeypatch, signs):
    path, sign_for = vendor.release(1), _confirmation.sign_for

    def killed(*arguments):
        if signs:
            sign_for(*arguments)
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(_confirmation, "sign_for", killed)
        board.push(path)
    again = board.push(path)
    assert (known(again), again.sent) == (RUNS_NOW, 0)
    signature = Sign1.parse(_wire.decode(board.last_reply)[1]).signature
    assert board.public._index_of(signature) == signs


def test_a_disk_without_room_costs_no_signature(vendor, board, caplog):
    install(board.device, path := vendor.release(1))
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    board.key.reserve(1)  # so that the key could sign without writing
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, before[1]))
    try:
        with pytest.raises(LinkError):
            board.push(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert "confirmation.cose" in caplog.text and board.key.index == 0


def test_a_spent_key_does_not_keep_an_update_out(vendor, board, caplog):
    board.key.advance(board.key.remaining)
    with pytest.raises(LinkError, match="may not be installed"):
        board.push(vendor.release(1))
    assert board.device.image.read_bytes() == image_of(1) and "spent" in caplog.text
