from collections.abc import Callable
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
from merklink._cli.options import each_once
from merklink._cli.signature_files import SUFFIXES, beside
from merklink._cli.signing_key import signing_key
from merklink._errors import InvalidInput
from merklink._keys.formats.kinds import KEY_FILES, MAX_FILE_BYTES, kind_at
from merklink._keys.private import PrivateKey
from merklink._keys.purposes import WITHIN_CMS, Purpose, mere_file
from merklink._safeguards.outputs import writable
from merklink._schemes.message import Message
from merklink._storage.files import read_at_most
from merklink._storage.whole_files import whole_file

# Checked before any index is spent.
_READABLE_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
# Gives the signature file's content, and the raw signature in it.
_Signer = Callable[[Path, Message], tuple[bytes, bytes]]


@click.command("sign")
@click.argument("key_path", metavar="NAME.key", type=PATH)
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=_READABLE_FILE)
@click.option(
    "--format",
    type=click.Choice(list(SUFFIXES)),
    default="raw",
    show_default=True,
    help="raw writes the bare signature to FILE.sig. cms writes FILE.p7s, in the standard "
    "container (CMS) that can carry certificates too.",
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
@engine_option
@experimental_option
@force_option
@json_option
def command(
    key_path: Path,
    files: tuple[Path, ...],
    format: str,
    certificates: tuple[Path, ...],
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
    if kind_at(key_path) not in KEY_FILES and kind_at(files[-1]) in KEY_FILES:
        raise InvalidInput(f"the arguments are swapped; the key, {files[-1]}, comes first")
    signed = results_so_far("signatures")
    with signing_key(key_path, engine, experimental=experimental) as key:
        sign = _cms_signer(key, certificates, files) if format == "cms" else _raw_signer(key)
        # A CMS signature's attributes keep it from passing for most of them.
        protocols = WITHIN_CMS if format == "cms" else frozenset(Purpose)
        is_own = partial(_is_signature_of, key, format)
        targets = {}
        for file in each_once(files):  # all are checked before the first is signed
            if file.is_file():  # a pipe has to wait
                with file.open("rb") as message:
                    mere_file(message, file, InvalidInput, protocols)
            kind = f"a signature by {key_path}"
            targets[file] = writable(beside(file, format), kind, is_own, force=force)
        stopwatch = Stopwatch(key.engine)
        key.reserve(len(targets))
        for file, place in targets.items():
            target = beside(file, format)
            with file.open("rb") as message, whole_file(place, replace=True) as out:
                content, signature = sign(file, mere_file(message, file, InvalidInput, protocols))
                out.write(content)
            index = key.public_key()._index_of(signature)
            signed.append({"file": str(file), "signature": str(target), "index": index})
            if not as_json:
                numbered = "" if index is None else f" with index {index}"
                click.echo(printable(f"Wrote {target}{numbered}"))
    remaining = key.remaining
    outcome = (
        f"Signed with {key.params}" if remaining is None else f"Signatures left: {remaining:,}"
    )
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


def _raw_signer(key: PrivateKey) -> _Signer:
    def sign(_file: Path, message: Message) -> tuple[bytes, bytes]:
        signature = key.sign(message)
        return signature, signature

    return sign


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

    def sign(file: Path, message: Message) -> tuple[bytes, bytes]:
        bound = Companions.among(given, file)  # an overlay's files, if they are signed together
        attributes = bound.as_attributes() if bound.digests else None
        content = cms_writer.sign_detached(key, message, chain, attributes=attributes)
        return content, cms_reader.parse(content).signature

    return sign
