from pathlib import Path

import click

from merklink._cli.boot.common import FILE
from merklink._cli.common import OUTPUT, engine_option, force_option, json_option, report
from merklink._cli.key_options import key_option
from merklink._cli.passphrases import passphrase_option
from merklink._cli.signing_key import sign_with_option, signatures_left, signing_key
from merklink._keys.statements import Statement
from merklink._safeguards.outputs import writable
from merklink._storage.files import read_at_most
from merklink._storage.whole_files import whole_file
from merklink.boot import Change
from merklink.boot._trust import Variable
from merklink.boot._update import is_update


@click.command("update")
@click.argument(
    "name",
    metavar="PK|KEK|db|dbx",
    type=click.Choice([each.value for each in Variable], case_sensitive=False),
)
@click.argument("files", metavar="[FILE]...", nargs=-1, type=FILE)
@click.option(
    "--image",
    "images",
    metavar="STAGE",
    type=FILE,
    multiple=True,
    help="Add the hash of this boot stage. Repeat the option for more.",
)
@click.option(
    "--replace",
    is_flag=True,
    help="Replace the list instead of adding to it. A KEK replaces only the entries that it added.",
)
@key_option(required=True, help="The key that signs: the PK, or a KEK for db and dbx.")
@click.option(
    "-o", "--out", "output", metavar="UPDATE", type=OUTPUT, required=True, help="The file to write."
)
@sign_with_option
@engine_option
@force_option
@passphrase_option
@json_option
def command(
    name: str,
    files: tuple[Path, ...],
    images: tuple[Path, ...],
    replace: bool,
    key_path: Path,
    output: Path,
    sign_with: str | None,
    engine: str,
    force: bool,
    as_json: bool,
) -> None:
    """Sign a change to one list of a trust store.

    Adding to db allows a signer or a stage, and adding to dbx revokes one. An update of PK
    replaces the platform key. Each FILE is usually a certificate, but may also hold EFI signature
    lists (.esl) or someone else's signed update, whose entries are then taken.

    This only writes the file UPDATE, so it needs no store. To allow a signer, for example:

    \b
      merklink boot update db signer.crt --key kek.key -o enrol.auth
      merklink boot apply enrol.auth
    """
    if not (files or images or replace):
        raise click.UsageError("Give a FILE or an --image, or --replace to empty the variable.")
    place = writable(output, "an update", lambda old: is_update(read_at_most(old, 64)), force=force)
    change = Change(name, files, images=images, replace=replace)
    with (
        signing_key(key_path, engine, Statement.TRUST_STORE_UPDATE, sign_with=sign_with) as key,
        whole_file(place, replace=True) as out,
    ):
        out.write(change.sign(key))
    fields = {"update": str(output), "variable": name, "append": change.append}
    text = f"Wrote {output}, which {change.description}"
    report(as_json, {**fields, "remaining": key.remaining}, text, *signatures_left(key))
