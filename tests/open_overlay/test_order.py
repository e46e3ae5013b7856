"""The settings of `make overlay FLOW=open`, and the builds that must fail."""

import json
import os
import subprocess

import pytest

from flow import designs
from flow.overlay import board, build, supply
from flow.overlay.order import Order
from flow.programs import FlowError
from flow.route import Result
from merklink._link_figures.defaults import BAUD

# Prints each whole number that the Vivado build takes for a clock, and its divisor.
VIVADO_CLOCKS = """source overlays/common/settings.tcl
for {set mhz 1} {$mhz <= 1000} {incr mhz} {
    catch {puts "$mhz [clock_divisor $mhz 1000 1000000]"}
}"""


def order(settings="", board_name="pynq-z2"):
    return Order.parse([f"BOARD={board_name}", *settings.split()])


def make(*settings):
    command = ["make", "-s", "overlay", *settings]
    path = f"{designs.ROOT / 'tests/overlays/stand_ins'}:{os.environ['PATH']}"
    stand_ins = {"PATH": path, "STAND_IN_FACTS": os.devnull, "STAND_IN_FAULT": ""}
    return subprocess.run(command, cwd=designs.ROOT, env=stand_ins, capture_output=True, text=True)


@pytest.mark.parametrize("name", board.BOARDS)
def test_the_clocks_are_those_of_the_vivado_build(name):
    printed = subprocess.check_output(["tclsh"], input=VIVADO_CLOCKS, cwd=designs.ROOT, text=True)
    theirs = {mhz: int(divisor) for mhz, divisor in map(str.split, printed.splitlines())}
    clocks = board.Board.read(name).clocks()
    assert {mhz: clock.divisor for mhz, clock in clocks.items()} == theirs
    assert (theirs["63"], theirs["111"], theirs["143"]) == (16, 9, 7)
    for clock in clocks.values():
        clocks_per_bit = designs.on_chip("sha256", {}, clock.mhz).parameters["CLOCKS_PER_BIT"]
        assert clock.mhz * 1e6 / clocks_per_bit == pytest.approx(BAUD, rel=0.01)


@pytest.mark.parametrize(
    ("settings", "parameters"),
    [
        ("ROUNDS=8", {"ROUNDS": 8, "RINGS": 1}),
        ("SIZE=2 CLOCK_MHZ=50", {"ROUNDS": 64, "RINGS": 2}),
        ("DESIGN=shake256 SIZE=3 SOURCE=rtl", {"KECCAKS": 3}),
    ],
)
def test_a_size_means_what_it_does_for_vivado(settings, parameters):
    assert order(settings).request.parameters == parameters


def test_the_router_is_given_the_exact_clock_the_board_and_the_seed():
    request = order("ROUNDS=8 CLOCK_MHZ=111 SEED=7", "PYNQ-Z1").request
    assert (request.mhz, request.board, request.seed) == (1000 / 9, "pynq-z1", 7)
    assert request.chip == "xc7z020"


@pytest.mark.parametrize("design", designs.HASHES)
def test_the_defaults_are_within_the_rail(design):
    assert 1 < order(f"DESIGN={design}").amps < 2.6


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ("BOARD=zybo", "pynq-z1, pynq-z2"),
        ("DESIGN=verifier", "sha256, shake256"),
        ("SOURCE=hls", "only the rtl"),
        ("SIZE=0", "SIZE .* 1, 2"),
        ("DESIGN=shake256 SIZE=5", "SIZE .* 4, 6"),
        ("ROUNDS=12", "8, 16, 32, 64"),
        ("ROUNDS=8 SIZE=2", "only one ring"),
        ("DESIGN=shake256 ROUNDS=8", "use SIZE"),
        ("CLOCK_MHZ=120", "within 1%.* 111, 125"),
        ("CLOCK_MHZ=33", "within 1%"),
        ("SEED=first", "SEED must be a number"),
        ("MHZ=125", "CLOCK_MHZ"),
        ("SIZE=2", r"about 3\.\d\d A .* gives 2\.6 A; try CLOCK_MHZ=59 or lower"),
        ("ROUNDS=64 CLOCK_MHZ=143", "1.0 V rail"),
    ],
)
def test_a_bad_setting_is_explained(settings, complaint):
    with pytest.raises(FlowError, match=complaint):
        order(settings)


def test_the_currents_are_those_of_the_manual():
    estimates = json.loads(supply.CURRENTS.read_text())
    rows = (designs.ROOT / "docs/evidence/power.md").read_text().splitlines()
    for size, amps_per_mhz in estimates["amps_per_mhz"].items():
        (row,) = (row for row in rows if f"| `{size}` |" in row)
        higher = max(map(float, row.split("|")[5:7]))
        assert estimates["other_amps"] + 100 * amps_per_mhz == pytest.approx(higher, abs=0.006)


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        (["FLOW=yosys"], "vivado, open"),
        (["BOARD=pynq-z2", "SEED=2"], '"SEED"; it must be one of'),
        (["FLOW=open"], 'No overlay was built: BOARD is ""'),
        (["FLOW=open", "BOARD=pynq-z2", "KECCAKS=2"], '"KECCAKS"; it must be one of'),
    ],
)
def test_make_refuses_before_it_fetches_or_writes_anything(tmp_path, settings, complaint):
    done = make(f"OUT={tmp_path / 'out'}", *settings)
    assert done.returncode != 0 and complaint in done.stderr and "Traceback" not in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("mhz", "hold_slack_ns", "complaint"), [(111.0, 0.1, "reaches 111.0"), (120, -0.1, "too soon")]
)
def test_missed_timing_keeps_the_last_overlay(tmp_path, monkeypatch, mhz, hold_slack_ns, complaint):
    def route(request, runner):
        path = [("first", "Q", 1.0)]
        return Result(request, {}, mhz, mhz, hold_slack_ns, {}, path, []), runner.folder / "fasm"

    monkeypatch.setattr(build, "route", route)
    wanted = order(f"ROUNDS=8 CLOCK_MHZ=111 OUT={tmp_path}")
    wanted.out.mkdir()
    last = [wanted.out / f"sha256.{suffix}" for suffix in ("bit", "hwh", "dtbo", "txt")]
    for path in last:
        path.write_text("the last")
    with pytest.raises(FlowError, match=complaint):
        build.build(wanted)
    assert {path.read_text() for path in last} == {"the last"}
