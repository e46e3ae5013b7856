"""A signed link message as a file: `sign --format message`, `verify` and `info`."""

import base64
import os
import shutil
import threading
import tracemalloc
from pathlib import Path
from random import Random

import pytest

from merklink import PrivateKey, PublicKey
from merklink._cli import verify_message as verifying
from merklink.link import sign_message, verify_message
from merklink.link._messages import sign_acknowledgement
from merklink.update._confirmation import Confirmation

RELEASED = Path(__file__).parents[1] / "released/stored/1"
NOTE = b"open the valve"


@pytest.fixture
def message(cli):
    """`note.cose` from alice, beside `note`."""
    for name in "alice", "bob":
        cli("keygen", name, "--params", "5/2")
    Path("note").write_bytes(NOTE)
    assert (
        "Wrote note.cose with index 0"
        in cli("sign", "alice.key", "note", "--format", "message").out
    )
    return Path("note.cose").read_bytes()


def test_the_commands_and_python_agree(cli, message):
    alice = PublicKey.open("alice.pub")
    assert verify_message(alice, message).payload == NOTE
    fields = {"name": "note", "size": 14, "key_id": alice.identifier.hex(), "to": None}
    verified = cli("verify", "alice.pub", "note.cose", "-o", "got", "--json").json
    assert (verified["valid"], verified["index"]) == (True, 0)
    assert verified["message"] == fields | {"path": "got"}
    assert Path("got").read_bytes() == NOTE
    signature = {"params": "5/2", "hash": "sha256", "index": 0, "experimental": False}
    assert cli("info", "note.cose", "--json").json == {"kind": "message", **signature, **fields}
    Path("mail.cose").write_bytes(base64.encodebytes(message))
    assert "valid message named 'note', 14 bytes" in cli("verify", "alice.pub", "mail.cose").out


def test_a_released_message_verifies(cli):
    key, path = RELEASED / "alice.pub", RELEASED / "message.cose"
    expected = verify_message(PublicKey.open(key), path.read_bytes())
    assert cli("verify", key, path, "-o", "got", "--json").json["index"] == expected.index
    assert Path("got").read_bytes() == expected.payload


def test_a_refused_message_writes_nothing(cli, message):
    assert "another key" in cli("verify", "bob.pub", "note.cose", "-o", "got", status=1).err
    changed = message.replace(b"open", b"shut"), message.replace(b"note", b"vote")
    for bad in *changed, message[:-1], message[:70], message + b"\0":
        Path("bad.cose").write_bytes(bad)
        refused = cli("verify", "alice.pub", "bad.cose", "-o", "got", "--json", status=1).json
        assert (refused["valid"], refused["reason"]) == (False, "bad-signature")
    assert not Path("got").exists()
    assert "not a whole message" in cli("info", "bad.cose", status=2).err


def test_a_message_never_passes_for_another_file(cli, message):
    assert "verify alice.pub note.cose" in cli("verify", "alice.pub", "note", status=2).err
    cli("verify", "alice.pub", "note", "--format", "message", status=2)
    cli("verify", "alice.pub", "note", "--sig", "note.cose", "--format", "message", status=2)
    cli("verify", "alice.pub", "note", "--sig", "note.cose", status=1)
    shutil.copy("note.cose", "note.sig")
    assert "it is a signed link message" in cli("verify", "alice.pub", "note", status=1).err
    shutil.copy("note.cose", "firmware")
    assert "--format message" in cli("verify", "alice.pub", "firmware", status=2).err
    cli("verify", "alice.pub", "firmware", "--format", "message")


def test_a_signature_beside_a_message_comes_first(cli, message):
    cli("sign", "bob.key", "note.cose")
    assert "valid signature" in cli("verify", "bob.pub", "note.cose").out
    cli("verify", "alice.pub", "note.cose", status=1)
    cli("verify", "bob.pub", "note.cose", "-o", "got", status=2)
    cli("verify", "alice.pub", "note.cose", "--format", "message")
    assert "swapped" in cli("verify", "note.cose", "bob.pub", status=2).err


