"""The streaming ML-DSA verifier on the Cortex-M3."""

from hashlib import shake_256

from m3.machine import DEVICE, FAST, Program, part_archive
from merklink._schemes.ml_dsa.sets import ML_DSA_SETS
from ml_dsa.cases import signed

_SOURCES = "ml_dsa/*", "hash/sponge", "hash/shake256", "hash/keccak*"


def build(folder, largest, *, fast):
    hashes = ("SHAKE256", FAST) if fast else ("SHAKE256",)
    sources = [file for pattern in _SOURCES for file in DEVICE.glob(f"src/{pattern}.c")]
    flags = [f"-DMKL_ML_DSA_LARGEST={largest}"]
    return Program(
        folder, "ml_dsa.c", hashes, flags, [part_archive(folder, hashes, flags, sources)]
    )


def case(given, *, streamed, piece=40):
    """Gonzalez et al.'s pieces have 40 bytes too. With a `piece` of 0, all is read from flash."""
    trusted, sent = (shake_256(given.key).digest(64), given.key) if streamed else (given.key, b"")
    head, tail = (sent, given.signature) if piece else (given.signature + sent, b"")
    settings = given.name.encode() + b"\0", given.context
    return [*settings, trusted, int(streamed), piece, head, given.message, tail]


def runs(folder):
    """For `make bench-m3`. Each set has a build whose stream has room for no larger one."""
    for params in ML_DSA_SETS:
        cases = [case(signed(params, seed), streamed=True) for seed in range(4)]
        for fast in False, True:
            program = build(folder / f"{params}-{fast}", params.name[-2:], fast=fast)
            yield f"{params}, streamed key", program, cases
