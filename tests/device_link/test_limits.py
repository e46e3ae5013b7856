"""The sender's side of a device's limits, with no port."""

from merklink.link._frames import MAX_PAYLOAD
from merklink.link._transfer import Outgoing, Want, parse_packet

EXCHANGE = b"exchange"


def sender(buffer):
    return Outgoing(EXCHANGE, bytes(20_000), is_reply=False, buffer=buffer)


def sent(outgoing):
    pieces = iter(lambda: outgoing.next_piece(MAX_PAYLOAD), None)
    return [(piece.offset, len(piece.data)) for piece in pieces]


def test_limits_follow_the_ranges_as_a_range_that_is_empty():
    want = Want(False, EXCHANGE, 1, [(5, 9)], buffer=256)
    assert bytes(want).endswith(bytes.fromhex("00000005 00000009 ffffffff 00000100"))
    assert parse_packet(bytes(want)) == want
    alone = Want(False, EXCHANGE, 1, [(0xFFFFFFFF, 256)])
    assert parse_packet(bytes(alone)) == alone, "limits alone must not pass for a confirmation"


def test_one_piece_always_goes_and_those_behind_it_must_fit_the_buffer():
    assert [len(sent(sender(buffer))) for buffer in (0, 535, 536, 1072)] == [1, 1, 2, 3]
    assert len(sent(sender(60_000))) == len(sent(sender(None))) == 15


def test_after_a_loss_all_that_followed_is_sent_again_in_order():
    outgoing = sender(1072)
    assert sent(outgoing) == [(0, 501), (501, 501), (1002, 501)]
    outgoing.on_want(Want(False, EXCHANGE, 2, [(0, 32)], buffer=1072))
    assert sent(outgoing) == [(0, 375), (375, 375)]
    outgoing.on_want(Want(False, EXCHANGE, 3, [(0, 32)], buffer=1072))
    assert sent(outgoing) == [(750, 375)]
    assert outgoing.delivered == 0


def test_a_limit_outlasts_a_confirmation_but_not_a_receiver_that_states_none():
    outgoing = sender(0)
    outgoing.on_want(Want(False, EXCHANGE, 0, []))
    assert outgoing.buffer == 0
    outgoing.on_want(Want(False, EXCHANGE, 0, [(0, 20_000)]))
    assert len(sent(outgoing)) == 15
