"""Rainbow and GeMSS as their definitions give them, with none of the C's shortcuts.

No signer is needed: choose a signature, and then correct a random key until it is valid.
"""

import json
from hashlib import sha3_256, sha256
from random import Random

import numpy as np


class Model:
    def vectors_in(self, folder):
        """Each is a key, a valid signature and its message."""
        entries = json.loads((folder / f"schemes/{self.file}").read_text())
        key = bytes.fromhex(entries[0]["public_key"])
        return [
            (key, bytes.fromhex(each["signature"]), bytes.fromhex(each["message"]))
            for each in entries
        ]

    def mutations(self, seed, count):
        """A valid case, and then so many with one bit changed. Half are near a part's end."""
        random, whole = Random(seed), self.made_up(seed)
        yield whole
        for _ in range(count):
            parts = [bytearray(each) for each in whole]
            part = random.choice(parts)
            reach = random.choice([len(part), len(part) // 80 + 1])
            part[-1 - random.randrange(reach)] ^= 1 << random.randrange(8)
            yield tuple(map(bytes, parts))


def _gf4(x, y):
    product = (x if y & 1 else 0) ^ (x << 1 if y & 2 else 0)
    return product ^ 7 if product & 4 else product


def _gf16(x, y):
    highs = _gf4(x >> 2, y >> 2)
    middle = _gf4(x >> 2, y & 3) ^ _gf4(x & 3, y >> 2)
    return (highs ^ middle) << 2 | _gf4(highs, 2) ^ _gf4(x & 3, y & 3)


_TIMES = np.array([[_gf16(x, y) for y in range(16)] for x in range(16)], np.uint8)


def _nibbles(data):
    values = np.frombuffer(data, np.uint8)
    return np.stack([values & 15, values >> 4], axis=1).ravel()


class Rainbow(Model):
    name, file, symbol = "Rainbow I-classic", "rainbow.json", "mkl_broken_rainbow"

    def _error(self, key, signature, message):
        x, (i, j) = _nibbles(signature[:50]), np.triu_indices(100)
        products = _TIMES[_TIMES[x[i], x[j]][:, None], _nibbles(key).reshape(-1, 64)]
        target = sha256(sha256(message).digest() + signature[50:]).digest()
        return np.bitwise_xor.reduce(products) ^ _nibbles(target)

    def accepts(self, key, signature, message):
        return not self._error(key, signature, message).any()

    def head(self, key, signature, message):
        return signature

    def made_up(self, seed):
        random = Random(seed)
        signature, message = b"\x11" + random.randbytes(65), random.randbytes(33)
        rest = random.randbytes(161_600 - 32)
        error = self._error(bytes(32) + rest, signature, message)  # x_0 x_0 is 1
        return (error[::2] | error[1::2] << 4).tobytes() + rest, signature, message


def _bits(data):
    return np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")


def _packed(bits):
    return np.packbits(bits, bitorder="little").tobytes()


class Gemss(Model):
    name, file, symbol = "GeMSS-128", "gemss.json", "mkl_broken_gemss"
    _TERMS = 17_392
    _BODY_BYTES = 20 * _TERMS

    def _evaluate(self, key, x):
        upper, lower = (
            np.r_[1, x[i] & x[j]].astype(bool)
            for i, j in (np.triu_indices(186), np.tril_indices(186))
        )
        body = np.frombuffer(key, np.uint8, self._BODY_BYTES).reshape(-1, 20)
        last = _bits(key[self._BODY_BYTES :]).reshape(2, -1)
        first = _bits(np.bitwise_xor.reduce(body[upper]).tobytes())
        return np.r_[first, np.bitwise_xor.reduce(last[:, lower], axis=1)]

    def _states(self, key, signature, message):
        digests, bits = [message], _bits(signature)
        for _ in range(4):
            digests.append(sha3_256(digests[-1]).digest())
        state = bits[:162]
        for extra in bits[162:258].reshape(4, 24):
            state = self._evaluate(key, np.r_[state, extra]) ^ _bits(digests.pop())[:162]
            yield state

    def accepts(self, key, signature, message):
        *_, last = self._states(key, signature, message)
        return not last.any() and signature[-1] < 4

    def head(self, key, signature, message):
        *hints, _ = self._states(key, signature, message)
        return signature + b"".join(map(_packed, hints))

    def made_up(self, seed):
        """Only the last round sets the last variable, so its square corrects that round alone."""
        random = Random(seed)
        bits, message = _bits(random.randbytes(33))[:258], random.randbytes(33)
        bits[185::24] = 0, 0, 0, 1
        key, signature = bytearray(random.randbytes(352_188)), _packed(bits)
        *_, error = self._states(bytes(key), signature, message)
        for at, byte in enumerate(_packed(error[:160]), self._BODY_BYTES - 20):
            key[at] ^= byte
        key[-1 - self._TERMS // 8] ^= int(error[160]) << 7
        key[-1] ^= int(error[161]) << 7
        return bytes(key), signature, message


RAINBOW, GEMSS = Rainbow(), Gemss()
