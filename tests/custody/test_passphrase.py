import hashlib
import os
import struct
import subprocess
import sys
from pathlib import Path

import pexpect
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from keys.support import hash_sigs_prv, run_sql
from merklink import InvalidInput, KeyRefused, PrivateKey
from merklink._keys import journal, sealing
from merklink._keys.formats import encrypted_pkcs8
from merklink._keys.keyfile import KeyFile

SEED, IDENTIFIER = bytes(range(100, 132)), bytes(16)
FROM_SEED = "--seed", SEED.hex(), "--id", IDENTIFIER.hex()
SECRET = "--passphrase-file", "secret"
KINDS = "5/2,5/2", "XMSS-SHA2_10_256", "SLH-DSA-SHA2-128f", "ML-DSA-44"
REAL_COST, PKCS8_COST = sealing.COST, encrypted_pkcs8.COST


@pytest.mark.parametrize("params", KINDS)
def test_a_locked_key_signs_only_with_its_passphrase(cli, params):
    cli("keygen", "k", "--params", params, *SECRET)
    assert cli("sign", "k.key", "note", "--json", status=3).json["reason"] == "locked"
    wrong = cli("sign", "k.key", "note", "--passphrase-file", "other", "--json", status=3)
    assert wrong.json["reason"] == "wrong-passphrase" and "battery" not in wrong.err
    signed = cli("sign", "k.key", "note", *SECRET, "--json")
    assert signed.json["signatures"][0]["index"] in (0, None) and not signed.err
    cli("verify", "k.pub", "note")


@pytest.mark.parametrize("params", KINDS[::3])
def test_adding_changing_and_removing(cli, params):
    cli("keygen", "k", "--params", params)
    assert "Added" in cli("passphrase", "k.key", "--new-passphrase-file", "secret").out
    assert "Changed" in cli("passphrase", "k.key", *SECRET, "--new-passphrase-file", "other").out
    cli("sign", "k.key", "note", *SECRET, status=3)
    cli("passphrase", "k.key", *SECRET, "--remove", status=3)
    cli("passphrase", "k.key", "--passphrase-file", "other", "--remove")
    assert "has no effect" in cli("sign", "k.key", "note", *SECRET).err
    cli("verify", "k.pub", "note")
    assert Path("k.key").stat().st_mode & 0o777 == 0o600


def secrets_of_the_seed():
    """The top tree's, and its first children's."""
    derived = (IDENTIFIER + struct.pack(">IHB", q, 0xFFFE, 0xFF) + SEED for q in range(3))
    return [SEED, SEED.hex().encode(), *(hashlib.sha256(each).digest() for each in derived)]


@pytest.mark.parametrize("from_the_start", [True, False])
def test_no_file_holds_a_seed(cli, from_the_start):
    cli("keygen", "k", "--params", "5/2,5/2", *FROM_SEED, *SECRET * from_the_start)
    cli("advance", "k.key", 31, *SECRET)
    cli("sign", "k.key", "note", "other", *SECRET)
    assert (SEED in Path("k.key").read_bytes()) != from_the_start
    cli("passphrase", "k.key", *SECRET, "--new-passphrase-file", "secret")
    cli("split", "k.key", "spare", *SECRET)
    cli("sign", "spare.key", "note", status=3)
    cli("sign", "spare.key", "note", *SECRET)
    for path in [*Path().iterdir(), *Path(os.environ["XDG_STATE_HOME"]).rglob("*.*")]:
        assert not any(each in path.read_bytes() for each in secrets_of_the_seed()), path


def test_the_space_of_the_journal_is_overwritten(cli, monkeypatch):
    cli("keygen", "k", "--params", "5/2", *FROM_SEED)
    erased, seen = journal.erased, []

    def spy(path):
        seen.append(journal.beside(path).open("rb", buffering=0))
        return erased(path)

    monkeypatch.setattr(journal, "erased", spy)
    cli("passphrase", "k.key", "--new-passphrase-file", "secret")
    with seen[0] as file:
        assert set(file.read()) == {0}


def test_the_space_of_a_stateless_file_is_overwritten(cli):
    cli("keygen", "k", "--params", "ML-DSA-44")
    Path("link").symlink_to("k.key")
    with Path("k.key").open("rb") as old:
        cli("passphrase", "link", "--new-passphrase-file", "secret")
        assert set(old.read()) == {0}
    assert Path("link").is_symlink() and "ENCRYPTED" in Path("k.key").read_text()


def test_a_stateless_file_loses_nothing_and_leaves_no_plain_twin(cli):
    cli("keygen", "k", "--params", "ML-DSA-44")
    os.link("k.key", "twin")
    assert "hard link" in cli("passphrase", "k.key", "--new-passphrase-file=secret", status=2).err
    Path("both").write_bytes(Path("k.key").read_bytes() + Path("k.pub").read_bytes())
    assert "more than" in cli("passphrase", "both", "--new-passphrase-file=secret", status=2).err
    Path("twin").unlink()
    with PrivateKey.open("k.key") as key:
        Path("both").replace("k.key")
        with pytest.raises(InvalidInput, match="has changed"):
            key.change_passphrase("x")


