import hashlib
import io
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

from merklink import PrivateKey


def sha256(data):
    return hashlib.sha256(data).hexdigest()


@pytest.fixture
def log(cli):
    return lambda key="alice.key", *more: cli("log", key, *more, "--json").json


def ends(ranges):
    return [(each["first"], each["last"]) for each in ranges]


def test_each_form_is_listed_with_the_hash_of_the_users_file(cli, key_path, log):
    for format in "raw", "cms", "message":
        cli("sign", key_path, "note", "--format", format)
    cli("update", "create", "--key", key_path, "--sequence", 7, "note", "-o", "7.suit")
    entries = log()["entries"]
    assert [(each["index"], each["purpose"], each["sequence"]) for each in entries] == [
        (0, "files", None),
        (1, "files", None),
        (2, "link", None),
        (3, "update", 7),
    ]
    assert {(each["name"], each["sha256"]) for each in entries} == {("note", sha256(b"hello"))}
    assert len({each["signed_sha256"] for each in entries}) == 4
    assert log("alice.key", "--last", 1)["entries"] == entries[-1:]
    assert sha256(b"hello") in cli("log", key_path).out


@pytest.mark.parametrize("params", ["5/1", "SLH-DSA-SHA2-128f", "ML-DSA-44"])
def test_the_hash_is_of_the_bytes_that_were_signed(log, params):
    data = random.Random(1).randbytes(5 << 20)
    Path("big").write_bytes(data)
    with (
        PrivateKey.generate("k.key", params) as key,
        Path("big").open("rb") as file,
        subprocess.Popen(["cat", "big"], stdout=subprocess.PIPE) as cat,
    ):
        file.seek(3)
        for message in data, bytearray(data), io.BytesIO(data), cat.stdout, file:
            key.sign(message)
    entries = log("k.key")["entries"]
    assert [each["sha256"] for each in entries] == [sha256(data)] * 4 + [sha256(data[3:])]
    assert [each["name"] for each in entries] == ["", "", "", "", "big"]


def test_skipped_indexes_are_shown_and_those_given_back_are_not(cli, key_path, log):
    cli("advance", key_path, 3)
    with PrivateKey.open(key_path) as first, PrivateKey.open(key_path) as second:
        first.reserve(4)
        first.sign(b"")
        second.reserve(5)
        second.sign(b"")
        assert ends(log()["unknown"]) == [(4, 6), (8, 11)]
    found = log()
    assert [each["index"] for each in found["entries"]] == [3, 7]
    assert (ends(found["skipped"]), found["unknown"]) == ([(0, 2), (4, 6)], [])
    assert "Indexes 0 to 2: skipped" in cli("log", key_path).out


def test_after_a_crash_an_index_is_never_shown_as_unused(cli, key_path, log):
    script = "import merklink, os; k = merklink.PrivateKey.open('alice.key'); k.reserve(3); "
    subprocess.run([sys.executable, "-c", script + "k.sign(b''); k.sign(b''); os._exit(0)"])
    file = Path(log()["file"])
    file.write_bytes(file.read_bytes()[:-9])  # as after a power cut
    cli("sign", key_path, "note")
    shown = cli("log", key_path, "--json")
    assert [each["index"] for each in shown.json["entries"]] == [0, 3]
    assert (ends(shown.json["unknown"]), shown.json["skipped"]) == ([(1, 2)], [])
    assert "1 damaged line" in shown.err


def test_an_old_copy_that_catches_up_skips_only_what_nobody_used(cli, key_path, log):
    old = key_path.read_bytes()
    cli("sign", key_path, "note", "other")
    Path(log()["file"]).unlink()
    key_path.write_bytes(old)
    cli("advance", key_path, 3)
    assert (ends(log()["unknown"]), ends(log()["skipped"])) == ([(0, 1)], [(2, 2)])


def test_each_file_of_a_split_key_has_its_own_part_under_any_name(cli, key_path, log):
    cli("split", key_path, "spare")
    cli("export", key_path, "-o", "alice.pub")
    for key in key_path, "spare.key":
        cli("sign", key, "note")
    key_path.rename("renamed.key")
    for key, indexes in {"renamed.key": [0], "spare.key": [512], "alice.pub": [0, 512]}.items():
        assert [each["index"] for each in log(key)["entries"]] == indexes
        assert log(key)["unknown"] == []


def test_a_name_stays_text(cli, key_path, log):
    name = 'a"\n\x1b[2J\udcff'
    Path(name).write_text("")
    cli("sign", key_path, name)
    assert log()["entries"][0]["name"] == name
    assert cli("log", key_path).out.count("\n") == 1 and "\x1b" not in cli("log", key_path).out


def test_the_key_file_does_not_grow_and_a_line_is_short(key_path, log):
    with PrivateKey.open(key_path) as key:
        key.reserve(1000)
        for count in range(1000):
            key.sign(b"")
            if count == 100:
                size = key_path.stat().st_size
    assert key_path.stat().st_size <= size + 8192
    assert Path(log()["file"]).stat().st_size < 80 * 1000 and len(log()["entries"]) == 1000


def test_a_stateful_key_spends_nothing_that_it_cannot_record(cli, key_path):
    (Path(os.environ["XDG_STATE_HOME"]) / "merklink/logs").touch()
    assert "logs" in cli("sign", key_path, "note", status=2).err
    assert cli("info", key_path, "--json").json["index"] == 0


def test_a_stateless_key_still_signs_where_nothing_can_be_written(cli, monkeypatch):
    cli("keygen", "k", "--params", "ML-DSA-44")
    monkeypatch.setenv("XDG_STATE_HOME", "/dev/null/state")
    assert "not recorded" in cli("sign", "k.key", "note").err


def test_what_another_program_signs_is_listed_under_the_public_key(cli, log):
    cli("keygen", "k", "--params", "5/1")
    signer = f"XDG_STATE_HOME=$PWD/hsm {sys.executable} -m merklink"
    cli(
        "sign",
        "k.pub",
        "note",
        "--sign-with",
        f"{signer} adopt k.key --yes >&2; {signer} sign k.key -",
    )
    assert [(each["index"], each["sha256"]) for each in log("k.pub")["entries"]] == [
        (0, sha256(b"hello"))
    ]


def test_a_newer_line_is_not_called_damage(cli, key_path, log):
    cli("sign", key_path, "note")
    with Path(log()["file"]).open("a") as file:
        file.write("\n[2, 1]")
    assert "newer merklink" in cli("log", key_path, status=2).err


def test_the_folder_of_logs_may_be_archived_while_a_key_is_open(key_path, log):
    with PrivateKey.open(key_path) as key:
        key.sign(b"")
        Path(log()["file"]).parent.rename("archive")
        key.sign(b"")
    assert [each["index"] for each in log(key_path, "--last", 1 << 70)["entries"]] == [1]
