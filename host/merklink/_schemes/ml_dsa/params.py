"""An ML-DSA parameter set, and its private keys: a seed, tagged as RFC 9881 has it."""

import os
from dataclasses import dataclass
from hashlib import shake_256

from merklink._errors import InvalidInput, KeyRefused
from merklink._schemes.message import Message
from merklink._schemes.ml_dsa import native, signer
from merklink._schemes.ml_dsa.sets import MlDsaSet, ml_dsa_named
from merklink._schemes.stateless import StatelessParams

_SEED_BYTES = 32
_SEED_TAG = bytes([0x80, _SEED_BYTES])  # [0] IMPLICIT OCTET STRING


@dataclass(frozen=True, kw_only=True)
class MlDsaParams(StatelessParams):
    algorithm: MlDsaSet

    @property
    def is_in_cnsa(self) -> bool:
        return self.name == "ML-DSA-87"

    def generate(self, seed: bytes | None, identifier: bytes | None) -> bytes:
        seed = os.urandom(_SEED_BYTES) if seed is None else seed
        if identifier is not None or len(seed) != _SEED_BYTES:
            raise InvalidInput(f"{self} takes a seed of {_SEED_BYTES} bytes, and no identifier")
        signer.public_key(self.algorithm, seed)  # so that no file is written that cannot be used
        return _SEED_TAG + seed

    def load(self, stored: bytes) -> bytes:
        """RFC 9881 allows the seed, the expanded key, or both. Its drafts had a bare seed."""
        size = self.algorithm.expanded_key_bytes
        if len(stored) == _SEED_BYTES:
            return _SEED_TAG + stored
        if len(stored) == len(_SEED_TAG) + _SEED_BYTES and stored.startswith(_SEED_TAG):
            return stored
        from asn1crypto import parser

        from merklink._encoding.der import octets

        seed, expanded = stored[6 : 6 + _SEED_BYTES], stored[-size:]
        both = parser.emit(class_=0, method=1, tag=16, contents=octets(seed) + octets(expanded))
        if len(expanded) == size and stored == both:
            self._check_expansion(seed, expanded)
            return _SEED_TAG + seed
        if len(expanded) == size and stored in (expanded, octets(expanded)):
            raise InvalidInput(
                f"it holds an expanded {self} key without its seed, and merklink signs only from "
                "the seed; use a copy that has it, or sign with OpenSSL through --sign-with"
            )
        raise InvalidInput(
            f"its key has {len(stored)} bytes, in no layout that RFC 9881 gives {self}"
        )

    def _check_expansion(self, seed: bytes, expanded: bytes) -> None:
        """rho, K and tr (FIPS 204, algorithm 6). The rest of it is never used."""
        shape = bytes([self.algorithm.rows, self.algorithm.columns])
        drawn = shake_256(seed + shape).digest(128)
        tr = shake_256(signer.public_key(self.algorithm, seed)).digest(signer.HASH_BYTES)
        if not expanded.startswith(drawn[:32] + drawn[96:] + tr):
            raise KeyRefused("its seed does not give its expanded key")

    def public_key(self, key: bytes) -> bytes:
        return signer.public_key(self.algorithm, key[-_SEED_BYTES:])

    def sign(self, key: bytes, message: Message, context: bytes) -> bytes:
        return signer.sign(self.algorithm, key[-_SEED_BYTES:], message, context)

    def recognizes(self, key: bytes, signature: bytes) -> bool:
        return native.recognizes(self.algorithm, self.public_key(key), signature)


def parse(text: str, _hash_name: str | None = None) -> MlDsaParams:
    named = ml_dsa_named(text)
    return MlDsaParams(
        algorithm=named,
        name=named.name,
        hash=named.hash,
        signature_bytes=named.signature_bytes,
        digest="sha512",  # which RFC 9882 makes every implementation support
        least_digest_bytes=2 * named.strength_bytes,
    )
