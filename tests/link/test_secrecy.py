"""Recipients, signed acknowledgements and the encrypted channel, with someone in the middle.

The two ends are joined by a function here, so a test can read and change every request and reply.
"""

import shutil
from contextlib import suppress
from pathlib import Path

import cbor2
import pytest

from merklink import InvalidInput, LinkError, MessageRefused, PrivateKey, PublicKey
from merklink.link import Message, _wire, sign_message
from merklink.link._channel import Offer, answer_offer
from merklink.link._channels import Channels
from merklink.link._inbox import Inbox
from merklink.link._messages import Content, parse_message
from merklink.link._records import Records
from merklink.link._responder import Responder
from merklink.link._sender import MOST_FAILED_HANDSHAKES, Receipt, Sender

SECRET = b"the valve opens at noon"


class Board:
    def __init__(self, name):
        self.name = name
        self.key = PrivateKey.generate(f"{name}.key", "5/2,5/2")
        self.public = self.key.public_key()
        self.outcomes = []
        self.on_air = []

    def start(self, *trusted, encrypt=False, with_key=True):
        records, channels, key = (
            Records(Path(self.name)),
            Channels(),
            (with_key and self.key) or None,
        )
        inbox = Inbox([each.public for each in trusted], None, records, 1000, key)
        self.responder = Responder(inbox, records, channels, key, encrypt)
        self.sender = Sender(records, channels)
        return self

    def __call__(self, request, progress=None):
        reply, outcome = self.responder.answer(request)
        self.on_air += [request, reply]
        self.outcomes += [outcome] if outcome else []
        return reply

    @property
    def delivered(self):
        return [each.payload for each in self.outcomes if isinstance(each, Message)]

    def send(self, through, to, payload=SECRET, sealed=False):
        recipient = to and to.public
        content = Content.create(self.public, payload, "private-name", recipient)
        send = self.sender.send_sealed if sealed else self.sender.send
        return send(through, self.key, content, recipient, None)


@pytest.fixture
def boards():
    a, b, c = map(Board, "abc")
    return a.start(b), b.start(a), c.start(a)


def changing(board, number, change_request=None, change_reply=None):
    """A relay to a board that changes one exchange, counted from 0."""
    count = iter(range(-number, 99))

    def relay(request, progress=None):
        now = next(count) == 0
        reply = board(change_request(request) if now and change_request else request)
        return change_reply(reply) if now and change_reply else reply

    return relay


def lose(_):
    raise LinkError("lost")


def flip(at):
    return lambda data: data[:at] + bytes([data[at] ^ 1]) + data[at:][1:]


def status(word):
    return lambda _: _wire.encode({"status": word})


def test_an_acknowledgement_is_signed_once_and_then_repeated(boards):
    a, b, _ = boards
    with pytest.raises(LinkError):
        a.send(changing(b, 1, change_reply=lose), b)
    first = _wire.decode(b.on_air[-1])[1]
    assert a.send(b.start(a), b) == Receipt(0, duplicate=True, authenticated=True)
    assert _wire.decode(b.on_air[-1])[1] == first and cbor2.loads(first).tag == 18
    assert (b.delivered, a.key.index, b.key.index) == ([SECRET], 1, 1)


@pytest.mark.parametrize("fake", ["unsigned", "changed", "an earlier one", "a refusal"])
def test_a_false_answer_neither_passes_nor_blocks_the_message(boards, fake):
    a, b, _ = boards
    a.send(b, b)
    earlier = b.on_air[-1]
    change = {
        "unsigned": status("stored"),
        "changed": flip(-1),
        "an earlier one": lambda _: earlier,
        "a refusal": status("bad-signature"),
    }[fake]
    with pytest.raises(MessageRefused if fake == "a refusal" else LinkError):
        a.send(changing(b, 1, change_reply=change), b)
    assert a.send(b, b) == Receipt(1, duplicate=True, authenticated=True)
    assert b.delivered == [SECRET] * 2


def test_a_message_for_another_is_refused_and_still_reaches_its_own(boards):
    a, b, c = boards
    with pytest.raises(MessageRefused, match="addressed"):
        a.send(c, b)
    assert a.key.index == 0
    for_b = _wire.MESSAGE + sign_message(a.key, SECRET, to=b.public)
    for listener in c, Board("d").start(a, with_key=False):
        listener(for_b)
        assert listener.outcomes[-1].reason == "meant-for-another" and listener.key.index == 0
    b(for_b)
    assert b.delivered == [SECRET]


def test_nothing_that_a_stranger_sends_spends_an_index(boards):
    a, b, c = boards
    a.send(b.start(a, with_key=False), None)
    a.send(b.start(a), b, b"second")
    a.send(b, b, sealed=True)
    overheard, spent = b.on_air[::2], b.key.index
    for request in overheard:
        for variant in request, flip(-1)(request), request[:-1], request[:1], request[:40]:
            b(variant)
    for sealed in False, True:
        with pytest.raises(MessageRefused, match="does not trust its key"):
            c.send(b, b, sealed=sealed)
    assert (b.key.index, spent, len(b.delivered)) == (2, 2, 3)


