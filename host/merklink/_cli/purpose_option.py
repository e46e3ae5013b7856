import click

from merklink._keys.purposes import PURPOSES

purpose_option = click.option(
    "--purpose",
    type=click.Choice(PURPOSES),
    help="Bind the key for good to one use: signing files, the link, firmware updates, attestation "
    "or secure boot. It then refuses every other.  [default: any use]",
)
