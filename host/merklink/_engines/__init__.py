"""Engines by name."""

from collections.abc import Sequence
from functools import cache

from merklink._core.lms_params import ParameterSet
from merklink._engines import fabric
from merklink._engines.auto import AutoEngine, board_or
from merklink._engines.base import Engine
from merklink._engines.cpu import CpuEngine
from merklink._engines.fabric.installed import has_overlay_for
from merklink._errors import EngineError, InvalidInput

_FABRICS = {
    "fabric": fabric.open_board,
    "rtl-sim": fabric.open_rtl_sim,
    "hls-sim": fabric.open_hls_sim,
}
ENGINE_NAMES = ("auto", "cpu", *_FABRICS)


def open_engine(
    name: str = "auto",
    *,
    threads: int | None = None,
    overlay: object = None,
    cell: str | None = None,
) -> Engine:
    """Open an engine and return it, so that several keys can share it or you can read its `cycles`.

    `name` says where the hashing runs. `"cpu"` is this machine's processor, and `"fabric"` is the
    FPGA of a PYNQ board. `"rtl-sim"` simulates the SystemVerilog design under Verilator, and
    `"hls-sim"` runs the HLS design as C++. `"auto"` is the fabric if an overlay is installed and
    the fabric can be opened, and otherwise the CPU. An engine that you name never falls back to
    another. A key that is given `engine="auto"` differs: it opens the fabric only for work that is
    large enough to repay that.

    `threads` is the number of threads that the CPU engine uses, from 1 to 256. The default is one
    for each core, and the other engines ignore it.

    To use the engine in an FPGA design of your own, load that design yourself and pass the
    `pynq.Overlay` as `overlay`. `cell` is then the engine's name in `overlay.ip_dict`. You may
    leave it out if the design has one engine, whose cell or module is called `merklink_engine`.

    Raises `EngineError` if the engine cannot run here or fails its self-test. Raises
    `InvalidInput` for an unknown name, or for arguments that do not go together.
    """
    if overlay is None:
        if cell is not None:
            raise InvalidInput("a cell needs the overlay that holds it; pass `overlay` too")
        return engine_for(name, (), threads)
    if name not in ("auto", "fabric"):
        raise InvalidInput(
            f"an overlay holds the fabric engine, not {name!r}; leave out the name or the overlay"
        )
    from merklink._engines.fabric.own_overlay import OwnOverlay

    return OwnOverlay(overlay, cell)


def engine_for(
    choice: str | Engine, levels: Sequence[ParameterSet], threads: int | None = None
) -> Engine:
    """Resolve a user's choice to one engine that is ready for all these levels.

    For `auto`, it is the one that would build a tree of each level sooner.
    """
    if not isinstance(choice, Engine) and choice not in ENGINE_NAMES:
        raise InvalidInput(f"there is no engine {choice!r}; choose from {', '.join(ENGINE_NAMES)}")
    if isinstance(choice, Engine):
        return _prepared(choice.named if isinstance(choice, AutoEngine) else choice, levels)
    if choice in _FABRICS:
        return _prepared(_FABRICS[choice](), levels)
    cpu = _cpu(threads)
    if choice == "cpu" or not has_overlay_for(levels):
        return cpu
    if not levels:
        return board_or(cpu, None)
    steps = sum(params.leaves * params.steps_per_leaf for params in levels)
    return AutoEngine(cpu, levels).for_leaves(steps)


def engine_for_key(
    choice: str | Engine, levels: Sequence[ParameterSet], threads: int | None = None
) -> Engine:
    """As `engine_for`, but `auto` opens nothing yet, and chooses anew for each job."""
    if isinstance(choice, AutoEngine):
        if choice.levels == tuple(levels):
            return choice
        cpu = choice.cpu
    elif choice == "auto":
        cpu = _cpu(threads)
    else:
        return engine_for(choice, levels, threads)
    return AutoEngine(cpu, levels) if has_overlay_for(levels) else cpu


def _prepared(engine: Engine, levels: Sequence[ParameterSet]) -> Engine:
    for params in levels:
        if not engine.serves(params):
            raise EngineError(
                f"the {engine.name} engine does not serve {params.hash} {params}; "
                "use the cpu engine"
            )
    engine.prepare(levels[0] if levels else None)
    return engine


_cpu = cache(CpuEngine)
