"""A message: a payload and its name, signed as a COSE_Sign1."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

import cbor2

from merklink._core.lms_params import IDENTIFIER_BYTES
from merklink._encoding import cose
from merklink._errors import InvalidInput, InvalidSignature
from merklink._keys.private import PrivateKey
from merklink._keys.public import PublicKey
from merklink._keys.purposes import Purpose, sign_for
from merklink._presentation.described import Described, Facts
from merklink._presentation.text import excerpt
from merklink._safeguards.secrets import refuse_secret
from merklink._schemes import table
from merklink._schemes.table import Need

# Being signed, this header also keeps a key's other COSE objects from passing as messages.
_FORMAT_LABEL, _FORMAT = "merklink", 1
_ACKNOWLEDGEMENT_LABEL = "merklink-ack"
_NAME_LABEL, _TO_LABEL = "name", "to"
NEEDS = Need.INDEXES | Need.COSE  # of a key: the indexes stop replays
_MAX_NAME = 255

MESSAGE_ID_BYTES = 16  # of a sealed message

# What a message may add to its payload. The longest signature, 8 levels of 25/1, has 74,988 bytes.
MAX_OVERHEAD = 80 * 1024

# Why a message is not delivered. The codes cross the link; the words are always our own.
REASONS = {
    "malformed": (
        "it is not in a format that the listener knows; run the same merklink on both boards"
    ),
    "other-service": (
        "the boards run commands that do not work together; `send` needs `listen` at the other end"
    ),
    "too-large": "it is over the listener's size limit; raise the listener's --limit",
    "unknown-key": "the listener does not trust its key; give the listener that key with --trust",
    "bad-signature": "its signature does not match",
    "replayed": "it was delivered before",
    "too-old": (
        "it is so old that the listener cannot tell whether it was delivered; if it was not, send "
        "it anew (--anew)"
    ),
    "index-reused": (
        "its key has signed two things with one index, so others may be able to forge its "
        "signatures; retire this key and make a new one"
    ),
    "not-stored": "the listener could not store it",
    "meant-for-another": (
        "it is addressed to a key that the listener does not hold; the sender's --to must be the "
        "public half of the listener's --key"
    ),
    "unknown-tree": (
        "it leaves out a part of its signature that the listener does not have; the sender "
        "repeats it whole"
    ),
    "not-encrypted": "the listener takes encrypted messages only; send with --encrypt and --to",
    "cannot-encrypt": (
        "the listener cannot encrypt; give it a --key that can sign, and install the `encrypt` "
        "extra there"
    ),
    "no-channel": "the listener has no open encrypted channel for it; send it again",
    "bad-seal": (
        "it was changed or replayed on its way through the encrypted channel; send it again"
    ),
}


@dataclass(frozen=True)
class Message(Described):
    """A message that `Link.receive` has verified, and that had not been delivered before."""

    payload: bytes = field(repr=False)
    """The bytes that were sent."""
    name: str
    """The name that the sender gave it, which may be empty or any text. Never use it as a path."""
    key_id: bytes
    """Who sent it: the `identifier` of one of the trusted public keys."""
    index: int | None
    """The number of the one-time key that signed it, or `None` if it was encrypted."""
    path: Path | None
    """The file that holds the payload, or `None` if the link has no `out` folder."""

    def _facts(self) -> Facts:
        return "Encrypted message" if self.index is None else "Signed message", {
            "Name": self.name or None,
            "Payload": excerpt(self.payload),
            "Size": f"{len(self.payload):,} bytes",
            "From key": self.key_id.hex(),
            "Index": self.index,
            "Stored as": self.path,
        }


@dataclass(frozen=True)
class Refusal(Described):
    """A message that the listener refused. `Link.receive` passes it to `on_refusal`."""

    reason: str
    """A code for programs, such as `unknown-key` or `replayed`."""
    explanation: str
    """The same cause in words, for people."""
    key_id: bytes | None = None
    """The `identifier` of the sender's key, or `None` unless the signature has verified."""
    index: int | None = None
    """The number of the one-time key that signed it, or `None` unless that has verified."""

    def _facts(self) -> Facts:
        return "Message refused", {
            "Reason": f"{self.reason}: {self.explanation}",
            "From key": self.key_id.hex() if self.key_id else None,
            "Index": self.index,
        }


