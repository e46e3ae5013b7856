"""The numbers of draft-ietf-suit-manifest-37 and its extensions, and careful CBOR readers."""

from enum import IntEnum
from typing import Any, TypeVar

import cbor2

from merklink._encoding.cbor import load_any, load_plain
from merklink._errors import InvalidSignature
from merklink._pki import digests

SHA_256 = -16
DIGESTS = {
    SHA_256: ("SHA-256", digests.SHA256),
    -18: ("SHAKE128", digests.SHAKE128),
    -43: ("SHA-384", digests.SHA384),
    -44: ("SHA-512", digests.SHA512),
    -45: ("SHAKE256", digests.SHAKE256),
}

_Item = TypeVar("_Item")


class Term(IntEnum):
    @classmethod
    def name_of(cls, number: object) -> str:
        """The draft's name, less its prefix."""
        known = [term for term in cls if type(number) in (int, cls) and term == number]
        return known[0].name.lower().replace("_", "-") if known else f"{number!r:.40}"


class Member(Term):
    """Of a manifest. One that is severed stands in the envelope, by the same key."""

    MANIFEST_VERSION = 1
    SEQUENCE_NUMBER = 2
    COMMON = 3
    REFERENCE_URI = 4
    MANIFEST_COMPONENT_ID = 5
    SET_VERSION = 6
    VALIDATE = 7
    LOAD = 8
    INVOKE = 9
    COSWID = 14
    DEPENDENCY_RESOLUTION = 15
    PAYLOAD_FETCH = 16
    CANDIDATE_VERIFICATION = 18
    INSTALL = 20
    TEXT = 23
    UNINSTALL = 24
    NEXT_TRUST = -19788  # our own, from the range for private use


class Common(Term):
    DEPENDENCIES = 1
    COMPONENTS = 2
    SHARED_SEQUENCE = 4


class Command(Term):
    CONDITION_VENDOR_IDENTIFIER = 1
    CONDITION_CLASS_IDENTIFIER = 2
    CONDITION_IMAGE_MATCH = 3
    CONDITION_USE_BEFORE = 4
    CONDITION_COMPONENT_SLOT = 5
    CONDITION_CHECK_CONTENT = 6
    CONDITION_DEPENDENCY_INTEGRITY = 7
    CONDITION_IS_DEPENDENCY = 8
    DIRECTIVE_PROCESS_DEPENDENCY = 11
    DIRECTIVE_SET_COMPONENT_INDEX = 12
    CONDITION_ABORT = 14
    DIRECTIVE_TRY_EACH = 15
    DIRECTIVE_WRITE = 18
    DIRECTIVE_SET_PARAMETERS = 19
    DIRECTIVE_OVERRIDE_PARAMETERS = 20
    DIRECTIVE_FETCH = 21
    DIRECTIVE_COPY = 22
    DIRECTIVE_INVOKE = 23
    CONDITION_DEVICE_IDENTIFIER = 24
    CONDITION_IMAGE_NOT_MATCH = 25
    CONDITION_MINIMUM_BATTERY = 26
    CONDITION_UPDATE_AUTHORIZED = 27
    CONDITION_VERSION = 28
    DIRECTIVE_WAIT = 29
    DIRECTIVE_SWAP = 31
    DIRECTIVE_RUN_SEQUENCE = 32
    DIRECTIVE_UNLINK = 33
    DIRECTIVE_OVERRIDE_MULTIPLE = 34
    DIRECTIVE_COPY_PARAMS = 35


class Parameter(Term):
    VENDOR_IDENTIFIER = 1
    CLASS_IDENTIFIER = 2
    IMAGE_DIGEST = 3
    USE_BEFORE = 4
    COMPONENT_SLOT = 5
    STRICT_ORDER = 12
    SOFT_FAILURE = 13
    IMAGE_SIZE = 14
    CONTENT = 18
    ENCRYPTION_INFO = 19
    URI = 21
    SOURCE_COMPONENT = 22
    INVOKE_ARGS = 23
    DEVICE_IDENTIFIER = 24
    FETCH_ARGUMENTS = 25
    MINIMUM_BATTERY = 26
    UPDATE_PRIORITY = 27
    VERSION = 28
    WAIT_INFO = 29
    COMPONENT_METADATA = 30


