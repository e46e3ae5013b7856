"""OpenSSL's SLH-DSA, which came with 3.5, through its libcrypto."""

import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import CDLL, byref, c_size_t, c_void_p, create_string_buffer

from merklink._errors import EngineError

_MOST_KEY_BYTES, _MOST_SIGNATURE_BYTES = 64, 49_856


class OpenSslKey:
    """A new key of the set named, or with `public`, that key. Pure mode, and no context."""

    def __init__(self, crypto: CDLL, name: str, public: bytes | None = None) -> None:
        self._crypto, self._name = crypto, name
        crypto.EVP_PKEY_Q_keygen.restype = crypto.EVP_PKEY_new_raw_public_key_ex.restype = c_void_p
        if public is None:
            key = crypto.EVP_PKEY_Q_keygen(None, None, name.encode())
        else:
            size = c_size_t(len(public))
            key = crypto.EVP_PKEY_new_raw_public_key_ex(None, name.encode(), None, public, size)
        self._check(key)
        self._key = c_void_p(key)
        weakref.finalize(self, crypto.EVP_PKEY_free, self._key)

    @staticmethod
    def is_in(crypto: CDLL) -> bool:
        if not hasattr(crypto, "EVP_SIGNATURE_fetch"):
            return False
        crypto.EVP_SIGNATURE_fetch.restype = c_void_p
        found = crypto.EVP_SIGNATURE_fetch(None, b"SLH-DSA-SHA2-128s", None)
        crypto.EVP_SIGNATURE_free(c_void_p(found))
        crypto.ERR_clear_error()
        return found is not None

    @property
    def public(self) -> bytes:
        key, size = create_string_buffer(_MOST_KEY_BYTES), c_size_t(_MOST_KEY_BYTES)
        self._check(self._crypto.EVP_PKEY_get_raw_public_key(self._key, key, byref(size)))
        return key.raw[: size.value]

    def sign(self, message: bytes) -> bytes:
        signature = create_string_buffer(_MOST_SIGNATURE_BYTES)
        size, length = c_size_t(len(signature)), c_size_t(len(message))
        with self._context("EVP_DigestSignInit") as context:
            self._check(
                self._crypto.EVP_DigestSign(context, signature, byref(size), message, length)
            )
        return signature.raw[: size.value]

    def verify(self, signature: bytes, message: bytes) -> None:
        size, length = c_size_t(len(signature)), c_size_t(len(message))
        with self._context("EVP_DigestVerifyInit") as context:
            if self._crypto.EVP_DigestVerify(context, signature, size, message, length) != 1:
                raise EngineError(f"OpenSSL refuses a signature of {self._name}; report this")

    @contextmanager
    def _context(self, begin: str) -> Iterator[c_void_p]:
        context = c_void_p(self._crypto.EVP_MD_CTX_new())
        try:
            self._check(getattr(self._crypto, begin)(context, None, None, None, self._key))
            yield context
        finally:
            self._crypto.EVP_MD_CTX_free(context)

    def _check(self, result: int | None) -> None:
        if result is None or result <= 0:
            raise EngineError(
                f"OpenSSL failed to run {self._name}; give another libcrypto.so with --libcrypto"
            )
