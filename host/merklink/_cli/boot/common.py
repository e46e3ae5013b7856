"""What the commands on a trust store share."""

from pathlib import Path

import click

from merklink._cli.common import PATH

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


store_option = click.option(
    "--store",
    "store_folder",
    metavar="DIR",
    type=PATH,
    help="The trust store's folder.  [default: $XDG_STATE_HOME/merklink/boot]",
)
