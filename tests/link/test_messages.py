import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import cbor2
import pyhsslms
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from merklink import InvalidInput, InvalidSignature, PrivateKey, PublicKey
from merklink._encoding import cose
from merklink.link import Message, Refusal, sign_message, verify_message
from merklink.link._inbox import Inbox
from merklink.link._messages import MAX_OVERHEAD
from merklink.link._records import Records

OUT = Path("out")


def accept(inbox, signed):
    return inbox.accept(signed)[0]


def open_inbox(*keys, limit=1000):
    return Inbox([key.public_key() for key in keys], OUT, Records(Path("state")), limit)


def test_the_cose_working_groups_example():
    if "MERKLINK_VECTORS" not in os.environ:
        pytest.skip("MERKLINK_VECTORS is not set")
    case = json.loads(Path(os.environ["MERKLINK_VECTORS"], "cose/hsssig-sig-01.json").read_text())
    encoded = bytes.fromhex(case["output"]["cbor"])
    sign1 = cose.Sign1.parse(encoded)
    signed = cose.to_be_signed(sign1.protected, sign1.payload)

    assert signed == bytes.fromhex(case["intermediates"]["ToBeSign_hex"])
    assert sign1.protected == cose.protect(-46, {})
    assert bytes(sign1) == encoded
    public = bytes.fromhex(case["input"]["sign0"]["key"]["public"])
    PublicKey.from_public_bytes(public).verify(sign1.signature, signed)


def test_a_message_verifies_without_any_of_our_code(key):
    tagged = cbor2.loads(sign_message(key, b"payload", "name.txt"))
    protected, _, payload, signature = tagged.value
    public = key.public_key()

    assert (tagged.tag, payload) == (18, b"payload")
    headers = {1: -46, 4: public.identifier, "name": "name.txt", "merklink": 1}
    assert cbor2.loads(protected) == headers
    theirs = pyhsslms.HssPublicKey.deserialize(public.public_bytes())
    assert theirs.verify(cbor2.dumps(["Signature1", protected, b"", payload]), signature)


def test_no_changed_or_shortened_message_is_delivered_or_blocks_the_real_one(key):
    inbox, signed = open_inbox(key), sign_message(key, b"payload", "name")
    for at in [*range(100), *range(100, len(signed), 37)]:
        changed = signed[:at] + bytes([signed[at] ^ 1]) + signed[at + 1 :]
        assert isinstance(accept(inbox, changed), Refusal)
        assert accept(inbox, signed[:at]).reason == "malformed"
    assert accept(inbox, signed + b"\0").reason == "malformed"
    assert not any(OUT.iterdir())
    assert accept(inbox, signed).payload == b"payload"


@settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.sampled_from([b"", b"\xd2\x84", b"\xd2\x84\x40\xa1\x01"]), st.binary())
def test_any_bytes_are_a_clean_refusal(prefix, rest):
    assert accept(open_inbox(), prefix + rest).reason == "malformed"


@pytest.mark.parametrize(
    "change", [{"merklink": 2}, {"merklink": None}, {1: -7}, {2: ["x"]}, {"name": 5}, {4: b"k"}]
)
def test_a_good_signature_on_other_headers_is_no_message(key, change):
    headers = {1: -46, 4: key.public_key().identifier, "name": "", "merklink": 1, **change}
    protected = cbor2.dumps(headers)
    sign1 = cose.Sign1(protected, {}, b"", key.sign(cose.to_be_signed(protected, b"")))
    assert accept(open_inbox(key), bytes(sign1)).reason == "malformed"


def test_a_replay_is_refused_after_a_restart_though_order_is_free(key):
    first, second = sign_message(key, b"1"), sign_message(key, b"2")
    assert [accept(open_inbox(key), signed).index for signed in (second, first)] == [1, 0]
    for path in OUT.iterdir():
        path.unlink()

    other_wrapping = cbor2.loads(first)
    protected, _, payload, signature = other_wrapping.value
    rewrapped = bytes(cose.Sign1(protected, {"x": 1}, payload, signature))
    for signed in first, second, rewrapped:
        assert accept(open_inbox(key), signed).reason == "replayed"
    assert not any(OUT.iterdir())


