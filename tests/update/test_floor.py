"""No one change or loss in a device's folder lets an older update in, or goes unreported."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from merklink import MessageRefused
from merklink.update._device import Device
from update.devices import Vendor, flipped, image_of, install


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    vendor = Vendor(tmp_path_factory.mktemp("vendor"))
    made = {sequence: vendor.release(sequence) for sequence in (3, 5, 9, 10)}
    return made | {"other 9": vendor.release(9, {"other": b"content"}), "vendor": vendor}


@pytest.fixture
def device(releases, cli, tmp_path, request):
    """It runs 9: in slot b after 3, unless a test gives another history."""
    device = releases["vendor"].device(folder=tmp_path / "device")
    for sequence in getattr(request, "param", (3, 9)):
        shutil.copy("device/state.json", "older-state.json")
        install(device, releases[sequence])
    return device


def status(cli, status=0):
    return cli("update", "status", "--device", "device", "--json", status=status)


def assert_too_old(device, *envelopes):
    for envelope in envelopes:
        with pytest.raises(MessageRefused) as refusal:
            install(device, envelope)
        assert refusal.value.reason == "old-sequence"


def edit(path, old, new):
    assert old in Path(path).read_text()
    Path(path).write_text(Path(path).read_text().replace(old, new))


def replace(path, make):
    path = Path(path)
    shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
    make(path)


def lose(path):
    replace(path, lambda _: None)


def relink(path, target):
    replace(path, lambda link: link.symlink_to(target))


def flip(path, at):
    flipped(Path(path), at).replace(path)


def as_released():
    state = json.loads(Path("device/state.json").read_text())
    slots = {name: state[name] for name in "ab" if name in state}
    for slot in slots.values():
        del slot["signed_sha256"], slot["era"], slot["keys"], slot["next_trust"]
    for keys in Path("device").glob("[ab]/keys.json"):
        keys.unlink()
    Path("device/state.json").write_text(json.dumps({"format": 1, **slots}, indent=2))


HARMS = {
    "a lower number": lambda: edit("device/state.json", '"sequence": 9', '"sequence": 1'),
    "another phase": lambda: edit("device/state.json", '"passed"', '"failed"'),
    "another name": lambda: edit("device/state.json", "firmware-9", "firmware-8"),
    "an older record": lambda: shutil.copy("older-state.json", "device/state.json"),
    "no record": lambda: lose("device/state.json"),
    "a pipe for a record": lambda: replace("device/state.json", os.mkfifo),
    "no link": lambda: lose("device/current"),
    "a link to the spare": lambda: relink(
        "device/current", {"a": "b", "b": "a"}[str(Path("device/current").readlink())]
    ),
    "a link to nowhere": lambda: relink("device/current", "c"),
    "no slot": lambda: lose(Path("device/current").resolve()),
    "a file for a slot": lambda: replace(Path("device/current").resolve(), Path.touch),
    "no manifest": lambda: lose("device/current/manifest.suit"),
    "a pipe for a manifest": lambda: replace("device/current/manifest.suit", os.mkfifo),
    "a changed manifest": lambda: flip("device/current/manifest.suit", -20),
    "a changed signature": lambda: flip("device/current/manifest.suit", 1000),
    "no image": lambda: lose("device/current/files/firmware-9.bin"),
    "a changed image": lambda: flip("device/current/files/firmware-9.bin", 0),
    "no link to the image": lambda: lose("device/current/image"),
}


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize(
    ("device", "released"),
    [((9,), False), ((3, 9), False), ((9,), True), ((3, 9), True)],
    indirect=["device"],
)
def test_a_harm_is_reported_keeps_the_floor_and_is_repaired(cli, releases, device, released, harm):
    if released:
        as_released()
    assert status(cli).json["floor"] == 9
    HARMS[harm]()
    survey = device.slots.survey()
    assert status(cli, 1 if device.damage(survey) else 2).json["reason"] == "damaged"
    assert_too_old(device, releases[3], releases[5], releases["other 9"])
    install(device, releases[9])
    assert device.image.read_bytes() == image_of(9)
    assert status(cli).json["running"]["state"] == "running"
    install(device, releases[10])


def test_every_field_of_the_record_is_guarded(releases, device):
    path = Path("device/state.json")
    whole = path.read_bytes()
    ends = [match.end() - 1 for match in re.finditer(rb'\w(?="|,?\n)', whole)][2:]  # not `format`
    assert len(ends) > 50
    for at in ends:
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        survey = device.slots.survey()
        assert survey.record_is_lost and survey.floor == 9


def test_a_raised_number_locks_no_update_out(releases, device):
    edit("device/state.json", '"sequence": 9', '"sequence": 99')
    assert not install(device, releases[10]).already


def test_an_older_manifest_in_the_running_slot_lowers_nothing(cli, releases, device):
    shutil.copy("device/a/manifest.suit", "device/b")
    assert "manifest.suit" in status(cli, 1).err
    assert_too_old(device, releases[5])


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize("harm", ["no link", "a link to the spare"])
def test_the_floor_outlasts_a_failed_update_after_the_harm(releases, device, released, harm):
    if released:
        as_released()
    HARMS[harm]()
    with pytest.raises(MessageRefused, match="digest"):
        install(device, flipped(releases[10], -1))
    assert_too_old(device, releases[5])
    if harm == "no link":
        assert Path("device/b/image").read_bytes() == image_of(9)
    install(device, releases[9])


def test_without_any_witness_nothing_is_installed(cli, releases, device):
    lose("device/state.json")
    lose("device/current")
    refusal = cli("update", "install", "--device", "device", releases[5], status=2)
    assert "state.json is missing" in refusal.err


@pytest.mark.parametrize("harm", ["a lower number", "no record", "no link", "a changed image"])
def test_a_retired_keys_update_still_sets_the_floor(cli, device, tmp_path, harm):
    heir = Vendor(tmp_path, "heir")
    cli("update", "init", "--device", "device", "--trust", "heir.pub", "--force")
    assert "undamaged, but" in status(cli).err
    HARMS[harm]()
    device = Device(device.folder)
    assert_too_old(device, heir.release(5))
    install(device, heir.release(9))
    assert not status(cli).err


@pytest.mark.parametrize("part", ["a", "a/files", "a/image", "a/files/firmware-10.bin"])
@pytest.mark.parametrize("make", [Path.mkdir, os.mkfifo, lambda path: path.symlink_to("b")])
def test_no_harm_to_the_spare_slot_matters(cli, releases, device, part, make):
    with pytest.raises(MessageRefused, match="digest"):
        install(device, flipped(releases[10], -1))
    replace(Path("device", part), make)
    assert status(cli).json["floor"] == 9
    install(device, releases[10])
    assert [Path(f"device/{name}/image").read_bytes() for name in "ab"] == [
        image_of(10),
        image_of(9),
    ]
