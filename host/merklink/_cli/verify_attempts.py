"""Checking one signature file, which may have several signers, under a key of unknown set."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from merklink._cli.common import tell
from merklink._engines.base import Engine
from merklink._errors import InvalidSignature, UnsupportedCms
from merklink._keys.public import PublicKey
from merklink._keys.statements import NEVER_A_FILE, mere_file

if TYPE_CHECKING:
    from merklink._pki.signed_data import SignedData


@dataclass(frozen=True)
class Attempt:
    key: PublicKey
    signature: bytes  # raw
    verify: Callable[[BinaryIO], None]


def raw_attempts(
    keys: Sequence[PublicKey],
    signature: bytes,
    context: bytes,
    file: Path,
    engine: Engine,
    experimental: bool,
) -> list[Attempt]:
    def verify(key: PublicKey, message: BinaryIO) -> None:
        data = mere_file(message, file, InvalidSignature, NEVER_A_FILE)
        key.verify(signature, data, context=context, engine=engine, experimental=experimental)

    fitting = [key for key in keys if key._algorithm.signature_bytes == len(signature)] or keys[:1]
    return [Attempt(key, signature, partial(verify, key)) for key in fitting]


def cms_attempts(
    keys: Sequence[PublicKey], content: bytes, engine: Engine, *, is_alone: bool
) -> list[Attempt]:
    """With `is_alone`, the content that is attached counts, and no other file."""
    from merklink._pki import cms_reader
    from merklink._pki.signed_data import DATA

    def verify(key: PublicKey, signed: "SignedData", message: BinaryIO) -> None:
        try:
            signed.verify(None if is_alone else message, key=key, engine=engine)
        except InvalidSignature:
            if signed.signer and signed.signer.key != key:
                raise InvalidSignature(
                    f"it names another signer, {signed.signer.subject}; "
                    "give the signer's own key or certificate, not an issuer's"
                ) from None
            raise
        if signed.digest and signed.digest.size < key._params.least_digest_bytes:
            tell(f"warning: its digest, {signed.digest.name}, is weaker than {key.params}")

    signers = cms_reader.parse_signers(content)
    if (content_type := signers[0].content_type) != DATA:
        raise UnsupportedCms(f"it signs another type of content than a file, {content_type[:60]}")
    by_algorithm = {key._algorithm.oid: key for key in keys}
    return [
        Attempt(key, signed.signature, partial(verify, key, signed))
        for signed in signers
        for key in [by_algorithm.get(signed.signature_algorithm, keys[0])]
    ]


def first_valid(attempts: Sequence[Attempt], message: BinaryIO) -> Attempt:
    causes: list[str] = []
    with _rereadable(message, is_needed=len(attempts) > 1) as source:
        for attempt in attempts:
            if causes:
                source.seek(0)
            try:
                attempt.verify(source)
                return attempt
            except InvalidSignature as error:
                causes.append(str(error))
    raise InvalidSignature("; ".join(dict.fromkeys(causes)))


@contextmanager
def _rereadable(message: BinaryIO, *, is_needed: bool) -> Iterator[BinaryIO]:
    if message.seekable() or not is_needed:
        yield message
        return
    from shutil import copyfileobj
    from tempfile import TemporaryFile

    with TemporaryFile() as copy:
        copyfileobj(message, copy)
        copy.seek(0)
        yield copy
