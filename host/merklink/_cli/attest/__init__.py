import click

from merklink._cli import LazyGroup

_COMMANDS = {
    "provision": "Make a simulated device and its certificate.",
    "serve": "Run a simulated device, and answer challenges as it.",
    "enrol": "Add devices to the verifier's records.",
    "challenge": "Ask each DEVICE to prove what firmware it runs.",
    "status": "List the enrolled devices and their last verdicts.",
    "accept-key-use": "Unblock a verifier whose key has signed something else.",
}


@click.group("attest", cls=LazyGroup, package=__name__, summaries=_COMMANDS)
def command() -> None:
    """Check that a device and its firmware are genuine.

    A verifier sends a signed request, called a challenge. The device answers with the hash of its
    firmware, signed with a key that it derives from the power-up state of its own SRAM. Run
    `provision` and `enrol` once for each device, and then `challenge` it while it runs `serve`.
    """
