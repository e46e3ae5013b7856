from itertools import cycle, product

import pytest

from m3 import ml_dsa
from m3.rows import measure
from merklink._bench.schemes import ML_DSA_CODE_BYTES
from merklink._core.library import Status
from merklink._schemes.ml_dsa.sets import ML_DSA_SETS
from ml_dsa.cases import judged, published, signed

PAPERS_INSTRUCTIONS = 1_440_657  # Gonzalez et al.'s Dilithium2, with its key's hash
SMALLEST, _, LARGEST = ML_DSA_SETS


@pytest.fixture(scope="module")
def smallest(tmp_path_factory):
    return ml_dsa.build(tmp_path_factory.mktemp("44"), 44, fast=True)


@pytest.fixture(scope="module")
def largest(tmp_path_factory):
    """The small Keccak has the deeper stack."""
    return ml_dsa.build(tmp_path_factory.mktemp("87"), 87, fast=False)


def row(program, params):
    ways = product([False, True], [0, 40])
    cases = [ml_dsa.case(signed(params, 1), streamed=each, piece=piece) for each, piece in ways]
    return measure(params.name, program, cases)


def test_it_fits_its_budgets(smallest, largest):
    small, large = row(smallest, SMALLEST), row(largest, LARGEST)
    assert 4096 < small.ram <= 5120 and large.ram <= 8192
    assert 2000 < small.code <= large.code <= 6000
    assert small.instructions < PAPERS_INSTRUCTIONS


def test_the_comparison_quotes_this_builds_size(largest):
    sizes = largest.sizes()
    assert sizes["code"] + sizes["hash"] == pytest.approx(ML_DSA_CODE_BYTES, rel=0.03)


def test_a_stream_without_room_for_a_set_refuses_it(smallest):
    cases = [ml_dsa.case(signed(params, 1), streamed=False) for params in ML_DSA_SETS]
    assert [each["status"] for each in smallest.run(cases)] == [Status.OK, *[Status.TYPE] * 2]


def agrees(program, judged):
    cases, expected = zip(*judged, strict=True)
    ways = zip(cases, cycle([False, True]), cycle([0, 1, 7, 33, 40]))
    given = [ml_dsa.case(each, streamed=streamed, piece=piece) for each, streamed, piece in ways]
    assert set(expected) == {True, False}
    return tuple(each["status"] == Status.OK for each in program.run(given)) == expected


def test_the_vectors_verdicts(vectors, largest):
    assert agrees(largest, published(vectors))


@pytest.mark.parametrize("seeds", [1, pytest.param(30, marks=pytest.mark.long)])
def test_it_agrees_with_cryptography(smallest, largest, seeds):
    assert agrees(smallest, judged(SMALLEST, range(seeds)))
    assert agrees(largest, (each for p in ML_DSA_SETS[1:] for each in judged(p, range(seeds))))
