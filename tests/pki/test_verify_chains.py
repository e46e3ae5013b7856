"""`merklink verify` with a CA's certificate."""

from datetime import datetime, timedelta
from pathlib import Path

import pytest

CHAIN = "--cert", "leaf.crt", "--cert", "middle.crt"


@pytest.fixture(autouse=True)
def three_ranks(cli):
    for name in "root", "middle", "leaf":
        cli("keygen", name, "--params", "5/1", "--purpose", "files")
    cli("certify", "root.key", "--ca")
    cli("certify", "root.key", "middle.pub", "--ca", "--days", 2)
    cli("certify", "middle.key", "leaf.pub")
    Path("image").write_bytes(b"a kernel")


def test_cms_carries_its_chain_up_to_a_ca_and_to_nothing_else(cli):
    cli("sign", "leaf.key", "image", "--format", "cms", *CHAIN)
    chain = ["CN=leaf", "CN=middle", "CN=root"]
    assert cli("verify", "root.crt", "image", "--json").json["chain"] == chain
    assert cli("verify", "middle.crt", "image", "--json").json["chain"] == chain[:2]
    assert cli("verify", "leaf.pub", "image", "--json").json["chain"] is None
    assert "another signer" in cli("verify", "root.pub", "image", status=1).err
    cli("certify", "root.key", "-o", "no-ca.crt")
    assert "CN=root is not a CA" in cli("verify", "no-ca.crt", "image", status=1).err
    Path("both.crt").write_bytes(Path("no-ca.crt").read_bytes() + Path("root.crt").read_bytes())
    cli("verify", "both.crt", "image", status=1)
    Path("image").write_bytes(b"a back door")
    assert "another message" in cli("verify", "root.crt", "image", status=1).err


@pytest.mark.parametrize("format", ["raw", "cms"])
def test_the_option_gives_the_chain_and_only_its_signer_passes(cli, format):
    cli("sign", "leaf.key", "image", "--format", format)
    assert "by CN=leaf" in cli("verify", "root.crt", "image", *CHAIN).out
    cli("verify", "root.crt", "image", status=1)
    cli("verify", "root.pub", "image", *CHAIN, status=1)
    assert "neither trusted nor" in cli("verify", "root.crt", "image", *CHAIN[:2], status=1).err
    cli("keygen", "stranger", "--params", "5/1")
    cli("sign", "stranger.key", "image", "--format", format, "--force")
    cli("verify", "root.crt", "image", *CHAIN, status=1)
    cli("sign", "root.key", "image", "--format", format, "--force")
    cli("verify", "root.crt", "image", *CHAIN)


def test_dates_count_in_a_chain_but_not_for_the_trusted_key(cli, monkeypatch):
    class NextWeek(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone) + timedelta(7)

    cli("sign", "leaf.key", "image", "--format", "cms", *CHAIN)
    assert "not valid before" in cli("verify", "root.crt", "image", "--at=2020-01-01", status=1).err
    monkeypatch.setattr("merklink._cli.verify.datetime", NextWeek)
    assert "CN=middle expired on" in cli("verify", "root.crt", "image", status=1).err
    cli("verify", "root.crt", "image", "--ignore-dates")
    cli("verify", "root.crt", "image", f"--at={datetime.now() + timedelta(1):%Y-%m-%dT%H:%M:%S}")
    cli("sign", "middle.key", "image", "--format", "cms", "--cert", "middle.crt", "--force")
    cli("verify", "middle.crt", "image")
    cli("verify", "root.crt", "image", status=1)


def test_a_signer_may_use_a_context_though_its_ca_cannot(cli):
    cli("keygen", "other", "--params", "SLH-DSA-SHA2-128f")
    cli("certify", "root.key", "other.pub")
    cli("sign", "other.key", "image", "--context", "aa")
    call = "verify", "root.crt", "image", "--cert", "other.crt"
    assert "by CN=other" in cli(*call, "--context", "aa").out
    cli(*call, "--context", "bb", status=1)
    cli(*call, status=1)
    cli("sign", "root.key", "image", "--force")
    cli(*call, "--context", "aa", status=1)
    cli("verify", "root.crt", "image", "--context", "aa", status=2)


def test_a_certificate_that_is_missing_misplaced_or_idle_is_pointed_out(cli):
    cli("sign", "leaf.key", "image")
    assert "with --cert" in cli("verify", "root.crt", "image", status=1).err
    assert "--cert" not in cli("verify", "root.pub", "image", status=1).err
    backwards = *CHAIN[2:], *CHAIN[:2]
    assert "first --cert" in cli("verify", "root.crt", "image", *backwards, status=1).err
    assert "--cert has no effect" in cli("verify", "leaf.pub", "image", *CHAIN).err
