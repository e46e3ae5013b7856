"""The verifiers of Rainbow and GeMSS on the Cortex-M3."""

from hashlib import sha256

from m3.machine import DEVICE, FAST, Program, part_archive
from schemes.broken_models import GEMSS, RAINBOW

PAPERS_RAINBOW_PIECE = 6848


def build(folder, model, *, fast=True, piece=512):
    hashes = ("SHA256", *["SHAKE256"] * (model is GEMSS), *[FAST] * fast)
    files = [*DEVICE.glob("broken/*.c"), *DEVICE.glob("src/hash/*.c")]
    flags = [f"-DSCHEME={model.symbol}", f"-DBUFFER_BYTES={piece}"]
    return Program(folder, "broken.c", hashes, flags, [part_archive(folder, hashes, [], files)])


def case(model, key, signature, message, *, piece=512):
    """With a `piece` of 0, all is read from flash."""
    if not piece:
        return [sha256(key).digest(), 1, 0, signature + key, message, b""]
    return [sha256(key).digest(), 1, piece, model.head(key, signature, message), message, key]


def runs(folder):
    """For `make bench-m3`: each row's name, program and cases."""
    for model in (RAINBOW, GEMSS):
        cases = [case(model, *model.made_up(seed)) for seed in range(4)]
        for fast in (False, True):
            program = build(folder / f"{model.name}-{fast}", model, fast=fast)
            yield f"{model.name}, streamed key", program, cases
    for piece in 64, PAPERS_RAINBOW_PIECE:
        cases = [case(RAINBOW, *RAINBOW.made_up(seed), piece=piece) for seed in range(4)]
        program = build(folder / f"pieces-{piece}", RAINBOW, piece=piece)
        yield f"{RAINBOW.name}, pieces of {piece:,} bytes", program, cases
