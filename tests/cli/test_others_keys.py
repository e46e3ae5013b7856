"""Keys and signatures as others spell them, and sound files of kinds that merklink lacks."""

import base64
import random
from datetime import datetime
from pathlib import Path

import cbor2
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding

from keys.support import other_peoples_keys
from merklink import InvalidSignature, PublicKey
from merklink._encoding import pem
from merklink._keys.formats.kinds import Kind, kind_of
from pki import der

SLH = "SLH-DSA-SHAKE-128f"
SPELLINGS = (
    lambda data: data.hex().encode(),
    lambda data: data.hex(":").upper().encode("utf-16"),
    lambda data: ", ".join(f"0x{byte:02x}" for byte in data).encode(),
    base64.encodebytes,
    lambda data: base64.urlsafe_b64encode(data).rstrip(b"="),
)


def signing(cli, params):
    cli("keygen", "alice", "--params", params)
    Path("note").write_text("hello")
    cli("sign", "alice.key", "note")


@pytest.mark.parametrize("params", ["5/2", SLH])
def test_hex_and_base64_are_read(cli, params):
    signing(cli, params)
    key, signature = PublicKey.open("alice.pub"), Path("note.sig").read_bytes()
    for spell in SPELLINGS:
        Path("sig").write_bytes(spell(signature))
        assert cli("info", "sig").out == cli("info", "note.sig").out
        for format in "raw", "der":
            Path("key").write_bytes(spell(key.public_bytes(format)))
            cli("verify", "key", "note", "--sig", "sig")
            cli("verify", "key", "key", "--sig", "sig", status=1)
        with pytest.raises(InvalidSignature, match="in hex or base64"):
            key.verify(spell(signature), b"hello")


def test_a_stateful_key_in_base64_is_named_and_does_not_sign(cli):
    signing(cli, "5/2")
    Path("spelt").write_bytes(base64.b64encode(Path("alice.key").read_bytes()))
    assert "in hex or base64" in cli("sign", "spelt", "note", status=2).err


def test_a_raw_slh_dsa_key_is_read_again(cli):
    signing(cli, SLH)
    assert "not name its set" in cli("export", "alice.key", "--format", "raw", "-o", "raw").err
    assert SLH in cli("info", "raw").out and SLH in cli("verify", "raw", "note").out
    cli("sign", "alice.key", "note", "--format", "cms")
    cli("verify", "raw", "note", "--format", "cms")
    assert cli("export", "raw", "--params", SLH).out == Path("alice.pub").read_text()
    assert "--params" in cli("export", "raw", status=2).err
    assert "--params" in cli("certify", "alice.key", "raw", status=2).err
    assert "not a key of" in cli("export", "raw", "--params", "SLH-DSA-SHA2-256s", status=2).err


def test_the_layouts_of_a_private_key(cli):
    signing(cli, SLH)
    whole = pem.unwrap(Path("alice.key").read_bytes(), [pem.PRIVATE_KEY])
    _, algorithm, private = der.fields(whole)
    key = der.read_octets(private)

    def version_2(*fields):
        return der.sequence(der.integer(1), algorithm, *fields)

    def with_half(half):
        yield version_2(private, der.under(0x81, b"\0", half))
        yield version_2(private, der.under(0xA0), der.under(0xA1, der.bits(half)))
        yield version_2(der.octets(der.octets(key + half)))

    nested = version_2(der.octets(private))
    for content in *with_half(key[32:]), nested, whole + b"\n", base64.b64encode(whole):
        Path("other.key").write_bytes(content)
        assert cli("export", "other.key").out == Path("alice.pub").read_text()
    for content in with_half(bytes(32)):
        Path("other.key").write_bytes(content)
        assert "not its own" in cli("sign", "other.key", "alice.pub", status=3).err
    Path("other.key").write_bytes(version_2(der.octets(key[:48])))
    assert "does not support" in cli("sign", "other.key", "alice.pub", status=2).err
    assert not Path("alice.pub.sig").exists()


def test_odd_private_keys_are_read_or_refused_by_their_cause(cli, vectors):
    Path("note").write_text("hello")
    error = cli("sign", vectors / "reported/hash-slh-dsa-key.der", "note", status=2).err
    assert "HashSLH-DSA" in error and "damaged" not in error
    cli("sign", vectors / "reported/foreign-public-half.der", "note", status=3)
    assert not Path("note.sig").exists()
    cli("sign", vectors / "reported/nested-key.der", "note")
    assert cli("info", vectors / "reported/unsorted-key.cbor", "--json").json["levels"]


def test_a_cose_keys_labels_come_in_any_order(cli):
    signing(cli, "5/2")
    fields = {-1: Path("alice.pub").read_bytes(), "note": [1], 3: -46, 1: 5}
    streamed = b"\xbf" + cbor2.dumps(fields)[1:] + b"\xff"
    for content in cbor2.dumps(fields), streamed:
        Path("key").write_bytes(content)
        cli("verify", "key", "note")


def test_a_sound_file_of_another_kind_is_named(cli):
    signing(cli, "5/2")
    key, name = ec.derive_private_key(7, ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=a")
    request = x509.CertificateSigningRequestBuilder(name).sign(key, hashes.SHA256())
    dates = datetime(2020, 1, 1), datetime(2030, 1, 1)
    revoked = x509.CertificateRevocationListBuilder(name, *dates).sign(key, hashes.SHA256())
    for content, cause in (
        (request.public_bytes(Encoding.DER), "certificate request"),
        (request.public_bytes(Encoding.PEM), "CERTIFICATE REQUEST"),
        (revoked.public_bytes(Encoding.DER), "revocation list"),
        (key.sign(b"", ec.ECDSA(hashes.SHA256())), "ECDSA signature"),
        (cbor2.dumps({-1: bytes(32), 3: -8, 1: 1}), "COSE key"),
        (cbor2.dumps([{1: 2, -1: 1}]), "COSE key"),
        (b'{"keys": [{"kty": "OKP", "x": "AA"}]}', "JSON Web Key"),
    ):
        Path("other").write_bytes(content)
        for call in "info other", "verify other note", "verify alice.pub note --sig other":
            assert cause in cli(*call.split(), status=2).err
    Path("passphrase").write_text("x")
    for form, content in other_peoples_keys().items():
        Path("other").write_bytes(content)
        refusal = cli("sign", "other", "note", "--passphrase-file", "passphrase", status=2)
        assert "damaged" not in refusal.err, form


def test_firmware_is_none_of_our_kinds(cli):
    signing(cli, "5/2")
    cli("certify", "alice.key")
    text, code = Path("alice.crt").read_bytes(), random.Random(1).randbytes(5000)
    openings = b"\x30\x82\x01\x00", b"\x30\x80", b"\xa2\x01\x05", b"\x30\x0a\x02\x01", b"\x7fELF"
    for content in (
        *(opening + code for opening in openings),
        code + text + code,
        pem.unwrap(text) + code,
        b"\x30\x80\x30\x80" + b"\xff" * 500_000,
    ):
        assert kind_of(content) is Kind.UNKNOWN
