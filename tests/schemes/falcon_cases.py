"""Seeded Falcon signatures, good and bad, and PQClean's verdict on them.

No signer is needed: choose short s1 and s2, and then the key h = (c - s1) / s2 makes them valid.
"""

import json
import warnings
from functools import cache
from hashlib import shake_256
from importlib import import_module
from math import isqrt
from random import Random

import numpy as np

Q, HEAD_BYTES = 12289, 41
BOUND = {512: 34034726, 1024: 70265242}
PADDED_BYTES = {512: 666, 1024: 1280}


def pqclean(n):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "the Falcon cryptosystem may be protected")
        return import_module(f"pqc.sign.falcon_{n}")


def pqclean_accepts(key, signature, message):
    try:
        pqclean(512 if len(key) == 897 else 1024).verify(signature, message, key)
    except ValueError:
        return False
    return True


def vectors_in(folder):
    """Each is a key, a signature, a message, and whether it is valid."""
    return [
        (
            *(bytes.fromhex(each[name]) for name in ("public_key", "signature", "message")),
            each["valid"],
        )
        for each in json.loads((folder / "schemes/falcon.json").read_text())
    ]


@cache
def _powers(n):
    """Row i holds the powers of the i-th root of x^n + 1."""
    root = pow(7, 1024 // n, Q)
    table = np.array([pow(root, k, Q) for k in range(2 * n)], dtype=np.int64)
    exponents = np.outer(np.arange(1, 2 * n, 2), np.arange(n))
    return table[exponents % (2 * n)], table[-exponents.T % (2 * n)]


def _packed(bits):
    bits += "0" * (-len(bits) % 8)
    return int(bits, 2).to_bytes(len(bits) // 8, "big")


def _top_up(s1, missing):
    """Replaces the first zeros of s1 by numbers whose squares add up to `missing`."""
    for at in range(8):
        s1[at] = isqrt(missing)
        missing -= s1[at] ** 2
    assert missing == 0


def made_up(n, seed, *, norm=None, first=None):
    """A key, a signature and a 33-byte message. `first` is s2's first coefficient, and its bits."""
    random, (forward, back) = Random(seed), _powers(n)
    nonce, message = random.randbytes(40), random.randbytes(33)
    drawn = np.frombuffer(shake_256(nonce + message).digest(4 * n), ">u2").astype(np.int64)
    c = drawn[drawn < 5 * Q][:n]
    while True:
        s1, s2 = ([round(random.gauss(0, 166)) for _ in range(n)] for _ in range(2))
        s1[:8] = [0] * 8
        s2[0] = first[0] if first else s2[0]
        divisors = forward @ s2 % Q
        least = sum(each * each for each in s1 + s2)
        if divisors.all() and least <= BOUND[n]:
            break
    _top_up(s1, 0 if norm is None else norm - least)
    values = forward @ (c - s1) % Q * [pow(int(each), -1, Q) for each in divisors] % Q
    h = back @ values % Q * pow(n, -1, Q) % Q
    codes = [f"{each < 0:d}{abs(each) % 128:07b}{'0' * (abs(each) // 128)}1" for each in s2]
    codes[0] = first[1] if first else codes[0]
    log_n = n.bit_length() - 1
    key = bytes([log_n]) + _packed("".join(f"{each:014b}" for each in h))
    return key, bytes([0x30 + log_n]) + nonce + _packed("".join(codes)), message


def edge_cases(n):
    """Each has a name, a key, a signature and a message, and whether it is valid."""
    key, signature, message = made_up(n, 1)
    padded = signature.ljust(PADDED_BYTES[n], b"\0")
    assert len(signature) < len(padded) - 1
    yield "at the bound", made_up(n, 2, norm=BOUND[n]), True
    yield "over the bound", made_up(n, 2, norm=BOUND[n] + 1), False
    yield "zero", made_up(n, 3, first=(0, "000000001")), True
    yield "minus zero", made_up(n, 3, first=(0, "100000001")), False
    yield "-2,047", made_up(n, 4, first=(-2047, "1" * 8 + "0" * 15 + "1")), True
    yield "2,048", made_up(n, 4, first=(2048, "0" * 24 + "1")), False
    yield "padded", (key, padded, message), True
    yield "padded too little", (key, padded[:-1], message), False
    yield "padded too much", (key, padded + b"\0", message), False
    yield "padded with a one", (key, padded[:-1] + b"\1", message), False
    yield "a spare bit set", (key, signature[:-1] + bytes([signature[-1] ^ 1]), message), False
    yield "only a head", (key, signature[:HEAD_BYTES], message), False
    yield "empty", (key, b"", message), False
    yield "endless zeros", (key, signature[:HEAD_BYTES] + bytes(2000), message), False


def mutations(n, seed, count):
    """A valid case, and then so many with one change each."""
    random, whole = Random(seed), made_up(n, seed)
    yield whole
    for _ in range(count):
        parts = [bytearray(each) for each in whole]
        part = random.choice([*parts, parts[1]])
        at = random.choice([0, len(part) - 1, *(random.randrange(len(part)) for _ in range(4))])
        if part is parts[0] or random.random() < 0.7:
            part[at] ^= 1 << random.randrange(8)
        else:
            part[at : at + random.randrange(3)] = random.randbytes(random.randrange(3))
        yield tuple(map(bytes, parts))