def test_the_stored_seed_is_as_the_manual_says(cli, monkeypatch):
    monkeypatch.setattr("merklink._keys.sealing.COST", REAL_COST)
    cli("keygen", "k", "--params", "5/1", *FROM_SEED, *SECRET)
    ((description, stored),) = run_sql("k.key", "SELECT body, seed FROM secret")
    magic, n, r, p, salt, nonce = struct.unpack(">23s3I16s12s", header := stored[:63])
    assert magic == b"merklink sealed seed 1\0" and 128 * n * r == 128 << 20
    key = hashlib.scrypt(b"correct horse", salt=salt, n=n, r=r, p=p, maxmem=1 << 28, dklen=32)
    assert AESGCM(key).decrypt(nonce, stored[63:-8], header + description) == SEED


def test_damage_is_not_called_a_wrong_passphrase(cli):
    cli("keygen", "k", "--params", "5/1", "--purpose", "files", *SECRET)
    whole, stored = Path("k.key").read_bytes(), run_sql("k.key", "SELECT seed FROM secret")[0][0]
    for at in [
        whole.index(b"files"),
        *range(whole.index(stored), whole.index(stored) + len(stored), 7),
    ]:
        Path("k.key").write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        assert cli("sign", "k.key", "note", *SECRET, "--json", status=3).json["reason"] == "damaged"


def test_info_and_log_need_no_passphrase_but_export_does(cli):
    cli("keygen", "k", "--params", "5/1", "--purpose", "files", *SECRET)
    cli("sign", "k.key", "note", *SECRET)
    unchecked, checked = (cli("info", "k.key", *each, "--json").json for each in ((), SECRET))
    assert "without the passphrase" in unchecked.pop("note") and unchecked == checked
    assert (checked["locked"], checked["purpose"], checked["index"]) == (True, "files", 1)
    assert len(cli("log", "k.key", "--json").json["entries"]) == 1
    cli("export", "k.key", status=3)
    assert cli("export", "k.key", *SECRET).out == cli("export", "k.pub").out


def test_a_handle_goes_on_when_the_passphrase_changes(key_path):
    with PrivateKey.open(key_path) as signer, PrivateKey.open(key_path) as owner:
        owner.change_passphrase("new")
        signer.sign(b"")
        with signer.split("spare.key") as spare:
            assert spare.has_passphrase
    assert PrivateKey.open("spare.key", passphrase=b"new").index > 0


def test_a_handle_from_before_the_passphrase_outlives_another_signers_crash(key_path):
    with PrivateKey.open(key_path) as signer, PrivateKey.open(key_path) as owner:
        owner.change_passphrase("new")
        journal.beside(key_path).write_bytes(bytes(512))
        signer.public_key().verify(signer.sign(b""), b"")


def test_a_terminal_in_another_encoding_is_explained(cli, key_path, monkeypatch):
    monkeypatch.setattr("merklink._cli.passphrases._has_terminal", lambda: True)
    monkeypatch.setattr("getpass.getpass", lambda _prompt: b"caf\xe9".decode())
    assert "locale" in cli("passphrase", key_path, status=2).err


def test_nobody_waits_while_a_passphrase_is_typed(cli):
    cli("keygen", "k", "--params", "5/1", *SECRET)

    def ask(name):
        command = [sys.executable, "-m", "merklink", "sign", name, "note", *SECRET]
        subprocess.run(command, check=True, timeout=100)
        return "correct horse"

    assert PrivateKey.open("k.key", passphrase=ask).index == 1


