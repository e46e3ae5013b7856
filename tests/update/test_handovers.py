"""Replacing a device's keys. device_update/test_handovers.py has what both devices share."""

import shutil
from pathlib import Path

import pytest

from merklink import EngineError, MessageRefused
from merklink.update import _manifest_reader, _overlay_guard
from merklink.update._anchors import Anchor
from merklink.update._device import Device, default_folder
from merklink.update._envelope import Envelope
from merklink.update._manifest_terms import Member
from update.devices import Vendor, image_of, install
from update.test_floor import HARMS, edit, lose, status
from update.vendor_keys import make_key

TOP = 2**64 - 1


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vendors")
    old, new = Vendor(folder, "old"), Vendor(folder, "new")
    to_new = {"next_trust": [Anchor(new.public)]}
    return {
        **{"old": old, "new": new, "handover": old.release(9, **to_new)},
        **{"keys": old.release(9, {}, **to_new), "top": old.release(TOP, **to_new)},
        "both": old.release(TOP, next_trust=[Anchor(new.public), Anchor(old.public)]),
        **{f"old {n}": old.release(n) for n in (3, 20, TOP)},
        **{f"new {n}": new.release(n) for n in (0, 1, 5, 10, 11)},
    }


@pytest.fixture
def device(made, cli, tmp_path):
    device = made["old"].device(folder=tmp_path / "device")
    install(device, made["old 3"])
    for name in "state", "device":
        shutil.copy(f"device/{name}.json", f"older-{name}.json")
    return device


def refusal(device, envelope):
    with pytest.raises(MessageRefused) as refused:
        install(Device(device.folder), envelope)
    return refused.value.reason


@pytest.fixture
def own(tmp_path):
    """A key that the commands may sign with, and a device that trusts it."""
    vendor = Vendor(tmp_path, "own")
    return vendor, vendor.device()


def test_the_commands_show_the_keys(cli, made, own):
    new, name = made["new"].folder / "new.pub", made["new"].public.identifier.hex()
    Path("app").write_text("four")
    create = "update", "create", "--key", "own.key", "--sequence", 4, "-o", "4.suit"
    assert (
        "with app and a new key"
        in cli(*create, "app", "--next-trust", new, "--next-trust", new).out
    )
    assert f"next trust   {name}" in cli("update", "inspect", "4.suit").out
    assert cli("update", "install", "--device", "device", "4.suit", "--json").json[
        "next_trust"
    ] == [name]
    assert status(cli).json["trust"] == [name] and not status(cli).err
    assert "IMAGE, or --next-trust" in cli(*create, status=2).err


OF_THE_KEYS = {
    "older settings": lambda: shutil.copy("older-device.json", "device/device.json"),
    "no keys in the slot": lambda: lose("device/current/keys.json"),
    "changed keys in the slot": lambda: edit(
        "device/current/keys.json", '"serial": ', '"serial": 9'
    ),
}


@pytest.mark.parametrize(
    "history",
    [["handover"], ["keys"], pytest.param(["handover", "new 10"], marks=pytest.mark.long), ["top"]],
)
def test_no_one_harm_brings_the_old_key_back(made, device, history):
    for name in history:
        install(device, made[name])
    shutil.copytree("device", "whole", symlinks=True)
    for name, harm in (HARMS | OF_THE_KEYS).items():
        if "image" in name or name in ("a lower number", "another name"):
            continue  # these name update 9
        shutil.rmtree("device")
        shutil.copytree("whole", "device", symlinks=True)
        harm()
        assert refusal(device, made["old 20"]) == "unknown-key", name
        if history != ["top"]:
            assert refusal(device, made["new 5"]) == "old-sequence", name
        install(device, made["new 11"])
        assert refusal(device, made["old 20"]) == "unknown-key", name


def test_a_damaged_handover_is_repaired_by_its_own_envelope(cli, made, device):
    install(device, made["handover"])
    for harm in HARMS["a changed image"], OF_THE_KEYS["no keys in the slot"]:
        harm()
        assert status(cli, 1).json["reason"] == "damaged"
        assert not install(device, made["handover"]).already
        assert status(cli).json["trust"] == [made["new"].public.identifier.hex()]


def test_keys_alone_leave_the_image(cli, made, device):
    assert [install(device, made["keys"]).already for _ in range(2)] == [False, True]
    shown = status(cli)
    assert (shown.json["floor"], shown.json["running"]["sequence"], shown.err) == (9, 3, "")
    assert "Next:      a sequence above 9" in cli("update", "status", "--device", "device").out
    lose("device/current/files/firmware-3.bin")
    install(device, made["old 3"])
    assert device.image.read_bytes() == image_of(3)
    assert refusal(device, made["old 20"]) == "unknown-key"


