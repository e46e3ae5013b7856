"""Prints what a routed design reached, and judges it."""

from flow import area
from flow.programs import FlowError
from flow.route import Result

_NAME_WIDTH = 70


def judge(result: Result) -> None:
    """Print the result, and raise FlowError unless it is all that was asked for."""
    request = result.request
    versions = ", ".join(f"{program} {version}" for program, version in result.versions.items())
    print(f"Routed with seed {request.seed} by {versions}")
    fits = area.show(result.used, request.design, request.chip)
    area.show_row("clock", f"{result.mhz:.1f}", f"MHz ({result.router_mhz:.1f} by nextpnr alone)")
    area.show_row("hold slack", f"{result.hold_slack_ns:.3f}", "ns")
    _show_path(result.critical_path)
    print("Untimed:", ", ".join(result.untimed))

    if not fits:
        raise FlowError(
            "the design takes too much of the chip; "
            "see the rows marked OVER BUDGET above, and try a smaller size"
        )
    if result.mhz < request.mhz:
        raise FlowError(
            f"the design reaches {result.mhz:.1f} MHz, not {request.mhz:g}; "
            "ask for a lower clock, or try another SEED"
        )
    if result.hold_slack_ns < 0:
        raise FlowError(
            "hold timing is not met: a register's input changes too soon after the clock; "
            "try another SEED"
        )


def _show_path(steps: list[tuple[str, str, float]]) -> None:
    """Give each cell one line: the wire to it, and the way through it."""
    print(f"The critical path, in ns:\n  {'wire':>5} {'cell':>5}  {'pins':16} name")
    steps = [*steps, (steps[-1][0], "", 0.0)]
    for (cell, way_in, wire), (_, way_out, through) in zip(steps[::2], steps[1::2], strict=True):
        name = cell if len(cell) <= _NAME_WIDTH else f"...{cell[3 - _NAME_WIDTH :]}"
        print(f"  {wire:5.2f} {through:5.2f}  {f'{way_in} {way_out}':16} {name}")
