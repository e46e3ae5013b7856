import resource
from contextlib import suppress
from pathlib import Path

import click

from merklink._cli.common import (
    OUTPUT,
    PATH,
    engine_option,
    experimental_option,
    json_option,
    report,
)
from merklink._cli.link_common import until_ended
from merklink._cli.passphrases import passphrase_option
from merklink._cli.signing_key import open_key
from merklink._keys.agent.requests import Requests
from merklink._keys.agent.server import AgentServer, check_socket_path
from merklink._keys.private import AgentKey


@click.command("agent")
@click.argument("key_path", metavar="NAME.key", type=PATH)
@click.option(
    "--socket",
    metavar="PATH",
    type=OUTPUT,
    required=True,
    help="Where to listen. Only you can open this socket, and it is removed at the end.",
)
@click.option(
    "--max-bytes",
    metavar="N",
    type=click.IntRange(0),
    default=4 << 30,
    help="Refuse to sign anything larger.  [default: 4 GiB]",
)
@click.option(
    "--max-signatures",
    metavar="N",
    type=click.IntRange(1),
    help="Refuse to sign after N signatures.  [default: no limit]",
)
@passphrase_option
@engine_option
@experimental_option
@json_option
def command(
    key_path: Path,
    socket: Path,
    max_bytes: int,
    max_signatures: int | None,
    engine: str,
    experimental: bool,
    as_json: bool,
) -> None:
    """Unlock NAME.key once, and sign for other processes until Ctrl-C.

    Give them agent:PATH in place of the key. They never see the secret, they cannot use the key for
    another purpose than its own, and what they sign goes into its log. ssh can forward the socket
    to another machine.

    \b
    Example:
      merklink agent release.key --socket release.sock
      merklink sign agent:release.sock firmware.bin
    """
    check_socket_path(socket)  # before anybody types a passphrase
    _keep_memory_out_of_core_dumps()
    with open_key(key_path, engine, experimental=experimental) as key:
        if isinstance(key, AgentKey):
            raise key._only_signs()
        key._require_adopted()
        key._params.check_opt_in(experimental)
        key._log.reopen()
        requests = Requests(key, max_bytes, max_signatures)
        with until_ended(), AgentServer(socket, requests) as server:
            use = f"the purpose `{key.purpose}`" if key.purpose else "any purpose"
            text = f"agent:{socket} signs with {key_path}, for {use}"
            report(as_json, {"key": f"agent:{socket}", "purpose": key.purpose}, text)
            server.serve_forever()


def _keep_memory_out_of_core_dumps() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Linux ignores that limit if it pipes dumps to a program, as it does on Ubuntu.
    with suppress(OSError):
        Path("/proc/self/coredump_filter").write_text("0")
