"""Stand-ins for a chip: functions that return an SRAM's cells after each power-up."""

import hashlib
import itertools
from collections.abc import Callable
from fnmatch import fnmatch
from functools import lru_cache
from pathlib import Path
from statistics import NormalDist, fmean

from merklink._errors import InvalidInput
from merklink._storage.files import StrPath, read_at_most

SRAM_BYTES = 4096
POWER_UPS = 20

# By the statuses of merklink/prover_puf.h.
_REFUSALS = {
    3: f"a power-up has fewer than {SRAM_BYTES:,} bytes; record more of the SRAM",
    13: "too few cells vary to give a random secret; leave the power off for longer each time",
    14: f"not all {POWER_UPS} power-ups differ; record {POWER_UPS}, each after cutting the power",
    17: "its cells follow a pattern, so the secret could be guessed; record another region",
    18: "too few pairs of neighbouring cells are stable and opposite; "
    "take all dumps from one chip, before anything writes to its SRAM",
}
_CLUTTER = (".*", "*~", "readme*", "licen[cs]e*", "*.md", "*.txt", "thumbs.db", "desktop.ini")

_ONES = 0.6  # the share of a modelled chip's cells that prefer 1
_PRECISION = 16  # bits in a cell's chance of a miss
_NORMAL = NormalDist()
# How far a cell's two halves are mismatched: 256 equally likely grades of a normal distribution.
_MISMATCHES = [NormalDist(_NORMAL.inv_cdf(_ONES)).inv_cdf((i + 0.5) / 256) for i in range(256)]
_PREFERENCES = bytes(b"01"[mismatch > 0] for mismatch in _MISMATCHES)


def check_enrolment(status: int) -> None:
    if status:
        cause = _REFUSALS.get(status, f"enrolment needs {POWER_UPS} power-ups that it can read")
        raise InvalidInput(f"this SRAM cannot give the device a secret: {cause}")


def modelled_sram(chip: int, *, noise: float = 0.04) -> Callable[[], bytes]:
    """Return a function that gives the 4,096 bytes of a simulated SRAM after each power-up.

    Each cell prefers to power up as 0 or as 1. The preferences depend only on the number `chip`,
    and are the same in every release. So anyone can copy a simulated chip, and it holds no real
    secret. `noise` is the share of cells that miss their preferred value at a power-up. Two
    functions made with the same arguments give the same series of power-ups.

    Raises `InvalidInput` if `chip` is not an integer, or `noise` is not from 0 to 0.5.
    """
    if not isinstance(chip, int):
        raise InvalidInput(f"a modelled chip is a whole number, not {chip!r}")
    if not 0 <= noise <= 0.5:
        raise InvalidInput(f"noise is a share of the cells, from 0 to 0.5, not {noise!r}")
    grades = _random(f"chip {chip:d}", 8 * SRAM_BYTES)
    preferred = int(grades.translate(_PREFERENCES), 2)
    planes = [int(grades.translate(digits), 2) for digits in _binary_chances(noise)]
    turns = itertools.count()

    def power_up() -> bytes:
        # All cells at once: each compares a random number with its chance, from the lowest bit up.
        turn, misses = next(turns), 0
        for place, chance in enumerate(planes):
            coins = _random(f"chip {chip:d} power-up {turn} bit {place}", SRAM_BYTES)
            heads = int.from_bytes(coins, "big")
            misses = chance & heads | misses & (chance | heads)
        return (preferred ^ misses).to_bytes(SRAM_BYTES, "big")

    return power_up


def _random(label: str, length: int) -> bytes:
    return hashlib.shake_128(f"merklink SRAM model 1: {label}".encode()).digest(length)


@lru_cache
def _binary_chances(noise: float) -> list[bytes]:
    """For each binary place, from the lowest, that digit of each grade's chance of a miss."""
    low, high = 0.0, 1.0
    for _ in range(24):  # find the mismatch's share, against thermal noise, that gives `noise`
        share = (low + high) / 2
        chances = [_NORMAL.cdf(-abs(mismatch) * share / (1 - share)) for mismatch in _MISMATCHES]
        low, high = (share, high) if fmean(chances) > noise else (low, share)
    scaled = [round(chance * 2**_PRECISION) for chance in chances]
    return [bytes(b"01"[chance >> place & 1] for chance in scaled) for place in range(_PRECISION)]


def recorded_sram(folder: StrPath) -> Callable[[], bytes]:
    """Return a function that gives the next of the SRAM dumps in `folder` at each call.

    Each file is one power-up in raw binary, of which the first 4,096 bytes are used. The dumps
    come in the order of their names, and the first follows the last. Provisioning needs 20
    different dumps. They reveal the device's secret, so guard them as you would a private key.

    Raises `InvalidInput` if the folder cannot be read, has no dumps, or has one that is too short.
    """
    try:
        paths = sorted(path for path in Path(folder).iterdir() if _is_dump(path))
        dumps = [_read_dump(path) for path in paths]
    except OSError as error:
        raise InvalidInput(f"cannot read dumps from {error.filename}: {error.strerror}") from None
    if not dumps:
        raise InvalidInput(f"{folder} has no dumps; save each power-up there as a raw .bin file")
    return itertools.cycle(dumps).__next__


def _is_dump(path: Path) -> bool:
    return path.is_file() and not any(fnmatch(path.name.lower(), name) for name in _CLUTTER)


def _read_dump(path: Path) -> bytes:
    dump = read_at_most(path, SRAM_BYTES)[:SRAM_BYTES]
    if len(dump) < SRAM_BYTES:
        raise InvalidInput(
            f"{path} has {len(dump):,} bytes, and a dump needs {SRAM_BYTES:,}; "
            "record it again, or move it out of the folder"
        )
    return dump
