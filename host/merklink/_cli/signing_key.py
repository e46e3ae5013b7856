"""What the commands that sign share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from merklink._cli.options import warn_if_given
from merklink._keys.private import PrivateKey
from merklink._presentation.progress import progress_bar

sign_with_option = click.option(
    "--sign-with",
    metavar="COMMAND",
    help="Let another program sign, such as a hardware security module's, and give the public key "
    "in place of NAME.key. The shell runs COMMAND once for each signature. It gets the bytes to "
    "sign on its standard input, and must print their signature, which merklink then verifies.",
)


@contextmanager
def signing_key(
    path: Path, engine: str, *, experimental: bool = False, sign_with: str | None = None
) -> Iterator[PrivateKey]:
    if sign_with is not None:
        from merklink._keys.outside import OutsideKey

        warn_if_given("engine", because="with --sign-with")
        with OutsideKey(path, sign_with, experimental) as outside:
            yield outside
        return
    with (
        progress_bar("Building trees") as progress,
        PrivateKey.open(path, engine=engine, progress=progress, experimental=experimental) as key,
    ):
        yield key


def signatures_left(key: PrivateKey) -> str:
    """A line to append, unless the key is stateless, or another program holds it."""
    return "" if key.remaining is None else f"\nSignatures left: {key.remaining:,}"
