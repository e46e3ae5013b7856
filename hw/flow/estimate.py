"""Synthesises a design by itself, and holds its area and its logic's delay to a budget."""

import json
import re

from flow import area, designs, yosys
from flow.programs import FlowError, Runner

_DELAY_BUDGET_NS = 6


def estimate(name: str, parameters: dict[str, int], chip: str, runner: Runner) -> bool:
    """Print the design's figures, and return whether it is within budget."""
    commands = [
        f"{yosys.SYNTHESISE} -noiopad",
        "delete t:$scopeinfo",
        f"tee -o {runner.folder}/cells.json stat -json",
        # Synthesis leaves CARRY4 without its delays, and `sta` would then skip every adder.
        "read_verilog -lib -specify -overwrite +/xilinx/cells_sim.v",
        # It finds no delays for a LUT RAM that has parameters, either.
        "setparam -unset INIT_A -unset INIT_B -unset INIT_C -unset INIT_D -unset IS_WCLK_INVERTED"
        " t:RAM32M t:RAM64M",
        f"tee -o {runner.folder}/timing.txt sta",
    ]
    yosys.run(runner, designs.alone(name, parameters), commands)

    cells = json.loads((runner.folder / "cells.json").read_text())["design"]["num_cells_by_type"]
    fits = area.show(area.estimated(cells), name, chip)
    delay = _delay_ns((runner.folder / "timing.txt").read_text())
    quick = delay < _DELAY_BUDGET_NS
    area.show_row("logic delay", f"{delay:.2f}", "ns, without routing", fits=quick)
    return fits and quick


def _delay_ns(timing: str) -> float:
    if untimed := re.search(r"Module '(.*)' has no timing arcs", timing):
        raise FlowError(
            f"Yosys has no delays for {untimed[1]}, so paths through it would be missed; "
            "use Yosys 0.69, or keep that kind of cell out of the design"
        )
    return int(re.findall(r"Latest arrival time in '.*' is (\d+)", timing)[0]) / 1000
