"""Keys and signatures from a seed, by `cryptography`, which only this module imports."""

from hashlib import shake_256
from typing import Any

from merklink._errors import InvalidInput, install_extra
from merklink._schemes.message import Message, pieces_of
from merklink._schemes.ml_dsa.sets import MlDsaSet

HASH_BYTES = 64  # of tr and of mu


def public_key(params: MlDsaSet, seed: bytes) -> bytes:
    return bytes(_expanded(params, seed).public_key().public_bytes_raw())


def sign(params: MlDsaSet, seed: bytes, message: Message, context: bytes) -> bytes:
    """The message is hashed here into mu (FIPS 204, algorithms 2 and 7), so it may be any size."""
    pieces, key = pieces_of(message), _expanded(params, seed)
    public = bytes(key.public_key().public_bytes_raw())
    mu = shake_256(shake_256(public).digest(HASH_BYTES) + bytes([0, len(context)]) + context)
    for piece in pieces:
        mu.update(piece)
    return bytes(key.sign_mu(mu.digest(HASH_BYTES)))


def _expanded(params: MlDsaSet, seed: bytes) -> Any:
    lacking = InvalidInput(
        f"a private {params} key needs the package cryptography, version 51 or later; "
        f"{install_extra('ml-dsa')}"
    )
    try:
        from cryptography.exceptions import UnsupportedAlgorithm
        from cryptography.hazmat.primitives.asymmetric import mldsa
    except ImportError:
        raise lacking from None
    kind = getattr(mldsa, f"MLDSA{params.rows}{params.columns}PrivateKey")
    if not hasattr(kind, "sign_mu"):
        raise lacking
    try:
        return kind.from_seed_bytes(seed)
    except UnsupportedAlgorithm:
        raise InvalidInput(
            f"this build of cryptography has an OpenSSL without {params}; install its wheel with "
            "`pip install --force-reinstall --only-binary :all: cryptography`"
        ) from None
