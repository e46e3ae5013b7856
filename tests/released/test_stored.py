"""What a release stored opens whole in every later one. The keys here are throwaways."""

import shutil
from pathlib import Path

import pytest

from merklink import PublicKey
from merklink._demo.link import listening
from merklink._keys.keyfile import KeyFile
from merklink.attest import Device, Verifier, modelled_sram
from merklink.link import Link, Simulator


@pytest.fixture(autouse=True)
def first_formats(own_state_folder, tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parent / "stored/1", tmp_path, symlinks=True, dirs_exist_ok=True)
    for key in tmp_path.glob("*.key"):
        key.chmod(0o600)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


def test_a_key_goes_on_from_its_index_with_its_cache(cli):
    assert cli("verify", "alice.pub", "letter", "--json").json["index"] == 32
    signed = cli("sign", "alice.key", "letter", "--json")
    assert (signed.json["signatures"][0]["index"], signed.err) == (39, "")
    cli("verify", "alice.pub", "letter")


@pytest.mark.parametrize(("key", "index"), [("alice", 39), ("slh", None)])
def test_a_key_takes_a_passphrase_and_goes_on(cli, quick_scrypt, key, index):
    secret = KeyFile(Path("alice.key")).secret.seed
    Path("passphrase").write_text("correct horse")
    cli("passphrase", f"{key}.key", "--new-passphrase-file", "passphrase")
    assert secret not in Path(f"{key}.key").read_bytes()
    cli("sign", f"{key}.key", "letter", "--force", status=3)
    signed = cli(
        "sign", f"{key}.key", "letter", "--force", "--passphrase-file=passphrase", "--json"
    )
    assert (signed.json["signatures"][0]["index"], signed.err) == (index, "")
    cli("verify", f"{key}.pub", "letter")


def test_what_a_key_signed_before_it_had_a_log_is_unknown(cli):
    (unknown,) = cli("log", "alice.key", "--json").json["unknown"]
    assert (unknown["first"], unknown["last"]) == (0, 38)


def test_the_marks_still_refuse_a_stale_copy(cli):
    assert "advance" in cli("sign", "stale.key", "letter", status=3).err


def test_an_slh_dsa_key_signs(cli):
    cli("sign", "slh.key", "letter", "--force")  # over the LMS key's signature
    cli("verify", "slh.pub", "letter")


@pytest.mark.parametrize(("state", "duplicate"), [(None, True), ("another", False)])
def test_a_message_verifies_and_its_listener_remembers_it(state, duplicate):
    with (
        Simulator() as bridges,
        Link(bridges.a, state="sender") as a,
        Link(bridges.b, trust=[PublicKey.open("alice.pub")], state=state) as b,
        listening(b),
    ):
        assert a.send_signed(Path("message.cose").read_bytes()).duplicate == duplicate


def test_a_device_keeps_its_image_and_its_floor(cli):
    assert cli("update", "install", "7.suit", "--json").json["status"] == "already-installed"
    assert cli("update", "install", "6.suit", "--json", status=1).json["reason"] == "old-sequence"


def test_a_devices_records_move_to_the_present_format(cli):
    cli("update", "create", "--key", "alice.key", "--sequence", 8, "letter", "-o", "8.suit")
    before = cli("update", "status", "--json").json
    cli("update", "init", "--force", "--trust", "alice.pub")
    cli("update", "install", "7.suit")
    assert cli("update", "status", "--json").json == before
    cli("update", "install", "8.suit")
    for name in "device", "state":
        assert '"format": 3' in Path(f"state/merklink/device/{name}.json").read_text()


def test_a_device_changes_its_key_and_keeps_its_floor(cli):
    cli("keygen", "heir", "--params", "5/2")
    create = "update", "create", "letter", "-o", "new.suit", "--key"
    cli(*create, "alice.key", "--sequence", 8, "--next-trust", "heir.pub")
    cli("update", "install", "new.suit")
    for key, sequence, reason in ("alice.key", 9, "unknown-key"), ("heir.key", 7, "old-sequence"):
        cli(*create, key, "--sequence", sequence)
        assert cli("update", "install", "new.suit", "--json", status=1).json["reason"] == reason


@pytest.mark.parametrize(("version", "floor"), [(2, 2**64 - 1), (3, 2)])
def test_a_device_of_a_later_format_opens_and_goes_on_with_a_new_key(cli, version, floor):
    shutil.copytree(Path(__file__).parent / f"stored/{version}/device", "board", symlinks=True)
    board = "--device", "board"
    assert f'"format": {version}' in Path("board/state.json").read_text()
    status = cli("update", "status", *board, "--json")
    assert (status.json["floor"], status.err) == (floor, "")
    cli("keygen", "heir", "--params", "5/2")
    cli("update", "init", *board, "--force", "--trust", "heir.pub")
    cli("update", "create", "letter", "-o", "3.suit", "--key", "heir.key", "--sequence", 3)
    cli("update", "install", *board, "3.suit")


def test_a_device_keeps_its_floor_without_its_link(cli):
    Path("state/merklink/device/current").unlink()
    assert cli("update", "install", "6.suit", "--json", status=1).json["reason"] == "old-sequence"
    assert cli("update", "install", "7.suit", "--json").json["status"] == "installed"


def test_attestation_goes_on_from_its_index():
    with Verifier("verifier.key") as verifier:
        certificate = Path("pump/certificate.cose").read_bytes()
        assert verifier.enrol(certificate, PublicKey.open("alice.pub")).index == 1
        verdict = verifier.challenge("pump", Device("pump", modelled_sram(1)).answer)
    assert (verdict.outcome, verdict.index) == ("trusted", 1)


def test_a_trust_store_boots_and_remembers_its_updates(cli):
    cli("boot", "verify", "kernel")
    assert cli("boot", "apply", "enrol.auth", "--json", status=1).json["reason"] == "replayed"
