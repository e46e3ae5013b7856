"""The trust store's commands."""

import shutil
from pathlib import Path

import pytest

from boot.efi import run, small_image
from merklink import PrivateKey


def test_a_store_from_its_first_keys_to_a_rollover_and_an_export(cli):
    Path("loader.efi").write_bytes(small_image())
    for name in "pk", "kek", "signer", "pk2":
        cli("keygen", name, "--params", "5/4")
        cli("certify", f"{name}.key")
    for command, status in [
        ("init --pk pk.crt --kek kek.crt", 0),
        ("update db signer.crt --key kek.key -o enrol.auth", 0),
        ("apply enrol.auth", 0),
        ("sign signer.key loader.efi -o signed.efi", 0),
        ("verify signed.efi", 0),
        ("update dbx signer.crt --key kek.key -o signer.auth", 0),
        ("apply signer.auth", 0),
        ("verify signed.efi", 1),
        ("update dbx kek.crt --key pk.key -o late.auth", 0),
        ("update PK pk2.crt --key pk.key -o rollover.auth", 0),
        ("apply rollover.auth", 0),
        ("apply late.auth", 1),
        ("export lists", 0),
    ]:
        cli("boot", *command.split(), status=status)
    shown = cli("boot", "show", "--json").json
    assert [each["subject"] for each in shown["PK"]] == ["CN=pk2"]
    assert [(each["subject"], each["revoked"]) for each in shown["db"]] == [("CN=signer", True)]
    assert Path("lists/db.esl").read_bytes() == b""
    cli("boot", "init", "--store", "copy", "--pk", "lists/PK.esl", "--db", "lists/db.esl")


def test_the_first_failure_is_named(vendor, cli):
    vendor.init(db=["signer"])
    stages = [vendor.stage("loader", "signer"), vendor.stage("a\x1b.bit"), vendor.stage("kernel")]
    cli("boot", "sign", "signer.key", stages[1])
    vendor.stage("a\x1b.hwh")
    done = cli("boot", "verify", *stages, "--store", "store", "--json", status=1)
    assert (done.json["failed"], done.json["reason"]) == ("a\x1b.bit", "unsigned")
    assert [each["file"] for each in done.json["files"]] == ["loader", "a\x1b.hwh"]
    assert r"stage 2, a\x1b.bit, is refused: a\x1b.hwh: it was not signed" in done.err


def test_it_says_what_changed_and_then_who_signed(vendor, cli):
    vendor.init(db=["signer"]).stage("kernel", "signer")
    assert "The boot chain passed" in cli("boot", "verify", "kernel", "--store", "store").out
    made = cli(
        *["boot", "update", "dbx", "signer.crt", "--image", "kernel", "--key", "kek.key", "-o", "u"]
    )
    assert "adds CN=signer and the hash of a stage to dbx" in made.out
    assert cli("boot", "apply", "u", "--store", "store").out.startswith(
        "Added CN=signer and the hash of a stage to dbx. The update was signed by CN=kek,"
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-newkey ec -pkeyopt ec_paramgen_curve:P-256", "ECDSA"),
        ("-newkey rsa:1024", "1024 bits"),
        ("-newkey rsa:2048 -addext 1.2.3.4=critical,DER:0500", "critical"),
        ("-newkey rsa:2048 -addext keyUsage=critical,keyEncipherment", "usage"),
    ],
)
def test_enrolling_what_can_vouch_for_nothing_says_so(vendor, cli, options, cause):
    run(*f"openssl req -x509 -nodes -subj /CN=odd -keyout o -out odd.crt {options}".split())
    vendor.path("pk")
    for call in (
        "init --pk pk.crt --db odd.crt",
        "update db odd.crt --key pk.key -o u",
        "apply u",
    ):
        warning = cli("boot", *call.split()).err
        assert "CN=odd in db will not let any stage boot" in warning and cause in warning


def test_debians_ca_can_vouch(vendor, cli, vectors):
    ca = vectors / "reported/debian-ca.cer"
    assert not cli("boot", "init", "--pk", vendor.path("pk"), "--db", ca).err


def test_a_wrong_call_costs_nothing(vendor, cli, rsa):
    vendor.init().close()
    shutil.copy(rsa, "rsa.crt")
    for arguments, cause in {
        "update dbx kek.key -o u": "private key",
        "update PK pk.crt kek.crt -o u": "one certificate",
        "update KEK rsa.crt -o u": "KEK takes LMS",
        "update KEK --image store/trust.json -o u": "cannot hold sha256",
        "update dbx store/trust.json -o u": "--image",
        "update db -o u": "Give a FILE",
        "update db kek.crt -o kek.key": "never overwritten",
        "update db kek.crt -o nowhere/u": "No such file",
    }.items():
        assert cause in cli("boot", *arguments.split(), "--key", "pk.key", status=2).err
    with PrivateKey.open("pk.key") as key:
        assert key.index == 1  # its certificate
    assert "already" in cli("boot", "init", "--pk", "kek.crt", "--store", "store", status=2).err
    assert "not a signed update" in cli("boot", "apply", "pk.crt", "--store", "store", status=2).err
    assert "boot init" in cli("boot", "show", status=2).err


def test_the_demo(cli):
    steps = cli("demo", "boot", "--engine", "cpu", "--json").json["steps"]
    got = {step["name"]: step["got"] for step in steps}
    assert (got["good boot"], got["rolled-over key"]) == ("boots", "retired-key")
    assert got["changed kernel"] == "kernel: bad-signature"
    assert got["revoked signer"] == "loader.bin: revoked-signer"
