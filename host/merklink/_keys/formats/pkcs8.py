"""A stateless private key as PKCS #8 (RFC 5958, RFC 9909).

Another kind of key is InvalidInput, and a damaged one KeyRefused. Neither message names the file.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from asn1crypto import core

from merklink._encoding import der, pem
from merklink._encoding.containers import PRIVATE, Container, container_of
from merklink._encoding.key_schemas import PrivateKeyInfo, is_absent, oid_of
from merklink._errors import InvalidInput, KeyRefused
from merklink._keys.formats import encrypted_pkcs8
from merklink._keys.formats.algorithms import name_of
from merklink._keys.formats.kinds import with_article
from merklink._keys.purposes import PURPOSES, Purpose
from merklink._schemes import table
from merklink._schemes.scheme import Algorithm
from merklink._schemes.stateless import StatelessParams

_VERSIONS = (0, 1)  # the second may append the public key, which the private one holds anyway
_PURPOSE = "2.25.182962401764900194921722634341762279112.3"  # an attribute, with one UTF8String
_ENCRYPTED = f"ENCRYPTED {pem.PRIVATE_KEY}"


class KeyInfo(NamedTuple):
    params: StatelessParams
    key: bytes
    purpose: Purpose | None
    encoded: bytes  # with whatever else another program has put in it

    @classmethod
    def of(cls, params: StatelessParams, key: bytes, purpose: Purpose | None) -> "KeyInfo":
        attributes = [{"type": _PURPOSE, "values": [core.UTF8String(purpose)]}] if purpose else None
        fields = {
            "version": _VERSIONS[0],
            "private_key_algorithm": {"algorithm": params.algorithm.oid},
            "private_key": key,
            "attributes": attributes,
        }
        return cls(params, key, purpose, PrivateKeyInfo(fields).dump())

    def pem(self, passphrase: bytes | None) -> bytes:
        if passphrase is None:
            return pem.wrap(self.encoded, pem.PRIVATE_KEY)
        return pem.wrap(encrypted_pkcs8.encrypt(self.encoded, passphrase), _ENCRYPTED)


def unwrap(content: bytes, decrypt: Callable[[bytes], bytes]) -> KeyInfo:
    """Read PEM or DER."""
    data = _unarmoured(content) if pem.labels(content) else content
    if len(data) > der.MAX_BYTES:
        raise _foreign(f"it is over the limit of {der.MAX_BYTES >> 10} KiB")
    container = container_of(data)
    if container and container in PRIVATE - {Container.PRIVATE_KEY, Container.ENCRYPTED_KEY}:
        raise _foreign(f"it is {container.value}")
    try:
        first = next(der.each_of(data), b"")
        found = _read(decrypt(first) if container is Container.ENCRYPTED_KEY else first)
        if data[len(first) :].strip(b"\0\r\n"):
            raise InvalidInput("it has more after its key; give one key alone")
        return found
    except InvalidInput:
        raise
    except der.MALFORMED:
        raise KeyRefused("its DER is malformed") from None


def _unarmoured(content: bytes) -> bytes:
    labels = [label for label in pem.labels(content) if pem.PRIVATE_KEY in label]
    if labels not in ([pem.PRIVATE_KEY], [_ENCRYPTED]):
        raise _foreign(f"it holds {', '.join(labels[:3]) or 'no private key'}")
    try:
        return pem.unwrap(content, labels)
    except InvalidInput as error:
        raise KeyRefused(str(error)) from None


def _read(encoded: bytes) -> KeyInfo:
    info = der.load(PrivateKeyInfo, encoded)
    algorithm = table.by_oid(oid := oid_of(info["private_key_algorithm"]))
    if not (params := _stateless_params(algorithm) if algorithm else None):
        raise _foreign(f"its algorithm is {name_of(oid)}, which is unsupported in PKCS #8")
    if int(info["version"]) not in _VERSIONS:
        raise KeyRefused("its version is unknown")
    key, public = params.load(bytes(info["private_key"])), info["public_key"]
    if not is_absent(public) and _untagged(public) != params.public_key(key):
        raise KeyRefused("the public key stored with it is not its own")
    return KeyInfo(params, key, _purpose_in(info["attributes"]), encoded)


def _purpose_in(attributes: Any) -> Purpose | None:
    for attribute in [] if is_absent(attributes) else attributes:
        if der.dotted(attribute["type"]) == _PURPOSE:
            (purpose,) = attribute["values"].native
            if purpose not in PURPOSES:
                raise InvalidInput("its purpose is unknown; it needs a newer merklink")
            return PURPOSES[PURPOSES.index(purpose)]
    return None


def _stateless_params(algorithm: Algorithm) -> StatelessParams | None:
    params = None if table.scheme_of(algorithm).stateful else table.parse_params(algorithm.name)
    return params if isinstance(params, StatelessParams) else None


def _untagged(public_key: Any) -> bytes:
    with suppress(*der.MALFORMED):
        return der.whole_bytes(public_key.parse(core.OctetBitString, {"implicit": 1}))
    return der.whole_bytes(public_key.parse(core.OctetBitString, {"explicit": 1}))


def _foreign(cause: str) -> InvalidInput:
    schemes = table.names(filter(_stateless_params, table.algorithms()))
    return InvalidInput(f"{cause}; give a merklink key, or {with_article(schemes)} key in PKCS #8")
