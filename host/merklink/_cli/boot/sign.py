from pathlib import Path

import click

from merklink._cli.boot.common import FILE
from merklink._cli.common import (
    OUTPUT,
    PATH,
    Stopwatch,
    engine_option,
    force_option,
    json_option,
    report,
)
from merklink._cli.passphrases import passphrase_option
from merklink._cli.signing_key import beside_key, sign_with_option, signatures_left, signing_key
from merklink._keys.statements import Statement
from merklink.boot import sign_stage


@click.command("sign")
@click.argument("key_path", metavar="NAME.key", type=PATH)
@click.argument("image_path", metavar="IMAGE", type=FILE)
@click.option(
    "--cert",
    metavar="FILE",
    type=PATH,
    help="The key's certificate, optionally followed by its issuers' certificates.  "
    "[default: NAME.crt]",
)
@click.option(
    "-o",
    "--out",
    metavar="FILE",
    type=OUTPUT,
    help="Where to write.  [default: IMAGE.signed for an EFI binary, or else IMAGE.p7s]",
)
@sign_with_option
@engine_option
@force_option
@passphrase_option
@json_option
def command(
    key_path: Path,
    image_path: Path,
    cert: Path | None,
    out: Path | None,
    sign_with: str | None,
    engine: str,
    force: bool,
    as_json: bool,
) -> None:
    """Sign a boot stage: an EFI binary, an overlay, or any other file, such as a kernel.

    An EFI binary gets the new signature inside it, and keeps those that it has. Keep its RSA
    signature, because today's firmware checks only that one. Any other stage gets a signature file.
    That of an overlay's .bit covers its .hwh and .dtbo too.
    """
    with signing_key(key_path, engine, Statement.BOOT_ATTRIBUTES, sign_with=sign_with) as key:
        cert = cert or beside_key(key_path, ".crt", "--cert")
        stopwatch = Stopwatch(key.engine)
        signed = sign_stage(key, image_path, certificate=cert, out=out, force=force)
    fields = {"image": str(signed.path), "index": signed.index, "remaining": key.remaining}
    report(
        as_json,
        {**stopwatch.fields(), **fields},
        f"Wrote {signed.path}: {signed.description}",
        *signatures_left(key),
    )