def test_other_signed_files_are_named(cli, message):
    cli("update", "create", "note", "--key", "alice.key", "--sequence", 1, "-o", "update")
    with PrivateKey.open("alice.key") as key:
        files = {
            "an acknowledgement": sign_acknowledgement(key, bytes(32), 7),
            "a device's confirmation": Confirmation(bytes(32), bytes(16), False).signed_by(key),
            "a device's certificate": (RELEASED / "pump/certificate.cose").read_bytes(),
            "a firmware update": Path("update").read_bytes(),
        }
    for noun, content in files.items():
        for name in "other", "other.cose":
            Path(name).write_bytes(content)
            assert f"{name} is {noun}" in cli("verify", "alice.pub", name, status=2).err
        assert f"other is {noun}" in cli("info", "other", status=2).err


def test_the_name_is_escaped_and_is_no_path(cli, message, snapshot):
    with PrivateKey.open("alice.key") as key:
        Path("odd.cose").write_bytes(sign_message(key, b"", "../x\x1b[2J\nvalid\u202e"))
    before = snapshot()
    for call in ("verify", "alice.pub"), ("info",):
        assert r"../x\x1b[2J\nvalid\u202e" in cli(*call, "odd.cose").out
    assert snapshot() == before


def test_an_addressed_message_is_valid_for_its_recipient_alone(cli, message):
    assert "addressed to anyone" in cli("verify", "alice.pub", "note.cose", "--to", "bob.pub").out
    cli("sign", "alice.key", "note", "--format", "message", "--to", "bob.pub")
    bob = PublicKey.open("bob.pub").identifier.hex()
    assert cli("info", "note.cose", "--json").json["to"] == bob
    for to in (), ("--to", "alice.pub"):
        refused = cli("verify", "alice.pub", "note.cose", *to, "--json", status=1)
        assert refused.json["reason"] == "meant-for-another" and bob in refused.err
    assert "addressed to bob.pub" in cli("verify", "alice.pub", "note.cose", "--to", "bob.pub").out
    cli("sign", "alice.key", "note", "--to", "bob.pub", status=2)


def test_outputs_and_secrets_follow_the_rules(cli, message):
    cli("verify", "alice.pub", "note.cose", "-o", "note")
    Path("mine").write_bytes(NOTE + b" slowly")
    for out in ("mine",), ("note.cose",), ("bob.key", "--force"):
        refused = cli("verify", "alice.pub", "note.cose", "--json", "-o", *out, status=2)
        assert refused.json["reason"] == "output-exists"
    shutil.copy("note.cose", "mine.cose")  # of another file, whose only copy it may be
    for key, file, reason in (
        ("alice.key", "mine", "output-exists"),
        ("bob.key", "note", "output-exists"),
        ("alice.key", "bob.key", "private-key"),
    ):
        refused = cli("sign", key, "note", file, "--format", "message", "--json", status=2)
        assert (refused.json["reason"], refused.json["signatures"]) == (reason, [])
    cli("verify", "alice.pub", "note.cose", "-o", "mine", "--force")
    assert Path("mine").read_bytes() == NOTE


def test_a_long_message_stays_on_disk(cli, message):
    payload = Random(1).randbytes(1 << 20) * 32
    Path("long").write_bytes(payload)
    tracemalloc.start()
    try:
        cli("sign", "alice.key", "long", "--format", "message")
        cli("verify", "alice.pub", "long.cose")
        cli("verify", "alice.pub", "long.cose", "-o", "got")
        assert cli("info", "long.cose", "--json").json["size"] == len(payload)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < len(payload) / 2 and Path("got").read_bytes() == payload


def test_what_is_written_is_what_was_verified(cli, message, monkeypatch):
    payload = Random(2).randbytes(2 << 20)
    Path("long").write_bytes(payload)
    cli("sign", "alice.key", "long", "--format", "message")
    signed, write = Path("long.cose").read_bytes(), verifying._write

    def change_and_write(*arguments):
        Path("long.cose").write_bytes(bytes(len(signed)))
        write(*arguments)

    monkeypatch.setattr(verifying, "_write", change_and_write)
    cli("verify", "alice.pub", "long.cose", "-o", "got")
    assert Path("got").read_bytes() == payload

    os.mkfifo("pipe")
    for call in ("verify", "alice.pub", "--format", "message"), ("info",):
        threading.Thread(target=Path("pipe").write_bytes, args=[signed], daemon=True).start()
        assert '"size": 2097152' in cli(*call, "pipe", "--json").out
