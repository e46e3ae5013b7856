from pathlib import Path

import pytest

from merklink import InvalidInput, KeyRefused, PrivateKey
from merklink._keys.purposes import PURPOSES
from merklink.attest import Verifier
from merklink.link import Link, sign_message

USES = {
    "sign k.key note": {"files"},
    "sign k.key note --format cms": {"files"},
    "sign k.key note --format lms -o note.lms": {"files"},
    "sign k.key note --format message": {"link"},
    "update create --key k.key --sequence 1 note -o 1.suit": {"update"},
    "certify k.key": {"files", "update", "boot"},
    "boot sign k.key other": {"boot"},
    "boot update db --replace --key k.key -o db.auth": {"boot"},
    "attest provision pump --chip 1 --firmware note --verifier v.pub --manufacturer k.key": {
        "attest"
    },
}
# These need a port, and must refuse before they look for one.
AT_A_PORT = {
    "send --key k.key note": {"link"},
    "listen --key k.key --trust v.pub --out inbox": {"link"},
    "attest challenge pump --key k.key": {"attest"},
}


@pytest.mark.parametrize("purpose", [*PURPOSES, None])
def test_a_key_serves_its_purpose_and_no_other(cli, purpose):
    cli("keygen", "v", "--params", "5/1")
    cli("keygen", "k", "--params", "5/1", *(["--purpose", purpose] if purpose else []))
    allowed = [call for call, fit in USES.items() if not purpose or purpose in fit]
    refused = [call for call in USES if call not in allowed]
    refused += [
        f"{call} --port none" for call, fit in AT_A_PORT.items() if purpose not in {None, *fit}
    ]
    for call in refused:
        assert cli(*call.split(), "--json", status=3).json["reason"] == "wrong-purpose", call
    assert cli("info", "k.key", "--json").json["index"] == 0
    for call in allowed:
        cli(*call.split())
    entries = cli("log", "k.key", "--json").json["entries"]
    assert [each["index"] for each in entries] == list(range(len(allowed)))
    assert {each["purpose"] for each in entries} - {"certificate"} == (
        {purpose} if purpose else {*PURPOSES}
    )


@pytest.mark.parametrize("params", ["5/2,5/2", "ML-DSA-44", "SLH-DSA-SHA2-128f"])
def test_the_library_is_bound_too(params):
    PrivateKey.generate("k.key", params, purpose="update").close()
    with PrivateKey.open("k.key") as key:
        key.change_passphrase("x")
    with PrivateKey.open("k.key", passphrase="x") as key, pytest.raises(KeyRefused) as refusal:
        assert key.purpose == "update"
        key.sign(b"hello")
    assert refusal.value.reason == "wrong-purpose"


def test_a_key_for_files_cannot_be_made_to_sign_a_protocol(cli):
    with PrivateKey.generate("k.key", "5/2,5/2", purpose="files") as key:
        for call in (
            lambda: key.sign(b"\x84jSignature1 and so on"),
            lambda: sign_message(key, b"hello"),
            lambda: Link("none", key=key),
            lambda: Verifier("k.key"),
        ):
            with pytest.raises(KeyRefused) as refusal:
                call()
            assert refusal.value.reason == "wrong-purpose"
        assert key.index == 0 and key.split("spare.key").purpose == "files"


def test_a_purpose_cannot_be_edited_away(cli):
    cli("keygen", "k", "--params", "5/1", "--purpose", "update")
    Path("k.key").write_bytes(Path("k.key").read_bytes().replace(b'"update"', b'"files" '))
    assert "damaged" in cli("sign", "k.key", "note", status=3).err


def test_an_unknown_purpose_makes_no_key():
    with pytest.raises(InvalidInput, match="choose from files"):
        PrivateKey.generate("k.key", "5/1", purpose="firmware")
    assert not list(Path().glob("k.*"))


def test_a_boot_key_signs_a_kernel_that_then_boots(cli):
    cli("keygen", "k", "--params", "5/1", "--purpose", "boot")
    cli("certify", "k.key")
    cli("boot", "init", "--pk", "k.crt", "--db", "k.crt")
    cli("boot", "verify", "note", status=1)
    cli("boot", "sign", "k.key", "note")
    cli("boot", "verify", "note")


def test_every_command_that_opens_a_key_takes_a_passphrase_file(cli):
    def calls(words):
        text = cli(*words, "--help").out
        if "Commands:" not in text:
            yield words, text
        for line in text.partition("Commands:\n")[2].splitlines():
            if line[2:3].strip():
                yield from calls([*words, line.split()[0]])

    opening = [
        (words, text)
        for words, text in calls([])
        if "NAME.key" in text.split("\n\n")[0] + text.partition("Options:")[2]
    ]
    assert len(opening) > 15
    assert [words for words, text in opening if "--passphrase-file" not in text] == []
