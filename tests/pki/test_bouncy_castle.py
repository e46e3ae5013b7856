"""HSS against BouncyCastle, both ways. `make test-interop` provides it."""

import os
import subprocess
from pathlib import Path

import pytest

from merklink._pki.certificate import Certificate


@pytest.fixture(scope="module")
def java():
    jars = os.environ.get("MERKLINK_BOUNCY_CASTLE") or pytest.skip("left to `make test-interop`")
    command = ["java", "-cp", ":".join(jars.split()), Path(__file__).with_name("Peer.java")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        yield run


@pytest.fixture
def peer(java, cli):
    Path("image").write_bytes(b"a kernel\r\n" * 1000)

    def ask(verb, *words):
        paths = [Path(word).resolve() if Path(word).exists() else word for word in words]
        print(verb, *paths, sep="\t", file=java.stdin, flush=True)
        return java.stdout.readline().strip()

    return ask


@pytest.mark.parametrize("params", ["5/4", "5/2,5/4"])
@pytest.mark.parametrize("hash", ["sha256", "sha256-192", "shake256", "shake256-192"])
def test_it_accepts_ours(cli, peer, params, hash):
    for name in "root", "signer", "stranger":
        cli("keygen", name, "--params", params, "--hash", hash)
    cli("certify", "root.key", "--ca", "--subject", "CN=Wurzel ü,O=Example,C=DE")
    cli("certify", "stranger.key", "--ca", "--subject", "CN=Wurzel ü,O=Example,C=DE")
    cli("certify", "root.key", "signer.pub")
    assert peer("issued", "root.crt", "signer.crt") == "true"
    assert "CertPathValidatorException" in peer("issued", "stranger.crt", "signer.crt")

    cli("export", "signer.pub", "-o", "signer.pem")
    cli("sign", "signer.key", "image", "--format", "cms")
    assert peer("signed", "signer.pem", "image", "image.p7s") == "true"
    cli("sign", "signer.key", "image", "--format=cms", "--cert=signer.crt", "--cert=root.crt")
    assert peer("signed", "-", "image", "image.p7s") == "true"
    assert "DigestMismatch" in peer("signed", "-", "root.crt", "image.p7s")


@pytest.mark.parametrize("schemes", [("5/4", "SLH-DSA-SHA2-128f"), ("SLH-DSA-SHA2-128f", "5/4")])
def test_it_accepts_either_scheme_under_the_other(cli, peer, schemes):
    for name, params in zip(("root", "signer"), schemes, strict=True):
        cli("keygen", name, "--params", params)
    cli("certify", "root.key", "--ca")
    cli("certify", "root.key", "signer.pub")
    assert peer("issued", "root.crt", "signer.crt") == "true"


@pytest.mark.parametrize("levels", ["1", "2"])
def test_we_accept_its(cli, peer, levels):
    assert peer("make", ".", levels) == "true"
    root, signer = Certificate.open("root.der"), Certificate.open("signer.der")
    assert root.issued(root) and root.issued(signer) and not signer.issued(signer)
    cli("verify", "root.der", "image", "--sig", "der.p7s")  # by the chain that it carries
    cli("export", "root.der", "-o", "root.pem")
    for way in "ber", "der", "direct", "key-id":
        cli("verify", "signer.der", "image", "--sig", f"{way}.p7s")
        cli("verify", "root.pem", "image", "--sig", f"{way}.p7s", status=1)
        cli("verify", "signer.der", "root.der", "--sig", f"{way}.p7s", status=1)
