import os
import sys
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from io import BufferedReader
from pathlib import Path
from typing import BinaryIO, cast

import click

from merklink._cli.common import (
    PATH,
    FileToWrite,
    Stopwatch,
    engine_option,
    experimental_option,
    force_option,
    json_option,
    report,
    require_stdout,
    results_so_far,
    say,
)
from merklink._cli.options import context_option, each_once
from merklink._cli.passphrases import passphrase_option, refuse_passphrase_from
from merklink._cli.sign_formats import STDIN, Bare, Cms, Form, LinkMessage, Raw
from merklink._cli.signature_files import BARE, FORMATS, MESSAGE, beside
from merklink._cli.signing_key import sign_with_option, signing_key
from merklink._errors import InvalidInput
from merklink._keys.agent.names import socket_named_by
from merklink._keys.formats.kinds import KEY_FILES, kind_at
from merklink._keys.private import PrivateKey
from merklink._keys.statements import Statement, mere_file
from merklink._safeguards.outputs import writable
from merklink._storage.whole_files import whole_file

# Checked before any index is spent.
_READABLE_FILE = click.Path(exists=True, dir_okay=False, allow_dash=True)
_DASH = "-"


@click.command("sign")
@click.argument("key_path", metavar="NAME.key", type=PATH)
@click.argument("names", metavar="FILE...", nargs=-1, type=_READABLE_FILE)
@click.option(
    "--format",
    type=click.Choice(FORMATS),
    default="raw",
    show_default=True,
    help="raw writes the signature alone to FILE.sig. cms writes FILE.p7s, in the standard "
    "container (CMS) that can carry certificates too. message writes FILE.cose, a signed link "
    "message that holds the file itself. lms writes FILE.sig in the bare form that Mbed TLS takes, "
    "with an LMS key of one tree.",
)
@click.option(
    "-o",
    "--out",
    metavar="FILE",
    type=FileToWrite(allow_dash=True),
    help="Where to write the signature of a single FILE, or - for standard output.",
)
@click.option(
    "--cert",
    "certificates",
    metavar="FILE",
    type=PATH,
    multiple=True,
    help="With --format cms, put this certificate of the key into FILE.p7s. Repeat the option to "
    "add the certificates of its issuers.",
)
@click.option(
    "--to",
    metavar="NAME.pub",
    type=PATH,
    help="With --format message, address it to this public key. It is not encrypted.",
)
@context_option
@sign_with_option
@engine_option
@experimental_option
@force_option
@passphrase_option
@json_option
def command(
    key_path: Path,
    names: tuple[str, ...],
    format: str,
    out: str | None,
    certificates: tuple[Path, ...],
    to: Path | None,
    context: bytes,
    sign_with: str | None,
    engine: str,
    experimental: bool,
    force: bool,
    as_json: bool,
) -> None:
    """Sign each FILE, and write its signature to FILE.sig.

    With an LMS key, each signature uses up one of the key's numbered one-time keys, and NAME.key is
    updated to record that. The number is called the signature's index.

    If FILE is -, standard input is signed, and without -o the signature goes to standard output.
    With -o, the - may be left out, unless the input is empty.

    \b
    Examples:
      merklink sign alice.key firmware.bin notes.txt
      tar c src | merklink sign alice.key - -o src.tar.sig
    """
    if certificates and format != "cms":
        raise click.UsageError("--cert goes with --format cms.")
    if to and format != MESSAGE:
        raise click.UsageError("--to goes with --format message.")
    if context and format != "raw":
        raise click.UsageError("--context goes with --format raw.")
    if _DASH in names and not sys.stdin:
        raise InvalidInput("standard input is closed; give a FILE to sign")
    if not names and (out is None or not _has_piped_input()):
        raise click.UsageError("Missing argument 'FILE...'.")
    files = each_once(STDIN if name == _DASH else Path(name) for name in names or [_DASH])
    if len(files) > 1 and (out is not None or _DASH in names):
        raise click.UsageError("With -o or standard input, give a single FILE.")
    to_stdout = out == _DASH or (out is None and _DASH in names)
    if to_stdout:
        require_stdout()
    if to_stdout and (as_json or sys.stdout.isatty()):
        raise click.UsageError("The signature is binary, and cannot share stdout; give -o FILE.")
    is_key_expected = sign_with is None and kind_at(key_path) not in KEY_FILES
    if is_key_expected and not socket_named_by(key_path) and kind_at(files[-1]) in KEY_FILES:
        raise InvalidInput(f"the arguments are swapped; the key, {files[-1]}, comes first")
    for file in files:
        refuse_passphrase_from(file)
    signed = results_so_far("signatures")
    statement = Statement.LINK_MESSAGE if format == MESSAGE else None
    with signing_key(
        key_path, engine, statement, experimental=experimental, sign_with=sign_with
    ) as key:
        form: Form
        if format == MESSAGE:
            form = LinkMessage(key, to, files)
        elif format == "cms":
            form = Cms(key, certificates, files)
        else:
            form = Bare(key) if format == BARE else Raw(key, context)
        targets = {file: None if to_stdout else Path(out or beside(file, format)) for file in files}
        # All are checked before the first is signed.
        places = [_checked(key, form, *each, force) for each in targets.items()]
        stopwatch = Stopwatch(key.engine)
        key.reserve(len(targets))
        for (file, target), place in zip(targets.items(), places, strict=True):
            with _reading(file) as message, _writing(place) as output:
                content, signature = form.sign(
                    file, mere_file(message, file, InvalidInput, form.lookalikes)
                )
                output.writelines(content)
                output.flush()
            index = key.public_key()._index_of(signature)
            signed.append({"file": str(file), "signature": str(target), "index": index})
            if not as_json:
                numbered = "" if index is None else f" with index {index}"
                say(f"Wrote {target or 'the signature'}{numbered}", err=to_stdout)
    remaining = key.remaining
    signer = key.params if sign_with is None else f"the private key of {key_path}"
    outcome = f"Signed with {signer}" if remaining is None else f"Signatures left: {remaining:,}"
    if to_stdout:
        say(f"{outcome} ({stopwatch})", err=True)
    else:
        fields = {**stopwatch.fields(), "signatures": signed, "remaining": remaining}
        report(as_json, fields, f"{outcome} ({stopwatch})")


def _checked(
    key: PrivateKey, form: Form, file: Path, target: Path | None, force: bool
) -> Path | None:
    """Where to write the signature of this file, or None for standard output."""
    if file != STDIN and file.is_file():  # a pipe has to wait
        with file.open("rb") as message:
            mere_file(message, file, InvalidInput, form.lookalikes)
    if target is None:
        return None
    if target.exists() and target.samefile(file):
        raise InvalidInput(f"{target} is the file to sign; write its signature elsewhere")
    kind = key._own(f"{form.noun(file)} by {key._name}")
    return writable(target, kind, partial(form.is_earlier, file), force=force)


def _has_piped_input() -> bool:
    """A script whose $FILE is unset must fail, and not sign the empty input that jobs get."""
    return bool(sys.stdin and not sys.stdin.isatty() and _standard_input().peek(1))


def _standard_input() -> BufferedReader:
    with suppress(OSError):  # some job runners leave a pipe in which a pause looks like the end
        os.set_blocking(sys.stdin.fileno(), True)
    return cast(BufferedReader, sys.stdin.buffer)


def _reading(file: Path) -> AbstractContextManager[BinaryIO]:
    return nullcontext(_standard_input()) if file == STDIN else file.open("rb")


def _writing(place: Path | None) -> AbstractContextManager[BinaryIO]:
    return whole_file(place, replace=True) if place else nullcontext(sys.stdout.buffer)
