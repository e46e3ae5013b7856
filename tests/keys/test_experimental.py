"""Ascon-Hash256 is right, and nothing signs or verifies with it unasked."""

import io
from pathlib import Path

import pytest
from pyhsslms import pyhsslms

from merklink import InvalidInput, InvalidSignature, PrivateKey, PublicKey
from merklink._core.lms_params import HEIGHTS, WIDTHS

# NIST's known answers, for the bytes 0, 1, 2 ... of each length.
KNOWN_ANSWERS = {
    0: "0b3be5850f2f6b98caf29f8fdea89b64a1fa70aa249b8f839bd53baa304d92b2",
    8: "b88e497ae8e6fb641b87ef622eb8f2fca0ed95383f7ffebe167acf1099ba764f",
    55: "7e1ac099003d8dbb94b6174e1d9ac94806fea0505decbb2f44edf7a7f4c55d9f",
}
ONES = 2**64 - 1
ROTATIONS = (19, 28), (61, 39), (1, 6), (10, 17), (7, 41)


def permute(state):
    """SP 800-232's equations for the S-box, not the chi form that the C uses."""
    for number in range(12):
        a, b, c, d, e = state
        c ^= (15 - number) << 4 | number
        mixed = (
            e & b ^ d ^ c & b ^ c ^ b & a ^ b ^ a,
            e ^ d & c ^ d & b ^ d ^ c & b ^ c ^ b ^ a,
            e & d ^ e ^ c ^ b ^ ONES,
            e & a ^ e ^ d & a ^ d ^ c ^ b ^ a,
            e & b ^ e ^ d ^ b & a ^ b,
        )
        state = [
            (x ^ (x << 64 | x) >> r ^ (x << 64 | x) >> s) & ONES
            for x, (r, s) in zip(mixed, ROTATIONS, strict=True)
        ]
    return state


def ascon(message):
    state, padded, digest = permute([0x0000080100CC0002, 0, 0, 0, 0]), message + b"\1", b""
    for at in range(0, len(padded), 8):
        state[0] ^= int.from_bytes(padded[at : at + 8], "little")
        state = permute(state)
    for _ in range(4):
        digest += state[0].to_bytes(8, "little")
        state = permute(state)
    return digest


@pytest.fixture
def peer_accepts(monkeypatch):
    """pyhsslms, taught the hash and its type codes."""
    for at in range(len(WIDTHS)):
        _, *rest = pyhsslms.lmots_params[(1 + at).to_bytes(4, "big")]
        code = (0xEA5C0001 + at).to_bytes(4, "big")
        monkeypatch.setitem(pyhsslms.lmots_params, code, ("ascon", *rest))
    for at, height in enumerate(HEIGHTS):
        code = (0xEA5C0005 + at).to_bytes(4, "big")
        monkeypatch.setitem(pyhsslms.lms_params, code, ("ascon", 32, height))
    monkeypatch.setattr(pyhsslms, "H", lambda _hash, message, _n: ascon(message))
    monkeypatch.setattr(pyhsslms, "H_start", lambda _hash: io.BytesIO())
    monkeypatch.setattr(pyhsslms, "H_update", io.BytesIO.write)
    monkeypatch.setattr(pyhsslms, "H_finish", lambda pieces, _n: ascon(pieces.getvalue()))
    return lambda key, signature, message: pyhsslms.HssPublicKey.deserialize(
        key.public_bytes()
    ).verify(message, signature)


def generate(path, params="5/2"):
    return PrivateKey.generate(path, params, "ascon256", experimental=True)


@pytest.fixture
def signed(cli):
    cli("keygen", "a", "--params", "5/2,5/2", "--hash", "ascon256", "--experimental")
    Path("note").write_text("hello")
    cli("sign", "a.key", "note", "--experimental")


def test_the_reference_knows_the_answers():
    assert {n: ascon(bytes(range(n))).hex() for n in KNOWN_ANSWERS} == KNOWN_ANSWERS


@pytest.mark.parametrize("params", ["5/1,5/4", "10/2"])
def test_a_peer_verifies_ours(tmp_path, peer_accepts, params):
    with generate(tmp_path / "a.key", params) as key:
        signature = key.sign(b"hello")
    assert peer_accepts(key.public_key(), signature, b"hello")
    assert not peer_accepts(key.public_key(), signature, b"hallo")