def test_a_spent_receiver_still_delivers_but_cannot_confirm(boards, caplog):
    a, b, _ = boards
    b.key.advance(b.key.remaining)
    with pytest.raises(LinkError, match="not signed by the recipient"):
        a.send(b, b)
    with pytest.raises(MessageRefused, match="that can sign"):
        a.send(b, b, sealed=True)
    assert b.delivered == [SECRET] and "spent" in caplog.text


@pytest.mark.parametrize("second_use", ["a handshake", "a message for another"])
def test_a_copied_key_raises_the_alarm_however_it_signs(boards, monkeypatch, caplog, second_use):
    a, b, c = boards
    shutil.copy("a.key", "copy.key")
    a.send(b, b)
    monkeypatch.setenv("XDG_STATE_HOME", str(Path("elsewhere").absolute()))
    a.key = PrivateKey.open("copy.key")
    a.key.adopt()
    if second_use == "a handshake":
        with pytest.raises(MessageRefused, match="retire"):
            a.send(b, b, sealed=True)
    else:
        b(_wire.MESSAGE + sign_message(a.key, b"", to=c.public))
    assert b.outcomes[-1].reason == "index-reused" and "index 0" in caplog.text


def test_a_message_signed_earlier_is_confirmed_to_a_sender_with_no_records(boards):
    a, b, c = boards
    for _ in range(2):
        a.send(b, b)
    signed = parse_message(sign_message(a.key, b"later", to=b.public))
    assert c.sender.send_signed(b, *signed, b.public).authenticated
    assert len(b.on_air[-2]) < 5000


@pytest.mark.parametrize("as_map_key", [False, True])
def test_shared_values_that_would_swell_without_end_are_refused(boards, as_map_key):
    levels = [b"\xd8\x1c\x82" + 2 * (b"\xd8\x1d" + cbor2.dumps(below)) for below in range(60)]
    swelling = b"\x98\x3d\xd8\x1c\x80" + b"".join(levels)
    head = b"\xa1" + (swelling + b"\0" if as_map_key else b"\0" + swelling)
    b = boards[1]
    b(_wire.HELLO + len(head).to_bytes(2, "big") + head)
    b(_wire.MESSAGE + b"\xd2\x84\x40" + head)
    assert [outcome.reason for outcome in b.outcomes] == ["malformed"] * 2
    with pytest.raises(InvalidInput):
        PublicKey.from_public_bytes(b"\xa2\x01\x05" + head[1:])


def test_upper_levels_cross_once_a_tree_in_each_direction(boards):
    a, b, _ = boards
    for _ in range(34):
        a.send(b, b, b"")
    for sizes in [len(each) for each in b.on_air[2::4]], [len(each) for each in b.on_air[3::4]]:
        assert [index for index, size in enumerate(sizes) if size > 5000] == [0, 32]


def test_a_listener_that_has_lost_the_upper_levels_gets_them_again(boards):
    a, b, _ = boards
    a.send(b, None)

    def forget(reply):
        Records(Path("b")).run("DELETE FROM trees")
        return reply

    assert a.send(changing(b, 0, change_reply=forget), None) == Receipt(1, duplicate=False)
    assert b.outcomes[-2].reason == "unknown-tree"


def test_a_batch_that_failed_halfway_is_retried_whole(boards):
    a, b, _ = boards

    def send_three(through):
        with a.sender.outbox.batch(None, anew=False):
            return [a.send(through, None, payload).duplicate for payload in (b"1", b"1", b"2")]

    with pytest.raises(LinkError):
        send_three(changing(b, 5, change_request=lose))
    assert send_three(b) == [True, True, False]
    assert (b.delivered, a.key.index) == ([b"1", b"1", b"2"], 3)
    assert send_three(b) == [False] * 3


def test_a_channel_costs_each_board_one_index_and_shows_nothing(boards):
    a, b, _ = boards
    for _ in range(3):
        assert a.send(b, b, sealed=True) == Receipt(None, duplicate=False, authenticated=True)
    b.send(a, a, b"and back", sealed=True)
    assert (b.delivered, a.delivered) == ([SECRET] * 3, [b"and back"])
    assert (a.key.index, b.key.index) == (1, 1)
    air = b"".join(a.on_air + b.on_air)
    assert not any(
        x in air for x in (SECRET, b"private-name", a.public.identifier, b.public.identifier)
    )


def test_a_sealed_message_is_delivered_once_through_restarts_of_both(boards):
    a, b, _ = boards
    with pytest.raises(LinkError):
        a.send(changing(b, 2, change_reply=lose), b, sealed=True)
    assert a.start(b).send(b.start(a), b, sealed=True).duplicate
    assert not a.send(b.start(a), b, b"next", sealed=True).duplicate
    assert b.delivered == [SECRET, b"next"]


@pytest.mark.parametrize("exchange", [0, 1, 2])
@pytest.mark.parametrize("side", ["change_request", "change_reply"])
@pytest.mark.parametrize("at", [20, -1])  # in the handshake, an X25519 and an ML-KEM share
def test_no_change_on_the_way_goes_unnoticed(boards, exchange, side, at):
    a, b, _ = boards
    with pytest.raises((LinkError, MessageRefused)):
        a.send(changing(b, exchange, **{side: flip(at)}), b, sealed=True)
    assert b.delivered == ([SECRET] if (exchange, side) == (2, "change_reply") else [])
    a.send(b, b, sealed=True)
    assert b.delivered == [SECRET]


