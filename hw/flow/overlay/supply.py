"""Refuses a size and clock that would overload the 1.0 V rail. See docs/evidence/power.md."""

import json
import re
from typing import Any

from flow.designs import ROOT
from flow.overlay.board import Board, Clock
from flow.programs import FlowError

CURRENTS = ROOT / "overlays/open/currents.json"  # which `make power` writes


def known(parameter: str) -> list[str]:
    """Return the values of a parameter of the engine for which there is an estimate."""
    values = re.findall(rf"\b{parameter}=(\d+)", " ".join(_estimates()["amps_per_mhz"]))
    return sorted(set(values), key=int)


def require_enough(board: Board, size: dict[str, int], clock: Clock) -> float:
    """Return the estimated amps on the whole rail."""
    estimates = _estimates()
    name = " ".join(f"{parameter}={value}" for parameter, value in size.items())

    def amps(at: Clock) -> float:
        return float(estimates["other_amps"] + estimates["amps_per_mhz"][name] * at.mhz)

    if amps(clock) > board.rail_limit_amps:
        allowed = [mhz for mhz, at in board.clocks().items() if amps(at) <= board.rail_limit_amps]
        remedy = f"CLOCK_MHZ={allowed[-1]} or lower, or " if allowed else ""
        raise FlowError(
            f"{name} at {clock.mhz:.4g} MHz would draw about {amps(clock):.2f} A from the board's "
            f"1.0 V rail, which gives {board.rail_limit_amps:g} A; try {remedy}a smaller size"
        )
    return amps(clock)


def _estimates() -> Any:
    return json.loads(CURRENTS.read_text())
