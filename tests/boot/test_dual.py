"""`boot verify`'s policies, on systemd-boot as sbsign and `boot sign` sign it."""

import sys
from pathlib import Path

import pytest

from boot import efi
from merklink.boot._pe import Image

POLICIES = ("rsa", "hash-based", "either", "both")


@pytest.fixture
def image(cli, rsa, tmp_path):
    """The dual-signed boot.efi, and a store that trusts both of its signers."""
    efi.hash_based_certificate(tmp_path, "pk")
    efi.hash_based_certificate(tmp_path, "hbs")
    cli("boot", "init", "--pk", "pk.crt", "--db", "hbs.crt", "--db", rsa)
    efi.sbsign(rsa, efi.systemd_boot(), "boot.efi")
    cli("boot", "sign", "hbs.key", "boot.efi", "-o", "boot.efi")
    return Image.read(Path("boot.efi"))


@pytest.fixture
def expect(cli):
    def check(content, *reasons):
        """One reason for each policy: that of its refusal, or None."""
        Path("stage.efi").write_bytes(content)
        for policy, reason in zip(POLICIES, reasons, strict=True):
            arguments = ("boot", "verify", "--policy", policy, "--json", "stage.efi")
            assert cli(*arguments, status=1 if reason else 0).json["reason"] == reason, policy

    return check


def test_both_means_one_of_each(image, expect):
    rsa, hbs = image.entries
    expect(image.with_entries((rsa, hbs)), None, None, None, None)
    expect(image.with_entries((hbs, rsa)), None, None, None, None)
    for count in (1, 2):
        expect(image.with_entries((rsa,) * count), None, "unsigned", None, "unsigned")
        expect(image.with_entries((hbs,) * count), "unsigned", None, None, "unsigned")
    expect(image.with_entries(()), *["unsigned"] * 4)


def test_both_means_that_each_is_valid_and_trusted(image, expect, cli, tmp_path):
    rsa, hbs = image.entries
    bad, unknown = "bad-signature", "unknown-signer"
    forged_rsa, forged_hbs = (entry[:-1] + bytes([entry[-1] ^ 1]) for entry in image.entries)
    expect(image.with_entries((forged_rsa, hbs)), bad, None, None, bad)
    expect(image.with_entries((rsa, forged_hbs)), None, bad, None, bad)

    efi.hash_based_certificate(tmp_path, "stranger")
    Path("rsa.efi").write_bytes(image.with_entries((rsa,)))
    cli("boot", "sign", "stranger.key", "rsa.efi")
    expect(Path("rsa.efi.signed").read_bytes(), None, unknown, None, unknown)


def test_no_policy_takes_a_changed_image(image, expect):
    content = image.with_entries(image.entries)
    expect(content + bytes(8), *["malformed"] * 4)
    content[5000] ^= 1
    expect(content, *["bad-signature"] * 4)


def test_only_rsa_needs_cryptography(image, cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "cryptography", None)
    cli("boot", "sign", "hbs.key", "boot.efi")
    cli("boot", "verify", "boot.efi.signed")
    refusal = cli("boot", "verify", "--policy", "both", "boot.efi", status=2)
    assert "needs the package cryptography" in refusal.err
