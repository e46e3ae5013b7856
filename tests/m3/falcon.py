"""The streaming Falcon verifier on the Cortex-M3."""

from hashlib import sha256

from m3.machine import DEVICE, FAST, Program, part_archive
from schemes.falcon_cases import HEAD_BYTES, made_up


def build(folder, largest, *, fast=True):
    hashes = ("SHA256", "SHAKE256", *[FAST] * fast)
    flags = [f"-DMKL_FALCON_LARGEST={largest}", "-UMKL_SCHEMES", "-DMKL_SCHEMES=MKL_WITH_FALCON"]
    files = [
        DEVICE / "src/any_stream.c",
        *DEVICE.glob("src/falcon/*.c"),
        *DEVICE.glob("src/hash/*.c"),
    ]
    return Program(folder, "falcon.c", hashes, flags, [part_archive(folder, hashes, flags, files)])


def case(key, signature, message, *, piece=64, digest=None):
    """With a `digest`, the key is streamed. With a `piece` of 0, all is read from flash."""
    trusted, sent = (digest, key) if digest else (key, b"")
    if not piece:
        return [trusted, bool(digest), 0, signature + sent, message, b""]
    head, tail = signature[:HEAD_BYTES], signature[HEAD_BYTES:]
    return [trusted, bool(digest), piece, sent + head, message, tail]


def streamed(key, signature, message, **options):
    return case(key, signature, message, digest=sha256(key).digest(), **options)


def runs(folder):
    """For `make bench-m3`: each row's name, program and cases."""
    for n in (512, 1024):
        signed = [made_up(n, seed) for seed in range(16)]
        for fast in (False, True):
            program = build(folder / f"{n}-{fast}", n, fast=fast)
            yield f"Falcon-{n}", program, [case(*each) for each in signed]
            yield f"Falcon-{n}, streamed key", program, [streamed(*each) for each in signed]
