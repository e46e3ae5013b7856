"""What the link's commands share."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

import click

from merklink._cli.common import PORT
from merklink._link_figures.defaults import BAUD, LIMIT, MAX_LIMIT, NAME, TIMEOUT

_Command = TypeVar("_Command", bound=Callable[..., None])

timeout_option = click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(0, min_open=True),
    default=TIMEOUT,
    show_default=True,
    help="Give up after this many seconds without progress.",
)
baud_option = click.option(
    "--baud",
    metavar="N",
    type=click.IntRange(1),
    default=BAUD,
    show_default=True,
    help="The speed of the serial port, in bits a second. A ble: port does not use it.",
)
_name_option = click.option(
    "--name",
    default=NAME,
    show_default=True,
    help="The Bluetooth name by which the two boards find each other. Give both the same.",
)
_MESSAGE_OPTIONS = (
    click.option(
        "--encrypt",
        is_flag=True,
        help="Encrypt every message, and never fall back to plain ones. Give it on both boards.",
    ),
    click.option(
        "--limit",
        metavar="BYTES",
        type=click.IntRange(0, MAX_LIMIT),
        default=LIMIT,
        show_default=True,
        help="Refuse any file that is larger than this.",
    ),
)


def port_option(*, required: bool = True) -> Callable[[_Command], _Command]:
    return click.option(
        "--port",
        metavar="PORT",
        type=PORT,
        required=required,
        help="The serial port of this board's Bluetooth bridge (the ESP32), such as /dev/ttyUL0, "
        "or a port that `merklink sim` printed. Without an ESP32, give ble:usb:0 for a Bluetooth "
        "dongle, or ble:hci-socket:0 for a built-in radio.",
    )


def port_options(*, required: bool = True) -> Callable[[_Command], _Command]:
    """--port, --name and --baud."""
    return lambda command: port_option(required=required)(_name_option(baud_option(command)))


def link_options(command: _Command) -> _Command:
    for option in reversed(_MESSAGE_OPTIONS):
        command = option(command)
    return port_options()(command)


@contextmanager
def until_ended() -> Iterator[None]:
    """For a command that runs until it is told to stop: SIGINT and SIGTERM end the block well."""
    before = {
        number: signal.signal(number, signal.default_int_handler)
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