class ManifestText(Term):
    MANIFEST_DESCRIPTION = 1
    UPDATE_DESCRIPTION = 2
    MANIFEST_JSON_SOURCE = 3
    MANIFEST_YAML_SOURCE = 4


class ComponentText(Term):
    VENDOR_NAME = 1
    MODEL_NAME = 2
    VENDOR_DOMAIN = 3
    MODEL_INFO = 4
    COMPONENT_DESCRIPTION = 5
    COMPONENT_VERSION = 6
    VERSION_REQUIRED = 7
    CURRENT_VERSION = 8


SEVERABLE = (Member.PAYLOAD_FETCH, Member.INSTALL, Member.TEXT)


class BadEnvelope(InvalidSignature):
    """An envelope is malformed, or asks for something that merklink does not implement."""

    reason = "bad-envelope"


def malformed(cause: str) -> BadEnvelope:
    return BadEnvelope(f"not a well-formed SUIT envelope: {cause}")


def unsupported(what: str) -> BadEnvelope:
    return BadEnvelope(f"the update needs {what}, which merklink does not implement")


def expect(kind: type[_Item], item: object, what: str) -> _Item:
    """By exact type, since Python takes True for 1. Each integer read here is unsigned."""
    if type(item) is not kind or (isinstance(item, int) and item < 0):
        raise malformed(f"{what} is missing or of the wrong type")
    return item


def unwrap(kind: type[_Item], wrapped: object, what: str) -> _Item:
    """Read `bstr .cbor`. Only the shortest encoding passes, and so no key stands twice."""
    data = expect(bytes, wrapped, what)
    try:
        item, _ = load_plain(data, 0, len(data))
        if cbor2.dumps(item) != data:
            raise ValueError("it is not one item in CBOR's shortest form")
    except (ValueError, RecursionError, cbor2.CBORError) as error:
        try:
            load_any(data)
        except ValueError:
            raise malformed(f"{what}: {error}") from None
        raise BadEnvelope(
            f"merklink installs only CBOR in its shortest form and without tags, unlike {what}"
        ) from None
    return expect(kind, item, what)


def numbered(item: object, what: str) -> dict[int, Any]:
    members = expect(dict, item, what)
    if any(type(key) is not int for key in members):
        raise malformed(f"{what} has a key that is no integer")
    return members


def commands_in(wrapped: object, what: str) -> list[tuple[int, Any]]:
    items = unwrap(list, wrapped, what)
    if not items or len(items) % 2 or any(type(item) is not int for item in items[::2]):
        raise malformed(f"{what} is not a list of commands, each with its argument")
    return list(zip(items[::2], items[1::2], strict=True))


def digest_of_member(content: bytes) -> bytes:
    """A member of the envelope is hashed with the head of its byte string."""
    return digests.SHA256.of(cbor2.dumps(content))


def is_digest_of(item: object, content: bytes) -> bool | None:
    """For a member of the envelope. None, if `item` is no digest that we can compute."""
    match item:
        case [int(algorithm), bytes(digest), *_] if algorithm in DIGESTS:
            return digest == DIGESTS[algorithm][1].of(cbor2.dumps(content))
    return None


def encode_digest(sha256: bytes) -> bytes:
    return cbor2.dumps([SHA_256, sha256])


def read_digest(item: object, what: str) -> bytes:
    match item:
        case [int(algorithm), bytes(), *_] if algorithm != SHA_256:
            raise unsupported(f"the COSE digest algorithm {algorithm}")
        case [int(), bytes(), _, *_]:
            raise unsupported(f"an extension of {what}")
        case [int(), bytes(digest)] if len(digest) == digests.SHA256.size:
            return digest
    raise malformed(f"{what} is not a SUIT_Digest")
