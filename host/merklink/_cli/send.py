import json
import os
from dataclasses import asdict
from pathlib import Path

import click

from merklink._cli.common import PATH, engine_option, json_option, printable, results_so_far
from merklink._cli.link_common import link_options, timeout_option
from merklink._cli.signing_key import signing_key
from merklink._errors import InvalidInput, LinkError, MessageRefused
from merklink._keys.public import PublicKey
from merklink._presentation.progress import progress_bar
from merklink._safeguards.secrets import refuse_secret_file
from merklink._storage.files import read_at_most, state_dir


@click.command("send")
@link_options
@click.option(
    "--key",
    "key_path",
    metavar="NAME.key",
    type=PATH,
    required=True,
    help="Sign with this private key.",
)
@click.option(
    "--to",
    "--trust",
    metavar="NAME.pub",
    type=PATH,
    help="The recipient's public key. Any other listener then refuses the files, and a file "
    "counts as delivered only when the recipient has signed an acknowledgement.",
)
@click.option(
    "--anew",
    is_flag=True,
    help="Send every file as a new message, instead of retrying an earlier run that failed.",
)
@click.option(
    "--reset-handshakes",
    is_flag=True,
    help="Let the key open encrypted channels again, after 8 attempts in a row have failed.",
)
@timeout_option
@engine_option
@json_option
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=PATH)
def command(
    port: str,
    name: str,
    baud: int,
    limit: int,
    encrypt: bool,
    key_path: Path,
    to: Path | None,
    anew: bool,
    reset_handshakes: bool,
    timeout: float,
    engine: str,
    as_json: bool,
    files: tuple[Path, ...],
) -> None:
    """Sign each FILE and deliver it to the other board.

    The other board must run `merklink listen` and trust this key. Each file uses up one of the
    key's signatures. If the command fails, run it again unchanged: no file is then signed or
    delivered twice.

    \b
    Example:
      merklink send --port /dev/ttyUL0 --key alice.key report.txt
    """
    from merklink.link import Link
    from merklink.link._outbox import Outbox
    from merklink.link._records import Records

    if encrypt and to is None:
        raise click.UsageError("--encrypt needs the recipient's public key, as --to NAME.pub.")
    delivered = results_so_far("messages")
    batch = _same_command(key_path, to, name, encrypt, files)
    if anew:  # before anything can fail, since the retry of this run comes without it
        Outbox(Records(state_dir())).forget(batch)
    recipient = PublicKey.open(to) if to else None
    for file in files:
        if file.is_dir():
            raise InvalidInput(f"{file} is a directory; name the files in it")
        _check_size(file, file.stat().st_size, limit)
        refuse_secret_file(file)
    with (
        signing_key(key_path, engine) as key,
        Link(port, name=name, baud=baud, limit=limit, encrypt=encrypt) as link,
        link.batch(batch, anew=anew),
    ):
        if reset_handshakes:
            link.reset_handshakes(key)
        for file in files:
            payload = read_at_most(file, limit)
            _check_size(file, len(payload), limit)  # a pipe has no size until it is read
            try:
                with progress_bar("Sending") as sending:
                    receipt = link.send(
                        key, payload, file.name, to=recipient, timeout=timeout, progress=sending
                    )
            except (LinkError, MessageRefused) as error:
                raise type(error)(f"{file}: {error}", reason=error.reason) from error
            delivered.append({"file": str(file), **asdict(receipt)})
            if not as_json:
                verb = "Had already delivered" if receipt.duplicate else "Delivered"
                how = "encrypted" if encrypt else f"with index {receipt.index}"
                proof = "; the recipient has confirmed it" if receipt.authenticated else ""
                click.echo(printable(f"{verb} {file} {how}{proof}"))
        # All that can fail is within the batch, or running it again would deliver it twice.
        link.close()
        key.close()
        if as_json:
            click.echo(json.dumps({"engine": key.engine.name, "messages": delivered}))


def _same_command(
    key: Path, to: Path | None, name: str, encrypt: bool, files: tuple[Path, ...]
) -> str:
    """What a retry repeats. A port may change its name, and a limit or a timeout may be raised."""
    # Not resolved, since a pipe's /dev/fd/63 leads somewhere else in each run.
    paths = [path and os.path.normpath(path.absolute()) for path in (key, to, *files)]
    return json.dumps(["send", name, encrypt, paths])


def _check_size(file: Path, size: int, limit: int) -> None:
    if size > limit:
        raise InvalidInput(
            f"{file} is over {limit:,} bytes; raise --limit on both boards", reason="too-large"
        )
