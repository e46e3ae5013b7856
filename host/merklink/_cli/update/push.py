from pathlib import Path

import click

from merklink._cli.common import PATH, json_option, printable, report
from merklink._cli.link_common import port_options, timeout_option
from merklink._cli.update.device_common import describe, installed_fields, refusals
from merklink._presentation.progress import progress_bar
from merklink.link._endpoint import Endpoint
from merklink.update._envelope import Envelope
from merklink.update._push import PEER, Push


@click.command("push")
@click.argument("path", metavar="ENVELOPE", type=PATH)
@port_options()
@timeout_option
@json_option
def command(path: Path, port: str, name: str, baud: int, timeout: float, as_json: bool) -> None:
    """Send ENVELOPE to the other board, and wait until it is installed there.

    The other board must run `merklink update install --port PORT`. If the transfer breaks off, run
    the same command again, and it continues where it stopped.
    """
    with refusals(), Envelope.open(path) as envelope:
        push = Push(envelope)
        with (
            Endpoint(port, name=name, baud=baud, peer=PEER) as endpoint,
            progress_bar("Pushing") as progress,
        ):
            pushed = push.run(endpoint, timeout, progress)
    text = f"{describe(pushed)}, on the other board; {pushed.sent:,} bytes of images sent"
    report(as_json, installed_fields(pushed) | {"sent": pushed.sent}, printable(text))
