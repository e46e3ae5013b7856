"""Overlays that come as updates, through the real pynq package."""

import json
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from fabric.jobs import end_the_process
from fabric.made_up_overlays import bitstream
from fabric.test_board import not_counting
from merklink import EngineError, PrivateKey, open_engine
from merklink._engines.fabric import uart_users
from merklink._engines.fabric.installed import overlay_folder
from merklink.update._device import default_folder

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pynq")

WRONG_DESIGN = "shake256"  # as the label of sha256.bit, it loads and fails the self-test


@pytest.fixture
def loaded(bare_board):
    return bare_board.loaded


@pytest.fixture
def update(cli, key_path, built, loaded):
    with PrivateKey.open(key_path, engine="cpu") as key:
        Path("alice.pub").write_bytes(key.public_key().public_bytes())
    cli("update", "init", "--trust", "alice.pub")

    def install(sequence, content, *options, status=0):
        (built / "sha256.bit").write_bytes(bitstream(content))
        signing = "--key", key_path, "--engine", "cpu", "--sequence", sequence
        cli("update", "create", *signing, built / "sha256.bit", "-o", "u.suit")
        outcome = cli("update", "install", "u.suit", *options, status=status)
        end_the_process()
        return outcome

    return install


def test_an_update_becomes_the_overlay_and_a_bad_one_is_rolled_back(update, loaded):
    update(1, "first")
    open_engine("fabric")
    assert loaded == ["first"]
    assert "failed the device's self-test" in update(2, WRONG_DESIGN, status=1).err
    assert loaded == ["first", WRONG_DESIGN, "first"]
    assert (overlay_folder() / "sha256.bit").read_bytes() == bitstream("first")
    engine = open_engine("fabric")
    update(3, "third")
    engine.prepare()
    assert loaded[3:] == ["third"]


def test_an_overlay_that_passed_but_was_not_committed_does_not_stay(update, loaded, monkeypatch):
    def power_cut(*_):
        raise KeyboardInterrupt

    update(1, "first")
    engine = open_engine("fabric")
    monkeypatch.setattr("merklink.update._slots.Slots.switch", power_cut)
    update(2, "second", status=130)
    engine.prepare()
    assert loaded == ["first", "second", "first"]


@pytest.mark.long
@pytest.mark.parametrize(("content", "status"), [("second", 0), (WRONG_DESIGN, 1)])
def test_an_overlay_comes_through_the_uart_that_it_replaces(
    cli, update, loaded, built, bare_board, key_path, monkeypatch, content, status
):
    def started(*arguments):
        command = [sys.executable, "-m", "merklink", *arguments]
        process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
        stack.callback(process.terminate)
        return process

    update(1, "first")
    (built / "sha256.bit").write_bytes(bitstream(content))
    cli("update", "create", "--key", key_path, "--sequence", 2, built / "sha256.bit", "-o", "2")
    with ExitStack() as stack:
        sim = started("sim", "--json")
        ports = json.loads(sim.stdout.readline())
        monkeypatch.setattr(uart_users, "_holders", not_counting(sim.pid, uart_users._holders))
        bare_board.bridge = ports["b"]
        bare_board.uart.symlink_to(ports["b"])
        push = started("update", "push", "--port", ports["a"], "2")
        cli("update", "install", "--port", bare_board.uart, status=status)
        assert push.wait(30) == status
    assert loaded == ["first", content, *["first"] * status]


def test_the_latest_installation_counts(cli, update, loaded, built, bare_board):
    (built / "shake256.bit").unlink()
    update(1, "updated")
    (built / "sha256.bit").write_bytes(bitstream("copied"))
    assert "unsigned overlays load too" in cli("doctor", "--install", built).out
    (built / "sha256.dtbo").unlink()
    update(2, "updated again")
    assert loaded == ["updated", "copied", "updated again"]
    assert bare_board.events[-2:] == ["remove sha256.dtbo", "load sha256.bit"]


def test_another_devices_update_leaves_the_fabric_alone(cli, update, loaded):
    cli("update", "init", "--trust", "alice.pub", "--device", "other")
    update(1, "first", "--device", "other")
    assert loaded == []


def test_a_board_that_loads_only_signed_overlays(cli, update, loaded, built):
    (built / "shake256.bit").unlink()
    cli("doctor", "--install", built)
    assert "signed overlays only" in cli("doctor", "--overlays", "signed", status=4).out
    assert "not signed" in cli("doctor", "--install", built, status=2).err
    update(1, "first")
    assert "only signed overlays load" in cli("doctor").out
    cli("doctor", "--overlays", "any", "--install", built)
    assert "first" in loaded and (overlay_folder() / "sha256.bit").parent.name == "overlays"


def test_the_setting_needs_a_trusted_key(cli, bare_board):
    assert "update init" in cli("doctor", "--overlays", "signed", status=2).err


def test_every_load_is_checked(cli, update, loaded, built):
    def refused(cause):
        end_the_process()
        with pytest.raises(EngineError, match=cause):
            open_engine("fabric")

    update(1, "first")
    update(2, "second")
    cli("doctor", "--overlays", "signed")
    files = overlay_folder()
    for name in ("sha256.bit", "sha256.hwh", "sha256.dtbo"):
        signed = (files / name).read_bytes()
        (files / name).write_bytes(signed + b" ")
        refused(name)
        (files / name).write_bytes(signed)
    (files / "sha256.dtbo").rename("aside")
    refused("sha256.dtbo")
    Path("aside").rename(files / "sha256.dtbo")

    for unsigned in built.glob("shake256.*"):
        shutil.copy(unsigned, files)
    keygen = "keygen", "x", "--params", "5/1", "--hash", "shake256", "--engine", "fabric"
    assert "shake256.bit differs from" in cli(*keygen, status=4).err

    shutil.copy(default_folder() / "a/manifest.suit", default_folder() / "b")
    refused("not the one that was installed")
    cli("keygen", "bob", "--params", "5/1", "--engine", "cpu")
    cli("update", "init", "--trust", "bob.pub", "--force")
    refused("no key that the device trusts")
    assert open_engine("auto").name == "cpu"
    assert loaded == ["first", "second"]


def test_pynq_sees_nothing_but_the_checked_files(cli, update, bare_board):
    update(1, "first")
    (overlay_folder() / "sha256.xsa").touch()
    cli("doctor", "--overlays", "signed")
    seen = sorted(each.name for each in bare_board.path("/var/lib/merklink").glob("*/*/*/*"))
    assert seen == ["sha256.bit", "sha256.dtbo", "sha256.hwh"]


def test_no_verdict_of_an_update_or_an_enrolment_comes_from_the_fabric(cli, update, bare_board):
    update(1, "first")
    for name in "verifier", "maker":
        cli("keygen", name, "--params", "5/2", "--engine", "cpu")
    parties = "--verifier", "verifier.pub", "--manufacturer", "maker.key"
    cli("attest", "provision", "pump", "--chip", 1, "--firmware", "u.suit", *parties)
    end_the_process()
    bare_board.events.clear()
    cli("attest", "enrol", "pump", "--key", "verifier.key", "--manufacturer", "maker.pub")
    cli("update", "inspect", "u.suit", "--trust", "alice.pub")
    cli("update", "status")
    cli("update", "install", "u.suit")
    assert not bare_board.events
    assert open_engine("auto").name == "fabric"
