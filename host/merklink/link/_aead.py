"""ChaCha20-Poly1305 for data of any length.

`cryptography` seals only what fits into memory. Long data gets the same bytes from its ChaCha20
and its Poly1305, joined as in RFC 8439, section 2.8, and is enciphered only as it is read.
"""

import hmac
import struct
from functools import partial

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers import Cipher
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.ciphers.algorithms import ChaCha20
from cryptography.hazmat.primitives.poly1305 import Poly1305

from merklink.link._long_bytes import Data, from_source, joined, pieces

_BLOCK_BYTES, _TAG_BYTES = 64, 16


class Aead:
    def __init__(self, key: bytes, associated: bytes) -> None:
        self._key = key
        self._associated = associated

    def seal(self, nonce: bytes, plain: Data) -> Data:
        if isinstance(plain, bytes):
            return ChaCha20Poly1305(self._key).encrypt(nonce, plain, self._associated)
        hidden = from_source(partial(self._ciphered, nonce, plain), len(plain))
        return joined(hidden, self._tag(nonce, hidden))

    def open(self, nonce: bytes, sealed: Data) -> Data:
        """Raises InvalidTag before any of it is deciphered."""
        if isinstance(sealed, bytes):
            return ChaCha20Poly1305(self._key).decrypt(nonce, sealed, self._associated)
        hidden, tag = sealed[:-_TAG_BYTES], bytes(sealed[-_TAG_BYTES:])
        if not hmac.compare_digest(tag, self._tag(nonce, hidden)):
            raise InvalidTag
        return from_source(partial(self._ciphered, nonce, hidden), len(hidden))

    def _ciphered(self, nonce: bytes, data: Data, start: int, stop: int) -> bytes:
        # The first block of the key stream is Poly1305's key.
        return self._xor(nonce, _BLOCK_BYTES + start, bytes(data[start:stop]))

    def _xor(self, nonce: bytes, position: int, data: bytes) -> bytes:
        block, within = divmod(position, _BLOCK_BYTES)
        stream = Cipher(ChaCha20(self._key, struct.pack("<I", block) + nonce), None).encryptor()
        stream.update(bytes(within))
        return stream.update(data)

    def _tag(self, nonce: bytes, hidden: Data) -> bytes:
        mac = Poly1305(self._xor(nonce, 0, bytes(32)))
        for part in self._associated, hidden:
            for piece in pieces(part):
                mac.update(piece)
            mac.update(bytes(-len(part) % _TAG_BYTES))
        mac.update(struct.pack("<QQ", len(self._associated), len(hidden)))
        return mac.finalize()
