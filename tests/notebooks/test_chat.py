"""The chat, driven through its widgets."""

import re
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest

from merklink import InvalidInput, PrivateKey
from merklink.link import Link, Simulator, sign_message
from merklink.notebook import Chat
from notebooks.chat_user import User


@pytest.fixture
def keys(tmp_path):
    return [PrivateKey.generate(tmp_path / name, "5/2") for name in "ab"]


@pytest.fixture
def opened():
    with ExitStack() as opened:
        yield opened


@pytest.fixture
def bridges(opened):
    return opened.enter_context(Simulator())


@pytest.fixture
def join(opened):
    return lambda port, key, peer: User(opened.enter_context(Chat(port, key, peer.public_key())))


@pytest.mark.parametrize("faults", [{}, {"uart_errors": 3e-4, "disconnect_every": 0.7}], ids=str)
def test_both_type_at_once_and_each_line_arrives_once_in_order(keys, opened, join, faults):
    bridges = opened.enter_context(Simulator(**faults))
    a, b = join(bridges.a, *keys), join(bridges.b, *reversed(keys))
    for number in "1", "2", "2":
        a.type(f"a{number}")
        b.type(f"b{number}")
    for user, other in (a, "b"), (b, "a"):
        user.wait_for(", acknowledged", 3)
        user.wait_for(", verified", 3)
        assert re.findall(r" (\w+) index \d+, verified", user.page()) == [
            f"{other}{number}" for number in "122"
        ]
    assert [key.index for key in keys] == [6, 6]


def test_lines_wait_for_the_other_end_and_are_signed_once(keys, bridges, join, monkeypatch):
    monkeypatch.setattr("merklink.notebook._conversation._ATTEMPT_SECONDS", 0.5)
    a = join(bridges.a, *keys)
    a.type("forged", tamper=True)
    a.type("<b>$early$</b>")
    a.wait_for("trying again")
    b = join(bridges.b, *reversed(keys))
    a.wait_for("refused: its signature does not match")
    b.wait_for("refused a message: its signature does not match")
    b.wait_for("<b>$early$</b> index 1, verified")
    assert "orged" not in b.page()
    assert keys[0].index == 2


def test_a_retried_line_shows_once_and_as_no_refusal(keys, bridges, join, tmp_path):
    b = join(bridges.b, keys[1], keys[0])
    line, last = (sign_message(keys[0], text) for text in (b"again", b"last"))
    with Link(bridges.a, state=tmp_path / "sender") as a:
        assert [a.send_signed(each).duplicate for each in (line, line, last)] == [
            False,
            True,
            False,
        ]
    b.wait_for("last index 1, verified")
    assert b.page().count("again") == 1 and "refused" not in b.page()


def test_a_wrong_peer_or_a_spent_key_or_a_long_line_is_explained(keys, bridges, join, key_path):
    with pytest.raises(InvalidInput, match="this end's own"):
        join(bridges.a, keys[0], keys[0])
    a, b = join(bridges.a, *keys), join(bridges.b, keys[1], PrivateKey.open(key_path))
    a.type("who am I?")
    b.wait_for("the listener does not trust its key")
    keys[0].advance(keys[0].remaining)
    a.type("one more")
    a.wait_for("is spent; make a new key")
    b.type("can you sign for this?")
    b.wait_for("a key that the listener does not hold")
    with pytest.raises(InvalidInput, match="a line has 1 to 4,096 bytes, not 4,097"):
        a.chat.send("x" * 4097)


def test_an_end_that_cannot_acknowledge_is_not_asked_for_ever(keys, bridges, join):
    a, b = join(bridges.a, *keys), join(bridges.b, *reversed(keys))
    keys[1].advance(keys[1].remaining)
    a.type("hello")
    a.wait_for("hello answered without a signature")
    b.wait_for("hello index 0, verified")


def test_a_new_chat_takes_over_its_port_and_nothing_is_left_behind(keys):
    def held():
        return threading.active_count(), len(list(Path("/proc/self/fd").iterdir()))

    before = held()
    with Simulator() as bridges:
        first = Chat(bridges.a, keys[0], keys[1].public_key())
        with Chat(bridges.a, keys[0], keys[1].public_key()):
            assert "The chat has ended: it was closed" in User(first).page()
            with pytest.raises(InvalidInput, match="has ended"):
                first.send("hello")
    bridges.close()
    assert all(now <= earlier for now, earlier in zip(held(), before, strict=True))


def test_an_unplugged_bridge_ends_the_chat(keys, bridges, join):
    a = join(bridges.a, *keys)
    a.type("anyone?")
    bridges.close()
    a.wait_for("is the bridge unplugged?")
    assert "anyone? not acknowledged" in a.page()
    assert a.entry.disabled


def test_an_encrypted_chat_signs_only_for_its_channels(keys, bridges, opened):
    a, b = (
        User(opened.enter_context(Chat(port, key, peer.public_key(), encrypt=True)))
        for port, key, peer in ((bridges.a, *keys), (bridges.b, *reversed(keys)))
    )
    for number in "123":
        a.type(f"a{number}")
        b.type(f"b{number}")
    for user in a, b:
        user.wait_for("encrypted, acknowledged", 3)
        user.wait_for("encrypted, verified", 3)
    assert all(key.index <= 2 for key in keys)
