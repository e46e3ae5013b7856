"""Every notebook runs in a real kernel. With MERKLINK_RENDER=DIR, its plots are kept there."""

import base64
import os
import random
import re
from pathlib import Path

import nbformat
import pytest

from notebooks.expected import SHOWN
from notebooks.kernel_user import NAMES, code_of, kernel, read, text_of

every_notebook = pytest.mark.parametrize("name", NAMES)

SLOW = "03_key_generation", "06_comparing_signatures"
FIELD_NAME = r"\b[a-z]+_[a-z_]+\b|wots\d|unanswered"
NEVER_SHOWN = rf"Traceback|Warning:|\[no heading\]|{FIELD_NAME}"
PATH = r"/\S*/\S+"
# The long test below simulates as much as a student does.
SIMULATE_LESS = (
    "from merklink._bench import trees; trees.SIMULATED_LEAVES.update(sha256=8, shake256=1)"
)


def numbered_cells(name):
    return list(enumerate(zip(code_of(name), SHOWN[name], strict=True)))


def run_and_read(run, name, cells):
    """Returns all that the cells showed."""
    texts = []
    for number, (source, expected) in cells:
        outputs = run(source)
        texts.append(text := text_of(outputs))
        assert re.search(expected, text, re.DOTALL), f"code cell {number} shows: {text}"
        assert not re.findall(NEVER_SHOWN, re.sub(PATH, "", text)), text
        if "MERKLINK_RENDER" in os.environ:
            keep_plots(outputs, Path(os.environ["MERKLINK_RENDER"], f"{name}-{number}.png"))
    return "\n".join(texts)


def keep_plots(outputs, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    for output in outputs:
        if image := output.get("data", {}).get("image/png"):
            path.write_bytes(base64.b64decode(image))


@every_notebook
def test_it_is_stored_without_outputs(name):
    notebook = read(name)
    nbformat.validate(notebook)
    assert not [cell for cell in notebook.cells if cell.get("outputs")]


@every_notebook
def test_it_uses_only_public_names(name):
    assert not re.findall(r"\._[a-z]\w*|import _\w+", "\n".join(code_of(name)))


@pytest.mark.parametrize(
    "name", [pytest.param(each, marks=[pytest.mark.long] * (each in SLOW)) for each in NAMES]
)
def test_every_cell_shows_what_it_should(name, tmp_path):
    cells = numbered_cells(name)
    with kernel(tmp_path, name) as run:
        if name == "03_key_generation":
            run(SIMULATE_LESS)
        run_and_read(run, name, cells)


@every_notebook
@pytest.mark.long
def test_cells_run_in_any_order_and_after_a_restart_and_no_index_signs_twice(name, tmp_path):
    cells = numbered_cells(name)
    shuffled = random.Random(name).sample(2 * cells, 2 * len(cells))
    each_twice = [cell for cell in cells for _ in range(2)]
    with kernel(tmp_path, name) as run:
        shown = run_and_read(run, name, cells + cells[::-1] + shuffled + each_twice + cells)
    with kernel(tmp_path, name) as run:
        shown += run_and_read(run, name, cells)
    if name == "01_first_signature":
        assert re.findall(r"\|Index\|(\d+)\|", shown) == list("01234567")  # a run each


@pytest.mark.long
@pytest.mark.parametrize("name", ["07_attestation", "08_boot_chain"])
def test_an_experiment_outlasts_the_smallest_key(name, tmp_path):
    cells = numbered_cells(name)
    with kernel(tmp_path, name) as run:
        run_and_read(run, name, cells + 33 * cells[-1:])


FIGURES = {
    "100_000_000": "100,000,000",
    "0": "1",
    "1e400": f"{2**200:,}",
    "1,500,000": "1,500,000",
}
MORE_FIGURES = {
    **dict.fromkeys(["1", "-5", "0.5", "float('nan')"], "1"),
    **dict.fromkeys(["1e8", "100,000,000", "'100,000,000'", "'1e8'"], "100,000,000"),
    **{f"2**{bits} + 1": f"{2**bits + 1:,}" for bits in (5, 25, 50, 64, 128, 199)},
    **dict.fromkeys(["2**200", "10**400"], f"{2**200:,}"),
    "2**25": "33,554,432",
    "2.5": "3",
}


@pytest.mark.parametrize(
    "figures", [FIGURES, pytest.param(MORE_FIGURES, marks=pytest.mark.long)], ids=["some", "more"]
)
def test_the_parameters_notebook_takes_any_figure(figures, tmp_path):
    name = "05_choosing_parameters"
    setup, count, sizes, times, cnsa, candidates = code_of(name)
    with kernel(tmp_path, name) as run:
        run(setup)
        for typed, needed in figures.items():
            table = text_of(run(count.replace("1_000_000", typed)))
            assert f"Signatures needed: {needed}\n|Keys with sha256," in table
            assert [text_of(run(plot)) for plot in (sizes, times)] == ["[picture]"] * 2
            one_tree = text_of(run(cnsa))
            assert "|Keys with sha256-192," in one_tree
            too_many = int(needed.replace(",", "")) > 2**25
            assert (f"For {needed}, you would need" in one_tree) == too_many
        mistyped = text_of(run(candidates.replace('"25/8"', '"21/8"')))
        assert re.fullmatch("There is no such key: .*no height 21.*\n", mistyped)
