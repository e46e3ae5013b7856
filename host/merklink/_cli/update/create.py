from contextlib import ExitStack
from pathlib import Path

import click

from merklink._cli.common import (
    OUTPUT,
    PATH,
    engine_option,
    experimental_option,
    force_option,
    json_option,
    report,
)
from merklink._cli.options import each_once
from merklink._cli.passphrases import passphrase_option_with
from merklink._cli.signing_key import SIGN_WITH_HELP, signatures_left, signing_key
from merklink._cli.update.common import class_option, manifest_fields, name_of, vendor_option
from merklink._errors import InvalidInput
from merklink._keys.private import PrivateKey
from merklink._keys.public import PublicKey
from merklink._keys.statements import Statement
from merklink.update import create


@click.command("create")
@click.argument("images", metavar="[IMAGE]...", nargs=-1, type=PATH)
@click.option(
    "--key",
    "key_paths",
    metavar="NAME.key",
    type=PATH,
    required=True,
    multiple=True,
    help="The LMS or ML-DSA key that signs. Repeat the option to sign with several, and a device "
    "that trusts any one of them takes the update.",
)
@click.option(
    "--sequence",
    metavar="N",
    type=int,
    required=True,
    help="The update's version: a whole number, higher than that of every earlier update.",
)
@click.option(
    "-o", "--out", metavar="ENVELOPE", type=OUTPUT, required=True, help="The file to write."
)
@click.option(
    "--next-trust",
    metavar="NEW.pub",
    type=PATH,
    multiple=True,
    help="A public key or a CA's certificate that a device trusts once it has installed this "
    "update, in place of all that it trusted before. Repeat the option for more keys.",
)
@click.option(
    "--cert",
    "certificates",
    metavar="NAME.crt",
    type=PATH,
    multiple=True,
    help="The signing key's certificate, for a device that trusts the CA above it. Repeat the "
    "option for any certificates between the two.",
)
@vendor_option
@class_option
@click.option(
    "--sign-with",
    metavar="COMMAND",
    multiple=True,
    help=f"{SIGN_WITH_HELP} Give one for each public key, in the same order.",
)
@engine_option
@force_option
@experimental_option
@passphrase_option_with(
    multiple=True,
    help="Read a key's passphrase from this file, instead of asking for it. Each key that has a "
    "passphrase takes the next file, and the last file serves all the rest.",
)
@json_option
def command(
    images: tuple[Path, ...],
    key_paths: tuple[Path, ...],
    sequence: int,
    out: Path,
    next_trust: tuple[Path, ...],
    certificates: tuple[Path, ...],
    vendor: str,
    class_: str,
    sign_with: tuple[str, ...],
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

    With --next-trust, the update also replaces the device's keys, and then it needs no IMAGE.
    """
    if not (images or next_trust):
        raise click.UsageError("Give at least one IMAGE, or --next-trust.")
    paths = each_once(key_paths)
    commands = _commands_for(paths, sign_with)
    with ExitStack() as stack:
        keys: dict[Path, PrivateKey] = {}
        for path in paths:
            opening = signing_key(
                path,
                engine,
                Statement.FIRMWARE_UPDATE,
                experimental=experimental,
                sign_with=commands.get(path),
                beside_own_keys=len(commands) < len(paths),
            )
            keys[path] = stack.enter_context(opening)
        manifest = create(
            out,
            keys.values(),
            sequence,
            each_once(images),
            vendor=vendor,
            class_=class_,
            next_trust=next_trust,
            certificates=certificates,
            force=force,
            experimental=experimental,
        )
    left = {str(path): keys[path].remaining for path in paths}
    counted = {name: count for name, count in left.items() if count is not None}
    lines = [f"Signatures left in {name}: {count:,}" for name, count in counted.items()]
    fields = {
        "envelope": str(out),
        **manifest_fields(manifest),
        "remaining": min(counted.values(), default=None),
        "keys": [{"key": name, "remaining": count} for name, count in left.items()],
    }
    ending = lines if len(paths) > 1 else signatures_left(keys[paths[0]])
    report(as_json, fields, f"Wrote {out}: {name_of(manifest)}", *ending)


def _commands_for(paths: list[Path], commands: tuple[str, ...]) -> dict[Path, str]:
    public = list(filter(_is_public, paths)) if 0 < len(commands) < len(paths) else paths
    if commands and len(public) != len(commands):
        raise click.UsageError("Give one --sign-with for each --key that is a public key.")
    return dict(zip(public, commands, strict=False))


def _is_public(path: Path) -> bool:
    try:
        return path.is_file() and bool(PublicKey.open(path))
    except InvalidInput:
        return False
