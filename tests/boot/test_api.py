"""What `merklink.boot` does beyond the commands, which are built on it."""

from pathlib import Path

import pytest

from boot.efi import hash_based_certificate, small_image
from merklink import InvalidInput, InvalidSignature, KeyRefused, PrivateKey
from merklink.boot import Change, StageRefused, TrustStore, sign_stage


@pytest.fixture
def store(cli):
    for name in "pk", "signer":
        hash_based_certificate(Path(), name, "5/1")
    Path("kernel").write_bytes(b"a kernel")
    return TrustStore.create(pk="pk.crt", db=Path("signer.crt"))


def test_it_shares_the_default_store_and_its_files_with_the_commands(cli, store):
    Path("loader").write_bytes(small_image())
    with PrivateKey.open("signer.key") as key:
        loader = sign_stage(key, "loader", certificate="signer.crt")
    assert (loader.path, loader.index) == (Path("loader.signed"), 1)
    cli("boot", "verify", loader.path)
    with pytest.raises(StageRefused, match="stage 2, kernel") as refusal:
        store.verify(iter([loader.path, "kernel"]))
    assert [each.reason for each in refusal.value.verdicts] == [None, "unsigned"]
    assert refusal.value.reason == "unsigned"

    with PrivateKey.open("pk.key") as key:
        update = Change("db", images="kernel").sign(key)
    applied = TrustStore().apply(bytearray(update))
    assert (applied.variable, applied.signer, applied.version) == ("db", "CN=pk", 2)
    assert store.verify("kernel")[0].explanation == "its hash is in db"
    assert [each.subject for each in store.contents().variables["db"]] == ["CN=signer", None]
    with pytest.raises(InvalidSignature) as replay:
        store.apply(update)
    assert replay.value.reason == "replayed"


def test_a_wrong_call_is_never_a_pass(store):
    for call in (
        lambda: store.verify([]),
        lambda: store.verify("kernel", policy="none"),
        lambda: TrustStore("nowhere").verify("kernel"),
        lambda: TrustStore.create(pk="signer.crt"),
        lambda: Change("dby", "signer.crt"),
        lambda: Change("db"),
    ):
        with pytest.raises(InvalidInput):
            call()


def test_a_key_for_files_signs_nothing_here(cli, store):
    cli("keygen", "files", "--params", "5/1", "--purpose", "files")
    cli("certify", "files.key")
    with PrivateKey.open("files.key") as key:
        with pytest.raises(KeyRefused, match="purpose"):
            sign_stage(key, "kernel", certificate="files.crt")
        with pytest.raises(KeyRefused, match="purpose"):
            Change("db", "signer.crt").sign(key)
        assert key.remaining == 31 and not Path("kernel.p7s").exists()
