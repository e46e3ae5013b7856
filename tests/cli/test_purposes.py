"""`sign` refuses everything that our protocols sign."""

from pathlib import Path

import pytest

from merklink import PrivateKey
from merklink._keys.private import StatefulPrivateKey
from merklink._keys.statements import Statement
from merklink.attest import Device, Verifier, modelled_sram
from merklink.link import sign_message
from merklink.link._channel import Offer, answer_offer
from merklink.link._messages import sign_acknowledgement
from merklink.update._confirmation import Confirmation


@pytest.fixture
def signed(monkeypatch):
    """What has passed the list, by purpose. A key that signs anything else fails the test."""
    bodies = {}
    checked, sign = Statement.checked, StatefulPrivateKey._sign_for

    def record(purpose, data):
        bodies[purpose] = data
        return checked(purpose, data)

    def sign_only_those(key, use, data):
        data = data if isinstance(data, bytes) else data.read()
        assert data in bodies.values()
        return sign(key, use, data)

    monkeypatch.setattr(Statement, "checked", record)
    monkeypatch.setattr(StatefulPrivateKey, "_sign_for", sign_only_those)
    return bodies


def test_each_protocol_signs_through_the_list_and_sign_refuses_it(cli, signed, workshop):
    cli(*["update", "create", "firmware", "--key", "alice.key", "--sequence", "1", "-o", "u.suit"])
    cli(*["boot", "update", "PK", "bob.crt", "--key", "alice.key", "-o", "pk.auth"])
    cli(*["boot", "sign", "alice.key", "loader.efi"])
    cli("sign", "alice.key", "firmware", "--format", "cms")
    with Verifier("fleet.key") as verifier:
        assert verifier.challenge("pump", Device("pump", modelled_sram(1)).answer)
    with PrivateKey.open("alice.key") as key:
        sign_message(key, b"open the valve")
        sign_acknowledgement(key, bytes(32), 7)
        Confirmation(bytes(32), bytes(16), already=False).signed_by(key)
        answer_offer(Offer().message)[0].prove(key, key.public_key())
        index = key.index
    assert set(signed) == set(Statement)

    for purpose, body in signed.items():
        Path("bait").write_bytes(body)
        assert purpose.noun in cli("sign", "alice.key", "firmware", "bait", status=2).err
    Path("bait").write_bytes(signed[Statement.TRUST_STORE_UPDATE])
    assert "boot update" in cli("sign", "alice.key", "bait", "--format", "cms", status=2).err
    assert PrivateKey.open("alice.key").index == index


def test_a_protocol_cannot_sign_what_the_list_would_miss():
    for purpose in Statement:
        with pytest.raises(AssertionError):
            purpose.checked(b"an ordinary file")


def test_what_the_protocols_write_is_an_ordinary_file(cli, workshop):
    cli(*["update", "create", "firmware", "--key", "alice.key", "--sequence", "1", "-o", "u.suit"])
    cli(*["boot", "update", "PK", "bob.crt", "--key", "alice.key", "-o", "pk.auth"])
    Path("notes").write_text("merklink attests that this is text")
    files = "u.suit", "pk.auth", "bob.crt", "pump/certificate.cose", "notes"
    assert len(cli("sign", "bob.key", *files, "--json").json["signatures"]) == len(files)
