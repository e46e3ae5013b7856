import shlex
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
from cryptography import x509

from merklink import InvalidInput, PrivateKey, PublicKey
from merklink._pki import names
from merklink._pki.certificate import Certificate, open_chain
from merklink._pki.issue import issue

SLH = "SLH-DSA-SHA2-128f"


@pytest.mark.parametrize("schemes", [("5/2", SLH), (SLH, "5/2,5/2")])
def test_either_scheme_certifies_the_other(cli, schemes):
    for name, params in zip(("root", "signer"), schemes, strict=True):
        cli("keygen", name, "--params", params)
    cli("certify", "root.key", "--ca")
    assert cli("certify", "root.key", "signer.pub", "--json").json["certificate"] == "signer.crt"
    root, signer = Certificate.open("root.crt"), Certificate.open("signer.crt")
    assert signer.key == PublicKey.open("signer.pub")
    assert root.issued(root) and root.issued(signer) and not signer.issued(root)


def test_another_parser_finds_the_profile(cli, hierarchy):
    subject = "CN=Größe 署名,O=Example\\, Inc.,C=DE"
    cli("certify", "root.key", "signer.pub", "--subject", subject, "--days", 20000, "-o", "long")
    root, leaf = (
        x509.load_pem_x509_certificate(Path(n).read_bytes()) for n in ("root.crt", "long")
    )
    assert leaf.subject.rfc4514_string() == subject and leaf.issuer == root.subject
    assert leaf.not_valid_after_utc - leaf.not_valid_before_utc == timedelta(20000)
    for certificate, is_ca in (root, True), (leaf, False):
        constraints, usage, _, authority = certificate.extensions
        assert constraints.critical and constraints.value.ca == is_ca
        assert usage.critical and usage.value == x509.KeyUsage(1, 0, 0, 0, 0, is_ca, is_ca, 0, 0)
        assert authority.value.key_identifier == root.extensions[2].value.digest
    described = cli("info", "long", "--json").json
    assert described["not_after"] == leaf.not_valid_after_utc.isoformat()
    assert (described["kind"], described["subject"]) == ("certificate", subject)


@pytest.mark.parametrize("name", ["a, b", "a=b", "a+b\\"])
def test_any_files_name_serves_as_the_subject(cli, name):
    cli("keygen", name, "--params", "5/1")
    cli("certify", f"{name}.key")
    (read,) = x509.load_der_x509_certificate(Certificate.open(f"{name}.crt").der).subject
    assert read.value == name


def test_a_name_as_openssl_takes_it_is_understood():
    assert names.encode("/C=DE/O=A, B/CN=Root") == names.encode("CN=Root, O=A\\, B, C=de")


def test_a_refusal_spends_no_index_and_leaves_no_file(cli, hierarchy, index_of):
    cli("keygen", "odd", "--params", "5/1", "--hash", "ascon256", "--experimental")
    before = index_of("root.key"), index_of("signer.key"), set(Path().iterdir())
    for call, cause in {
        "root.key -o signer.crt": "signer.crt exists",
        "root.key -o signer.key": "signer.key is a private key",
        "root.key -o nowhere/new": "No such file",
        "root.key -o new --days 0": "lasts from 1",
        "root.key -o new --days 99999999999": "lasts from 1",
        "root.key -o new --subject ''": "1 to 64",
        "root.key -o new --subject CN=a,b": "no part 'B'",
        "root.key -o new --subject C=Germany": "two letters",
        f"root.key -o new --subject {'OU=a,' * 500}": "at most 12",
        "root.key -o new --cert root.crt": "give OTHER.pub",
        "root.key signer.key -o new": "it is a private key",
        "root.key signer.pub -o new --subject root": "issuer's name",
        "root.key signer.pub -o new --cert signer.crt": "for another key",
        "root.key signer.pub -o new --cert root.pub": "it is a public key",
        "root.key odd.pub": "experimental",
        "odd.key": "experimental",
        "odd.key root.pub -o new": "no odd.crt",
        "signer.key root.pub -o new": "may not issue",
    }.items():
        assert cause in cli("certify", *shlex.split(call), status=2).err
    assert (index_of("root.key"), index_of("signer.key"), set(Path().iterdir())) == before


def test_issuing_takes_the_name_the_right_and_the_key(cli, hierarchy):
    cli("certify", "signer.key", "--ca", "--subject", "root", "-o", "impostor.crt")
    root, signer = Certificate.open("root.crt"), Certificate.open("signer.crt")
    assert root.issued(signer) and not Certificate.open("impostor.crt").issued(signer)
    for change in (
        {"is_ca": False},
        {"usages": ("digitalSignature",)},
        {"has_unknown_critical": True},
        {"subject_der": signer.subject_der},
    ):
        assert not replace(root, **change).issued(signer)
    with PrivateKey.open("root.key") as key, pytest.raises(InvalidInput, match="path length"):
        issue(key, "ca", public_key=signer.key, issuer=replace(root, path_length=0), ca=True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_chain_is_read_as_an_editor_saves_it(hierarchy, encoding):
    text = "".join(f"# {name}\n{Path(name).read_text()}" for name in ("signer.crt", "root.crt"))
    Path("chain").write_text(text, encoding, newline="\r\n")
    assert [each.subject for each in open_chain("chain")] == ["CN=signer", "CN=root"]


def test_the_rfcs_certificate(vectors):
    certificate = Certificate.open(vectors / "x509/rfc9802-hss_cert.pem")
    assert certificate.subject == "O=Bogus CA,L=Herndon,ST=VA,C=US"
    assert certificate.issued(certificate) and not certificate.may_sign
