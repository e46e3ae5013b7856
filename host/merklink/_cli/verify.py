from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path

import click

from merklink._cli.common import (
    OUTPUT,
    PATH,
    Stopwatch,
    engine_option,
    experimental_option,
    force_option,
    json_option,
    on_failure,
    report,
    tell,
)
from merklink._cli.options import context_option, warn_if_given
from merklink._cli.signature_files import (
    FORMATS,
    MESSAGE,
    beside,
    found_beside,
    is_named_as_cms,
    is_named_as_message,
)
from merklink._cli.verify_attempts import Attempt, cms_attempts, first_valid, raw_attempts
from merklink._cli.verify_chains import Delegation
from merklink._errors import InvalidInput, InvalidSignature, UnsupportedCms
from merklink._keys.formats.kinds import MAX_CMS_BYTES, MAX_FILE_BYTES, Kind, kind_of, unspelt
from merklink._keys.public import PublicKey, open_as_any_set, open_as_set
from merklink._storage.files import read_at_most


def _no_third_argument(ctx: click.Context, _argument: click.Parameter, extra: list[str]) -> None:
    if extra:
        raise click.UsageError("It takes one FILE; name a signature with --sig.", ctx)


@click.command("verify")
@click.argument("key_path", metavar="NAME.pub", type=PATH)
@click.argument("file", type=PATH)
@click.argument("extra", nargs=-1, metavar="", callback=_no_third_argument, expose_value=False)
@click.option(
    "--sig",
    "signature_path",
    type=PATH,
    help="Read the signature from this file.  [default: FILE.sig or FILE.p7s]",
)
@click.option(
    "--format",
    type=click.Choice(FORMATS),
    help="Accept only a bare signature (raw), or only one in a CMS container (cms). With message, "
    "FILE is a signed link message, whatever its name.",
)
@click.option(
    "--scheme",
    metavar="SET",
    help="The parameter set of a raw key that does not name its own, such as ML-DSA-65 or "
    "XMSSMT-SHA2_20/2_256. A key of any other set is refused.",
)
@click.option(
    "--cert",
    "certificates",
    metavar="FILE",
    type=PATH,
    multiple=True,
    help="The signer's certificate, if NAME.pub is a CA's and the signature does not carry it. "
    "Repeat the option to add the certificates of its issuers.",
)
@click.option(
    "--at",
    metavar="DATE",
    type=click.DateTime(),
    help="Check the dates of a chain as of this time in UTC, such as 2027-03-01 or "
    "2027-03-01T12:00:00.  [default: now]",
)
@click.option(
    "--ignore-dates", is_flag=True, help="Do not check the dates of a chain's certificates."
)
@context_option
@click.option(
    "--to",
    metavar="NAME.pub",
    type=PATH,
    help="Your own public key. A message that names a recipient is valid only for that one.",
)
@click.option(
    "-o",
    "--out",
    metavar="PAYLOAD",
    type=OUTPUT,
    help="If the message is valid, write its payload to this file.",
)
@force_option
@engine_option
@experimental_option
@json_option
def command(
    key_path: Path,
    file: Path,
    signature_path: Path | None,
    format: str | None,
    scheme: str | None,
    certificates: tuple[Path, ...],
    at: datetime | None,
    ignore_dates: bool,
    context: bytes,
    to: Path | None,
    out: Path | None,
    force: bool,
    engine: str,
    experimental: bool,
    as_json: bool,
) -> None:
    """Check that FILE was signed by the key whose public key is NAME.pub.

    The exit status is 0 if the signature is valid, and 1 if it is not.

    The signature is read from FILE.sig, or from FILE.p7s, which is in the CMS container format. If
    both exist, one valid signature is enough. A FILE named *.p7m holds both the content and its
    signature, so it needs no other file. Nor does a signed link message named *.cose, as `merklink
    sign --format message` makes it.

    NAME.pub may be a public key in any format, or a certificate. Its own key is trusted as it is,
    whatever the certificate's issuer and dates. A CA's certificate also vouches for any signer
    with a chain of certificates up to it, none of which may have expired. The chain comes from
    FILE.p7s or from --cert. Revocation is not checked.

    \b
    Examples:
      merklink verify alice.pub firmware.bin
      merklink verify root.crt firmware.bin --cert release.crt
      merklink verify alice.pub report.txt.cose -o report.txt
    """
    is_message = _is_message(file, signature_path, format)
    if (to or out) and not is_message:  # a warning would leave a script without its check or file
        raise click.UsageError("--to and --out are for a message; give --format message.")
    if context and (is_message or format == "cms"):
        raise click.UsageError("--context is for a bare signature; give --format raw.")
    if scheme and is_message:
        raise click.UsageError("--scheme is not for a message; give a key that names its set.")
    if certificates and is_message:
        raise click.UsageError("--cert is not for a message; give the sender's own key.")
    if at and ignore_dates:
        raise click.UsageError("Give either --at or --ignore-dates.")
    if not out:
        warn_if_given("force", because="without --out")
    try:
        if is_message:
            from merklink._cli.verify_message import verify_message_file

            warn_if_given("at", "ignore_dates", because="on a message")
            verify_message_file(
                key_path,
                file,
                to=to,
                out=out,
                force=force,
                engine=engine,
                experimental=experimental,
                as_json=as_json,
            )
        else:
            format = "raw" if context else format  # CMS would pass without it
            paths = [signature_path] if signature_path else _candidates(file, format)
            keys = (
                [open_as_set(key_path, scheme, "--scheme")] if scheme else open_as_any_set(key_path)
            )
            now = at.replace(tzinfo=timezone.utc) if at else datetime.now(timezone.utc)
            delegation = Delegation.of(key_path, certificates, None if ignore_dates else now)
            _verify(keys, delegation, file, paths, format, context, engine, experimental, as_json)
    except (InvalidInput, InvalidSignature, FileNotFoundError):
        from merklink._cli.verify_mistakes import refuse_a_wrong_call

        # Only now, for a key or a signature is as good a thing to sign as any.
        with suppress(OSError):
            refuse_a_wrong_call(key_path, file, signature_path, is_message=is_message)
        raise