def test_crossing_handshakes_cost_two_signatures_each_and_no_more(boards):
    a, b, _ = boards

    def b_sends_meanwhile(passing):
        b.send(a, a, sealed=True)
        return passing

    # The second time, B has proved A's channel, but A does not know that yet.
    a.send(changing(b, 1, b_sends_meanwhile, b_sends_meanwhile), b, sealed=True)
    assert (a.delivered, b.delivered) == ([SECRET] * 2, [SECRET])
    assert (a.key.index, b.key.index) == (2, 2)
    a.start(b).send(b, b, sealed=True)  # after a restart, only the new channel serves
    b.send(a, a, sealed=True)
    assert (a.key.index, b.key.index) == (3, 3)


def test_a_relay_with_a_channel_to_each_side_cannot_pass_the_proofs_on(boards):
    a, b, _ = boards
    channels, read = {}, []

    def relay(request, progress=None):
        if request[:1] == _wire.HANDSHAKE:
            offer = Offer()
            channels["b"] = offer.open(_wire.decode(b(_wire.HANDSHAKE + offer.message))[1])
            channels["a"], answer = answer_offer(request[1:])
            return _wire.encode({"limit": 1000}, answer)
        read.append(channels["a"].open_request(request[1:]))
        fields, signature = _wire.decode(read[-1])
        mac = channels["b"]._mac("initiator", a.public)  # it can make that, but not the signature
        sealed = channels["b"].seal_request(_wire.encode({**fields, "mac": mac}, signature))
        reply = channels["b"].open_reply(_wire.decode(b(_wire.SEALED + sealed))[1])
        return _wire.encode({}, channels["a"].seal_reply(reply))

    with pytest.raises(MessageRefused, match="signature does not match"):
        a.send(relay, b, sealed=True)
    assert (len(read), b.key.index) == (1, 0) and SECRET not in read[0]


@pytest.mark.parametrize("proof", ["its own, reflected", "another key's"])
def test_an_impostor_gets_no_message(boards, proof):
    a, b, c = boards
    channels, read = [], []

    def impostor(request, progress=None):
        if request[:1] == _wire.HANDSHAKE:
            channel, answer = answer_offer(request[1:])
            channels.append(channel)
            return _wire.encode({"limit": 1000}, answer)
        read.append(channels[0].open_request(request[1:]))
        fake = channels[0].prove(c.key, a.public) if "another" in proof else read[0]
        fields, signature = _wire.decode(fake)
        mac = channels[0]._mac("responder", recipient.public)
        return _wire.encode(
            {}, channels[0].seal_reply(_wire.encode({**fields, "mac": mac}, signature))
        )

    recipient = (
        b if "another" in proof else a
    )  # a board that writes to its own key is the worst case
    with pytest.raises(LinkError, match="did not prove"):
        a.send(impostor, recipient, sealed=True)
    assert len(read) == 1


def test_a_sealed_request_reflected_to_its_sender_is_refused(boards):
    a, b, _ = boards
    a.start(a, b).send(b, b, sealed=True)
    a(b.on_air[-2])
    assert (a.delivered, a.outcomes[-1].reason) == ([], "bad-seal")


def test_neither_side_can_be_talked_out_of_encryption(boards):
    a, b, _ = boards
    for downgrade in (
        changing(b, 0, change_reply=status("cannot-encrypt")),
        changing(b, 0, change_request=lambda offer: offer[:1] + b"\0" + offer[2:]),
        changing(b, 0, change_request=lambda offer: offer[:34]),  # X25519 alone
    ):
        with pytest.raises(MessageRefused):
            a.send(downgrade, b, sealed=True)
    b.start(a, encrypt=True)
    with pytest.raises(MessageRefused, match="encrypted messages only"):
        a.send(b, b)
    assert a.key.index == 0 and SECRET not in b"".join(b.on_air)
    b(_wire.MESSAGE + sign_message(a.key, SECRET))
    assert not b.delivered


def test_failed_handshakes_are_capped_across_restarts(boards):
    a, b, c = boards
    for _ in range(MOST_FAILED_HANDSHAKES + 3):
        with suppress(LinkError, MessageRefused):
            a.start(b).send(c, b, sealed=True)
    with pytest.raises(LinkError, match="--reset-handshakes"):
        a.send(b, b, sealed=True)
    assert (a.key.index, b.key.index, c.key.index) == (MOST_FAILED_HANDSHAKES, 0, 0)


def test_nor_can_good_handshakes_be_forced_without_end(boards):
    a, b, _ = boards
    for _ in range(MOST_FAILED_HANDSHAKES + 3):
        with pytest.raises(LinkError):
            a.start(b).send(changing(b, 2, change_reply=status("no-channel")), b, sealed=True)
    assert a.key.index == b.key.index == MOST_FAILED_HANDSHAKES
