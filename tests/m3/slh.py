"""The streaming SLH-DSA verifier on the Cortex-M3."""

from io import BytesIO

from m3.machine import FAST, Program
from merklink._core.source import Span
from merklink._schemes.slh_dsa import native as slh_dsa
from merklink._schemes.slh_dsa.sets import SLH_SETS


def build(folder, hashes):
    return Program(folder, "slh.c", hashes)


def case(name, key, signature, message, *, internal=False):
    return [name.encode() + b"\0", key, signature, message, int(internal)]


def signed(params, count):
    """So many (name, key, signature, message), always the same. A message has 33 bytes."""
    key = slh_dsa.generate(params, bytes(range(3 * params.n)))
    for number in range(count):
        message = number.to_bytes(33, "big")
        signature = slh_dsa.sign(params, key, Span(BytesIO(message), 0, 33), bytes(params.n))
        yield params.name, key[2 * params.n :], signature, message


def hashes_of(params):
    if params.hash == "shake":
        return ("SHAKE256",)
    return ("SHA256",) if params.n == 16 else ("SHA256", "SHA512")


def runs(folder):
    """For `make bench-m3`: each row's name, program and cases."""
    needed = {hashes_of(params) for params in SLH_SETS}
    needed |= {(*hashes, FAST) for hashes in needed}
    programs = {hashes: build(folder / "+".join(hashes), hashes) for hashes in needed}
    for params in SLH_SETS:
        cases = [case(*each) for each in signed(params, 4)]
        for hashes in hashes_of(params), (*hashes_of(params), FAST):
            yield params.name, programs[hashes], cases
