from pathlib import Path

import click

from merklink._cli.boot.common import FILE, store_option
from merklink._cli.common import json_option, on_failure, printable, report
from merklink._storage.files import read_at_most
from merklink.boot._entries import describe, warn_of_the_powerless
from merklink.boot._refusals import Refused
from merklink.boot._signers import fingerprint
from merklink.boot._store import Store
from merklink.boot._update import MAX_UPDATE_BYTES


@click.command("apply")
@click.argument("path", metavar="UPDATE", type=FILE)
@store_option
@json_option
def command(path: Path, store: Store, as_json: bool) -> None:
    """Apply a signed change to the trust store.

    UPDATE is a file that `merklink boot update` wrote. No private key is needed here. The exit
    status is 0 if the store took the update, and 1 if it refused it.
    """
    try:
        update, signer, state = store.apply(read_at_most(path, MAX_UPDATE_BYTES))
    except Refused as refusal:
        on_failure(status="refused")
        raise Refused(refusal.reason, f"{path} was refused: {refusal}") from None
    name, entries = update.variable.value, update.entries()
    warn_of_the_powerless(update.variable, entries)
    held = describe(entries)
    change = f"Added {held} to {name}" if update.append else f"Replaced {name} with {held}"
    if not update.append and fingerprint(signer) not in state.trust.platform_keys:
        change = f"Replaced a KEK's own entries of {name} with {held}"
    report(
        as_json,
        {"status": "applied", "variable": name, "append": update.append, "version": state.version},
        printable(
            f"{change}. The update was signed by {signer.subject}, and the store is now at "
            f"version {state.version}."
        ),
    )
