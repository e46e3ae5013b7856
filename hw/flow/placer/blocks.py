"""Gathers nextpnr's packed cells into the blocks that must move as one.

A slice has four lanes. Slots 0 to 3 each hold a lane's LUT, with the flip-flop that it feeds, and
slots 4 to 7 each hold a flip-flop that is fed from elsewhere.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from flow.placer.sites import Kind
from flow.programs import FlowError

_HARD_BLOCKS = {
    "RAMB18E1_RAMB18E1": (Kind.RAM, "RAMB18_X0Y0.RAMB18E1"),
    "RAMB36E1_RAMB36E1": (Kind.RAM, "RAMB36_X0Y0.RAMB36E1"),
    "DSP48E1_DSP48E1": (Kind.DSP, ".DSP48E1"),
}
_LUT, _SMALL_LUT, _FLIP_FLOP = ".{lane}6LUT", ".{lane}5LUT", ".{lane}FF"
_NONE = -1


@dataclass
class Unit:
    """What fills one slot."""

    cells: dict[str, str] = field(default_factory=dict)  # each with its part of the site
    kind: Kind = Kind.LOGIC
    row: int = 0  # above the block's first
    slot: int = 0
    control: int = _NONE  # a slice's flip-flops share one enable and reset
    writer: int = _NONE  # its memories share one write enable
    has_flip_flop: bool = False
    takes_bypass: bool = False  # the lane's one input that avoids the LUT
    takes_mux: bool = False  # the lane's one output for a sum or a second flip-flop


Block = list[Unit]


def gather(packed: Path) -> list[Block]:
    (module,) = json.loads(packed.read_text())["modules"].values()
    return list(_Packed(module["cells"]).blocks())


class _Packed:
    def __init__(self, cells: dict[str, Any]) -> None:
        self._left = dict(sorted(cells.items()))
        self._cells = cells
        self._controls: dict[object, int] = defaultdict(lambda: len(self._controls))
        self._drivers: dict[int, str] = {}
        self._users: dict[int, list[tuple[str, str]]] = defaultdict(list)
        for name, cell in self._left.items():
            for port, nets in cell["connections"].items():
                if nets and cell["port_directions"][port] == "output":
                    self._drivers[nets[0]] = name
                elif nets:
                    self._users[nets[0]].append((name, port))

    def blocks(self) -> Iterator[Block]:
        for name in self._unplaced("CARRY4"):
            if not self._net(name, "CIN"):
                yield list(self._carry_chain(name))
        for name in self._unplaced("SLICE_LUTX"):
            is_memory = "X_LUT_AS_DRAM" in self._cells[name]["attributes"]
            yield self._memory(name) if is_memory else [self._lut(name)]
        for name in self._unplaced("SLICE_FFX"):
            yield [Unit({name: _FLIP_FLOP}, slot=4, control=self._control(name))]
        for cell_type, (kind, part) in _HARD_BLOCKS.items():
            for name in self._unplaced(cell_type):
                yield [Unit({name: part}, kind)]
        for name in self._unplaced("SELMUX2_1"):
            raise FlowError(
                f"the placer has no rule for {name}, a MUXF7 or MUXF8; "
                "write it as plain logic, which synthesis puts into LUTs"
            )

    def _unplaced(self, cell_type: str) -> Iterator[str]:
        for name in list(self._left):
            if name in self._left and self._cells[name]["type"] == cell_type:
                yield name

    def _net(self, name: str, port: str) -> int:
        return next(iter(self._cells[name]["connections"].get(port, [])), 0)

    def _control(self, name: str) -> int:
        synchronous = "X_FFSYNC" in self._cells[name]["attributes"]
        return self._controls[self._net(name, "CE"), self._net(name, "SR"), synchronous]

    def _add(self, unit: Unit, name: str, part: str) -> None:
        unit.cells[name] = part
        del self._left[name]

    def _attach_flip_flop(self, unit: Unit, net: int, control: int = _NONE) -> None:
        for user, port in self._users[net]:
            fed = self._cells[user]["type"] == "SLICE_FFX" and port == "D"
            if fed and control in (_NONE, self._control(user)):
                self._add(unit, user, _FLIP_FLOP)
                unit.control, unit.has_flip_flop = self._control(user), True
                return

    def _lut(self, name: str) -> Unit:
        unit = Unit(takes_bypass=bool(self._net(name, "DI2")))
        if self._net(name, "WE"):
            unit.kind, unit.writer = Kind.MEMORY, self._net(name, "WE")
        self._add(unit, name, _LUT)
        self._attach_flip_flop(unit, self._net(name, "O6"))
        return unit

    def _carry_chain(self, name: str, row: int = 0) -> Iterator[Unit]:
        control = _NONE
        for lane in range(4):
            unit = Unit(row=row, slot=lane)
            if lane == 0:
                self._add(unit, name, ".CARRY4")
                unit.takes_bypass = bool(self._net(name, "CYINIT"))
            for port, part in ("S", _LUT), ("DI", _SMALL_LUT):
                if net := self._net(name, f"{port}{lane}"):
                    self._add(unit, self._drivers[net], part)
            if total := self._net(name, f"O{lane}"):
                self._attach_flip_flop(unit, total, control)
                unit.takes_mux = len(self._users[total]) > unit.has_flip_flop
                control = max(control, unit.control)
            yield unit
        for user, _ in self._users[self._net(name, "CO3")]:
            yield from self._carry_chain(user, row + 1)

    def _memory(self, name: str) -> Block:
        """A RAM32M or RAM64M fills a slice. nextpnr names its LUTs for their lanes."""
        if not (named := re.fullmatch(r"(.*/DPR)\d(_\d)?", name)):
            raise FlowError(f"the placer has no rule for {name}, which is not a RAM32M or RAM64M")
        parts = {"_0": _SMALL_LUT, "_1": _LUT} if named[2] else {"": _LUT}
        writer = self._net(name, "WE")
        block = [
            Unit({}, Kind.MEMORY, 0, lane, writer=writer, takes_bypass=True) for lane in range(4)
        ]
        for unit in block:
            for suffix, part in parts.items():
                self._add(unit, f"{named[1]}{unit.slot}{suffix}", part)
        return block
