"""An update that holds an overlay: its self-test is the fabric engine's."""

from pathlib import Path

from merklink._engines.fabric.installed import DESIGNS, designs_in, follow_updates
from merklink._errors import EngineError
from merklink.update._slot import FILES
from merklink.update._slots import CURRENT


def try_overlays(slot: Path) -> None:
    """The engines follow `current`, so the switch of slots is what installs the overlay."""
    designs = designs_in(slot / FILES)
    for design in DESIGNS:
        if design not in designs and (slot / FILES / f"{design}.bit").exists():
            raise EngineError(f"{design}.bit came without {design}.hwh, which the update needs too")
    if designs:
        from merklink._engines.fabric.board import shared_board

        shared_board().try_out(slot / FILES)
        follow_updates(slot.parent / CURRENT / FILES)