def test_a_message_may_end_anywhere_in_a_block(tmp_path, peer_accepts):
    with generate(tmp_path / "a.key") as key:
        for message in (bytes(range(length)) for length in range(8, 16)):
            assert peer_accepts(key.public_key(), key.sign(message), message)


def test_each_command_asks_for_the_option(cli, signed):
    before = sorted(Path().iterdir())
    for line in "keygen b --hash ascon256", "sign a.key a.pub", "verify a.pub note":
        assert "--experimental" in cli(*line.split(), status=2).err
    assert sorted(Path().iterdir()) == before
    assert cli("info", "a.key", "--json").json["index"] == 1

    cli("verify", "a.pub", "note", "--experimental")
    cli("verify", "a.pub", "a.pub", "--sig", "note.sig", "--experimental", status=1)


def test_what_signs_nothing_needs_no_option(cli, signed):
    cli("advance", "a.key", 1)
    cli("split", "a.key", "b")
    cli("export", "a.key", "-o", "a.pem")
    for path in "a.key", "b.key", "a.pub", "a.pem", "note.sig":
        fields = cli("info", path, "--json").json
        assert (fields["hash"], fields["experimental"]) == ("ascon256", True)
        assert "experimental" in cli("info", path).out
    assert "experimental" in PublicKey.open("a.pub")._repr_html_()
    cli("sign", "b.key", "note", status=2)
    cli("verify", "a.pem", "note", status=2)


def test_the_opt_in_belongs_to_one_handle_and_its_splits(tmp_path):
    with generate(tmp_path / "a.key") as asked, PrivateKey.open(tmp_path / "a.key") as unasked:
        with asked.split(tmp_path / "b.key") as half:
            half.sign(b"")
        with unasked.split(tmp_path / "c.key") as half:
            for spend in (
                lambda: unasked.sign(b""),
                lambda: unasked.reserve(1),
                lambda: half.sign(b""),
            ):
                with pytest.raises(InvalidInput, match="experimental=True"):
                    spend()
        assert unasked.index == 0


def test_an_experimental_tree_under_a_standard_one(cli):
    with PrivateKey.generate("top.key", "5/2") as top, generate("child.key") as child:
        child_key = child.public_key().public_bytes()[4:]
        signature = b"\0\0\0\1" + top.sign(child_key)[4:] + child_key + child.sign(b"hi")[4:]
    key = PublicKey.from_public_bytes(b"\0\0\0\2" + top.public_key().public_bytes()[4:])
    key.verify(signature, b"hi", experimental=True)
    with pytest.raises(InvalidSignature, match="--experimental"):
        key.verify(signature, b"hi")

    Path("mixed.sig").write_bytes(signature)
    assert cli("info", "mixed.sig", "--json").json["experimental"] is True


@pytest.mark.parametrize("engine", ["rtl-sim", "hls-sim"])
def test_no_fabric_serves_it(cli, signed, engine):
    refusal = cli("sign", "a.key", "note", "--experimental", "--engine", engine, status=4)
    assert "does not serve ascon256" in refusal.err


def test_auto_passes_over_installed_overlays(monkeypatch, tmp_path):
    installed = "merklink._engines.fabric.installed.installed_designs"
    monkeypatch.setattr(installed, lambda: ["sha256", "shake256"])
    monkeypatch.setattr("merklink._engines.auto.kept_board", pytest.fail)
    with generate(tmp_path / "a.key") as key:
        assert key.engine.name == "cpu"


def test_the_link_refuses_it(cli, signed, key_path):
    from merklink._sim import Simulator

    cli("export", key_path, "--format", "raw", "-o", "alice.pub")
    with Simulator() as bridges:
        for line in (
            "send --key a.key note",
            "send --key alice.key --to a.pub note",
            "listen --trust a.pub --out in",
            "listen --trust alice.pub --key a.key --out in",
        ):
            refusal = cli(*line.split(), "--port", bridges.a, status=2)
            assert "the link takes no key on the experimental ascon256" in refusal.err
