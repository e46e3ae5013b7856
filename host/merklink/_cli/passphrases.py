"""Getting a passphrase from a file or from the terminal. Never from an argument, which ps shows."""

import json
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import click

from merklink._cli.common import PATH, printable
from merklink._errors import InvalidInput, KeyRefused
from merklink._keys.passphrases import MAX_PASSPHRASE_BYTES
from merklink._storage.files import read_at_most

_FILES, _READ = f"{__name__}.files", f"{__name__}.read"
_MAX_FILE_BYTES = 8 * MAX_PASSPHRASE_BYTES  # in UTF-32, with blank lines


def _keep(ctx: click.Context, _option: click.Parameter, given: Any) -> None:
    ctx.meta[_FILES] = list(given) if isinstance(given, tuple) else [given] * bool(given)


# A command need not pass its value on: `passphrase_of` finds it.
passphrase_option_with = partial(
    click.option, "--passphrase-file", metavar="FILE", type=PATH, expose_value=False, callback=_keep
)
passphrase_option = passphrase_option_with(
    help="Read the key's passphrase from this file, instead of asking for it."
)


def new_passphrase_options(command: Callable[..., None]) -> Callable[..., None]:
    """For a command that makes a key."""
    ask = click.option(
        "--passphrase",
        "ask",
        is_flag=True,
        help="Ask for a passphrase, and encrypt the key with it.",
    )
    read = click.option(
        "--passphrase-file",
        metavar="FILE",
        type=PATH,
        help="Encrypt the key with the passphrase in this file.",
    )
    return ask(read(command))


def was_file_given() -> bool:
    return bool(click.get_current_context().meta.get(_FILES))


def refuse_passphrase_from(source: Path) -> None:
    """Reading it would use up the pipe, and leave nothing to sign."""
    for path in click.get_current_context().meta.get(_FILES, ()):
        if source.is_fifo() and path.samefile(source):
            raise InvalidInput(f"{path} cannot hold both the passphrase and what to sign")


def passphrase_of(name: str) -> str:
    """Each key that has a passphrase takes the next file, and the last file serves all the rest."""
    ctx = click.get_current_context()
    if files := ctx.meta.get(_FILES):
        path = files.pop(0) if len(files) > 1 else files[0]
        read: dict[Path, str] = ctx.meta.setdefault(_READ, {})  # a pipe gives its text only once
        return read.get(path) or read.setdefault(path, read_passphrase(path))
    if not _has_terminal():
        raise KeyRefused(
            f"{name} is locked, and there is no terminal to ask on; give --passphrase-file FILE",
            reason="locked",
        )
    return _ask(f"Passphrase of {name}")


def passphrase_for_new_key(name: object, ask: bool, file: Path | None) -> str | None:
    return new_passphrase(name, file, "--passphrase-file") if ask or file else None


def new_passphrase(name: object, file: Path | None, option: str) -> str:
    if file:
        return read_passphrase(file)
    if not _has_terminal():
        raise InvalidInput(f"there is no terminal to ask for a passphrase on; give {option} FILE")
    passphrase = _ask(f"New passphrase of {name}")
    if passphrase != _ask("The same again"):
        raise InvalidInput("the two passphrases differ, so nothing was changed; try again")
    return passphrase


def read_passphrase(path: Path) -> str:
    content = read_at_most(path, _MAX_FILE_BYTES)
    if len(content) > _MAX_FILE_BYTES:
        raise InvalidInput(
            f"{path} is too long: a passphrase has at most {MAX_PASSPHRASE_BYTES:,} bytes"
        )
    try:  # strictly, since two passphrases must never count as one
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        raise InvalidInput(f"{path} is not Unicode text; save the passphrase as UTF-8") from None
    lines = [line for line in text.replace("\r", "\n").split("\n") if line.strip()]
    if len(lines) != 1:
        found = f"has {len(lines)} lines" if lines else "is empty"
        raise InvalidInput(f"{path} {found}; it must hold the passphrase alone, on one line")
    return lines[0]


def _has_terminal() -> bool:
    with suppress(OSError), Path("/dev/tty").open("rb"):
        return True
    return bool(sys.stdin and sys.stdin.isatty())


def _ask(prompt: str) -> str:
    from getpass import getpass  # click.prompt would write part of its prompt to stdout

    try:
        return getpass(f"{printable(prompt)}: ")
    except UnicodeDecodeError as error:
        raise InvalidInput(
            f"what you typed is not {error.encoding}; make the terminal and the locale agree, or "
            "give the passphrase in a file"
        ) from None
