from functools import partial
from pathlib import Path

import click

from merklink._cli.boot.common import FILE, store_option
from merklink._cli.common import json_option, printable, report
from merklink.boot._entries import entries_for, warn_of_the_powerless
from merklink.boot._rules import State
from merklink.boot._store import Store
from merklink.boot._trust import Variable

_certificate_option = partial(click.option, metavar="FILE", type=FILE, multiple=True)


@click.command("init")
@_certificate_option(
    "--pk",
    multiple=False,
    required=True,
    help="The certificate of the platform key, which may change every list.",
)
@_certificate_option(
    "--kek", help="The certificate of a key exchange key, which may change db and dbx."
)
@_certificate_option("--db", help="The certificate of a key that may sign boot stages.")
@_certificate_option("--dbx", help="The certificate of a key that is revoked from the start.")
@store_option
@json_option
def command(
    pk: Path,
    kek: tuple[Path, ...],
    db: tuple[Path, ...],
    dbx: tuple[Path, ...],
    store: Store,
    as_json: bool,
) -> None:
    """Make a trust store. From then on, only signed updates can change it.

    Each FILE is usually a certificate from `merklink certify`. It may also hold EFI signature
    lists (.esl) or a signed UEFI update, whose entries are then taken. You can repeat --kek, --db
    and --dbx. `merklink boot --help` explains the four lists.
    """
    files = dict(zip(Variable, ([pk], kek, db, dbx), strict=True))
    content = {name: list(entries_for(name, files[name])) for name in Variable}
    state = State.first(content)
    store.create(state)
    warn_of_the_powerless(Variable.DB, content[Variable.DB])
    text = f"Made the trust store {store.folder}, whose PK is {state.trust.pk.subject}"
    report(as_json, {"store": str(store.folder), "version": state.version}, printable(text))
