"""An engine in an overlay that the user has made and loaded. merklink never loads this one."""

from pathlib import Path
from typing import Any

from merklink._engines.fabric import loaded, pynq_calls
from merklink._engines.fabric.board import Board, shared_board
from merklink._engines.fabric.driver import FabricEngine
from merklink._engines.fabric.installed import signed_only
from merklink._errors import EngineError, InvalidInput


class OwnOverlay(Board):
    def __init__(self, overlay: Any, cell: str | None) -> None:
        if not isinstance(overlay, pynq_calls.package().Overlay):
            raise InvalidInput(f"overlay must be a pynq.Overlay, not a {type(overlay).__name__}")
        _refuse_if_signed_only()
        self._host = shared_board()
        super().__init__(self._host.claim)
        self._overlay, self._cell = overlay, cell
        with self.claim.held():
            _require_loaded(overlay)
            self._stamp = loaded.stamp()
            driver = self._attach_again()
            self._design = driver.design
            self._open[self._design] = driver
            self._host.guests[self] = self._stamp

    def available(self) -> list[str]:
        return [self._design]

    def _connect(self, design: str) -> FabricEngine:
        _refuse_if_signed_only()
        with self.claim.held():
            return self._attach_again()

    def _attach_again(self) -> FabricEngine:
        if loaded.stamp() != self._stamp:
            raise EngineError(
                "an overlay has been loaded since this engine was opened; "
                "load your overlay again, and then call open_engine again"
            )
        with pynq_calls.explained("attach to the engine", "check the overlay's .hwh"):
            return self._attach(self._overlay, cell=self._cell)


def _refuse_if_signed_only() -> None:
    """The files could be checked, but not that they are the bytes that were loaded."""
    if signed_only():
        raise EngineError(
            "this board uses signed overlays only, and cannot check one that you have loaded; "
            "install yours as an update, under the name sha256.bit or shake256.bit"
        )


def _require_loaded(overlay: Any) -> None:
    """Reading a register that is not there hangs the bus. `is_loaded` knows only this process."""
    bitstream = Path(overlay.bitfile_name)
    with pynq_calls.explained(f"read {bitstream}", "leave it in place while it is loaded"):
        if not overlay.is_loaded() or pynq_calls.recorded_hash() != pynq_calls.hash_of(bitstream):
            raise EngineError(
                f"{bitstream.name} is not the overlay that pynq has loaded last; "
                "call pynq.PL.reset(), and make a new Overlay"
            )
