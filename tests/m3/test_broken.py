from itertools import cycle

import pytest

from m3 import broken
from m3.rows import measure
from merklink._core.library import Status
from schemes.broken_models import GEMSS, RAINBOW

# The bytes of code that are allowed, and the instructions that the paper's code takes.
LIMITS = {RAINBOW: (2194, 5_761_640), GEMSS: (3000, 92_454_680)}


@pytest.fixture(scope="module", params=[RAINBOW, GEMSS], ids=lambda model: model.name)
def model(request):
    return request.param


@pytest.fixture(scope="module")
def program(tmp_path_factory, model):
    return broken.build(tmp_path_factory.mktemp("broken"), model)


def test_it_fits_its_budget_and_beats_the_paper(model, program):
    row = measure(model.name, program, [broken.case(model, *model.made_up(0))])
    most_code, papers_instructions = LIMITS[model]
    assert 1000 < row.ram <= 4096
    assert 1000 < row.code <= most_code
    assert row.instructions < papers_instructions


@pytest.mark.long
def test_rainbow_beats_the_paper_with_the_papers_pieces_too(tmp_path):
    piece = broken.PAPERS_RAINBOW_PIECE
    cases = [broken.case(RAINBOW, *RAINBOW.made_up(0), piece=piece)]
    row = measure(RAINBOW.name, broken.build(tmp_path, RAINBOW, piece=piece), cases)
    assert row.instructions < LIMITS[RAINBOW][1]


@pytest.mark.long
def test_it_agrees_with_the_vectors_and_the_model(vectors, model, program):
    triples = [*model.vectors_in(vectors), *model.mutations(0, 30)]
    ways = zip(triples, cycle([0, 7, 512]))
    results = program.run(broken.case(model, *triple, piece=piece) for triple, piece in ways)
    expected = [Status.OK if model.accepts(*each) else Status.MISMATCH for each in triples]
    assert [each["status"] for each in results] == expected
