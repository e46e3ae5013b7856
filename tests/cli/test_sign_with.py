"""--sign-with, against a program that stands in for a hardware security module."""

import shlex
import sys
from pathlib import Path

import pytest

from boot.efi import small_image
from merklink import PrivateKey
from merklink._encoding import cose

PROGRAM = """
import os, sys, merklink
context = bytes.fromhex(os.environ["MERKLINK_CONTEXT"])
with merklink.PrivateKey.open(sys.argv[1], engine="cpu") as key:
    sys.stdout.buffer.write(key.sign(sys.stdin.buffer, context=context))
"""


def signer(name):
    return "echo >> runs; " + shlex.join([sys.executable, "-c", PROGRAM, f"{name}.key"])


def runs():
    return len(Path("runs").read_text()) if Path("runs").exists() else 0


@pytest.fixture(autouse=True)
def hsm(cli):
    """Two levels, so that the public key does not tell how long a signature is."""
    cli("keygen", "hsm", "--params", "5/2,5/4")
    Path("note").write_text("hello")
    with PrivateKey.open("hsm.key") as key:
        Path("made").write_bytes(key.sign(b"hello"))


def test_the_program_gets_the_bytes_and_never_the_name(cli):
    name = "$(touch oops); 'a' `b`"
    Path(name).write_text("hello")
    command = "cat > got; echo $# $* > arguments; base64 made"
    assert cli("sign", "hsm.pub", name, "--sign-with", command, "--json").json["remaining"] is None
    assert (Path("got").read_text(), Path("arguments").read_text()) == ("hello", "0\n")
    assert Path(f"{name}.sig").read_bytes() == Path("made").read_bytes()
    assert not Path("oops").exists()


def test_certificates_cms_and_updates_take_one_run_each(cli):
    outside = "--sign-with", signer("hsm")
    assert cli("certify", "hsm.pub", *outside, "--json").json["index"] == 1
    cli("sign", "hsm.pub", "note", "--format", "cms", "--cert", "hsm.crt", *outside)
    assert "index 2" in cli("verify", "hsm.crt", "note").out
    Path("image").write_bytes(bytes(range(251)) * 9000)  # several pieces to move
    cli("update", "create", "image", "--key", "hsm.pub", "--sequence", 1, "-o", "1.suit", *outside)
    cli("update", "init", "--trust", "hsm.pub", "--device", "device")
    cli("update", "install", "1.suit", "--device", "device")
    assert Path("device/current/image").read_bytes() == Path("image").read_bytes()
    assert runs() == 3


def test_messages_and_the_boot_commands_take_one_run_each(cli):
    cli("certify", "hsm.key")
    outside = "--sign-with", signer("hsm")
    cli("sign", "hsm.pub", "note", "--format", "message", *outside)
    assert "index 2" in cli("verify", "hsm.pub", "note.cose").out
    Path("loader.efi").write_bytes(small_image())
    cli("boot", "sign", "hsm.pub", "loader.efi", *outside)
    cli("boot", "update", "db", "hsm.crt", "--key", "hsm.pub", "-o", "db.auth", *outside)
    cli("boot", "init", "--pk", "hsm.crt")
    cli("boot", "verify", "loader.efi.signed", status=1)
    cli("boot", "apply", "db.auth")
    cli("boot", "verify", "loader.efi.signed")
    assert runs() == 3


def test_the_program_is_told_the_context(cli):
    cli("keygen", "slh", "--params", "SLH-DSA-SHA2-128f")
    cli("sign", "slh.pub", "note", "--context", "00ff", "--sign-with", signer("slh"))
    cli("verify", "slh.pub", "note", "--context", "00ff")


@pytest.mark.parametrize(
    ("command", "status", "cause"),
    [
        ("cat made; exit 7", 3, "exited with status 7"),
        ("./missing", 3, "exited with status 127"),
        ("true", 1, "it is empty"),
        ("head -c 999 made", 1, "truncated"),
        ("echo Signing...; cat made", 1, "print the signature alone"),
        ("exec yes", 1, "longer than any signature"),
        ("cat made", 1, "another key made it"),
    ],
)
def test_a_failure_writes_nothing_and_is_not_retried(command, status, cause, cli):
    Path("note").write_text("another")
    outside = "--sign-with", f"echo >> runs; {command}"
    assert cause in cli("sign", "hsm.pub", "note", *outside, status=status).err
    assert runs() == 1
    assert not Path("note.sig").exists()


def test_an_index_that_comes_twice_is_refused(cli):
    Path("copy").write_text("hello")
    refusal = cli("sign", "hsm.pub", "note", "copy", "--sign-with", "cat made", "--json", status=3)
    assert refusal.json["reason"] == "signer-failed"
    assert not Path("copy.sig").exists()


def test_every_refusal_comes_before_the_program_runs(cli):
    def refusal(key, *more):
        return cli("sign", key, "note", *more, "--sign-with", "echo >> runs", status=2).err

    Path("forged").write_bytes(cose.to_be_signed(b"", b"an update"))
    assert "could pass for" in refusal("hsm.pub", "forged")
    assert "give its .pub file" in refusal("hsm.key")
    assert "have no context" in refusal("hsm.pub", "--context", "00")
    Path("note.sig").write_text("my notes")
    assert "not known to be a signature by hsm.pub" in refusal("hsm.pub")
    assert runs() == 0
    assert "is empty" in cli("sign", "hsm.pub", "note", "--sign-with", " ", status=2).err


def test_a_program_that_rewrites_its_input_gets_no_signature_through(cli):
    Path("other").write_text("other")
    command = "printf hello > /dev/stdin; cat made"
    cli("sign", "hsm.pub", "other", "--sign-with", command, status=1)
    assert not Path("other.sig").exists()
