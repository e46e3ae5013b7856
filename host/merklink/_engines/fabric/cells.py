"""The engine's cell in an overlay: its address and its clock."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from merklink._engines.fabric import pynq_calls
from merklink._errors import EngineError

_OUR_NAME = "merklink_engine"
_OUR_TYPES = (_OUR_NAME, "engine_wrapper")
_IO_PLL_HZ = 1e9  # as both boards boot
_MAX_DIVISOR = 63


@dataclass(frozen=True)
class Clock:
    fclk: int | None  # which of the processor's four; None for a clock that the fabric makes
    divisors: tuple[int, int]  # as the .hwh has them, and pynq programs them
    built_for_hz: float

    def hz(self) -> float:
        """As the processor's registers have it now."""
        if self.fclk is None:
            return self.built_for_hz
        return float(getattr(pynq_calls.package().Clocks, f"fclk{self.fclk}_mhz")) * 1e6

    @contextmanager
    def slowed(self, fraction: float) -> Iterator[None]:
        """Run at about this fraction of the design's clock for the block, if it can be set."""
        if self.fclk is None:
            yield
            return
        first, second = self.divisors
        # pynq writes them one by one. Neither falls below the design's, so no mix is too fast.
        slow_second = min(int(1 / fraction) * second, _MAX_DIVISOR)
        slow_first = min(round(first * second / fraction / slow_second), _MAX_DIVISOR)
        clocks = pynq_calls.package().Clocks
        try:
            clocks.set_pl_clk(self.fclk, slow_first, slow_second)
            yield
        finally:
            clocks.set_pl_clk(self.fclk, first, second)


@dataclass(frozen=True)
class Cell:
    address: int
    size: int
    clock: Clock


def engine_cell(overlay: Any, name: str | None = None) -> Cell:
    """By `ip_dict`, since some versions of pynq make a hierarchy of a module reference."""
    mapped = {
        path: cell
        for path, cell in {**overlay.mem_dict, **overlay.ip_dict}.items()
        # Nothing is written to the registers of AMD's own IP, which is surely something else.
        if "phys_addr" in cell and not cell["type"].startswith("xilinx.com:ip:")
    }
    ours = [path for path, cell in mapped.items() if _is_ours(path, cell["type"])]
    found = ours if name is None else [path for path in mapped if path == name.strip("/")]
    if len(found) != 1:
        problem = "several engines" if found else f"no engine called {name or _OUR_NAME}"
        choice = ", ".join(found or mapped)
        remedy = f"pass open_engine a `cell` from among {choice}"
        if not choice:
            remedy = f"add {_OUR_NAME} to the design, and build it again"
        raise EngineError(f"{Path(overlay.bitfile_name).name} has {problem}; {remedy}")
    cell = mapped[found[0]]
    return Cell(cell["phys_addr"], cell["addr_range"], _clock(overlay, found[0]))


def _is_ours(path: str, kind: str) -> bool:
    return path.rpartition("/")[2] == _OUR_NAME or any(f":{each}:" in kind for each in _OUR_TYPES)


def _clock(overlay: Any, path: str) -> Clock:
    """FCLK0, unless the .hwh shows the cell on another clock."""
    description = Path(overlay.bitfile_name).with_suffix(".hwh")
    if description.exists():
        design = ElementTree.parse(description).getroot()
    else:  # it is inside an .xsa
        design = ElementTree.Element("EDKSYSTEM")
    pin = f".//MODULE[@FULLNAME='/{path}']/PORTS/PORT[@SIGIS='clk'][@DIR='I']"
    sources = [each.attrib["PORT"] for each in design.iterfind(f"{pin}//CONNECTION")]
    fclk = next((n for n in range(4) if f"FCLK_CLK{n}" in sources), None)
    stated = _number(design, pin, "CLKFREQUENCY")
    if fclk is None and sources and stated:
        return Clock(None, (1, 1), stated)
    fclk = fclk or 0
    divisors = overlay.clock_dict[fclk]["divisor0"], overlay.clock_dict[fclk]["divisor1"]
    stated = _number(design, f".//PARAMETER[@NAME='PCW_CLK{fclk}_FREQ']", "VALUE") or stated
    return Clock(fclk, divisors, stated or _IO_PLL_HZ / math.prod(divisors))


def _number(design: ElementTree.Element, path: str, attribute: str) -> float:
    element = design.find(path)
    return 0 if element is None else float(element.get(attribute, 0))
