"""nextpnr's two steps: packing a netlist into the chip's own cells, and routing them."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from flow.designs import ROOT
from flow.programs import Runner, shared_file

PROGRAM = "nextpnr-himbaechel-xilinx"
PARTS = {"xc7z020": "xc7z020clg400-1", "xc7z010": "xc7z010clg400-1"}
_WIDE_SEARCH = {"router2/bbMargin/x": "60", "router2/bbMargin/y": "60"}
_HOOKS = Path(__file__).with_name("hooks")


@dataclass(frozen=True)
class Packed:
    cells: Path
    sdf: Path


@dataclass(frozen=True)
class Routed:
    fasm: Path
    sdf: Path
    mhz: float  # by the router's own analysis, which leaves some paths out


def chip_database(chip: str) -> Path:
    return shared_file(PROGRAM, f"nextpnr/himbaechel/xilinx/chipdb-{chip}.bin")


class Nextpnr:
    def __init__(
        self, runner: Runner, netlist: Path, chip: str, board: str, haste: float, *, wide: bool
    ) -> None:
        """`haste` is how far the router trusts its guess of what is left of a route.

        At its own default of 1.25, it searches many times longer. It searches a small box around
        each net unless it is told to search `wide`, and stalls if that box has no way through.
        """
        self._runner = runner
        self._pins = runner.folder / "pins.xdc"
        constraints = (ROOT / "overlays" / board / "pins.xdc", ROOT / "overlays/open/bridge.xdc")
        self._pins.write_text("".join(path.read_text() for path in constraints))
        _add_settings(
            netlist, {"router2/estimateWeight": str(haste), **(_WIDE_SEARCH if wide else {})}
        )
        self._common = ("--device", PARTS[chip], "--chipdb", chip_database(chip), "--json", netlist)

    def pack(self) -> Packed:
        packed = Packed(self._runner.folder / "packed.json", self._runner.folder / "packed.sdf")
        self._run("--pack-only", "--write", packed.cells, "--sdf", packed.sdf)
        return packed

    def route(self, places: dict[str, str], mhz: float, seed: int) -> Routed:
        fasm, sdf, report, places_file = (
            self._runner.folder / name
            for name in ("routed.fasm", "routed.sdf", "nextpnr.json", "places.json")
        )
        places_file.write_text(json.dumps(places))
        os.environ["MERKLINK_PLACES"] = str(places_file)
        self._run(
            *("--placer-heap-no-ctrl-set", "--pre-place", _HOOKS / "pin_cells.py"),
            *("--freq", str(mhz), "--seed", str(seed), "--timing-allow-fail"),
            *("--post-route", _HOOKS / "restore_lut_pins.py"),
            *("-o", f"fasm={fasm}", "--sdf", sdf, "--report", report),
        )
        (clock,) = json.loads(report.read_text())["fmax"].values()
        return Routed(fasm, sdf, clock["achieved"])

    def _run(self, *arguments: str | Path) -> None:
        self._runner.run(PROGRAM, *self._common, "-o", f"xdc={self._pins}", *arguments)


def _add_settings(netlist: Path, settings: dict[str, str]) -> None:
    """nextpnr has no options for these, and takes them from the netlist."""
    design = json.loads(netlist.read_text())
    for module in design["modules"].values():
        if "top" in module["attributes"]:
            module["settings"] = settings
    netlist.write_text(json.dumps(design))
