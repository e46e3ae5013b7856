"""What to build: the settings of `make overlay`, checked before anything long begins."""

import re
from dataclasses import dataclass
from pathlib import Path

from flow import designs
from flow.overlay import supply
from flow.overlay.board import BOARDS, Board, Clock
from flow.programs import FlowError
from flow.route import Request
from flow.settings import Settings

_TOP = designs.ROOT / "overlays/open/zynq_top.sv"
_SIZES = {"sha256": "RINGS", "shake256": "KECCAKS"}  # what SIZE sets
_AS_FOR_ROUTE = ("BOARD", "DESIGN", "ROUNDS", "SEED", "MINUTES")
_NAMES = (*_AS_FOR_ROUTE, "SOURCE", "SIZE", "CLOCK_MHZ", "OUT")


@dataclass(frozen=True)
class Order:
    request: Request
    board: Board
    clock: Clock
    amps: float  # estimated, on the 1.0 V rail
    out: Path
    minutes: float

    @classmethod
    def parse(cls, words: list[str]) -> "Order":
        given = {name: value for name, _, value in (word.partition("=") for word in words) if value}
        for name in given:
            _require("a setting's name", name, _NAMES)
        target = Board.read(_require("BOARD", given.get("BOARD", "").lower(), BOARDS))
        design = _require("DESIGN", given.get("DESIGN", "sha256"), list(_SIZES))
        if given.get("SOURCE", "rtl") != "rtl":
            raise FlowError(
                f'SOURCE is "{given["SOURCE"]}", but FLOW=open builds only the rtl; '
                "leave SOURCE out, or build with Vivado"
            )
        clocks = target.clocks()
        why = (
            f"the clock is divided down from {target.pll_mhz:g} MHz and has to give the UART "
            f"{designs.BAUD} baud within 1%, so "
        )
        clock = clocks[_require("CLOCK_MHZ", given.get("CLOCK_MHZ", "100"), list(clocks), why)]

        size = _size(design, given)
        shared = Settings.parse([f"{name}={given.get(name, '')}" for name in _AS_FOR_ROUTE])
        chip = target.part.partition("clg")[0]
        request = Request(design, size, clock.mhz, chip, target.name, shared.seed)
        amps = supply.require_enough(target, size, clock)
        out = Path(given.get("OUT", "build/overlays")).absolute() / target.name
        return cls(request, target, clock, amps, out, shared.minutes)


def _size(design: str, given: dict[str, str]) -> dict[str, int]:
    """Return each parameter that sizes the design, whether it is given or a default."""
    defaults = dict(re.findall(r"parameter int (\w+) *= *(\d+)\b", _TOP.read_text()))
    name, rounds = _SIZES[design], given.get("ROUNDS")
    count = int(_require("SIZE", given.get("SIZE", defaults[name]), supply.known(name)))
    if design != "sha256":
        if rounds:
            raise FlowError(f'ROUNDS is "{rounds}", but only SHA-256 has that setting; use SIZE')
        return {name: count}
    rounds = rounds or (defaults["ROUNDS"] if count == 1 else "64")
    if _require("ROUNDS", rounds, supply.known("ROUNDS")) != "64" and count > 1:
        raise FlowError(f'ROUNDS is "{rounds}", which allows only one ring; leave SIZE out')
    return {"ROUNDS": int(rounds), name: count}


def _require(name: str, value: str, choices: list[str] | tuple[str, ...], why: str = "") -> str:
    if value not in choices:
        raise FlowError(f'{name} is "{value}"; {why}it must be one of: {", ".join(choices)}')
    return value
