"""SLH-DSA and ML-DSA against OpenSSL 3.6, both ways. `make test-interop` provides it."""

import os
import subprocess
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

from merklink._pki.certificate import Certificate
from merklink._schemes.ml_dsa.sets import ML_DSA_SETS
from merklink._schemes.slh_dsa.sets import SLH_SETS

CHECK = "cms -verify -binary -inform DER -in image.p7s -out /dev/null -CAfile root.crt -content"
SIGN = "cms -sign -binary -in image -signer signer.crt -inkey signer.key -out image.p7s"
QUICK = "SLH-DSA-SHA2-128f"

each_set = pytest.mark.parametrize("params", [each.name for each in (*SLH_SETS, *ML_DSA_SETS)])


@pytest.fixture
def openssl(cli):
    program = os.environ.get("MERKLINK_OPENSSL") or pytest.skip("left to `make test-interop`")
    Path("image").write_bytes(b"a kernel\r\n" * 1000)

    def run(line, refusal=None):
        done = subprocess.run([program, *line.split()], capture_output=True, text=True)
        assert done.returncode == 0 if refusal is None else refusal in done.stderr, done.stderr

    return run


def its_hierarchy(openssl, params):
    openssl(f"req -x509 -newkey {QUICK} -noenc -keyout root.key -subj /CN=Root -out root.crt")
    openssl(f"genpkey -algorithm {params} -out signer.key")
    openssl("pkey -in signer.key -pubout -out signer.pub")
    issue = "x509 -new -CA root.crt -CAkey root.key -subj /CN=Signer"
    openssl(f"{issue} -force_pubkey signer.pub -out signer.crt")


@each_set
def test_it_accepts_ours(cli, openssl, params):
    cli("keygen", "root", "--params", QUICK)
    cli("keygen", "signer", "--params", params)
    cli("certify", "root.key", "--ca", "--days", 20000)
    cli("certify", "root.key", "signer.pub")
    openssl("verify -x509_strict -check_ss_sig -CAfile root.crt signer.crt")
    cli("sign", "signer.key", "image", "--format", "cms", "--cert", "signer.crt")
    openssl(f"{CHECK} image")
    openssl(f"{CHECK} root.crt", refusal="content verify error")


def test_it_finds_a_bare_signer_among_its_own_certificates(cli, openssl):
    its_hierarchy(openssl, QUICK)
    cli("sign", "signer.key", "image", "--format", "cms")
    openssl(f"{CHECK} image", refusal="signer certificate not found")
    openssl(f"{CHECK} image -certfile signer.crt")


def test_we_issue_under_its_ca(cli, openssl):
    its_hierarchy(openssl, QUICK)
    cli("certify", "root.key", "signer.pub", "--ca", "-o", "middle.crt")
    cli("keygen", "leaf", "--params", QUICK)
    cli("certify", "signer.key", "leaf.pub", "--cert", "middle.crt")
    openssl("verify -CAfile root.crt -untrusted middle.crt leaf.crt")


@each_set
def test_we_accept_its(cli, openssl, params):
    its_hierarchy(openssl, params)
    root = Certificate.open("root.crt")
    assert root.issued(root) and root.issued(Certificate.open("signer.crt"))
    digest = Certificate.open("signer.crt").key._params.digest.replace("_", "")
    openssl(f"{SIGN} -md {digest} -outform DER")
    cli("verify", "signer.crt", "image")
    cli("verify", "signer.crt", "root.crt", "--sig", "image.p7s", status=1)


@pytest.mark.parametrize(
    "options",
    ["PEM", "DER -keyid -nocerts", "DER -certfile root.crt"],
)
def test_we_accept_its_other_forms(cli, openssl, options):
    its_hierarchy(openssl, QUICK)
    openssl(f"{SIGN} -md sha512 -outform {options}")
    cli("verify", "signer.pub", "image")
    cli("verify", "signer.pub", "root.crt", "--sig", "image.p7s", status=1)


