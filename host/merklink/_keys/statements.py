"""Everything that merklink's protocols sign.

A hash-based signature has no context: one on a file that spells a protocol's message is a
signature on that message. So every protocol signs through this list, and `merklink sign` refuses
whatever is on it.
"""

from collections.abc import Callable, Collection
from enum import Enum
from typing import BinaryIO, NamedTuple, Protocol, cast
from uuid import UUID

from merklink._errors import MerklinkError
from merklink._keys.purposes import Purpose
from merklink._schemes import table
from merklink._schemes.message import Message, rewinder

HEAD_BYTES = 1 << 17

# UEFI signs a variable's name together with its vendor.
GLOBAL_VARIABLE = UUID("8be4df61-93ca-11d2-aa0d-00e098032b8c")
IMAGE_SECURITY_DATABASE = UUID("d719b2cb-3d3a-4596-a3bc-dad00e67656f")

_MESSAGE_DIGEST = bytes.fromhex("06092a864886f70d010904")  # the attribute's OID
_LONG_LENGTH = 0x83  # of 64 KiB or more
_VENDORS = GLOBAL_VARIABLE.bytes_le, IMAGE_SECURITY_DATABASE.bytes_le
_SEQUENCE, _SET = b"\x30", b"\x31"  # other files are spared the import of an ASN.1 library


def _is_cose(head: bytes) -> bool:
    """A Sig_structure, whose headers tell our five kinds apart."""
    return head.startswith(b"\x84jSignature1")


def _is_channel_proof(head: bytes) -> bool:
    return head.startswith(b"\x85pmerklink channel")


def _is_attestation_request(head: bytes) -> bool:
    return any(head.startswith(b"merklink attest%c" % code) for code in range(9))


def _is_certificate_body(head: bytes) -> bool:
    """Any version and serial number, then one of our algorithms, and then a name."""
    if not head.startswith(_SEQUENCE):
        return False
    from merklink._encoding import der

    values = [value for value in der.first_values(head) if value != der.NULL]
    outlines = "30 30 06 30", "30 02 30 06 30", "30 a0 02 02 30 06 30"
    ours = (der.oid(each.oid) for each in table.algorithms() if not each.experimental)
    return der.tags_of(values).startswith(outlines) and any(oid in values for oid in ours)


def _is_signed_attributes(head: bytes) -> bool:
    """A set too long for its digest to be in the head goes by its first attribute alone."""
    if not head.startswith(_SET):
        return False
    from merklink._encoding import der

    is_attributes = der.tags_of(der.first_values(head)).startswith("31 30 06")
    return is_attributes and (_MESSAGE_DIGEST in head or head[1] >= _LONG_LENGTH)


def _is_variable(head: bytes) -> bool:
    """A name of 2 to 16 letters in UTF-16, and then its vendor."""
    return any(head.startswith(_VENDORS, end) and not any(head[1:end:2]) for end in range(4, 33, 2))


class Statement(Enum):
    """What is signed, how to know its start, and the purposes of the keys that may sign it.

    No reader accepts what its test would miss.
    """

    LINK_MESSAGE = "a link message", _is_cose, "link"
    ACKNOWLEDGEMENT = "an acknowledgement", _is_cose, "link"
    FIRMWARE_UPDATE = "a firmware update", _is_cose, "update"
    CONFIRMATION = "a confirmation of an update", _is_cose, "update", "link"  # by a device's key
    DEVICE_CERTIFICATE = "a device's certificate", _is_cose, "attest"
    CHANNEL_PROOF = "a channel's handshake", _is_channel_proof, "link"
    ATTESTATION_REQUEST = "an attestation request", _is_attestation_request, "attest"
    CERTIFICATE = (
        "a certificate or a revocation list",
        _is_certificate_body,
        *("files", "update", "boot"),  # whose verifiers read certificates
    )
    SIGNED_ATTRIBUTES = "a CMS signature on another file", _is_signed_attributes, "files"
    BOOT_ATTRIBUTES = "a boot file's signature", _is_signed_attributes, "boot"
    TRUST_STORE_UPDATE = "an update of a trust store", _is_variable, "boot"

    def __init__(self, noun: str, test: Callable[[bytes], bool], *purposes: Purpose) -> None:
        self.noun = noun
        self._test = test
        self.purposes = purposes

    def matches(self, data: bytes) -> bool:
        return self._test(bytes(data[:HEAD_BYTES]))

    def checked(self, data: bytes) -> bytes:
        """A protocol that outgrows its test must fail here, not become forgeable by `sign`."""
        if not self.matches(data):
            raise AssertionError(f"this is not {self.noun}, as the list of statements knows it")
        return data


# These are signed as the content of a CMS signature, and the others directly.
WITHIN_CMS = frozenset({Statement.TRUST_STORE_UPDATE})
DIRECT = frozenset(Statement) - WITHIN_CMS
# Any program signs certificates, and checking one's body as a file is a fair question.
NEVER_A_FILE = frozenset(Statement) - {Statement.CERTIFICATE}


class Use(NamedTuple):
    """What a signature is for, as a key's purpose and its log need to know it."""

    statement: Statement | None = None  # or else it is on a mere file
    name: str = ""
    content_sha256: bytes | None = None  # of the user's file, if the statement is about one
    sequence: int | None = None  # of a firmware update

    @property
    def purpose(self) -> str:
        if self.statement is Statement.CERTIFICATE:
            return "certificate"
        return self.statement.purposes[0] if self.statement else "files"


class _Signs(Protocol):
    def _sign_for(self, use: Use, data: Message, context: bytes = b"") -> bytes: ...


def sign_for(key: _Signs, use: Use, data: bytes | BinaryIO) -> bytes:
    """A file is for what is too long to hold. It must not change meanwhile."""
    assert use.statement
    if isinstance(data, bytes):
        use.statement.checked(data)
    else:
        use.statement.checked(data.read(HEAD_BYTES))
        data.seek(0)
    return key._sign_for(use, data)


def mere_file(
    message: Message,
    name: object,
    refusal: Callable[[str], MerklinkError],
    among: Collection[Statement] = frozenset(Statement),
) -> Message:
    """The message, to be read from where it stood, unless it would pass for a protocol's."""
    if isinstance(message, bytes | bytearray | memoryview):
        head = bytes(message[:HEAD_BYTES])
    else:
        rewind, head = rewinder(message), _head_of(message)
        if len(head) < HEAD_BYTES:
            message = head
        elif rewind:
            rewind()  # a scheme may read a long file in place
        else:
            message = cast(BinaryIO, _Rejoined(head, message))
    if found := [each for each in Statement if each in among and each.matches(head)]:
        remedy = (
            "`merklink boot update` signs those"
            if WITHIN_CMS.intersection(found)
            else "`merklink sign --format cms` signs it safely, as an ordinary file"
        )
        nouns = " or ".join(each.noun for each in found)
        raise refusal(f"a signature on {name} could pass for {nouns}; {remedy}")
    return message


def _head_of(stream: BinaryIO) -> bytes:
    """An unbuffered stream may give less than it is asked for, long before its end."""
    head = bytearray()
    while len(head) < HEAD_BYTES and (piece := stream.read(HEAD_BYTES - len(head))) != b"":
        head += piece
    return bytes(head)


class _Rejoined:
    """A stream whose head has been read."""

    def __init__(self, head: bytes, rest: BinaryIO) -> None:
        self._head, self._rest = head, rest

    def read(self, size: int) -> bytes:
        piece, self._head = self._head[:size], self._head[size:]
        return piece or self._rest.read(size)
