"""No order of updates lets a revocation lapse, or locks the owner out."""

from datetime import timedelta
from pathlib import Path

import pytest

from boot.vendor import NOON

LATER = NOON + timedelta(hours=1)


def test_an_older_replacement_of_dbx_cannot_undo_a_keks_revocation(vendor):
    vendor.init(db=["signer"])
    kernel = vendor.stage("kernel", "signer")
    delayed = vendor.update("pk", "dbx", replace=True)
    vendor.does("kek", "dbx", images=[kernel], time=LATER)
    assert (vendor.apply(delayed), vendor.refusal(kernel)) == ("stale", "revoked-image")
    vendor.does("pk", "KEK", replace=True)
    assert (vendor.apply(delayed), vendor.refusal(kernel)) == (None, None)


def test_a_kek_falls_with_its_root_through_a_ca_in_db(vendor):
    vendor.certify("kek", vendor.certify("middle", vendor.certify("root")))
    vendor.init(db=["middle"])
    vendor.does("pk", "dbx", "root")
    assert vendor.tries("kek", "db", "signer") == "revoked-signer"


def test_a_signer_that_is_enrolled_anew_needs_no_certificate_in_its_signature(vendor):
    vendor.init(kek=["kek", "heir"])
    vendor.does("kek", "db", vendor.certify("old", "kek", key_of="signer"))
    kernel = vendor.stage("kernel", "signer")
    vendor.does("pk", "dbx", "kek")
    assert vendor.refusal(kernel) == "revoked-signer"
    vendor.does("heir", "db", "signer")
    assert vendor.refusal(kernel) is None


def test_no_kek_becomes_the_pk(vendor):
    assert vendor.init().tries("pk", "PK", "kek") == "not-allowed"


def test_the_last_signature_is_kept_for_a_rollover(vendor, cli):
    vendor.init().path("heir")
    vendor.key("pk").advance(vendor.key("pk").remaining - 1)
    rest = ("heir.crt", "--key", "pk.key", "-o", "last.auth")
    assert "replacing the PK" in cli("boot", "update", "db", *rest, status=3).err
    cli("boot", "update", "pk", *rest)
    assert vendor.apply(Path("last.auth").read_bytes()) is None


@pytest.mark.parametrize("name", ["kernel", "pk.crt", "store/trust.json", "kek.key"])
def test_an_update_replaces_only_an_update(vendor, cli, name):
    vendor.init().stage("kernel")
    call = ("boot", "update", "dbx", "--image", "kernel", "--key", "kek.key", "-o")
    before = Path(name).read_bytes()
    cli(*call, name, status=2)
    assert Path(name).read_bytes() == before
    cli(*call, "twice.auth")
    cli(*call, "twice.auth")


def test_a_missing_stage_is_a_refusal(vendor, cli):
    vendor.init()
    verdict = cli("boot", "verify", "--store", "store", "gone", "--json", status=1).json
    assert (verdict["failed"], verdict["reason"]) == ("gone", "missing")
