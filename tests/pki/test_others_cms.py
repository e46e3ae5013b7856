"""CMS as other programs write it."""

import base64
import hashlib
import os
import threading
from pathlib import Path

import pytest

from merklink import InvalidSignature, PrivateKey
from merklink._encoding import pem
from merklink._pki import cms_reader
from merklink._pki.envelope import SIGNED_DATA, bare
from merklink._pki.signed_data import CONTENT_TYPE, DATA, MESSAGE_DIGEST
from pki import der

CONTENT = b"a kernel"
NIST = "2.16.840.1.101.3.4.2"
DIGESTS = {
    "sha1": "1.3.14.3.2.26",
    "sha256": f"{NIST}.1",
    "sha512_256": f"{NIST}.6",
    "sha3_256": f"{NIST}.8",
    "sha3_384": f"{NIST}.9",
    "sha3_512": f"{NIST}.10",
}
RSA = der.sequence(der.oid("1.2.840.113549.1.1.1"), der.NULL)


def streamed(tag, *members):
    return bytes([tag, 0x80]) + b"".join(members) + b"\0\0"


def in_pieces(value, size=3):
    return streamed(0x24, *(der.octets(value[at : at + size]) for at in range(0, len(value), size)))


def signer(name, digest="sha256", *, content=CONTENT, has_attributes=True, wrap=der.under):
    attributes = [
        der.sequence(der.oid(CONTENT_TYPE), der.set_of([der.oid(DATA)])),
        der.sequence(
            der.oid(MESSAGE_DIGEST), der.set_of([der.octets(hashlib.new(digest, content).digest())])
        ),
    ]
    with PrivateKey.open(f"{name}.key") as key:
        signature = key.sign(der.set_of(attributes) if has_attributes else content)
    return wrap(
        der.SEQUENCE,
        der.integer(3),
        der.under(0x80, name.encode()),
        der.algorithm(DIGESTS[digest]),
        *[wrap(der.context(0), *sorted(attributes))] * has_attributes,
        der.algorithm(key.public_key()._algorithm.oid),
        der.octets(signature) if wrap is der.under else in_pieces(signature, 1000),
    )


def message(*signers, content=None, optional=(), wrap=der.under, kind=SIGNED_DATA):
    body = wrap(
        der.SEQUENCE,
        der.integer(3),
        wrap(der.SET, *map(der.algorithm, DIGESTS.values())),
        wrap(der.SEQUENCE, der.oid(DATA), *([wrap(der.context(0), content)] if content else [])),
        *optional,
        wrap(der.SET, *signers),
    )
    return wrap(der.SEQUENCE, der.oid(kind), wrap(der.context(0), body))


@pytest.fixture
def verify(cli, hierarchy):
    def run(encoded, key="signer.pub", status=0):
        Path("image.p7s").write_bytes(encoded)
        return cli("verify", key, "image", status=status)

    return run


@pytest.mark.parametrize("name", ["attached-ber.p7m", "attached-sha3.p7m"])
def test_the_hackathons_messages_are_valid(cli, vectors, name):
    whole = (vectors / "reported" / name).read_bytes()
    signed = cms_reader.parse(whole)
    assert "chose this key" in cli("export", vectors / "reported" / name, "-o", "signer.pub").err
    cli("verify", "signer.pub", vectors / "reported" / name)
    # This is neither's signer, nor even the signer's issuer.
    cli("verify", vectors / "reported/attached-ber.crt", vectors / "reported" / name, status=1)
    at = whole.index(der.read_octets(signed.content)[:16])
    Path("changed.p7m").write_bytes(whole[:at] + b"?" + whole[at + 1 :])
    assert "another message" in cli("verify", "signer.pub", "changed.p7m", status=1).err


@pytest.mark.parametrize("has_attributes", [True, False])
@pytest.mark.parametrize("wrap", [der.under, streamed])
def test_attached_content_verifies_alone_or_against_its_file(cli, verify, wrap, has_attributes):
    content = der.octets(CONTENT) if wrap is der.under else streamed(0x24, in_pieces(CONTENT))
    info = signer("signer", has_attributes=has_attributes, wrap=wrap)
    verify(whole := message(info, content=content, wrap=wrap))
    assert cli("info", "image.p7s", "--json").json["content"] == "attached"
    cli("verify", "signer.pub", "image.p7s")
    cli("verify", "root.pub", "image.p7s", status=1)
    cli("verify", "signer.pub", "root.crt", "--sig", "image.p7s", status=1)
    verify(message(info, content=der.octets(b"another"), wrap=wrap), status=1)
    cli("verify", "signer.pub", "image.p7s", status=1)

    Path("firmware").write_bytes(whole)
    assert "firmware --sig firmware" in cli("verify", "signer.pub", "firmware", status=2).err
    cli("verify", "signer.pub", "firmware", "--sig", "firmware")


