"""Every signature in a file, whatever its format. Names count for nothing."""

import os
from collections.abc import Iterator
from contextlib import suppress

from merklink._audit.found import Found
from merklink._audit.signed_data import in_certificate, in_certificates, in_signed_data
from merklink._audit.uses import lms_uses, starts_as_lms, xmss_uses
from merklink._audit.window import Window
from merklink._encoding import cose, der, pem
from merklink._encoding.cbor import load_plain
from merklink._encoding.containers import Container, container_of, opening_of
from merklink._encoding.text import spelt_bytes
from merklink._errors import InvalidInput, InvalidSignature
from merklink._keys.formats.kinds import MAX_FILE_BYTES
from merklink._schemes import table
from merklink.boot._lists import EntryType, decode_lists, starts_a_list
from merklink.boot._pe import entries_of
from merklink.boot._update import is_update, signature_span
from merklink.update._envelope import AUTHENTICATION, Envelope
from merklink.update._manifest_terms import unwrap

_SIGN1, _SUIT = b"\xd2\x84", b"\xd8\x6b"
_X5CHAIN = 33
_CBOR_MAPS = range(0xA2, 0xC0)
_SIGNED_DATA = (Container.SIGNED_DATA, Container.BARE_SIGNED_DATA)
_PEM_LABELS = (*pem.CERTIFICATES, *pem.CMS)
_ENOUGH_TO_TELL = 4096


def signatures_in(file: Window) -> Iterator[Found]:
    """Raise InvalidInput, InvalidSignature or der.MALFORMED at what is signed but unreadable."""
    has_any = False
    for each in _in_binary(file):
        has_any = True
        yield each
    if not has_any:
        yield from _in_text(file)


def _in_binary(file: Window) -> Iterator[Found]:
    content = file.whole() if file.is_small else b""
    # An LMS signature names its types, and so is never mistaken. Others have only their sizes.
    if not _is_lms(content):
        has_any = False
        try:
            for each in _in_container(file):
                has_any = True
                yield each
        except (InvalidInput, InvalidSignature, *der.MALFORMED):
            if has_any or not _has_a_signatures_size(content):
                raise
        if has_any:
            return
        if not _has_a_signatures_size(content):
            if starts_as_lms(file.head):
                raise InvalidInput("it starts as an LMS signature, but is damaged, cut or padded")
            return
    yield Found(content, is_bare=True)


def _is_lms(content: bytes) -> bool:
    """It starts with a count of levels, or with a leaf's number."""
    return content.startswith((b"\0", b"\1")) and bool(lms_uses(content))


def _has_a_signatures_size(content: bytes) -> bool:
    is_sized = xmss_uses(content) or table.by_signature_size(len(content))
    return bool(is_sized) and not content.isascii()


def _in_container(file: Window) -> Iterator[Found]:
    head = file.head
    if head.startswith(_SIGN1):
        yield _in_sign1(file)
    elif head.startswith(_SUIT):
        yield from _in_envelope(_envelope(file))
    elif head.startswith(b"MZ"):
        for entry in entries_of(file.read, file.size):
            yield from in_signed_data(Window.of(entry))
    elif is_update(head):
        span = signature_span(head, file.size)
        yield from in_signed_data(file, span.start)
        yield from _in_lists(file.read(span.stop, file.size))
    elif starts_a_list(head):
        yield from _in_lists(file.whole())
    elif head and head[0] == der.SEQUENCE:
        if (opening := opening_of(head)) in _SIGNED_DATA:
            yield from in_signed_data(file)
        elif opening is Container.CERTIFICATE:
            found = in_certificates(content := file.whole())
            yield from found if container_of(content) else [next(found)]  # an image may follow it
    elif head and head[0] in _CBOR_MAPS:  # an envelope need not have its tag
        try:
            envelope = _envelope(file)
        except InvalidSignature:
            return
        yield from _in_envelope(envelope)


def _in_text(file: Window) -> Iterator[Found]:
    if not file.is_small:
        start = file.head[:_ENOUGH_TO_TELL]
        if _starts_as_signed(start):
            raise InvalidInput(
                f"it is over the limit of {MAX_FILE_BYTES >> 20} MiB for PEM, hex or base64; "
                "decode it first"
            )
    elif _has_pem(content := file.whole()):
        for block in pem.blocks(content, _PEM_LABELS):
            # OpenSSL may append its trust in a certificate.
            yield from _in_container(Window.of(next(der.each_of(block), b"")))
    elif spelt := spelt_bytes(content):
        yield from _in_binary(Window.of(spelt))


def _has_pem(content: bytes) -> bool:
    return any(label in _PEM_LABELS for label in pem.labels(content))


def _starts_as_signed(text: bytes) -> bool:
    """Only one of these lengths need end on a whole digit."""
    starts = [spelt_bytes(text[: len(text) - cut]) for cut in range(4)]
    return _has_pem(text) or any(
        each.startswith((_SIGN1, _SUIT, b"MZ")) or opening_of(each) for each in starts
    )


def _in_lists(lists: bytes) -> Iterator[Found]:
    for entry in decode_lists(lists):
        if entry.type is EntryType.X509:
            yield in_certificate(entry.data)


def _in_sign1(file: Window) -> Found:
    with suppress(InvalidSignature):  # its payload may travel apart
        return _of_sign1(cose.Sign1.parse(file.head, detached=b""), None)
    opening, payload = cose.find_payload(file.head)
    sign1 = cose.Sign1.parse(opening + file.read(payload.stop, file.size))
    content = file.read(payload.start, payload.stop) if file.is_small else None
    return _of_sign1(sign1, content)


def _of_sign1(sign1: cose.Sign1, payload: bytes | None) -> Found:
    algorithm = table.by_cose(cose.parse_map(sign1.protected).get(cose.ALG))
    signed = None if payload is None else cose.to_be_signed(sign1.protected, payload)
    return Found(sign1.signature, signed, algorithm.oid if algorithm else None)


def _envelope(file: Window) -> Envelope:
    if file.is_small:
        return Envelope.from_bytes(file.whole())
    with os.fdopen(file.descriptor, "rb", closefd=False) as stream:
        return Envelope(stream)


def _in_envelope(envelope: Envelope) -> Iterator[Found]:
    digest, *blocks = unwrap(list, envelope.members[AUTHENTICATION], "the authentication wrapper")
    for block in blocks:
        if isinstance(block, bytes) and block.startswith(_SIGN1):
            yield from _in_block(block, digest)


def _in_block(block: bytes, digest: bytes) -> Iterator[Found]:
    """Its certificates (RFC 9360) are longer than any header that `Sign1.parse` takes."""
    match load_plain(block, 1, len(block))[0]:
        case [bytes(protected), dict(headers), _, bytes(signature)]:
            yield _of_sign1(cose.Sign1(protected, {}, b"", signature), digest)
            chain = headers.get(_X5CHAIN, [])
            for each in chain if isinstance(chain, list) else [chain]:
                yield in_certificate(each)
        case _:
            raise InvalidInput("one of its signatures is malformed")
