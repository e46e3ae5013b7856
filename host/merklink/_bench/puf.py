"""How often noise costs the PUF its seed: by calculation, and through the prover's own C."""

from collections.abc import Iterator
from math import comb, expm1, log1p
from random import Random

from merklink._bench.setting import Setting
from merklink._bench.table import Column, Row, Table
from merklink.attest import _puf
from merklink.attest._sram import POWER_UPS, SRAM_BYTES, modelled_sram

_NOISE_PERCENT = (2, 3, 4, 5, 6, 8, 10, 12, 14, 16, 18, 20, 22, 25)
_TRIALS_IN_A_TURN = 200
_SEED_BITS = 256
_WORDS, _WORD_BITS, _CORRECTED = 22, 24, 3
_PRECISION = 16  # bits in a simulated error rate
_COLUMNS = (
    Column("noise", "cells in error", "{:.0%}"),
    Column("golay_calculated", "merklink, calculated", "{:.2e}"),
    Column("golay_simulated", "simulated", "{:.2e}"),
    Column("repetition_calculated", "8-fold repetition, calculated", "{:.2e}"),
    Column("repetition_simulated", "simulated", "{:.2e}"),
)


def measure(setting: Setting) -> Iterator[Table]:
    trials = setting.turns * _TRIALS_IN_A_TURN
    rows = [failure_rates(percent / 100, trials) for percent in setting.counted(_NOISE_PERCENT)]
    notes = (
        "each cell is wrong independently of the others; both codes hold a 256-bit seed",
        f"each simulated rate comes from {trials:,} recoveries, and is blank if none failed; "
        "raise --turns to simulate more",
    )
    title = "Recoveries of the PUF's seed that fail (calculated and simulated)"
    yield Table("puf", title, _COLUMNS, rows, notes, "puf")


def failure_rates(noise: float, trials: int) -> Row:
    random = Random(noise)
    chip = modelled_sram(1)
    power_ups = [chip() for _ in range(POWER_UPS)]
    helper, seed = _puf.enrol(power_ups)
    enrolled = int.from_bytes(power_ups[0], "little")  # the chosen cells are alike in them all
    outvoted = bytes(map(_puf.majority, range(256)))
    golay = repetition = 0
    for _ in range(trials):
        errors = _errors(random, noise)
        golay += _puf.recover((enrolled ^ errors).to_bytes(SRAM_BYTES, "little"), helper) != seed
        repetition += 1 in errors.to_bytes(SRAM_BYTES, "little")[:_SEED_BITS].translate(outvoted)

    wrong_bit = _more_than(3, 7, noise)  # an eighth vote only makes ties, and half are lost
    return {
        "noise": noise,
        "trials": trials,
        "golay_calculated": _any(_WORDS, _more_than(_CORRECTED, _WORD_BITS, wrong_bit)),
        "golay_simulated": golay / trials or None,
        "repetition_calculated": _any(_SEED_BITS, wrong_bit),
        "repetition_simulated": repetition / trials or None,
    }


def _more_than(most: int, n: int, chance: float) -> float:
    return sum(comb(n, k) * chance**k * (1 - chance) ** (n - k) for k in range(most + 1, n + 1))


def _any(n: int, chance: float) -> float:
    return -expm1(n * log1p(-chance))


def _errors(random: Random, noise: float) -> int:
    """A bit for each cell, set with the chance `noise`, which is built from its lowest digit up."""
    chance, errors = round(noise * 2**_PRECISION), 0
    for place in range(_PRECISION):
        coins = random.getrandbits(8 * SRAM_BYTES)
        errors = errors | coins if chance >> place & 1 else errors & coins
    return errors
