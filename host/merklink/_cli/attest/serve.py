from pathlib import Path

import click

from merklink._cli.attest.common import chip_option, chosen_sram, dumps_option, experimental_option
from merklink._cli.common import PATH, tell
from merklink._cli.link_common import baud_option, port_option, until_ended
from merklink.attest import Device
from merklink.attest._device import MAX_REQUEST
from merklink.link._endpoint import Endpoint


@click.command("serve")
@click.argument("folder", metavar="DEVICE", type=PATH)
@port_option()
@baud_option
@chip_option
@dumps_option
@experimental_option
def command(
    folder: Path, port: str, baud: int, chip: int | None, dumps: Path | None, experimental: bool
) -> None:
    """Run a simulated device, and answer challenges as it.

    DEVICE is the folder that `provision` made. Give the same --chip or --dumps as you did then.
    Press Ctrl-C to stop.

    This runs the C code that a real device would run. But any program on this machine can read the
    same SRAM, so the answers prove nothing about this machine.
    """
    sram, origin = chosen_sram(chip, dumps)
    device = Device(folder, sram, experimental=experimental)
    with until_ended(), Endpoint(port, name=device.name, baud=baud, max_request=MAX_REQUEST) as end:
        tell(f"answering as {device.name} on {port}; its SRAM is {origin}")
        while True:
            end.serve(lambda request: device.answer(request or b""))