@pytest.mark.parametrize(
    "options", ["DER -md sha512", "DER -md sha3-256 -stream", "PEM -md sha3-512 -stream"]
)
def test_we_accept_its_attached_content(cli, openssl, options):
    its_hierarchy(openssl, QUICK)
    openssl(f"{SIGN} -nodetach -outform {options}")
    cli("verify", "signer.pub", "image")
    cli("verify", "signer.pub", "image.p7s")
    cli("verify", "signer.pub", "root.crt", "--sig", "image.p7s", status=1)


def test_we_accept_either_of_its_two_signers(cli, openssl):
    its_hierarchy(openssl, QUICK)
    openssl(f"{SIGN} -signer root.crt -inkey root.key -md sha256 -outform DER")
    for key in "root.crt", "signer.pub":
        cli("verify", key, "image")


@pytest.mark.parametrize("params", [each.name for each in ML_DSA_SETS])
@pytest.mark.parametrize("layout", ["seed-only", "seed-priv", "bare-seed", "priv-only"])
def test_each_layout_of_its_ml_dsa_keys(cli, openssl, params, layout):
    openssl(f"genpkey -algorithm {params} -provparam ml-dsa.output_formats={layout} -out a.key")
    openssl("pkey -in a.key -pubout -out a.pub")
    raw = "-rawin -in image -pkeyopt hexcontext-string:0102"
    openssl(f"pkeyutl -sign -inkey a.key {raw} -out image.sig")
    cli("verify", "a.pub", "image", "--context", "0102")
    if layout == "priv-only":
        assert "without its seed" in cli("sign", "a.key", "image", status=2).err
    else:
        cli("sign", "a.key", "image", "--context", "0102")
        openssl(f"pkeyutl -verify -pubin -inkey a.pub {raw} -sigfile image.sig")


def test_it_signs_with_our_ml_dsa_key(cli, openssl):
    cli("keygen", "a", "--params", "ML-DSA-87")
    openssl("pkeyutl -sign -inkey a.key -rawin -in image -out image.sig")
    cli("verify", "a.pub", "image")


CA = "basicConstraints=critical,CA:true"


@pytest.mark.parametrize(
    ("root", "middle", "days_ahead", "its_refusal", "ours"),
    [
        (CA, CA, 1, None, None),
        (f"{CA},pathlen:1", f"{CA},pathlen:0", 1, None, None),
        (f"{CA},pathlen:0", CA, 1, "path length constraint exceeded", "path length of 0"),
        (CA, "basicConstraints=CA:false", 1, "invalid CA", "is not a CA"),
        (CA, f"{CA}\nkeyUsage=digitalSignature", 1, "invalid CA", "key usage"),
        (CA, f"{CA}\n1.2.3=critical,DER:0500", 1, "unhandled critical", "critical extension"),
        (CA, CA, 15, "has expired", "CN=Root expired"),
        (CA, CA, -1, "not yet valid", "not valid before"),
    ],
)
def test_we_judge_a_chain_as_it_does(cli, openssl, root, middle, days_ahead, its_refusal, ours):
    for name, issuer, days, extensions in (
        ("Root", "-key Root.key", 10, root),
        ("Middle", "-CA Root.crt -CAkey Root.key", 20, middle),
        ("signer", "-CA Middle.crt -CAkey Middle.key", 20, "keyUsage=digitalSignature"),
    ):
        Path("extensions").write_text(extensions)
        openssl(f"genpkey -algorithm {QUICK} -out {name}.key -outpubkey {name}.pub")
        fields = f"-subj /CN={name} -days {days} -force_pubkey {name}.pub -extfile extensions"
        openssl(f"x509 -new {issuer} {fields} -out {name}.crt")
    openssl(f"{SIGN} -md sha256 -certfile Middle.crt -outform DER")
    Path("Root.crt").rename("root.crt")
    at = datetime.now(timezone.utc) + timedelta(days_ahead)
    openssl(f"{CHECK} image -attime {at.timestamp():.0f}", refusal=its_refusal)
    done = cli("verify", "root.crt", "image", f"--at={at:%Y-%m-%dT%H:%M:%S}", status=bool(ours))
    assert (ours or "") in done.err
