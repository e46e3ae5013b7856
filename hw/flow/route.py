"""Synthesises, places, routes and times a whole design."""

import json
import re
from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path

from flow import designs, nextpnr, placer, sdf, untimed, yosys
from flow.placer.sites import read_chip
from flow.programs import FlowError, Runner, version, xray_database
from flow.timing import Graph

_CLOCK = ("buffer", "O")  # every top module's BUFG


@dataclass(frozen=True)
class Request:
    design: str
    parameters: dict[str, int] = field(default_factory=dict)
    mhz: float = 100
    chip: str = "xc7z020"
    board: str = "pynq-z2"
    seed: int = 1

    @property
    def name(self) -> str:
        sizes = [f"{name.lower()}{value}" for name, value in self.parameters.items()]
        where = (self.chip, self.board, f"seed{self.seed}")
        return "-".join([self.design, *sizes, f"{self.mhz:.0f}mhz", *where])


@dataclass(frozen=True)
class Result:
    request: Request
    versions: dict[str, str]
    mhz: float
    router_mhz: float  # without the paths that nextpnr leaves untimed
    hold_slack_ns: float
    used: dict[str, float]
    critical_path: list[tuple[str, str, float]]  # cell, port, ns
    untimed: list[str]


def route(request: Request, runner: Runner) -> tuple[Result, Path]:
    """Return the figures, which are also saved as result.json, and the FASM."""
    saved = runner.folder / "result.json"
    saved.unlink(missing_ok=True)
    # The tools are checked first, since the run is long.
    database = xray_database()
    nextpnr.chip_database(request.chip)
    versions = {program: version(program) for program in ("yosys", nextpnr.PROGRAM)}
    design = designs.on_chip(request.design, request.parameters, request.mhz)
    long_wires = request.design == "shake256"  # Keccak sends each bit far across its state

    print("Synthesising", flush=True)
    netlist = yosys.netlist_for_router(runner, design)
    is_crowded = request.chip == "xc7z010" or request.parameters.get("KECCAKS", 0) > 2
    haste = 4 if long_wires else 2.5
    router = nextpnr.Nextpnr(runner, netlist, request.chip, request.board, haste, wide=is_crowded)

    print("Placing", flush=True)
    packed = router.pack()
    delays = list(sdf.read(packed.sdf))
    delays += untimed.missing_delays(delays, database)
    chip = read_chip(database / request.chip / "tilegrid.json", sparse=long_wires)
    places = placer.place(runner, packed.cells, delays, chip, request.seed)

    print("Routing", flush=True)
    routed = router.route(places, request.mhz, request.seed)
    graph = _timing_graph(routed, database)
    slowest = graph.endpoints()[0]
    result = Result(
        request,
        versions,
        1000 / slowest.period_ns,
        routed.mhz,
        graph.hold_slack_ns(),
        _used(places),
        [(*pin, round(ns, 3)) for pin, ns in graph.path_to(slowest.pin)],
        untimed.remaining(graph, places),
    )
    saved.write_text(json.dumps(asdict(result), indent=1))
    return result, routed.fasm


def _timing_graph(routed: nextpnr.Routed, database: Path) -> Graph:
    delays = list(sdf.read(routed.sdf))
    alone = 1000 / Graph(delays, _CLOCK).endpoints()[0].period_ns
    if abs(alone / routed.mhz - 1) > 0.005:
        raise FlowError(
            f"nextpnr reports {routed.mhz:.1f} MHz, but the delays in its SDF file add up to "
            f"{alone:.1f}, so hw/flow misreads this version's files; use nextpnr 0.11.1"
        )
    return Graph([*delays, *untimed.missing_delays(delays, database)], _CLOCK)


def _used(places: dict[str, str]) -> dict[str, float]:
    """Count a LUT once, even if both its halves are in use."""
    whole = {place.replace("5LUT", "6LUT") for place in places.values()}
    parts = Counter(re.sub(r".*\.([A-D][56]?(?=LUT|FF))?", "", place) for place in whole)
    return {
        "LUTs": parts["LUT"],
        "flip-flops": parts["FF"],
        "CARRY4": parts["CARRY4"],
        "DSP48E1": parts["DSP48E1"],
        "BRAM36": parts["RAMB36E1"] + parts["RAMB18E1"] / 2,
    }
