"""--scheme and --context."""

import json
from pathlib import Path

import pytest

from merklink import InvalidInput, InvalidSignature, PrivateKey, _cli

SET = "SLH-DSA-SHA2-128f"
NO_KEY = {"falcon": [89]}  # the flipped bit leaves no well-formed key, so the file is unusable


@pytest.fixture
def note(cli):
    cli("keygen", "slh", "--params", SET)
    Path("note").write_text("hello")


def test_a_signature_is_valid_in_its_own_context_alone(cli, note):
    cli("sign", "slh.key", "note", "--context", "ab" * 255)
    cli("verify", "slh.pub", "note", "--context", "AB" * 255)
    cli("verify", "slh.pub", "note", "--context", "ab", status=1)
    cli("verify", "slh.pub", "note", status=1)


def test_a_context_is_never_dropped(cli, note):
    cms = "--format", "cms"
    cli("sign", "slh.key", "note", *cms, "--context", "00", status=2)
    cli("sign", "slh.key", "note", *cms)
    cli("verify", "slh.pub", "note", *cms, "--context", "00", status=2)
    cli("verify", "slh.pub", "note", "--context", "00", status=2)
    cli("verify", "slh.pub", "note", "--sig", "note.p7s", "--context", "00", status=1)
    assert "hex digits" in cli("sign", "slh.key", "note", "--context", "0", status=2).err
    assert "at most 255" in cli("sign", "slh.key", "note", "--context", "00" * 256, status=2).err


def test_python_takes_a_context_and_keeps_none(note):
    with PrivateKey.open("slh.key") as key:
        signature, public = key.sign(b"hello", context=b"app"), key.public_key()
    public.verify(signature, b"hello", context=b"app")
    with pytest.raises(InvalidSignature):
        public.verify(signature, b"hello")


def test_lms_refuses_a_context_before_it_spends_an_index(key_path):
    with PrivateKey.open(key_path) as key:
        with pytest.raises(InvalidInput, match="have no context"):
            key.sign(b"hello", context=b"app")
        assert key.index == 0
        with pytest.raises(InvalidInput, match="have no context"):
            key.public_key().verify(key.sign(b"hello"), b"hello", context=b"app")


def test_a_named_set_is_the_only_one_tried(cli, note):
    cli("sign", "slh.key", "note")
    cli("export", "slh.pub", "--format", "raw", "-o", "raw")
    for key in "raw", "slh.pub":
        cli("verify", key, "note", "--scheme", SET)
    other = "--scheme", "SLH-DSA-SHAKE-128f"
    cli("verify", "raw", "note", *other, status=1)
    assert f"but of {SET}" in cli("verify", "slh.pub", "note", *other, status=2).err
    longer = "--scheme", "SLH-DSA-SHA2-256f"
    assert "has 32 bytes" in cli("verify", "raw", "note", *longer, status=2).err


@pytest.mark.long
@pytest.mark.parametrize("name", ["ml-dsa", "xmss", "falcon"])
def test_every_vector_gets_its_verdict(name, vectors, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    entries = json.loads((vectors / f"schemes/{name}.json").read_text())
    statuses = []
    for entry in entries:
        for file, field in ("key", "public_key"), ("file", "message"), ("file.sig", "signature"):
            Path(file).write_bytes(bytes.fromhex(entry[field]))
        options = ["--scheme", entry["set"], "--context", entry.get("context", "")]
        options += ["--experimental"] * (name == "falcon")
        statuses.append(_cli.run(["verify", "key", "file", *options]))
    expected = [0 if entry["valid"] else 1 for entry in entries]
    for number in NO_KEY.get(name, ()):
        expected[number] = 2
    assert statuses == expected
