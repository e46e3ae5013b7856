import math
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import click

from merklink._cli.arrivals_log import ArrivalsLog
from merklink._cli.common import PATH, json_option, report, tell
from merklink._cli.key_options import key_option, trust_option
from merklink._cli.link_common import link_options, until_ended
from merklink._cli.passphrases import passphrase_option
from merklink._cli.signing_key import open_key
from merklink._keys.public import PublicKey

_COUNTING_SECONDS = 0.25


@click.command("listen")
@link_options
@trust_option(
    required=True,
    help="Accept the messages of this public key. Repeat the option for more senders.",
)
@click.option(
    "--out",
    metavar="DIR",
    type=PATH,
    required=True,
    help="Store each message as a file in this folder, which is made if it is missing.",
)
@key_option(
    help="This board's own private key, which signs an acknowledgement for each message. "
    "It is needed if the sender uses --to or --encrypt."
)
@click.option(
    "--count",
    metavar="N",
    type=click.IntRange(1),
    help="Stop after N messages, instead of running until Ctrl-C.",
)
@passphrase_option
@json_option
def command(
    port: str,
    name: str,
    baud: int,
    limit: int,
    trust: tuple[Path, ...],
    out: Path,
    key_path: Path | None,
    encrypt: bool,
    count: int | None,
    as_json: bool,
) -> None:
    """Verify and store the files that the other board sends.

    The other board runs `merklink send`. A message is stored only if a trusted key has signed it
    and it has not arrived before. One line is printed for each message, stored or refused.

    \b
    Example:
      merklink listen --port /dev/ttyUL0 --trust alice.pub --out inbox
    """
    from merklink.link._link import StoringLink

    if encrypt and key_path is None:
        raise click.UsageError("--encrypt needs this board's own key, as --key NAME.key.")
    keys = [PublicKey.open(path) for path in trust]
    with (
        nullcontext() if count else until_ended(),
        open_key(key_path) if key_path else nullcontext() as key,
        StoringLink(
            port, trust=keys, out=out, key=key, encrypt=encrypt, name=name, baud=baud, limit=limit
        ) as link,
    ):
        if not as_json:
            tell(f"listening on {port}")
        log = ArrivalsLog(partial(report, as_json))
        link.finish_stored(log.stored_before_restart)
        while log.count < (count or math.inf):
            link.receive(timeout=_COUNTING_SECONDS, on_message=log.message, on_refusal=log.refusal)
        link.linger()
