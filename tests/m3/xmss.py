"""The streaming XMSS verifier on the Cortex-M3."""

from random import Random

from m3.machine import FAST, Program
from merklink._schemes.xmss.params import parse
from xmss import plain

ROWS = {
    "XMSS-SHA2_10_256": ("SHA256",),
    "XMSSMT-SHA2_20/2_256": ("SHA256",),
    "XMSS-SHAKE256_10_256": ("SHAKE256",),
}


def build(folder, hashes):
    return Program(folder, "xmss.c", hashes)


def case(name, key, signature, message):
    return [name.encode() + b"\0", key, signature, message]


def signed(name, count):
    """So many (name, key, signature, message), always the same. A message has 33 bytes."""
    random = Random(name)
    for _ in range(count):
        message = random.randbytes(33)
        yield name, *plain.signed(parse(name).set, message, random), message


def runs(folder):
    """For `make bench-m3`: each row's name, program and cases."""
    needed = {(*hashes, *speed) for hashes in ROWS.values() for speed in ((), (FAST,))}
    programs = {hashes: build(folder / "+".join(hashes), hashes) for hashes in needed}
    for name, hashes in ROWS.items():
        cases = [case(*each) for each in signed(name, 8)]
        for chosen in hashes, (*hashes, FAST):
            yield name, programs[chosen], cases
