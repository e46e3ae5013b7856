"""One rule for what an output may replace."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

from keys.support import hash_sigs_prv, other_peoples_keys
from merklink._core.lms_params import ALL_HASHES
from merklink._storage.files import state_dir

# Each command, where it writes, and whether its output belongs to one key.
WRITERS = [
    ("sign {}.key firmware", "firmware.sig", True),
    ("sign {}.key firmware --format cms", "firmware.p7s", True),
    ("export {}.pub -o out", "out", True),
    ("export {}.key --format der -o out", "out", True),
    ("export {}.key --format raw -o out", "out", True),
    ("export {}.key --format cose -o out", "out", True),
    ("certify {}.key -o out", "out", True),
    ("boot sign {}.key loader.efi -o out", "out", True),
    ("update create firmware --key {}.key --sequence 1 -o out", "out", False),
    ("boot update db bob.crt --key {}.key -o out", "out", False),
    ("boot export . --store trust", "PK.esl", False),
]


@pytest.mark.parametrize(("call", "name", "is_of_one_key"), WRITERS)
def test_an_output_replaces_only_its_own_kind(cli, workshop, snapshot, call, name, is_of_one_key):
    out, as_alice = Path(name), call.format("alice").split()
    out.touch()  # as mktemp leaves it
    cli(*as_alice)
    cli(*as_alice)
    cli(*call.format("bob").split(), status=2 * is_of_one_key)
    for other in "bob.pub", "bob.crt", "firmware", "loader.efi":
        out.write_bytes(Path(other).read_bytes())
        before = snapshot()
        assert "give --force" in cli(*as_alice, status=2).err
        assert snapshot() == before  # so no index is spent either
    cli(*as_alice, "--force")
    assert out.read_bytes() != before[out]


@pytest.mark.parametrize(("call", "name"), [writer[:2] for writer in WRITERS])
def test_no_force_replaces_a_private_key_or_a_store(cli, workshop, snapshot, call, name):
    Path("old").write_bytes(hash_sigs_prv(1, bytes(range(32)), bytes(16)))
    Path("tls").write_bytes(other_peoples_keys()["SEC 1 in DER"])
    stores = "fleet.devices", "device/device.json", "trust/trust.json", "pump/helper.bin"
    for precious in "bob.key", "old", "tls", *stores, next(state_dir().glob("marks/*.marks")):
        Path(name).unlink(missing_ok=True)
        Path(name).symlink_to(precious)
        before = snapshot()
        assert "never overwritten" in cli(*call.format("alice").split(), "--force", status=2).err
        assert snapshot() == before


@pytest.mark.parametrize(
    "call",
    [
        *(call.format("alice").removesuffix("out") for call, name, _ in WRITERS if name == "out"),
        "sign alice.key firmware -o",
        "verify alice.pub firmware -o",
        "sim --capture",
        "agent alice.key --socket",
        "keygen --params 5/1",
        "split alice.key",
    ],
)
def test_a_name_that_means_a_folder_never_becomes_a_file(cli, workshop, snapshot, call):
    before = snapshot()
    for folder in "missing/", "missing/.", "..", "":
        assert "must end in a file name" in cli(*call.split(), folder, status=2).err
    assert snapshot() == before


def test_keygen_spares_another_keys_pub(cli):
    Path("k.pub").write_text("someone else's")
    refusal = cli("keygen", "k", "--params", "5/1", "--json", status=2)
    assert refusal.json["reason"] == "output-exists" and not Path("k.key").exists()
    cli("keygen", "k", "--params", "5/1", "--force")
    assert cli("export", "k.pub").out == cli("export", "k.key").out


def test_a_certificate_is_more_than_its_public_key(cli, workshop):
    cli("export", "alice.pub", "-o", "alice.crt", status=2)


@pytest.mark.parametrize(
    "shape",
    [
        *(f"--params 5/2 --hash {name}" for name in ALL_HASHES),
        "--params SLH-DSA-SHA2-128f",
        "--params SLH-DSA-SHAKE-192f",
    ],
)
def test_every_scheme_knows_its_own_signatures(cli, shape):
    for name in "ours", "theirs":
        cli("keygen", name, *shape.split(), "--experimental")
    for version in "1", "2":
        Path("note").write_text(version)
        cli("sign", "ours.key", "note", "--experimental")
    cli("sign", "theirs.key", "note", "--experimental", status=2)
    cli("verify", "ours.pub", "note", "--experimental")


def test_both_halves_of_a_split_are_one_key(cli, key_path):
    Path("note").touch()
    cli("split", "alice.key", "spare")
    cli("sign", "spare.key", "note")
    assert cli("sign", "alice.key", "note", "--json").json["signatures"][0]["index"] == 0


KILLED_AS_IT_SIGNS = """
import os, signal, sys
from merklink import _cli
from merklink._keys.private import StatefulPrivateKey
StatefulPrivateKey._sign_for = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
if sys.argv[1] == "FAT":
    os.O_TMPFILE = os.O_DIRECTORY
_cli.run(sys.argv[2:])
"""


@pytest.mark.parametrize("file_system", ["ext4", "FAT"])
def test_a_killed_command_leaves_no_hidden_file_for_ever(cli, key_path, file_system):
    Path("image").write_bytes(bytes(100_000))
    create = ["update", "create", "image", "--key", "alice.key", "--sequence", "1", "-o", "out"]
    killed = subprocess.run([sys.executable, "-c", KILLED_AS_IT_SIGNS, file_system, *create])
    assert killed.returncode == -signal.SIGKILL
    assert file_system != "FAT" or list(Path().glob(".*"))
    subprocess.run([sys.executable, "-m", "merklink", *create], check=True)
    assert sorted(map(str, Path().iterdir())) == ["alice.key", "image", "out"]
