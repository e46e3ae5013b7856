"""The signatures in CMS and in certificates, found by position.

An ASN.1 library would hold any attached content in memory, and take ten times as long.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from merklink._audit.found import Found
from merklink._audit.window import Window
from merklink._encoding import der

_BIT_STRING, _SET, _CONTEXT_0 = 0x03, 0x31, 0xA0
_INDEFINITE = 0x80
_MAX_DEPTH = 16


class _Value(NamedTuple):
    tag: int
    start: int
    body: int
    body_end: int
    end: int


def in_certificate(encoded: bytes) -> Found:
    file = Window.of(encoded)
    body, algorithm, signature = _members(file, _value_at(file, 0))
    if signature.tag != _BIT_STRING:
        raise ValueError("no signature")
    bits = file.read(signature.body + 1, signature.end)
    return Found(bits, file.read(body.start, body.end), _oid(file, algorithm))


def in_signed_data(file: Window, start: int = 0) -> Iterator[Found]:
    """Of each signer and each certificate (RFC 5652, section 5), with a ContentInfo or without."""
    fields = _members(file, _value_at(file, start))
    if fields[0].tag == der.OID:
        fields = _members(file, _members(file, fields[1])[0])
    for signer in _members(file, fields[-1]):
        _version, _name, _digest, *rest = _members(file, signer)
        attributes = None
        if rest[0].tag == _CONTEXT_0:  # they are signed under a SET's tag
            attributes = bytes([_SET]) + file.read(rest[0].start + 1, rest.pop(0).end)
        algorithm, signature = rest[:2]
        yield Found(
            file.read(signature.body, signature.body_end), attributes, _oid(file, algorithm)
        )
    for each in _members(file, fields[3]) if fields[3].tag == _CONTEXT_0 else ():
        if each.tag == der.SEQUENCE:
            yield in_certificate(file.read(each.start, each.end))


def in_certificates(content: bytes) -> Iterator[Found]:
    return map(in_certificate, der.each_of(content, before=b"\0\t\n\r "))


_dotted = lru_cache(der.read_oid)


def _oid(file: Window, algorithm: _Value) -> str:
    oid = _value_at(file, algorithm.body)
    return _dotted(file.read(oid.start, oid.end))


def _members(file: Window, parent: _Value) -> list[_Value]:
    members: list[_Value] = []
    at = parent.body
    while at < parent.body_end:
        if len(members) == der.MAX_BYTES:
            raise ValueError("too many members")
        members.append(_value_at(file, at))
        at = members[-1].end
    return members


def _value_at(file: Window, start: int, depth: int = 0) -> _Value:
    tag, length = file.read(start, start + 2)
    body = start + 2
    if length == _INDEFINITE:
        if depth == _MAX_DEPTH:
            raise ValueError("too deep")
        at = body
        while (member := _value_at(file, at, depth + 1)).tag:
            at = member.end
        return _Value(tag, start, body, at, member.end)
    if length > _INDEFINITE:
        body += length - _INDEFINITE
        length = int.from_bytes(file.read(start + 2, body), "big")
    return _Value(tag, start, body, body + length, body + length)