@dataclass(frozen=True)
class Content:
    """All that a signature covers."""

    protected: bytes
    payload: bytes
    name: str
    key_id: bytes
    to: bytes | None

    @classmethod
    def create(cls, key: PublicKey, payload: bytes, name: str, to: PublicKey | None) -> "Content":
        key._require(NEEDS, "the link")
        if len(name) > _MAX_NAME:
            raise InvalidInput(
                f"a message's name may have at most {_MAX_NAME} characters; shorten it"
            )
        refuse_secret(payload, name or "the message")
        name = name.encode(errors="replace").decode()  # a file's name need not be Unicode
        headers: dict[object, object] = {
            cose.KID: key.identifier,
            _NAME_LABEL: name,
            _FORMAT_LABEL: _FORMAT,
        }
        if to:
            headers[_TO_LABEL] = to.identifier
        protected = cose.protect(key._cose.algorithm, headers)
        return cls(protected, payload, name, key.identifier, to.identifier if to else None)

    def to_be_signed(self) -> bytes:
        return cose.to_be_signed(self.protected, self.payload)

    def digest(self) -> bytes:
        return hashlib.sha256(self.to_be_signed()).digest()

    def sign(self, key: PrivateKey) -> bytes:
        return sign_for(key, Purpose.LINK_MESSAGE, self.to_be_signed())

    def with_signature(self, signature: bytes) -> bytes:
        return bytes(cose.Sign1(self.protected, {}, self.payload, signature))


def parse_message(signed: bytes | cose.Sign1) -> tuple[Content, bytes]:
    """Split a message into its content and its signature, which is not yet verified."""
    sign1 = signed if isinstance(signed, cose.Sign1) else cose.Sign1.parse(signed)
    headers = sign1.headers(table.cose_numbers(NEEDS))
    key_id, name, to = map(headers.get, (cose.KID, _NAME_LABEL, _TO_LABEL))
    if not (
        headers.get(_FORMAT_LABEL) == _FORMAT
        and isinstance(key_id, bytes)
        and len(key_id) == IDENTIFIER_BYTES
        and isinstance(name, str)
        and isinstance(to, bytes | None)
    ):
        raise InvalidSignature("not a merklink message")
    return Content(sign1.protected, sign1.payload, name, key_id, to), sign1.signature


def sign_message(
    key: PrivateKey, payload: bytes, name: str = "", *, to: PublicKey | None = None
) -> bytes:
    """Sign a message now, and return the bytes that `Link.send_signed` can deliver later.

    It needs no link, so the key can stay on another machine. The arguments are those of
    `Link.send`. Every call uses up one of the key's signatures.

    It raises `KeyRefused` if the key will not sign, and `InvalidInput` if the payload is a private
    key, the name is too long, or the key is not an LMS key.
    """
    content = Content.create(key.public_key(), payload, name, to)
    return content.with_signature(content.sign(key))


def sign_acknowledgement(key: PrivateKey, digest: bytes, index: int) -> bytes:
    """Say that the message with this digest and index is stored."""
    protected, payload = _acknowledgement(key.public_key(), digest, index)
    signature = sign_for(key, Purpose.ACKNOWLEDGEMENT, cose.to_be_signed(protected, payload))
    return bytes(cose.Sign1(protected, {}, payload, signature))


def check_acknowledgement(sign1: cose.Sign1, key: PublicKey, digest: bytes, index: int) -> None:
    expected = cose.to_be_signed(*_acknowledgement(key, digest, index))
    key.verify(sign1.signature, expected, engine="cpu")


def _acknowledgement(key: PublicKey, digest: bytes, index: int) -> tuple[bytes, bytes]:
    protected = cose.protect(
        key._cose.algorithm, {cose.KID: key.identifier, _ACKNOWLEDGEMENT_LABEL: _FORMAT}
    )
    return protected, cbor2.dumps([digest, index])
