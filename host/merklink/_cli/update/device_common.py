"""What the commands on a device share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from merklink._cli.common import PATH, on_failure
from merklink._cli.update.common import manifest_fields, name_of
from merklink.update._device import Installed, default_folder
from merklink.update._refusals import UpdateRefused


def _or_default(ctx: click.Context, _option: click.Parameter, folder: Path | None) -> Path | None:
    return folder if folder or ctx.resilient_parsing else default_folder()


device_option = click.option(
    "--device",
    "folder",
    metavar="DIR",
    type=PATH,
    callback=_or_default,
    help="The device's folder.  [default: $XDG_STATE_HOME/merklink/device]",
)


@contextmanager
def refusals() -> Iterator[None]:
    """With --json, a refusal is a result as well as an error."""
    try:
        yield
    except UpdateRefused:
        on_failure(status="refused")
        raise


def installed_fields(installed: Installed) -> dict[str, object]:
    status = "already-installed" if installed.already else "installed"
    return {"status": status, **manifest_fields(installed.manifest)}


def describe(installed: Installed) -> str:
    verb = "Had already installed" if installed.already else "Installed"
    return f"{verb} {name_of(installed.manifest)}"
