"""Telling a call of `verify` with its files in the wrong places from a bad signature."""

import shlex
from contextlib import suppress
from itertools import permutations
from pathlib import Path

from merklink._cli.other_readers import what_else_is
from merklink._cli.signature_files import MESSAGE, SUFFIXES, beside, found_beside, is_named_as_cms
from merklink._errors import InvalidInput, InvalidSignature
from merklink._keys.formats.kinds import (
    FOREIGN,
    MAX_CMS_BYTES,
    MAX_FILE_BYTES,
    PRIVATE_KEYS,
    PUBLIC_KEYS,
    Kind,
    kind_at,
    noun_for,
)
from merklink._storage.files import read_at_most


def refuse_a_wrong_call(key: Path, file: Path, signature: Path | None, *, is_message: bool) -> None:
    """`is_message` says whether the call took `file` for a message."""
    given = (key, file, signature) if signature else (key, file)
    best = max(permutations(given), key=lambda order: _fit(*order))
    if best != given:
        if kind_at(best[0]) in PRIVATE_KEYS:
            best = (best[0].with_suffix(".pub"), *best[1:])
        if not signature and best[1].suffix in SUFFIXES.values() and not found_beside(best[1]):
            best = (best[0], best[1].with_suffix(""))
        raise InvalidInput(f"the arguments are swapped; the order is: {_call(*best)}")
    if signature and kind_at(signature) in PUBLIC_KEYS | PRIVATE_KEYS | FOREIGN:
        noun = noun_for(read_at_most(signature, MAX_FILE_BYTES))
        raise InvalidInput(f"--sig takes a signature, but {signature} is {noun}")
    has_no_other = signature == file if signature else not found_beside(file)
    if has_no_other or is_message:
        _refuse_what_signs_itself(key, file, is_message)
    if not (has_no_other and _is_signature(file)):
        return
    if not _may_hold_its_content(file):
        raise InvalidInput(f"{file} is a signature; give the file that was signed instead")
    if not (signature or is_named_as_cms(file)):
        raise InvalidInput(
            f"{file} is CMS and has no signature beside it; "
            f"to check the content within it, run: {_call(key, file, file)}"
        )


def _refuse_what_signs_itself(key: Path, file: Path, is_message: bool) -> None:
    if kind_at(file) is Kind.MESSAGE:
        if not is_message:
            raise InvalidInput(
                f"{file} is a signed link message, and has no signature beside it; "
                f"to check the payload within it, run: {_call(key, file)} --format message"
            )
    elif noun := what_else_is(file):
        raise InvalidInput(f"{file} is {noun}")
    elif kind_at(message := beside(file, MESSAGE)) is Kind.MESSAGE:
        raise InvalidInput(
            f"{message} is a message with a payload of its own, not a signature on {file}; "
            f"to check it, run: {_call(key, message)}"
        )


def _may_hold_its_content(path: Path) -> bool:
    """Of CMS that cannot be read, the reader's own refusal says the most."""
    if kind_at(path) is not Kind.CMS:
        return False
    from merklink._pki import cms_reader

    with suppress(InvalidSignature):
        return cms_reader.parse_signers(read_at_most(path, MAX_CMS_BYTES))[0].content is not None
    return True


def _fit(key: Path, file: Path, signature: Path | None = None) -> int:
    """How many of a call's places hold what they should."""
    has_key = kind_at(key) in PUBLIC_KEYS | PRIVATE_KEYS
    return has_key + any(map(_is_signature, [signature] if signature else found_beside(file)))


def _is_signature(path: Path) -> bool:
    """Any file may have a signature's size, so there the name must agree."""
    kind = kind_at(path)
    return kind in (Kind.SIGNATURE, Kind.CMS) or (
        kind is Kind.SIZED_SIGNATURE and path.suffix == ".sig"
    )


def _call(key: Path, file: Path, signature: Path | None = None) -> str:
    option = ["--sig", str(signature)] if signature else []
    return shlex.join(["merklink", "verify", str(key), str(file), *option])
