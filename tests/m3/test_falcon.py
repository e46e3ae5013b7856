from itertools import cycle

import pytest

from m3 import falcon
from m3.rows import measure
from merklink._bench.schemes import FALCON_CODE_BYTES
from merklink._core.library import Status
from schemes.falcon_cases import edge_cases, made_up, mutations, pqclean_accepts, vectors_in

PAPERS_INSTRUCTIONS = 474_480


@pytest.fixture(scope="module")
def for_512(tmp_path_factory):
    return falcon.build(tmp_path_factory.mktemp("512"), 512)


def statuses(program, cases):
    return [each["status"] for each in program.run(cases)]


def verdicts(program, triples):
    """The cases take turns at each way of giving the key, and at each size of piece."""
    ways = zip(triples, cycle([falcon.case, falcon.streamed]), cycle([0, 1, 7, 41, 64]))
    cases = [make(*triple, piece=piece) for triple, make, piece in ways]
    return [each == Status.OK for each in statuses(program, cases)]


@pytest.mark.parametrize("piece", [0, 64])
def test_it_fits_its_budget_and_beats_the_paper(for_512, piece):
    cases = [falcon.streamed(*made_up(512, seed), piece=piece) for seed in range(2)]
    row = measure("Falcon-512", for_512, cases)
    assert 2048 < row.ram <= 3500
    assert 1000 < row.code <= 5500
    assert row.instructions < PAPERS_INSTRUCTIONS


@pytest.mark.long
def test_the_comparison_quotes_this_builds_size(tmp_path):
    sizes = falcon.build(tmp_path, 512, fast=False).sizes()
    assert sizes["code"] + sizes["hash"] == pytest.approx(FALCON_CODE_BYTES, rel=0.03)


def test_edge_cases(for_512):
    _, triples, expected = zip(*edge_cases(512), strict=True)
    assert verdicts(for_512, triples) == list(expected)


def test_only_the_trusted_key_of_a_set_that_fits_is_taken(for_512):
    good, other, large = made_up(512, 0), made_up(512, 1), made_up(1024, 0)
    digest = falcon.streamed(*good)[0]
    for piece in (0, 64):
        cases = [falcon.case(*each, digest=digest, piece=piece) for each in (good, other)]
        cases += [make(*large, piece=piece) for make in (falcon.case, falcon.streamed)]
        assert statuses(for_512, cases) == [Status.OK, Status.OTHER_KEY, Status.TYPE, Status.TYPE]


def test_a_message_out_of_its_place_is_refused(for_512):
    *start, head, message, tail = falcon.case(*made_up(512, 0))
    early, late = (head[:-1], message, head[-1:] + tail), (head + tail[:1], message, tail[1:])
    assert statuses(for_512, [[*start, *early], [*start, *late]]) == [Status.ORDER] * 2


@pytest.mark.long
@pytest.mark.parametrize("fast", [False, True])
def test_both_sets_agree_with_the_vectors_and_with_pqclean(vectors, tmp_path, fast):
    known = [(each[:3], each[3]) for each in vectors_in(vectors)]
    for n in (512, 1024):
        known += [each[1:] for each in edge_cases(n)]
        changed = [each for seed in range(25) for each in mutations(n, seed, 20)]
        known += [(each, pqclean_accepts(*each)) for each in changed]
    triples, expected = zip(*known, strict=True)
    assert verdicts(falcon.build(tmp_path, 1024, fast=fast), triples) == list(expected)
