import pytest

from merklink import InvalidInput, PrivateKey
from merklink.notebook import Chat
from notebooks.chat_user import User
from radio.controllers import New, Old


@pytest.mark.long
def test_both_ends_of_a_chat_type_at_once_and_one_is_opened_again(room, alice):
    here, there = room.add(New), room.add(Old)
    with (
        PrivateKey.generate("bob.key", "5/2") as bob,
        Chat(here.port, alice, bob.public_key()),  # as when its cell is run twice
        Chat(here.port, alice, bob.public_key()) as a,
        Chat(there.port, bob, alice.public_key()) as b,
    ):
        a.send("from a")
        b.send("from b")
        for chat, line in (a, "from b"), (b, "from a"):
            User(chat).wait_for(line)
            User(chat).wait_for(", acknowledged")
    assert not here.controller.busy and not there.controller.busy


def test_a_chat_takes_over_its_radio_after_a_change_of_folder(room, alice, monkeypatch):
    port = room.add(New).port
    with (
        PrivateKey.generate("bob.key", "5/2") as bob,
        Chat(port, alice, bob.public_key()) as earlier,
    ):
        monkeypatch.chdir("/")
        with Chat(port, alice, bob.public_key()), pytest.raises(InvalidInput, match="has ended"):
            earlier.send("too late")
