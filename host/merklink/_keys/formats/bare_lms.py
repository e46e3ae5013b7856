"""LMS as Mbed TLS takes it: without HSS's count of levels before a key or a signature."""

from merklink._errors import InvalidInput
from merklink._keys.public import PublicKey
from merklink._schemes.hss.params import HSS

_COUNT_BYTES = 4


def require_one_tree(key: PublicKey) -> None:
    if key._algorithm is not HSS or key.levels != 1:
        kind = f"has {key.levels} levels" if key._algorithm is HSS else f"is {key.params}"
        raise InvalidInput(
            f"--format lms is for an LMS key of one tree, and this one {kind}; make such a key "
            "with `merklink keygen NAME --params 10/8`"
        )


def bare(key_or_signature: bytes) -> bytes:
    return bytes(key_or_signature[_COUNT_BYTES:])


def as_hss_signature(signature: bytes) -> bytes:
    return bytes(_COUNT_BYTES) + signature
