"""A stateless private key as PKCS #8 (RFC 5958, RFC 9909).

Another kind of key is InvalidInput, and a damaged one KeyRefused. Neither message names the file.
"""

from contextlib import suppress
from typing import Any

from asn1crypto import core

from merklink._encoding import der, pem
from merklink._encoding.containers import PRIVATE, Container, container_of
from merklink._encoding.key_schemas import PrivateKeyInfo, is_absent, oid_of
from merklink._errors import InvalidInput, KeyRefused
from merklink._keys.formats.algorithms import name_of
from merklink._keys.formats.kinds import with_article
from merklink._schemes import table
from merklink._schemes.scheme import Algorithm
from merklink._schemes.stateless import StatelessParams

_VERSIONS = (0, 1)  # the second may append the public key, which the private one holds anyway
_ENCRYPTED = "it is encrypted; decrypt it with `openssl pkey`"


def wrap(params: StatelessParams, key: bytes) -> bytes:
    info = PrivateKeyInfo(
        {
            "version": _VERSIONS[0],
            "private_key_algorithm": {"algorithm": params.algorithm.oid},
            "private_key": key,
        }
    )
    return pem.wrap(info.dump(), pem.PRIVATE_KEY)


def unwrap(content: bytes) -> tuple[StatelessParams, bytes]:
    """Read PEM or DER."""
    data = _unarmoured(content) if pem.labels(content) else content
    if len(data) > der.MAX_BYTES:
        raise _foreign(f"it is over the limit of {der.MAX_BYTES >> 10} KiB")
    container = container_of(data)
    if container is Container.ENCRYPTED_KEY:
        raise InvalidInput(_ENCRYPTED)
    if container and container in PRIVATE - {Container.PRIVATE_KEY}:
        raise _foreign(f"it is {container.value}")
    try:
        key_info = next(der.each_of(data), b"")
        found = _read(der.load(PrivateKeyInfo, key_info))
        if data[len(key_info) :].strip(b"\0\r\n"):
            raise InvalidInput("it has more after its key; give one key alone")
        return found
    except InvalidInput:
        raise
    except der.MALFORMED:
        raise KeyRefused("its DER is malformed") from None


def _unarmoured(content: bytes) -> bytes:
    labels = [label for label in pem.labels(content) if pem.PRIVATE_KEY in label]
    if f"ENCRYPTED {pem.PRIVATE_KEY}" in labels:
        raise InvalidInput(_ENCRYPTED)
    if labels != [pem.PRIVATE_KEY]:
        raise _foreign(f"it holds {', '.join(labels[:3]) or 'no private key'}")
    try:
        return pem.unwrap(content, [pem.PRIVATE_KEY])
    except InvalidInput as error:
        raise KeyRefused(str(error)) from None


def _read(info: Any) -> tuple[StatelessParams, bytes]:
    algorithm = table.by_oid(oid := oid_of(info["private_key_algorithm"]))
    if not (params := _stateless_params(algorithm) if algorithm else None):
        raise _foreign(f"its algorithm is {name_of(oid)}, which is unsupported in PKCS #8")
    if int(info["version"]) not in _VERSIONS:
        raise KeyRefused("its version is unknown")
    key, public = params.load(bytes(info["private_key"])), info["public_key"]
    if not is_absent(public) and _untagged(public) != params.public_key(key):
        raise KeyRefused("the public key stored with it is not its own")
    return params, key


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
