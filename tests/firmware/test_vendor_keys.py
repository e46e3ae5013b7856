"""The firmware under QEMU, with a vendor's key that is not LMS."""

import subprocess
from pathlib import Path

import pytest

from firmware.bench import Chip, checked, simulated_link, tool
from firmware.budgets import faults, size_of
from firmware.builds import M3, OTHER_KEYS, RV32, build
from firmware.stack import depth
from update.devices import flipped
from update.vendor_keys import make_key

pytestmark = pytest.mark.long


def release(run, built, version, signing, sequence=None):
    image, envelope = built / f"app-{version}.bin", Path(f"{sequence or version}.suit")
    checked(
        "update",
        "create",
        image,
        "--sequence",
        sequence or version,
        "-o",
        envelope,
        *signing,
        run=run,
    )
    return envelope


def factory(built, *options):
    arguments = "1.suit", "--build", built, "--trust", "vendor.pub", "-o", "flash", *options
    return subprocess.run(tool("factory", *arguments), capture_output=True, text=True).stderr


def push(run, port, envelope):
    fields = run("update", "push", "--port", port, envelope)
    return fields.get("reason") or fields["status"]


@pytest.mark.parametrize(
    ("name", "board"), [*((each, M3) for each in OTHER_KEYS), ("ML-DSA-44", RV32)]
)
def test_it_boots_updates_and_refuses(name, board, run, tmp_path):
    room = {"ENVELOPE_BYTES": 8192} if name == "ML-DSA-65" else {}
    built = build(
        tmp_path / "build", board, ["boot", "app-1", "app-2", "app-3"], VENDOR_KEY=name, **room
    )
    signing, opt_in = make_key("vendor", name)
    first = release(run, built, 1, signing)
    assert factory(built, *opt_in) == ""
    with simulated_link() as (port, its_port), Chip(built, "flash", its_port) as chip:
        chip.power_on()
        assert chip.line() == "firmware version 1"
        strangers = release(run, built, 2, make_key("stranger", name)[0])
        assert push(run, port, strangers) == "unknown-key"
        second = release(run, built, 2, signing)
        assert push(run, port, flipped(second, 400)) == "bad-signature"
        assert push(run, port, second) == "installed"
        assert [chip.line(), chip.line()] == ["firmware version 2", "confirmed"]
        assert push(run, port, first) == "old-sequence"
        heirs = make_key("heir", name)[0]
        assert (
            push(run, port, release(run, built, 3, [*signing, "--next-trust", "heir.pub"]))
            == "installed"
        )
        assert push(run, port, release(run, built, 1, signing, 4)) == "unknown-key"
        assert push(run, port, release(run, built, 1, heirs, 4)) == "installed"
        assert [chip.line() for _ in range(4)][2:] == ["firmware version 1", "confirmed"]
        if board == M3:
            size = size_of(built, "app-2")
            deepest = max(depth(each.chain) for each in (size, size_of(built, "boot")))
            assert 0.8 * deepest < chip.stack_used(size.static) <= deepest
            assert size.ram <= chip.layout["RAM_BYTES"]
            assert list(faults(built, {}, budgets={})) == []  # the prover still wipes enough
        chip.power_off()
        chip.flip_bit(chip.layout["RUNNING_AT"] + 400)
        chip.power_on()
        assert chip.line() == "boot refused: 3"


def test_the_factory_says_when_no_handover_would_fit(run, tmp_path):
    built = build(tmp_path / "build", targets=["boot", "app-1"], VENDOR_KEY="ML-DSA-65")
    release(run, built, 1, make_key("vendor", "ML-DSA-65")[0])
    assert "can never change its key" in factory(built)


def test_a_release_that_was_built_for_another_set_is_dropped(run, tmp_path):
    """It would never take another update. Both builds have one layout, so it does start."""
    built = build(tmp_path / "a", targets=["boot", "app-1"], VENDOR_KEY="ML-DSA-44")
    other = build(tmp_path / "b", targets=["app-2"], VENDOR_KEY="Falcon-512")
    signing, _ = make_key("vendor", "ML-DSA-44")
    release(run, built, 1, signing)
    assert "in a new folder with -DVENDOR_KEY=ML-DSA-44" in factory(other)
    assert factory(built) == ""
    with simulated_link() as (port, its_port), Chip(built, "flash", its_port) as chip:
        chip.power_on()
        assert chip.line() == "firmware version 1"
        assert push(run, port, release(run, other, 2, signing)) == "self-test"
