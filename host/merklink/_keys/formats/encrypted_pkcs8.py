"""PKCS #8 under a passphrase: PBES2 (RFC 8018) with AES-CBC, which is all that OpenSSL reads."""

import os

from asn1crypto import algos, core, keys

from merklink._encoding import der
from merklink._encoding.key_schemas import Algorithm, amended, oid_of
from merklink._errors import InvalidInput
from merklink._keys.passphrases import Cost, scrypt

# OpenSSL refuses to spend 32 MiB on a key, so this goes over 16 MiB eight times.
COST = Cost(n=1 << 14, r=8, p=8)

_PBES2, _PBKDF2, _SCRYPT = (
    "1.2.840.113549.1.5.13",
    "1.2.840.113549.1.5.12",
    "1.3.6.1.4.1.11591.4.11",
)
_AES_256_CBC = "2.16.840.1.101.3.4.1.42"
_KEY_BYTES = {"2.16.840.1.101.3.4.1.2": 16, "2.16.840.1.101.3.4.1.22": 24, _AES_256_CBC: 32}
_PBKDF2_HASHES = "sha1", "sha224", "sha256", "sha384", "sha512"
_MAX_ITERATIONS = 10_000_000
_BLOCK_BITS = 128

_Encrypted = amended(keys.EncryptedPrivateKeyInfo, encryption_algorithm=Algorithm)
_Pbes2 = amended(algos.Pbes2Params, key_derivation_func=Algorithm, encryption_scheme=Algorithm)


class _Scrypt(core.Sequence):  # type: ignore[misc]
    """RFC 7914, section 7, which the library lacks."""

    _fields = [  # noqa: RUF012
        ("salt", core.OctetString),
        *((name, core.Integer) for name in Cost._fields),
        ("key_length", core.Integer, {"optional": True}),
    ]


def encrypt(key_info: bytes, passphrase: bytes) -> bytes:
    from cryptography.hazmat.primitives import ciphers, padding

    salt, iv = os.urandom(16), os.urandom(_BLOCK_BITS // 8)
    aes = ciphers.algorithms.AES(scrypt(passphrase, salt, COST))
    padder, cipher = padding.PKCS7(_BLOCK_BITS).padder(), ciphers.Cipher(aes, ciphers.modes.CBC(iv))
    derivation = {"algorithm": _SCRYPT, "parameters": _Scrypt({"salt": salt, **COST._asdict()})}
    scheme = {"algorithm": _AES_256_CBC, "parameters": core.OctetString(iv)}
    pbes2 = _Pbes2({"key_derivation_func": derivation, "encryption_scheme": scheme})
    hidden = cipher.encryptor().update(padder.update(key_info) + padder.finalize())
    algorithm = {"algorithm": _PBES2, "parameters": pbes2}
    return bytes(_Encrypted({"encryption_algorithm": algorithm, "encrypted_data": hidden}).dump())


def decrypt(encoded: bytes, passphrase: bytes) -> bytes | None:
    """None for nearly every wrong passphrase. Malformed DER raises one of `der.MALFORMED`."""
    from cryptography.hazmat.primitives import ciphers, padding

    encrypted = der.load(_Encrypted, encoded)
    algorithm = encrypted["encryption_algorithm"]
    if oid_of(algorithm) != _PBES2:
        raise _unsupported()
    pbes2 = der.load(_Pbes2, algorithm["parameters"].dump())
    derivation, scheme = pbes2["key_derivation_func"], pbes2["encryption_scheme"]
    if oid_of(scheme) not in _KEY_BYTES:
        raise _unsupported()
    settings, size = derivation["parameters"].dump(), _KEY_BYTES[oid_of(scheme)]
    aes = ciphers.algorithms.AES(_derived(oid_of(derivation), settings, passphrase, size))
    mode = ciphers.modes.CBC(bytes(der.load(core.OctetString, scheme["parameters"].dump())))
    cipher, unpadder = ciphers.Cipher(aes, mode).decryptor(), padding.PKCS7(_BLOCK_BITS).unpadder()
    padded = cipher.update(bytes(encrypted["encrypted_data"])) + cipher.finalize()
    try:
        key_info = unpadder.update(padded) + unpadder.finalize()
        core.Sequence.load(key_info, strict=True)
    except der.MALFORMED:
        return None
    return key_info


def _derived(oid: str, settings: bytes, passphrase: bytes, size: int) -> bytes:
    from cryptography.hazmat.primitives import hashes
    from cryptography.hazmat.primitives.kdf.pbkdf2 import PBKDF2HMAC

    if oid == _SCRYPT:
        given = der.load(_Scrypt, settings).native
        return scrypt(passphrase, given["salt"], Cost(*map(given.get, Cost._fields)), size)
    if oid != _PBKDF2:
        raise _unsupported()
    given = der.load(algos.Pbkdf2Params, settings).native
    name, count = given["prf"]["algorithm"], given["iteration_count"]
    if name not in _PBKDF2_HASHES or not 0 < count <= _MAX_ITERATIONS:
        raise _unsupported()
    return PBKDF2HMAC(getattr(hashes, name.upper())(), size, given["salt"], count).derive(
        passphrase
    )


def _unsupported() -> InvalidInput:
    return InvalidInput(
        "it is encrypted in a way that merklink does not read; convert it with "
        "`openssl pkcs8 -topk8 -scrypt`"
    )
