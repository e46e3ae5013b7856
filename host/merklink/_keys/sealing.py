"""A stateful key's seed under a passphrase. See docs/reference/key-files.md."""

import hashlib
import os
import struct

from merklink._keys.passphrases import Cost, Passphrase, chosen_for, given_for, scrypt, wrong_for
from merklink._keys.records import Secret

COST = Cost(n=1 << 17, r=8, p=1)  # 128 MiB, which a Zynq board can spare

_MAGIC = b"merklink sealed seed 1\0"
_HEADER = struct.Struct(f">{len(_MAGIC)}sIII16s12s")  # and then the cost, a salt and a nonce
_CHECKSUM_BYTES = 8


def is_sealed(stored: bytes) -> bool:
    return stored.startswith(_MAGIC)


def is_whole(stored: bytes, description: bytes) -> bool:
    """Without this, damage would look like a wrong passphrase."""
    return stored == _with_checksum(stored[:-_CHECKSUM_BYTES], description)


def _with_checksum(sealed: bytes, description: bytes) -> bytes:
    return sealed + hashlib.sha256(sealed + description).digest()[:_CHECKSUM_BYTES]


class Sealer:
    """Turns seeds into what a key file stores, and back. scrypt runs once for each key."""

    def __init__(self, passphrase: Passphrase | None = None) -> None:
        self._passphrase = passphrase
        self._known: dict[bytes, tuple[bytes, bytes]] = {}  # by description: stored, and the seed

    @classmethod
    def keeping(cls, secret: Secret, stored: bytes) -> "Sealer":
        """For a second file of one key, which is to have the passphrase of the first."""
        sealer = cls()
        sealer._known[secret.describe()] = stored, secret.seed
        return sealer

    def stored_form(self, secret: Secret, name: str) -> bytes:
        description = secret.describe()
        if description in self._known:
            return self._known[description][0]
        if self._passphrase is None:
            return secret.seed
        passphrase = chosen_for(name, self._passphrase)
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        salt, nonce = os.urandom(16), os.urandom(12)
        header = _HEADER.pack(_MAGIC, *COST, salt, nonce)
        cipher = AESGCM(scrypt(passphrase, salt, COST))
        sealed = header + cipher.encrypt(nonce, secret.seed, header + description)
        stored = _with_checksum(sealed, description)
        self._known[description] = stored, secret.seed
        return stored

    def seed_of(self, stored: bytes, description: bytes, name: str) -> bytes:
        if description not in self._known:
            passphrase = given_for(name, self._passphrase)
            self._known[description] = stored, _unsealed(stored, description, passphrase, name)
        return self._known[description][1]


def _unsealed(stored: bytes, description: bytes, passphrase: bytes, name: str) -> bytes:
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    header, hidden = stored[: _HEADER.size], stored[_HEADER.size : -_CHECKSUM_BYTES]
    _, *cost, salt, nonce = _HEADER.unpack(header)
    try:
        cipher = AESGCM(scrypt(passphrase, salt, Cost(*cost)))
        return cipher.decrypt(nonce, hidden, header + description)
    except InvalidTag:
        raise wrong_for(name, passphrase) from None
