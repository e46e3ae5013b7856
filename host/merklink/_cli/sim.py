from typing import Any

import click

from merklink._cli.common import OUTPUT, force_option, json_option, report
from merklink._cli.link_common import until_ended
from merklink._cli.options import warn_if_given
from merklink._link_figures.defaults import MTU


@click.command("sim")
@click.option(
    "--uart-errors",
    metavar="RATE",
    default=0.0,
    help="Drop or change each byte on the serial ports with this probability, such as 0.0001.",
)
@click.option(
    "--disconnect-every",
    metavar="SECONDS",
    type=float,
    help="End each Bluetooth connection after this long.",
)
@click.option(
    "--reset-every",
    metavar="SECONDS",
    type=float,
    help="Reset a bridge this often, A and B in turn, as if its reset button were pressed.",
)
@click.option(
    "--baud",
    metavar="N",
    type=click.IntRange(1),
    help="Slow the serial ports to N bits a second. By default they take no time.",
)
@click.option(
    "--airtime",
    is_flag=True,
    help="Slow the radio to the speed of Bluetooth LE 4.2. By default it takes no time.",
)
@click.option(
    "--capture",
    metavar="FILE",
    type=OUTPUT,
    help="Record bridge A's Bluetooth traffic in a btsnoop file, which Wireshark opens.",
)
@click.option(
    "--mtu",
    metavar="BYTES",
    type=click.IntRange(23, 517),
    default=MTU,
    show_default=True,
    help="The largest Bluetooth write or notification (the ATT MTU).",
)
@click.option(
    "--seed", metavar="N", type=int, help="Make --uart-errors hit the same bytes in every run."
)
@force_option
@json_option
def command(as_json: bool, **conditions: Any) -> None:
    """Simulate the Bluetooth link between two boards.

    It prints two serial ports, and runs until you press Ctrl-C. Behind each port is a simulated
    bridge, which stands for a board's ESP32. In other terminals, give one port to `merklink
    listen` and the other to `merklink send`, as --port.
    """
    from merklink._sim import Simulator

    if not conditions["uart_errors"]:
        warn_if_given("seed", because="without --uart-errors")
    with until_ended(), Simulator(**conditions) as bridges:
        lines = f"Board A: {bridges.a}", f"Board B: {bridges.b}", "Press Ctrl-C to stop."
        report(as_json, {"a": bridges.a, "b": bridges.b}, *lines)
        bridges.wait()
