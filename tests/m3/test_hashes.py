"""The fast build of the hashes."""

import hashlib
import random

import pytest

from m3.machine import FAST, Program

SHA256, SHAKE256 = 0, 1
ORACLES = {
    SHA256: lambda message: hashlib.sha256(message).digest(),
    SHAKE256: lambda message: hashlib.shake_256(message).digest(32),
}


@pytest.fixture(scope="module")
def fast(tmp_path_factory):
    return Program(tmp_path_factory.mktemp("fast"), "hashes.c", ("SHA256", "SHAKE256", FAST))


@pytest.mark.parametrize("function", ORACLES)
def test_it_agrees_with_hashlib_at_every_length_and_alignment(fast, function):
    rng = random.Random(function)
    messages = [rng.randbytes(length) for length in [*range(280), 1000]]
    cases = []
    for message in messages:
        offset, piece_size = rng.randrange(4), rng.choice([rng.randint(1, 150), 1000])
        cases.append((function, piece_size, offset, bytes(offset) + message))
    assert [each["digest"] for each in fast.run(cases)] == list(map(ORACLES[function], messages))


@pytest.mark.parametrize(
    ("function", "block", "limit"), [(SHA256, 64, 2000), (SHAKE256, 136, 9500)]
)
def test_a_block_stays_within_its_instructions(fast, function, block, limit):
    none, hundred = fast.run((function, 1 << 20, 0, bytes(block * count)) for count in (0, 100))
    assert limit / 2 < (hundred["instructions"] - none["instructions"]) / 100 <= limit
