"""`export`, and what the commands say to the wrong file."""

import itertools
import os
import sys
from pathlib import Path

import pytest

from keys.support import other_peoples_keys
from merklink import PublicKey
from merklink._keys.public import FORMATS


@pytest.fixture(autouse=True)
def files(cli):
    cli("keygen", "alice", "--params", "5/4,5/2")
    Path("note").write_text("hello")
    cli("sign", "alice.key", "note")
    Path("empty").touch()
    Path("old.prv").write_bytes(bytes(8) + b"\x63\x54" + b"\xff" * 6 + bytes(range(48)))
    Path("tls.pem").write_bytes(other_peoples_keys()["PKCS #8 in PEM"])
    Path("cut.pub").write_bytes(Path("alice.pub").read_bytes()[:40])
    Path("cut.sig").write_bytes(Path("note.sig").read_bytes()[:1000])


@pytest.mark.parametrize("format", FORMATS)
def test_an_exported_key_serves_as_the_pub_file(cli, format):
    cli("export", "alice.key", "--format", format, "-o", "exported")
    cli("verify", "exported", "note")
    assert cli("info", "exported").out == cli("info", "alice.pub").out
    cli("export", "exported", "--format", "raw", "-o", "exported")
    assert Path("exported").read_bytes() == Path("alice.pub").read_bytes()


def test_a_terminal_gets_pem_and_no_binary(cli, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert cli("export", "alice.pub").out.encode() == PublicKey.open("alice.pub").public_bytes(
        "pem"
    )
    assert not cli("export", "alice.pub", "--format", "der", status=2).out


@pytest.mark.parametrize("target", ["alice.key", "old.prv", "tls.pem", "link"])
def test_export_never_overwrites_a_private_key(cli, target):
    Path("link").symlink_to("alice.key")
    before = Path(target).read_bytes()
    assert "private key" in cli("export", "alice.pub", "-o", target, status=2).err
    assert Path(target).read_bytes() == before


def test_export_replaces_neither_a_pipe_nor_a_link(cli):
    os.mkfifo("pipe")
    Path("link").symlink_to("empty")
    cli("export", "alice.pub", "-o", "pipe", status=2)
    cli("export", "alice.pub", "-o", "link")
    assert Path("pipe").is_fifo() and PublicKey.open("empty") == PublicKey.open("alice.pub")


@pytest.mark.parametrize("name", ["empty.sig", "empty.p7s"])
def test_a_fifo_in_place_of_a_signature_is_not_waited_for(cli, name):
    os.mkfifo(name)
    assert "not a regular file" in cli("verify", "alice.pub", "empty", status=2).err


def test_smime_is_named(cli):
    Path("note.sig").write_text("MIME-Version: 1.0\nContent-Type: application/pkcs7-mime\n\nAAAA")
    assert "S/MIME" in cli("verify", "alice.pub", "note", status=2).err


def test_every_wrong_order_is_told_the_right_one(cli):
    _, *wrong = itertools.permutations(["alice.pub", "note", "note.sig"])
    for key, file, signature in wrong:
        error = cli("verify", key, file, "--sig", signature, status=2).err
        assert "swapped; the order is: merklink verify alice.pub note --sig note.sig\n" in error


@pytest.mark.parametrize(
    ("call", "status", "cause"),
    [
        ("verify note alice.pub", 2, "swapped; the order is: merklink verify alice.pub note\n"),
        ("verify note alice.key", 2, "swapped; the order is: merklink verify alice.pub note\n"),
        ("verify note.sig alice.pub", 2, "swapped; the order is: merklink verify alice.pub note\n"),
        ("verify alice.pub note note.sig", 2, "--sig"),
        (
            "verify note.sig note",
            2,
            "note.sig: not a usable public key: it is a signature",
        ),
        ("verify alice.pub note.sig", 2, "note.sig is a signature; give the file"),
        ("verify alice.pub note.sig --sig note.sig", 2, "note.sig is a signature; give the file"),
        ("verify alice.pub note --sig alice.pub", 2, "but alice.pub is a public key"),
        ("verify alice.key note", 2, "it is a private key; give its .pub"),
        ("verify old.prv note", 2, "it is a hash-sigs private key"),
        ("verify tls.pem note", 2, "private key"),
        ("verify empty note", 2, "empty: not a usable public key: it is empty"),
        ("verify cut.pub note", 2, "cut.pub: not a usable public key: it is truncated"),
        ("verify alice.pub note --sig empty", 1, "empty: not an HSS/LMS signature: it is empty"),
        ("verify alice.pub note --sig cut.sig", 1, "not an HSS/LMS signature: it is truncated"),
        ("info cut.pub", 2, "cut.pub: not a whole public key: it is truncated\n"),
        ("info cut.sig", 2, "cut.sig: not a whole signature: it is truncated\n"),
        ("info empty", 2, "empty is empty"),
        ("info old.prv", 2, "merklink import"),
        ("info note", 2, "note is neither a key nor a signature"),
        ("export note.sig", 2, "it is a signature"),
        ("export alice.pub -o nowhere/key", 2, "nowhere/key: No such file"),
    ],
)
def test_a_wrong_file_is_named(cli, call, status, cause):
    error = cli(*call.split(), status=status).err
    assert cause in error and error.count("\n") == 1


@pytest.mark.parametrize("name", ["alice.pub", "note.sig"])
def test_a_key_or_a_signature_may_itself_be_signed(cli, name):
    cli("sign", "alice.key", name)
    cli("verify", "alice.pub", name)
    assert "truncated" in cli("verify", "cut.pub", name, status=2).err


def test_a_key_that_may_not_sign_still_gives_its_public_key(cli):
    backup = Path("alice.key").read_bytes()
    cli("sign", "alice.key", "note")
    Path("alice.key").write_bytes(backup)
    cli("sign", "alice.key", "note", status=3)
    assert cli("export", "alice.key").out == cli("export", "alice.pub").out
