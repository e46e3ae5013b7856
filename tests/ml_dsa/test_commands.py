"""ML-DSA keys in the product: their files, signatures, certificates, and secure boot."""

import io
import sys
from hashlib import shake_256
from pathlib import Path

import cbor2
import pytest
from asn1crypto import parser
from cryptography.hazmat.primitives import serialization

from boot.efi import small_image
from boot.vendor import Vendor
from merklink import InvalidInput, InvalidSignature, PrivateKey
from merklink._keys.formats import pkcs8
from merklink._schemes.ml_dsa.params import parse
from merklink.boot import _authenticode
from merklink.boot._chain import POLICIES
from merklink.boot._pe import Image
from ml_dsa.cases import published

SEED = bytes(range(32))


@pytest.fixture
def alice(cli):
    cli("keygen", "alice", "--params", "ML-DSA-44", "--seed", SEED.hex())
    Path("file").write_bytes(b"a message")
    return serialization.load_pem_public_key(Path("alice.pub").read_bytes())


def octets(content):
    return parser.emit(0, 0, 4, content)


@pytest.mark.parametrize(("params", "number"), [("44", -48), ("65", -49), ("87", -50)])
def test_keys_sign_and_verify_in_every_form(cli, params, number):
    name = f"ML-DSA-{params}"
    cli("keygen", "a", "--params", name.lower())
    Path("file").write_bytes(b"a message")
    Path("other").write_bytes(b"another")
    cli("sign", "a.key", "file")
    theirs = serialization.load_pem_private_key(Path("a.key").read_bytes(), None).public_key()
    theirs.verify(Path("file.sig").read_bytes(), b"a message")
    for form in "raw", "der", "cose":
        cli("export", "a.key", "--format", form, "-o", form)
        cli("verify", form, "file")
        cli("verify", form, "other", "--sig", "file.sig", status=1)
    for file in "a.key", "a.pub", "file.sig", "der", "cose", "raw":
        assert name in cli("info", file).out
    fields = cbor2.loads(Path("cose").read_bytes())
    assert (fields[1], fields[3], fields[-1]) == (7, number, theirs.public_bytes_raw())


def test_the_vectors_through_the_command_line(cli, vectors):
    for case, valid in published(vectors):
        for name, content in ("key", case.key), ("f", case.message), ("f.sig", case.signature):
            Path(name).write_bytes(content)
        options = "--scheme", case.name, "--context", case.context.hex()
        cli("verify", "key", "f", *options, status=0 if valid else 1)


def test_a_long_message_is_never_held_whole(alice):
    class Pipe(io.RawIOBase):
        def __init__(self, content):
            self._content = io.BytesIO(content)

        def read(self, size=-1):
            assert 0 < size < 1 << 20
            return self._content.read(size)

    message = shake_256().digest(3_000_001)
    with PrivateKey.open("alice.key") as key:
        signature = bytes(key.sign(Pipe(message), context=b"why"))
        alice.verify(signature, message, b"why")
        key.public_key().verify(signature, Pipe(message), context=b"why")
        with pytest.raises(InvalidSignature):
            key.public_key().verify(signature, Pipe(message))


def test_a_signature_replaces_only_its_own_keys(cli, alice):
    cli("keygen", "bob", "--params", "ML-DSA-44")
    cli("sign", "alice.key", "file")
    Path("file").write_bytes(b"changed")
    cli("sign", "bob.key", "file", status=2)
    cli("sign", "alice.key", "file")
    cli("verify", "alice.pub", "file")


def test_each_layout_of_a_private_key(cli, alice):
    drawn, tr = shake_256(SEED + b"\4\4").digest(128), shake_256(alice.public_bytes_raw())
    expanded = (drawn[:32] + drawn[96:] + tr.digest(64)).ljust(2560, b"\0")
    for stored, status, words in [
        (SEED, 0, ""),
        (parser.emit(0, 1, 16, octets(SEED) + octets(expanded)), 0, ""),
        (parser.emit(0, 1, 16, octets(SEED[::-1]) + octets(expanded)), 3, "does not give"),
        (octets(expanded), 2, "without its seed"),
        (octets(SEED), 2, "no layout"),
        (b"", 2, "no layout"),
    ]:
        Path("other.key").write_bytes(pkcs8.KeyInfo.of(parse("ML-DSA-44"), stored, None).pem(None))
        Path("other.key").chmod(0o600)
        assert words in cli("sign", "other.key", "file", status=status).err
        alice.verify(Path("file.sig").read_bytes(), b"a message")


def test_only_private_keys_need_cryptography(cli, alice, monkeypatch):
    cli("certify", "alice.key")
    cli("sign", "alice.key", "file", "--format", "cms", "--cert", "alice.crt")
    cli("sign", "alice.key", "file")
    for name in [name for name in sys.modules if name.startswith("cryptography")]:
        monkeypatch.setitem(sys.modules, name, None)
    cli("verify", "alice.pub", "file", "--sig", "file.sig")
    cli("verify", "alice.crt", "file", "--sig", "file.p7s")
    assert "ml-dsa" in cli("sign", "alice.key", "file", status=2).err
    assert "ml-dsa" in cli("keygen", "bob", "--params", "ML-DSA-65", status=2).err
    assert not list(Path().glob("bob*"))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--params", "Dilithium2"], "write ML-DSA-44"),
        (["--params", "ML-DSA-44", "--seed", "00"], "32 bytes"),
        (["--params", "ML-DSA-44", "--hash", "sha256"], "its own hash"),
    ],
)
def test_a_wrong_keygen_says_what_is_right(cli, options, words):
    assert words in cli("keygen", "a", *options, status=2).err


@pytest.fixture
def vendor(cli, alice):
    """Alice's is the only key that is not hash-based."""
    vendor = Vendor()
    vendor.keys["alice"] = PrivateKey.open("alice.key")
    yield vendor
    vendor.close()


def test_no_boot_policy_takes_it(vendor):
    def refusals(stage):
        return {vendor.refusal(stage, policy) for policy in POLICIES}

    vendor.certify("under", by="alice")
    vendor.init(db=["alice", "signer"])
    vendor.certify("certified", by="signer", key_of="alice")
    assert refusals(vendor.stage("good", "signer", "signer")) == {None}
    for chain in [], ["alice"], ["certified"]:
        assert refusals(vendor.stage("stage", "alice", *chain)) == {"bad-signature"}
    assert refusals(vendor.stage("stage", "under", "under")) == {"unknown-signer"}
    Path("image").write_bytes(small_image())
    chain, image = [vendor.certificate("alice")], Image.read(Path("image"))
    _authenticode.sign(vendor.key("alice"), chain, image, Path("signed"))
    assert refusals("signed") == {"bad-signature"}


def test_secure_boot_refuses_it_by_name(cli, vendor):
    with pytest.raises(InvalidInput, match="ML-DSA-44"):
        vendor.init(kek=["alice"])
    vendor.init(db=["alice"])
    Path("image").write_bytes(small_image())
    for call in [
        ("sign", "alice.key", "image"),
        ("update", "db", "alice.crt", "--key", "alice.key", "-o", "update"),
    ]:
        assert "not ML-DSA-44" in cli("boot", *call, status=2).err
    stage = vendor.stage("stage", "alice", "alice")
    refusal = cli("boot", "verify", "--store", "store", stage, status=1)
    assert "ML-DSA-44, which is not hash-based" in refusal.out + refusal.err