def interrupt_keygen(monkeypatch, **settings):
    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("merklink._keys.draft._WORTH_KEEPING_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        PrivateKey.generate("k.key", "5/2", progress=stop, **settings)


def test_a_locked_draft_is_kept_for_its_passphrase(cli, monkeypatch):
    interrupt_keygen(monkeypatch, passphrase="correct horse")
    draft = Path("k.key.partial").read_bytes()
    for other in (), ("--passphrase-file", "other"):
        assert "another passphrase" in cli("keygen", "k", "--params=5/2", *other, status=3).err
        assert Path("k.key.partial").read_bytes() == draft
    assert "resuming" in cli("keygen", "k", "--params=5/2", *SECRET).err


def test_a_plain_draft_is_locked_when_it_resumes(cli, monkeypatch):
    interrupt_keygen(monkeypatch)
    seed = KeyFile(Path("k.key.partial")).secret.seed
    assert "resuming" in cli("keygen", "k", "--params=5/2", *SECRET).err
    assert seed not in Path("k.key").read_bytes()


def test_import_locks_and_binds(cli):
    cli("keygen", "twin", "--params", "5/2,5/2", *FROM_SEED)
    Path("twin.pub").rename("old.pub")
    Path("old.prv").write_bytes(hash_sigs_prv(40, SEED, IDENTIFIER))
    cli("import", "old.prv", "--no-signature", "--purpose", "files", *SECRET)
    assert SEED not in Path("old.key").read_bytes()
    assert "index 40" in cli("sign", "old.key", "note", *SECRET).out


@pytest.mark.parametrize(
    "content",
    [
        "caf\u00e9 x".encode(),
        "cafe\u0301 x\r\n".encode(),
        "\ncaf\u00e9 x\n\n".encode("utf-8-sig"),
        "caf\u00e9 x\r\n".encode("utf-16"),
    ],
)
def test_a_passphrase_file_as_editors_save_it(cli, content):
    PrivateKey.generate("k.key", "5/1", passphrase="caf\u00e9 x").close()
    Path("secret").write_bytes(content)
    cli("sign", "k.key", "note", *SECRET)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\n", "is empty"),
        (b"one\ntwo\n", "has 2 lines"),
        (b"caf\xe9 x", "UTF-8"),
        (b"x" * 1025, "at most 1,024"),
        (b"x" * 100_000, "too long"),
    ],
)
def test_an_unclear_passphrase_file_makes_no_key(cli, content, cause):
    Path("secret").write_bytes(content)
    assert cause in cli("keygen", "k", "--params", "5/1", *SECRET, status=2).err
    assert not list(Path().glob("k.*"))


def test_a_stray_space_is_pointed_out(cli):
    cli("keygen", "k", "--params", "5/1", *SECRET)
    Path("secret").write_text("correct horse \n")
    assert "the space" in cli("sign", "k.key", "note", *SECRET, status=3).err


def test_without_a_terminal_keygen_names_the_file_option(cli):
    assert "--passphrase-file" in cli("keygen", "k", "--passphrase", status=2).err


def test_at_a_terminal_it_asks_and_shows_nothing(cli):
    def typing(arguments, *answers):
        shell = pexpect.spawn(sys.executable, ["-m", "merklink", *arguments.split()], timeout=100)
        for answer in answers:
            shell.expect("(key|again): ")
            shell.sendline(answer)
        shown = shell.read().decode()
        shell.close()
        assert "horse" not in shown
        return shell.exitstatus

    assert typing("keygen k --params 5/1 --passphrase", "correct horse", "correct hose") == 2
    assert not list(Path().glob("k.*"))
    assert typing("keygen k --params 5/1 --passphrase", "correct horse", "correct horse") == 0
    assert typing("sign k.key note", "correct horse") == 0


def test_another_library_reads_ours_and_we_read_its(cli, monkeypatch):
    monkeypatch.setattr(encrypted_pkcs8, "COST", PKCS8_COST)
    cli("keygen", "k", "--params", "ML-DSA-44", "--purpose", "files", *SECRET)
    theirs = serialization.load_pem_private_key(Path("k.key").read_bytes(), b"correct horse")
    for encoding in serialization.Encoding.PEM, serialization.Encoding.DER:
        locking = serialization.BestAvailableEncryption(b"battery")
        encoded = theirs.private_bytes(encoding, serialization.PrivateFormat.PKCS8, locking)
        Path("theirs.key").write_bytes(encoded)
        cli("sign", "theirs.key", "note", "--passphrase-file", "other", "--force")
        cli("verify", "k.pub", "note")
    assert 128 * PKCS8_COST.r * (PKCS8_COST.n + 2 + PKCS8_COST.p) <= 32 << 20  # OpenSSL's limit


def test_a_file_cannot_ask_for_endless_scrypt(monkeypatch):
    monkeypatch.setattr(encrypted_pkcs8, "COST", PKCS8_COST._replace(p=1 << 20))
    with monkeypatch.context() as patch:
        patch.setattr(encrypted_pkcs8, "scrypt", lambda *_: bytes(32))
        PrivateKey.generate("k.key", "ML-DSA-44", passphrase="x").close()
    with pytest.raises(InvalidInput, match="GiB of scrypt"):
        PrivateKey.open("k.key", passphrase="x")


def test_an_empty_passphrase_is_refused(key_path):
    with PrivateKey.open(key_path) as key, pytest.raises(InvalidInput, match="empty"):
        key.change_passphrase("")
    with pytest.raises(KeyRefused, match="locked"):
        PrivateKey.generate("k.key", "5/1", passphrase="x").close()
        PrivateKey.open("k.key")


@pytest.mark.parametrize("params", KINDS[::2])
def test_only_a_passphrase_needs_cryptography(cli, monkeypatch, params):
    cli("keygen", "locked", "--params", params, *SECRET)
    for module in [name for name in sys.modules if name.startswith("cryptography")]:
        monkeypatch.setitem(sys.modules, module, None)
    for call in f"keygen k --params {params}", "sign locked.key note":
        assert "needs the package cryptography" in cli(*call.split(), *SECRET, status=2).err
    cli("keygen", "k", "--params", params)
    cli("sign", "k.key", "note")
