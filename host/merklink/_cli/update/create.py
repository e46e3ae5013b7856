from pathlib import Path

import click

from merklink._cli.common import (
    PATH,
    engine_option,
    experimental_option,
    force_option,
    json_option,
    printable,
    report,
)
from merklink._cli.key_options import key_option
from merklink._cli.options import each_once
from merklink._cli.passphrases import passphrase_option
from merklink._cli.signing_key import sign_with_option, signatures_left, signing_key
from merklink._cli.update.common import class_option, manifest_fields, name_of, vendor_option
from merklink._keys.statements import Statement
from merklink.update._envelope_writer import write_envelope


@click.command("create")
@click.argument("images", metavar="IMAGE...", nargs=-1, required=True, type=PATH)
@key_option(required=True, help="The LMS or ML-DSA key that signs.")
@click.option(
    "--sequence",
    metavar="N",
    type=int,
    required=True,
    help="The update's version: a whole number, higher than that of every earlier update.",
)
@click.option(
    "-o", "--out", metavar="ENVELOPE", type=PATH, required=True, help="The file to write."
)
@vendor_option
@class_option
@sign_with_option
@engine_option
@force_option
@experimental_option
@passphrase_option
@json_option
def command(
    images: tuple[Path, ...],
    key_path: Path,
    sequence: int,
    out: Path,
    vendor: str,
    class_: str,
    sign_with: str | None,
    engine: str,
    force: bool,
    experimental: bool,
    as_json: bool,
) -> None:
    """Sign one or more files as an update.

    An IMAGE is any file that the device should install. The result is one file, an envelope in
    the SUIT format, which holds the images and a signed list of their hashes. Making it uses one
    of the key's signatures. If an IMAGE is a .bit file, the .hwh beside it is included too, and so
    is the .dtbo if there is one. For example:

    \b
      merklink update create --key vendor.key --sequence 1 app.bin -o 1.suit
    """
    with signing_key(
        key_path, engine, Statement.FIRMWARE_UPDATE, experimental=experimental, sign_with=sign_with
    ) as key:
        manifest = write_envelope(
            out, key, sequence, each_once(images), vendor=vendor, class_=class_, force=force
        )
    report(
        as_json,
        {"envelope": str(out), **manifest_fields(manifest), "remaining": key.remaining},
        printable(f"Wrote {out}: {name_of(manifest)}") + signatures_left(key),
    )
