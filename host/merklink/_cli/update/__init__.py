import click

from merklink._cli import LazyGroup

_COMMANDS = {
    "create": "Sign files as one update, called an envelope.",
    "inspect": "Show what an envelope holds, and with --trust verify it.",
    "init": "Set up a device, and tell it which keys to trust.",
    "push": "Send an envelope to the other board.",
    "install": "Install an envelope from a file, or from the other board.",
    "status": "Show what a device runs, and check it for damage.",
}


@click.group("update", cls=LazyGroup, package=__name__, summaries=_COMMANDS)
def command() -> None:
    """Make, inspect, send and install signed firmware updates.

    An update is one file, the envelope, which holds your files and a signed list of their hashes.
    A device is a folder that installs envelopes from the keys that it trusts. For example:

    \b
      merklink update create --key vendor.key --sequence 1 app.bin -o 1.suit
      merklink update init --trust vendor.pub
      merklink update install 1.suit
    """