def _is_message(file: Path, signature_path: Path | None, format: str | None) -> bool:
    """Never by the content alone, which an attacker may choose."""
    if format == MESSAGE and signature_path:
        raise click.UsageError("A message holds its own signature, so leave out --sig.")
    if format or signature_path:
        return format == MESSAGE
    return is_named_as_message(file) and not found_beside(file)


def _candidates(file: Path, format: str | None) -> list[Path]:
    if format != "raw" and not found_beside(file) and is_named_as_cms(file):
        return [file]
    found = [beside(file, format)] if format else found_beside(file) or [beside(file, "raw")]
    for path in found:
        if path.exists() and not path.is_file():  # a FIFO would never end
            raise InvalidInput(f"{path} is not a regular file; to read a pipe, name it with --sig")
    return found if file.is_file() else found[:1]  # a pipe can be read but once


def _verify(
    keys: list[PublicKey],
    delegation: Delegation,
    file: Path,
    paths: list[Path],
    format: str | None,
    context: bytes,
    engine: str,
    experimental: bool,
    as_json: bool,
) -> None:
    chosen = keys[0]._params.judge(engine)
    stopwatch = Stopwatch(chosen)
    valid: list[Attempt] = []
    refusals: dict[Path, InvalidSignature] = {}
    for path in paths:
        with file.open("rb") as message:
            content = read_at_most(path, MAX_CMS_BYTES)
            is_cms = _is_cms(path, content, format)
            try:
                if is_cms:
                    attempts = cms_attempts(
                        keys, delegation, content, chosen, is_alone=path == file
                    )
                else:
                    attempts = raw_attempts(
                        keys, delegation, unspelt(content), context, file, chosen, experimental
                    )
                valid.append(first_valid(attempts, message))
            except InvalidSignature as error:
                advice = "" if is_cms else delegation.advice_on_a_raw_signature()
                refusals[path] = InvalidSignature(f"{error}{advice}") if advice else error
    causes = [f"{path}: {error}" for path, error in refusals.items()]
    if not valid:
        if all(isinstance(error, UnsupportedCms) for error in refusals.values()):
            raise InvalidInput("; ".join(causes))
        on_failure(**stopwatch.fields(), valid=False)
        raise InvalidSignature("; ".join(causes))
    for cause in causes:
        tell(f"warning: {cause}")
    key = valid[0].key
    index = key._index_of(valid[0].signature)
    detail = key.params if index is None else f"index {index}"
    chain = valid[0].chain() if valid[0].chain else None
    if not chain:
        because = "on a signature by the trusted key itself"
        warn_if_given("certificates", "at", "ignore_dates", because=because)
    signer = f" by {chain[0]}" if chain else ""
    report(
        as_json,
        {**stopwatch.fields(), "valid": True, "index": index, "chain": chain},
        f"{file}: valid signature{signer}, {detail} ({stopwatch})",
    )


def _is_cms(path: Path, content: bytes, format: str | None) -> bool:
    """The name counts only where the content is past recognition."""
    kind = kind_of(content[:MAX_FILE_BYTES])
    if kind is Kind.SMIME:
        raise InvalidInput(f"{path} is {kind.value}")
    if format:
        return format == "cms"
    return kind is Kind.CMS or (kind in (Kind.UNKNOWN, Kind.EMPTY) and is_named_as_cms(path))