@pytest.mark.parametrize("with_images", [True, False])
def test_signed_overlays_still_load_after_two_handovers(cli, tmp_path, with_images):
    first, second, third = (Vendor(tmp_path, name) for name in ("first", "second", "third"))
    device = first.device(folder=default_folder())
    overlay = {"design.bit": b"gates", "design.hwh": b"their map"}
    install(device, first.release(1, overlay))
    for sequence, (old, new) in enumerate([(first, second), (second, third)], 2):
        images = overlay if with_images else {}
        install(device, old.release(sequence, images, next_trust=[Anchor(new.public)]))
        _overlay_guard._check("design", overlay)
    Vendor(tmp_path, "stranger")
    cli("update", "init", "--force", "--trust", "stranger.pub")
    with pytest.raises(EngineError, match="no key that the device trusts"):
        _overlay_guard._check("design", overlay)


def test_a_failed_self_test_keeps_the_old_keys(cli, made, tmp_path):
    device = made["old"].device(["false"], tmp_path / "device")
    assert refusal(device, made["handover"]) == "self-test"
    assert refusal(device, made["new 10"]) == "unknown-key"
    Path("device/current").symlink_to("a")  # as damage might
    assert refusal(device, made["new 10"]) == "unknown-key"


def test_an_installer_that_waited_goes_by_the_new_keys(made, device):
    signed = Envelope.from_bytes(made["old 20"].read_bytes()).signed
    device.accept(signed)
    install(Device(device.folder), made["handover"])
    with pytest.raises(MessageRefused, match="no key"), device.installing(signed):
        pass


@pytest.mark.parametrize("name", ["handover", "keys"])
def test_a_reader_that_does_not_know_the_member_refuses(made, device, monkeypatch, name):
    monkeypatch.setattr(
        _manifest_reader, "_MEMBERS", _manifest_reader._MEMBERS - {Member.NEXT_TRUST}
    )
    assert refusal(device, made[name]) == "bad-envelope"


def test_an_experimental_key_needs_the_devices_consent(cli, own):
    device = own[1]
    make_key("falcon", "Falcon-512")
    create = "update", "create", "--key", "own.key", "--sequence", 4, "-o", "4.suit"
    assert "--experimental" in cli(*create, "--next-trust", "falcon.pub", status=2).err
    cli(*create, "--next-trust", "falcon.pub", "--experimental")
    assert refusal(device, Path("4.suit")) == "unusable-key"
    init = "update", "init", "--device", "device", "--force", "--experimental"
    cli(*init, "--trust", "own.pub")
    install(Device(device.folder), Path("4.suit"))


def test_init_frees_a_floor_at_the_top_only_for_new_keys(cli, made, device):
    install(device, made[f"old {TOP}"])
    old, new = (("--trust", made[name].folder / f"{name}.pub") for name in ("old", "new"))
    init = "update", "init", "--device", "device", "--force"
    assert (
        "count from 1"
        in cli("update", "install", "--device", "device", made["old 20"], status=1).err
    )
    assert f"it knows {made['old'].public.identifier.hex()}" in cli(*init, *old).err
    assert refusal(device, made["old 20"]) == "old-sequence"
    assert not cli(*init, *new).err
    install(device, made["new 5"])
    assert refusal(device, made["new 1"]) == "old-sequence"
    assert "use a new key" in cli(*init, *old, status=2).err
    assert status(cli).json["spare"]["state"] == "previous"


def test_the_next_owner_counts_from_1(made, device):
    install(device, made["top"])
    with pytest.raises(MessageRefused, match="it has 0, and the device counts from 1 again"):
        install(device, made["new 0"])
    assert not install(device, made["new 1"]).already
    replays = [refusal(device, made[name]) for name in ("top", "new 0", "old 3", "old 20")]
    assert replays == ["old-sequence"] * 2 + ["unknown-key"] * 2


def test_a_way_out_that_keeps_a_key_is_told_which(made, device):
    install(device, made[f"old {TOP}"])
    with pytest.raises(MessageRefused, match=f"it knows {made['old'].public.identifier.hex()}$"):
        install(device, made["both"])


def test_a_key_that_is_added_by_hand_leaves_a_handover_in_force(cli, made, device, tmp_path):
    install(device, made["handover"])
    Vendor(tmp_path, "spare")
    init = "update", "init", "--device", "device", "--force", "--trust", "spare.pub"
    cli(*init, "--trust", made["new"].folder / "new.pub")
    assert not status(cli).err  # which is also what the guard of overlays asks
    cli(*init)
    assert "would not accept it now" in status(cli).err


def test_a_key_that_has_signed_an_installed_update_is_not_new(cli, own, tmp_path):
    (vendor, device), heir = own, Vendor(tmp_path, "heir")
    Path("app").write_text("four")
    keys = "--key", "own.key", "--key", "heir.key"
    cli("update", "create", *keys, "--sequence", 4, "app", "-o", "4.suit")
    for envelope in Path("4.suit"), vendor.release(TOP, next_trust=[Anchor(heir.public)]):
        install(device, envelope)
    assert refusal(device, Path("4.suit")) == "old-sequence"
