"""The encrypted channel's cryptography, with no I/O.

docs/reference/link-protocol.md gives the protocol.
"""

import hashlib
import hmac

import cbor2

from merklink._errors import InvalidSignature, LinkError, install_extra
from merklink._keys.private import PrivateKey
from merklink._keys.public import PublicKey
from merklink._keys.statements import Statement, Use, sign_for
from merklink.link import _wire
from merklink.link._long_bytes import Data, joined

try:
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.asymmetric.mlkem import (
        MLKEM768PrivateKey,
        MLKEM768PublicKey,
    )
    from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
    from cryptography.hazmat.primitives.hashes import SHA256
    from cryptography.hazmat.primitives.kdf.hkdf import HKDF

    from merklink.link._aead import Aead
except ImportError as error:
    raise LinkError(
        f"encryption needs `cryptography` with ML-KEM; {install_extra('encrypt')}"
    ) from error

ID_BYTES = 8

_VERSION = b"\x01"
_PROTOCOL = b"merklink channel 1: ML-KEM-768, X25519, HKDF-SHA-256, ChaCha20-Poly1305"
_X25519_BYTES = 32
_HEAD_BYTES = ID_BYTES + 8
_REQUEST, _REPLY = b"\0\0\0\0", b"\0\0\0\1"


class Offer:
    """The initiator's ephemeral keys: message 1."""

    def __init__(self) -> None:
        self._kem, self._dh = MLKEM768PrivateKey.generate(), X25519PrivateKey.generate()
        public_keys = (key.public_key().public_bytes_raw() for key in (self._dh, self._kem))
        self.message = _VERSION + b"".join(public_keys)

    def open(self, answer: bytes) -> "Channel":
        try:
            secret = self._kem.decapsulate(answer[_X25519_BYTES:]) + _agree(self._dh, answer)
        except ValueError as error:
            raise InvalidSignature("the answer holds no usable keys") from error
        return Channel(secret, self.message + answer, is_initiator=True)


def answer_offer(offer: bytes) -> tuple["Channel", bytes]:
    """Message 2. Nothing is signed yet, so a stranger's offer costs no index."""
    if not offer.startswith(_VERSION):
        raise InvalidSignature("the offer is of another version")
    keys, dh = offer[len(_VERSION) :], X25519PrivateKey.generate()
    try:
        secret, capsule = MLKEM768PublicKey.from_public_bytes(keys[_X25519_BYTES:]).encapsulate()
        secret += _agree(dh, keys)
    except ValueError as error:
        raise InvalidSignature("the offer holds no usable keys") from error
    answer = dh.public_key().public_bytes_raw() + capsule
    return Channel(secret, offer + answer, is_initiator=False), answer


def _agree(ours: X25519PrivateKey, theirs: bytes) -> bytes:
    return ours.exchange(X25519PublicKey.from_public_bytes(theirs[:_X25519_BYTES]))


class Channel:
    """Either side may ask, and the other replies. Whatever fails is an InvalidSignature."""

    def __init__(self, secret: bytes, transcript: bytes, *, is_initiator: bool) -> None:
        self._transcript = hashlib.sha256(_PROTOCOL + transcript).digest()

        def derive(label: str, length: int = 32) -> bytes:
            return HKDF(SHA256(), length, self._transcript, label.encode()).derive(secret)

        roles = ["initiator", "responder"]
        self._role, self._their_role = roles if is_initiator else reversed(roles)
        self.is_initiator = is_initiator
        self.id = derive("id", ID_BYTES)
        self._mac_key = derive("mac")
        self._sending = Aead(derive(self._role), self.id)
        self._receiving = Aead(derive(self._their_role), self.id)
        self._asked = self._answered = 0
        self.last_reply = b""
        # Both public keys, once the other side has proved that it holds its own.
        self.own: PublicKey | None = None
        self.peer: PublicKey | None = None

    @property
    def is_open_at_both_ends(self) -> bool:
        """For a proved channel. The initiator's first request is its proof, and ours the reply."""
        return self.is_initiator or self._answered > 1

    def prove(self, key: PrivateKey, peer: PublicKey) -> bytes:
        """Message 3 or 4, before it is sealed. This spends an index."""
        own = key.public_key()
        fields: _wire.Fields = {
            "key": own.public_bytes(),
            "to": peer.public_bytes(),
            "mac": self._mac(self._role, own),
        }
        claim = self._claim(self._role, own, peer)
        return _wire.encode(fields, sign_for(key, Use(Statement.CHANNEL_PROOF, "handshake"), claim))

    def check_proof(self, proof: bytes, peer: PublicKey, own: PublicKey) -> None:
        fields, signature = _wire.decode(proof)
        if not hmac.compare_digest(
            _wire.bytes_in(fields, "mac"), self._mac(self._their_role, peer)
        ):
            raise InvalidSignature("its identity is not bound to this channel")
        peer.verify(signature, self._claim(self._their_role, peer, own), engine="cpu")
        self.own, self.peer = own, peer

    def _claim(self, role: str, signer: PublicKey, peer: PublicKey) -> bytes:
        keys = signer.public_bytes(), peer.public_bytes()
        return cbor2.dumps(["merklink channel", role, self._transcript, *keys])

    def _mac(self, role: str, key: PublicKey) -> bytes:
        return hmac.digest(self._mac_key, role.encode() + key.public_bytes(), "sha256")

    def seal_request(self, plain: Data) -> Data:
        self._asked += 1
        counter = self._asked.to_bytes(8, "big")
        return joined(self.id, counter, self._sending.seal(_REQUEST + counter, plain))

    def open_reply(self, sealed: bytes) -> bytes:
        return bytes(self._open(_REPLY + self._asked.to_bytes(8, "big"), sealed))

    def open_request(self, sealed: Data) -> Data | None:
        """None for the last request again, once it has its answer in `last_reply`.

        It has none if the application's handler failed on it, and is then opened afresh.
        """
        counter = bytes(sealed[ID_BYTES:_HEAD_BYTES])
        plain = self._open(_REQUEST + counter, sealed[_HEAD_BYTES:])
        number = int.from_bytes(counter, "big")
        if number < max(self._answered, 1):
            raise InvalidSignature("it is an old request")
        if number == self._answered and self.last_reply:
            return None
        self._answered, self.last_reply = number, b""
        return plain

    def seal_reply(self, plain: bytes) -> bytes:
        """Once for each request: a nonce never seals two things."""
        if not self.last_reply:
            nonce = _REPLY + self._answered.to_bytes(8, "big")
            self.last_reply = bytes(self._sending.seal(nonce, plain))
        return self.last_reply

    def _open(self, nonce: bytes, sealed: Data) -> Data:
        try:
            return self._receiving.open(nonce, sealed)
        except (InvalidTag, ValueError) as error:
            raise InvalidSignature("it was changed on the way") from error
