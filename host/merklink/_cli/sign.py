from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import click

from merklink._cli.common import (
    PATH,
    Stopwatch,
    engine_option,
    experimental_option,
    force_option,
    json_option,
    printable,
    report,
    results_so_far,
)
from merklink._cli.options import context_option, each_once
from merklink._cli.signature_files import FORMATS, MESSAGE, beside
from merklink._cli.signing_key import sign_with_option, signing_key
from merklink._errors import InvalidInput
from merklink._keys.formats.kinds import KEY_FILES, MAX_FILE_BYTES, kind_at
from merklink._keys.private import PrivateKey
from merklink._keys.public import PublicKey
from merklink._keys.purposes import WITHIN_CMS, Purpose, mere_file
from merklink._link_figures.defaults import MAX_LIMIT
from merklink._safeguards.outputs import writable
from merklink._safeguards.secrets import refuse_secret_file
from merklink._schemes.message import Message, pieces_of
from merklink._storage.files import read_at_most
from merklink._storage.whole_files import whole_file

# Checked before any index is spent.
_READABLE_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
# Gives the pieces of the file to write, and the raw signature in it.
_Signer = Callable[[Path, Message], tuple[Iterable[bytes], bytes]]
# What a signed file could pass for. CMS's attributes rule out most, and a message's headers all.
_PROTOCOLS = {"raw": frozenset(Purpose), "cms": WITHIN_CMS, MESSAGE: frozenset[Purpose]()}


@click.command("sign")
@click.argument("key_path", metavar="NAME.key", type=PATH)
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=_READABLE_FILE)
@click.option(
    "--format",
    type=click.Choice(FORMATS),
    default="raw",
    show_default=True,
    help="raw writes the bare signature to FILE.sig. cms writes FILE.p7s, in the standard "
    "container (CMS) that can carry certificates too. message writes FILE.cose, a signed link "
    "message that holds the file itself.",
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
@json_option
def command(
    key_path: Path,
    files: tuple[Path, ...],
    format: str,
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

    \b
    Example:
      merklink sign alice.key firmware.bin notes.txt
    """
    if certificates and format != "cms":
        raise click.UsageError("--cert goes with --format cms.")
    if to and format != MESSAGE:
        raise click.UsageError("--to goes with --format message.")
    if context and format != "raw":
        raise click.UsageError("--context goes with --format raw.")
    is_key_expected = sign_with is None and kind_at(key_path) not in KEY_FILES
    if is_key_expected and kind_at(files[-1]) in KEY_FILES:
        raise InvalidInput(f"the arguments are swapped; the key, {files[-1]}, comes first")
    signed = results_so_far("signatures")
    with signing_key(key_path, engine, experimental=experimental, sign_with=sign_with) as key:
        if format == MESSAGE:
            sign = _message_signer(key, to, files)
        elif format == "cms":
            sign = _cms_signer(key, certificates, files)
        else:
            sign = _raw_signer(key, key._params.checked_context(context))
        protocols = _PROTOCOLS[format]
        targets = {}
        for file in each_once(files):  # all are checked before the first is signed
            if file.is_file():  # a pipe has to wait
                with file.open("rb") as message:
                    mere_file(message, file, InvalidInput, protocols)
            if format == MESSAGE:
                kind = f"a message of {file.name} by {key_path}"
                is_own = partial(_is_message_of, key, file.name)
            else:
                kind, is_own = f"a signature by {key_path}", partial(_is_signature_of, key, format)
            targets[file] = writable(beside(file, format), key._own(kind), is_own, force=force)
        stopwatch = Stopwatch(key.engine)
        key.reserve(len(targets))
        for file, place in targets.items():
            target = beside(file, format)
            with file.open("rb") as message, whole_file(place, replace=True) as out:
                content, signature = sign(file, mere_file(message, file, InvalidInput, protocols))
                out.writelines(content)
            index = key.public_key()._index_of(signature)
            signed.append({"file": str(file), "signature": str(target), "index": index})
            if not as_json:
                numbered = "" if index is None else f" with index {index}"
                click.echo(printable(f"Wrote {target}{numbered}"))
    remaining = key.remaining
    signer = key.params if sign_with is None else f"the private key of {printable(str(key_path))}"
    outcome = f"Signed with {signer}" if remaining is None else f"Signatures left: {remaining:,}"
    report(
        as_json,
        {**stopwatch.fields(), "signatures": signed, "remaining": remaining},
        f"{outcome} ({stopwatch})",
    )


def _is_signature_of(key: PrivateKey, format: str, path: Path) -> bool:
    signature = read_at_most(path, MAX_FILE_BYTES)
    if format == "cms":
        from merklink._pki import cms_reader

        signed = cms_reader.parse(signature)
        return signed.content is None and key._made(signed.signature)  # a content would be lost
    return key._made(signature)


def _is_message_of(key: PrivateKey, name: str, path: Path) -> bool:
    from merklink._cli.message_files import open_message
    from merklink.link._messages import as_unicode, parse_message

    with open_message(path) as signed:
        content, signature = parse_message(signed)
    return content.name == as_unicode(name) and key._made(signature)


def _raw_signer(key: PrivateKey, context: bytes) -> _Signer:
    def sign(_file: Path, message: Message) -> tuple[Iterable[bytes], bytes]:
        signature = key.sign(message, context=context)
        return [signature], signature

    return sign


def _message_signer(key: PrivateKey, to: Path | None, files: tuple[Path, ...]) -> _Signer:
    from merklink.link._long_bytes import pieces
    from merklink.link._messages import NEEDS, Content
    from merklink.link._spool import spooled

    recipient = PublicKey.open(to) if to else None
    for each in filter(None, [key.public_key(), recipient]):
        each._require(NEEDS, "a message")
    for file in files:
        refuse_secret_file(file)
        _check_payload_size(file, file.stat().st_size)

    def sign(file: Path, message: Message) -> tuple[Iterable[bytes], bytes]:
        # It is read twice, to sign and to write, and only a copy is sure to stay the same.
        payload = spooled(pieces_of(message), file.parent, MAX_LIMIT)
        _check_payload_size(file, len(payload))
        content = Content.create(key.public_key(), payload, file.name, recipient)
        signature = content.sign(key)
        return pieces(content.with_signature(signature)), signature

    return sign


def _check_payload_size(file: Path, size: int) -> None:
    if size > MAX_LIMIT:
        raise InvalidInput(
            f"{file} is over a message's limit of {MAX_LIMIT >> 30} GiB; sign it as raw or cms",
            reason="too-large",
        )


def _cms_signer(
    key: PrivateKey, certificates: tuple[Path, ...], files: tuple[Path, ...]
) -> _Signer:
    from merklink._pki import cms_reader, cms_writer
    from merklink._pki.certificate import open_chain
    from merklink.boot._overlay import Companions

    chain = [each for path in certificates for each in open_chain(path)]
    chain.sort(key=lambda each: each.key != key.public_key())  # its own comes first
    cms_writer.check_signer(key.public_key(), chain)
    given = {file.resolve() for file in files}

    def sign(file: Path, message: Message) -> tuple[Iterable[bytes], bytes]:
        bound = Companions.among(given, file)  # an overlay's files, if they are signed together
        attributes = bound.as_attributes() if bound.digests else None
        content = cms_writer.sign_detached(key, message, chain, attributes=attributes)
        return [content], cms_reader.parse(content).signature

    return sign