def test_megabytes_of_content_in_small_pieces(cli, hierarchy):
    content = os.urandom(3 << 20)
    info = signer("signer", content=content)
    Path("big.p7m").write_bytes(message(info, content=in_pieces(content, 1000), wrap=streamed))
    cli("verify", "signer.pub", "big.p7m")
    assert cli("info", "big.p7m", "--json").json["index"] == 0


def test_signing_does_not_replace_an_attached_content(cli, verify):
    verify(message(signer("signer"), content=der.octets(CONTENT)))
    assert "exists" in cli("sign", "signer.key", "image", "--format", "cms", status=2).err


def test_every_digest_verifies_but_sha1_over_attributes(verify):
    for digest in DIGESTS.keys() - {"sha1"}:
        verify(message(signer("signer", digest)))
        verify(message(signer("signer", digest, content=b"another")), status=1)
    assert "its digest is SHA-1" in verify(message(signer("signer", "sha1")), status=2).err
    verify(message(signer("signer", "sha1", has_attributes=False)))


def test_a_digest_below_rfc_9814s_size_gets_a_warning(cli, verify):
    cli("keygen", "slh", "--params", "SLH-DSA-SHA2-192f")
    assert "weaker" in verify(message(signer("slh")), "slh.pub").err
    assert not verify(message(signer("slh", "sha3_384")), "slh.pub").err


def test_export_takes_the_hash_based_key_of_mixed_signers(cli, hierarchy):
    cli("keygen", "lattice", "--params", "ML-DSA-44")
    cli("certify", "lattice.key")
    certificates, signers = [], []
    for name in "lattice", "signer":
        cli("sign", f"{name}.key", "image", "--format", "cms", "--cert", f"{name}.crt", "--force")
        (body,) = der.fields(der.fields(Path("image.p7s").read_bytes())[1], der.context(0))
        *_, carried, infos = der.fields(body)
        certificates += der.fields(carried, der.context(0))
        signers += der.fields(infos, der.SET)
    both = message(*signers, optional=[der.under(der.context(0), *certificates)])
    Path("image.p7s").write_bytes(both)
    assert cli("export", "image.p7s").out == cli("export", "signer.pub").out


def test_any_one_of_several_signers_will_do(cli, verify):
    cli("keygen", "stranger", "--params", "5/1")
    classical = der.sequence(*der.fields(signer("root"))[:4], RSA, der.octets(bytes(256)))
    unreadable = signer("root", "sha1"), der.sequence()
    ours = signer("root", has_attributes=False), signer("signer", has_attributes=False)
    whole = message(classical, *unreadable, *ours)
    assert len(cms_reader.parse_signers(whole)) == 3
    with pytest.raises(InvalidSignature, match="5 signers"):
        cms_reader.parse(whole)
    verify(whole, "stranger.pub", status=1)
    verify(whole, "root.pub")
    assert "index 0" in verify(whole).out
    assert cli("info", "image.p7s", "--json").json["signers"] == 3
    assert "keys of 0" in cli("export", "image.p7s", status=2).err

    os.mkfifo("pipe")
    threading.Thread(target=Path("pipe").write_bytes, args=[CONTENT], daemon=True).start()
    cli("verify", "signer.pub", "pipe", "--sig", "image.p7s")


def test_what_comes_along_does_no_harm(verify):
    certificate = pem.unwrap(Path("root.crt").read_bytes())
    carried = *[certificate] * 20, der.under(der.context(2)), der.sequence(der.NULL)
    optional = der.under(der.context(0), *carried), der.under(der.context(1), der.sequence())
    verify(message(signer("signer"), optional=optional))


def test_each_wrapping(verify):
    whole = message(signer("signer"))
    for form in (
        bare(whole),
        whole.hex().encode(),
        base64.encodebytes(whole),
        pem.wrap(whole, "PKCS7").decode().encode("utf-16"),
    ):
        assert "valid" in verify(form).out


def test_what_merklink_cannot_judge_is_named_with_exit_2(verify):
    info = signer("signer")
    for encoded, cause in (
        (message(info, kind="1.2.840.113549.1.7.3"), "not a signature"),
        (message(), "bundle of certificates"),
        (message(*[info] * 17), "limit of 16 signers"),
    ):
        assert cause in verify(encoded, status=2).err
