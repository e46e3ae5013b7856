from pathlib import Path

import click

from merklink._cli.common import PATH, json_option, printable, report, tell
from merklink._cli.link_common import port_options
from merklink._cli.options import warn_if_given
from merklink._cli.update.device_common import describe, device_option, installed_fields, refusals
from merklink._presentation.progress import progress_bar
from merklink.link._endpoint import Endpoint
from merklink.update._device import Device
from merklink.update._envelope import Envelope
from merklink.update._receiver import MAX_REQUEST, receive


@click.command("install")
@click.argument("path", metavar="[ENVELOPE]", type=PATH, required=False)
@port_options(required=False)
@device_option
@json_option
def command(
    path: Path | None, port: str | None, name: str, baud: int, folder: Path, as_json: bool
) -> None:
    """Install an update from the file ENVELOPE, or from the other board.

    With --port, this waits until the other board runs `merklink update push`, and ends after one
    update. The device must have been set up with `merklink update init`. If the update is refused,
    the exit status is 1 and the device keeps what it had.
    """
    if (path is None) == (port is None):
        raise click.UsageError("Give either an ENVELOPE or --port.")
    if path:
        warn_if_given("name", "baud", because="without --port")
    device = Device(folder)
    with refusals(), progress_bar("Installing") as progress:
        if path:
            with Envelope.open(path) as envelope:
                installed = device.install(envelope, progress)
        else:
            with Endpoint(port or "", name=name, baud=baud, max_request=MAX_REQUEST) as endpoint:
                if not as_json:
                    tell(f"waiting for an update on {port}")
                installed = receive(endpoint, device, progress)
    fields = installed_fields(installed) | {"image": str(device.image)}
    report(as_json, fields, printable(f"{describe(installed)}; the image is {device.image}"))
