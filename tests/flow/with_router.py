"""`make route`, with the real tools. `make test-route` runs these."""

import json
import subprocess

import pytest

from flow.designs import ROOT


def make_route(*settings):
    return subprocess.run(["make", "route", *settings], cwd=ROOT, capture_output=True, text=True)


def result(name):
    return json.loads((ROOT / "build/route" / name / "result.json").read_text())


@pytest.mark.parametrize("seed", [1, 2, 3, 4, 5])
def test_the_verifier_reaches_125_mhz(seed):
    done = make_route("DESIGN=verifier", "MHZ=125", f"SEED={seed}")
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"seed {seed} by yosys" in done.stdout and "The critical path" in done.stdout


def test_a_missed_clock_fails():
    done = make_route("DESIGN=verifier", "MHZ=250")
    assert done.returncode != 0 and "MHz, not 250" in done.stderr


def test_the_smallest_overlay_fits_the_smallest_chip_and_only_its_pins_are_untimed():
    done = make_route("ROUNDS=8", "CHIP=xc7z010")
    assert done.returncode == 0, done.stdout + done.stderr
    routed = result("sha256-rounds8-100mhz-xc7z010-pynq-z2-seed1")
    assert routed["untimed"]
    for pin in routed["untimed"]:
        assert any(name in pin for name in ("bridge_", "FCLKRESETN", "IRQF2P"))
