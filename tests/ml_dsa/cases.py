"""ML-DSA cases with their verdicts, from NIST's vectors and from `cryptography`."""

import json
from random import Random
from typing import NamedTuple

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import mldsa

OMEGA = {"ML-DSA-44": 80, "ML-DSA-65": 55, "ML-DSA-87": 75}


class Case(NamedTuple):
    name: str
    key: bytes
    message: bytes
    context: bytes
    signature: bytes


def published(vectors):
    fields = "public_key", "message", "context", "signature"
    for each in json.loads((vectors / "schemes/ml-dsa.json").read_text()):
        yield Case(each["set"], *(bytes.fromhex(each[name]) for name in fields)), each["valid"]


def signed(params, seed, message_bytes=33, context_bytes=0):
    """The seed fixes all but the signature's own randomness, which `cryptography` draws."""
    random = Random(seed)
    private = getattr(mldsa, f"MLDSA{params.name[-2:]}PrivateKey")
    key = private.from_seed_bytes(random.randbytes(32))
    message, context = random.randbytes(message_bytes), random.randbytes(context_bytes)
    public = key.public_key().public_bytes_raw()
    return Case(params.name, public, message, context, key.sign(message, context))


def peer_accepts(case):
    key = getattr(mldsa, f"MLDSA{case.name[-2:]}PublicKey").from_public_bytes(case.key)
    try:
        key.verify(case.signature, case.message, case.context)
    except InvalidSignature:
        return False
    return True


def mutants(case, random):
    def flipped(data, among=None):
        at = random.randrange(-(among or len(data)), 0)
        changed = bytearray(data)
        changed[at] ^= 1 << random.randrange(8)
        return bytes(changed)

    yield case._replace(key=flipped(case.key))
    yield case._replace(message=case.message + b"\0")
    yield case._replace(context=case.context[:-1] if case.context else b"\0")
    for signature in (
        flipped(case.signature),
        flipped(case.signature, among=OMEGA[case.name]),
        flipped(case.signature, among=4),
        case.signature[:-1],
        case.signature + b"\0",
        *respelt_hints(case),
    ):
        yield case._replace(signature=signature)


def respelt_hints(case):
    """The same hints in encodings that FIPS 204 forbids: out of order, twice, and badly padded."""
    omega, rows = OMEGA[case.name], int(case.name[-2])
    body, hints, ends = (
        case.signature[: -omega - rows],
        case.signature[-omega - rows : -rows],
        case.signature[-rows:],
    )
    if ends[0] >= 2:
        yield body + hints[1::-1] + hints[2:] + ends
    if ends[0] and ends[-1] < omega:
        yield body + hints[:1] + hints[:-1] + bytes(end + 1 for end in ends)
        yield body + hints[:-1] + b"\1" + ends


def judged(params, seeds):
    """Valid cases of many lengths, and their mutants, each with `cryptography`'s verdict."""
    for seed in seeds:
        random = Random(seed)
        good = signed(params, seed, random.randrange(1500), random.choice([0, 1, 70, 255]))
        for each in good, *mutants(good, random):
            yield each, peer_accepts(each)