def test_two_messages_under_one_index_are_told_from_a_replay(monkeypatch, caplog):
    signed = []
    for twin in "ab":
        monkeypatch.setenv("XDG_STATE_HOME", str(Path(f"machine-{twin}").absolute()))
        with PrivateKey.generate(twin, "5/2", seed=bytes(32), identifier=bytes(16)) as key:
            signed.append(sign_message(key, twin.encode()))
    inbox = open_inbox(key)
    assert isinstance(accept(inbox, signed[0]), Message)
    assert accept(inbox, signed[1]).reason == "index-reused"
    assert [record.levelname for record in caplog.records] == ["CRITICAL"]


def test_each_trusted_key_has_its_own_indexes(key, stranger):
    assert accept(open_inbox(key), sign_message(stranger, b"")).reason == "unknown-key"
    inbox = open_inbox(key, stranger)
    assert [accept(inbox, sign_message(k, b"")).index for k in (key, key, stranger)] == [0, 1, 1]


def test_the_limit_is_on_the_payload_even_with_the_longest_name():
    with PrivateKey.generate("deep.key", ",".join(["5/1"] * 8)) as key:
        inbox, name = open_inbox(key, limit=10), "\U0001f511" * 255
        signed = sign_message(key, bytes(10), name)
        taller_trees = 8 * (25 - 5) * 32
        assert len(signed) + taller_trees < MAX_OVERHEAD
        assert accept(inbox, signed).name == name
        assert accept(inbox, sign_message(key, bytes(11))).reason == "too-large"


@pytest.mark.parametrize(
    "name", ["", "..", "../up", "/top", ".profile", "a\0b\n", "\x1b[2J\u202e", "é" * 255, "\udcff"]
)
def test_any_name_becomes_a_plain_file_in_the_folder(key, name):
    message = accept(open_inbox(key), sign_message(key, b"payload", name))
    assert list(OUT.iterdir()) == [message.path]
    assert message.path.read_bytes() == b"payload"
    assert message.path.name.isprintable()
    assert message.path.name.startswith(f"{key.public_key().identifier[:4].hex()}-000000")


@pytest.mark.parametrize(("there", "files"), [(b"the user's own", 2), (b"payload", 1)])
def test_a_file_is_never_replaced_nor_doubled_after_a_crash(key, there, files):
    inbox = open_inbox(key)
    taken = OUT / f"{key.public_key().identifier[:4].hex()}-000000-a.txt"
    taken.write_bytes(there)
    message = accept(inbox, sign_message(key, b"payload", "a.txt"))
    assert (taken.read_bytes(), message.path.read_bytes()) == (there, b"payload")
    assert len(list(OUT.iterdir())) == files


def test_a_message_that_could_not_be_stored_may_come_again(key):
    inbox, signed = open_inbox(key), sign_message(key, b"payload")
    OUT.rmdir()
    assert accept(inbox, signed).reason == "not-stored"
    OUT.mkdir()
    assert accept(inbox, signed).path.read_bytes() == b"payload"


def test_a_record_that_is_newer_or_damaged_is_not_started_afresh():
    open_inbox()
    with closing(sqlite3.connect("state/link.sqlite3")) as database:
        database.execute("PRAGMA user_version = 4")
    with pytest.raises(InvalidInput, match="format 4"):
        open_inbox()
    Path("state/link.sqlite3").write_bytes(b"damage" * 1000)
    with pytest.raises(InvalidInput, match="restore"):
        open_inbox()


@pytest.mark.parametrize("size", [0, 23, 24, 255, 256, 65535, 65536, 200_000])
def test_a_message_that_came_another_way_verifies(key, size):
    signed = sign_message(key, bytes(size), "name")
    assert cbor2.dumps(cbor2.loads(signed)) == signed
    expected = Message(bytes(size), "name", key.public_key().identifier, 0, None)
    assert verify_message(key.public_key(), signed) == expected


def test_verify_message_says_what_is_wrong(key, stranger):
    own, other = key.public_key(), stranger.public_key()
    signed = sign_message(key, b"payload", to=other)
    assert verify_message(own, signed, to=other).payload == b"payload"
    for sender, message, to, cause in (
        (own, signed, None, "addressed to"),
        (own, signed, own, "addressed to"),
        (other, signed, other, "from another key"),
        (own, signed.replace(b"payload", b"pay1oad"), other, "does not match"),
        (own, signed[:60], other, "CBOR|cut short"),
        (own, b"", other, "not a tagged"),
    ):
        with pytest.raises(InvalidSignature, match=cause):
            verify_message(sender, message, to=to)
