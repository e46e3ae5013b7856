from pathlib import Path

import click

from merklink._cli.attest.common import key_option
from merklink._cli.passphrases import passphrase_of, passphrase_option
from merklink.attest import Verifier


@click.command("accept-key-use")
@key_option
@passphrase_option
def command(key: Path) -> None:
    """Unblock a verifier whose key has signed something else.

    The verifier stops if its key has made signatures that its records (NAME.devices) do not list.
    Run this if you signed a file with the key, or ran `merklink advance` on it.

    Never run it after restoring the records from a backup. The verifier could then send a device
    two different requests for one index, which would let others forge that device's answers.
    """
    with Verifier(key, engine="cpu", passphrase=passphrase_of) as verifier:
        verifier.accept_key_use()
    click.echo("The key's earlier use is accepted, so it can sign challenges again.")
