"""The fuzzy extractor, through the prover's C. test_puf.c has its codes and its bounds."""

import hashlib
import math
from random import Random

import pytest

from merklink import InvalidInput, bench
from merklink._bench.puf import failure_rates
from merklink.attest import modelled_sram
from merklink.attest._puf import enrol, recover

CELLS = 32768
CHOSEN, OFFSETS = slice(1, 2049), slice(2049, 2313)


def power_ups(chip=1, **model):
    sram = modelled_sram(chip, **model)
    return [sram() for _ in range(20)]


def bits(data):
    return [byte >> place & 1 for byte in data for place in range(8)]


def flipped(data, places):
    mask = sum(1 << place for place in places)
    return (int.from_bytes(data, "little") ^ mask).to_bytes(len(data), "little")


def chip_of(chance_of_one, noisy=range(CELLS - 2000, CELLS)):
    """Power-ups in which every cell is stable, but for a run that is 1 in exactly half of them."""
    random = Random(0)
    ones = [cell for cell in range(CELLS) if random.random() < chance_of_one(cell)]
    stable = flipped(bytes(CELLS // 8), ones)
    halves = [{cell for cell in noisy if random.getrandbits(1)} for _ in range(10)]
    return [flipped(stable, cells) for half in halves for cells in (half, set(noisy) - half)]


def chosen_pairs(helper):
    return [pair for pair, chosen in enumerate(bits(helper[CHOSEN])) if chosen]


def code_bits(dump, helper):
    """Each of them four times, once for each of its pairs."""
    cells, offsets = bits(dump), bits(helper[OFFSETS])
    return [cells[2 * pair] ^ offsets[i] for i, pair in enumerate(chosen_pairs(helper))]


@pytest.fixture(scope="module")
def enrolled():
    dumps = power_ups()
    return dumps[0], *enrol(dumps)


def test_only_the_same_chip_gives_the_seed_back(enrolled):
    _, helper, seed = enrolled
    assert {recover(dump, helper) for dump in power_ups(noise=0.1)} == {seed}
    assert {recover(modelled_sram(chip)(), helper) for chip in range(2, 12)} == {None}
    assert {recover(fill * 4096, helper) for fill in (b"\0", b"\xff", b"\x55")} == {None}


def test_version_1_stays_as_it_is(enrolled):
    _, helper, seed = enrolled
    assert (helper[0], len(helper)) == (1, 2345)
    assert hashlib.sha256(helper + seed).hexdigest()[:32] == "961ac9098008fac0596199d6fc40a666"


def test_the_seed_and_the_check_are_as_the_manual_says(enrolled):
    dump, helper, seed = enrolled
    code = code_bits(dump, helper)
    words = (sum(code[96 * word + 4 * bit] << bit for bit in range(24)) for word in range(22))
    hashed = helper[:2313] + b"".join(word.to_bytes(4, "big") for word in words)
    assert hashlib.sha256(hashed + b"\0").digest() == seed
    assert hashlib.sha256(hashed + b"\1").digest() == helper[2313:]


def test_the_chosen_pairs_are_stable_and_unlike(enrolled):
    pairs = chosen_pairs(enrolled[1])
    dumps = list(map(bits, power_ups()))
    seen = [{(dump[2 * pair], dump[2 * pair + 1]) for dump in dumps} for pair in pairs]
    assert len(pairs) == 2112
    assert all(values in ({(0, 1)}, {(1, 0)}) for values in seen)


def test_the_secret_comes_from_the_noise():
    dumps = chip_of(lambda cell: 0.5)
    helper, seed = enrol(dumps)
    other_helper, other_seed = enrol([flipped(dumps[0], [CELLS - 1]), *dumps[1:]])
    assert (other_helper[CHOSEN], other_seed != seed) == (helper[CHOSEN], True)
    changed = zip(bits(helper[OFFSETS]), bits(other_helper[OFFSETS]), strict=True)
    assert 0.4 < sum(ours != theirs for ours, theirs in changed) / 2112 < 0.6


@pytest.mark.parametrize("bias", [0.1, 0.9])
def test_offsets_do_not_betray_the_code_bits_of_a_biased_chip(bias):
    """Over plain cells, the commoner of a bit's offsets would tell it nearly every time."""
    dumps = chip_of(lambda cell: bias)
    helper, _ = enrol(dumps)
    code, offsets = code_bits(dumps[0], helper), bits(helper[OFFSETS])
    right = sum((sum(offsets[i : i + 3]) > 1) == code[i] for i in range(0, 2112, 4))
    assert 0.4 < right / 528 < 0.6


def test_three_wrong_bits_in_every_word_are_corrected_and_a_fourth_is_not(enrolled):
    dump, helper, seed = enrolled
    cells = [2 * pair + half for pair in chosen_pairs(helper) for half in (0, 1)]
    random = Random(1)
    wrong = [24 * word + bit for word in range(22) for bit in random.sample(range(23), 3)]
    worst = [cell for bit in range(528) for cell in cells[8 * bit :][: 8 if bit in wrong else 3]]
    assert recover(flipped(dump, worst), helper) == seed
    assert recover(flipped(dump, {*worst, *cells[-8:]}), helper) is None


def test_a_change_to_any_byte_of_the_helper_data_is_caught(enrolled):
    dump, helper, _ = enrolled
    altered = (flipped(helper, [8 * place + place % 8]) for place in range(len(helper)))
    assert {recover(dump, each) for each in altered} == {None}


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: power_ups()[:19], "needs 20 power-ups"),
        (lambda: [*power_ups()[:19], bytes(4095)], "fewer than 4,096 bytes"),
        (lambda: power_ups(noise=0), "not all 20 power-ups differ"),
        (lambda: [*power_ups()[:19], power_ups()[7]], "not all 20 power-ups differ"),
        (lambda: chip_of(lambda cell: 0.5, noisy=range(527)), "too few cells vary"),
        (lambda: power_ups(noise=0.3), "stable and opposite"),
        (lambda: [modelled_sram(chip)() for chip in range(20)], "stable and opposite"),
        (lambda: chip_of(lambda cell: 0.97), "stable and opposite"),
        (lambda: chip_of(lambda cell: (0.45, 0.55)[cell % 2]), "pattern"),
        (lambda: chip_of(lambda cell: (0.2, 0.8)[(cell + cell // 512) % 2]), "pattern"),
        (lambda: chip_of(lambda cell: {6: 0.9, 16: 0.1}.get(cell % 32, 0.5)), "pattern"),
    ],
)
def test_a_refusal_names_its_cause(make, cause):
    with pytest.raises(InvalidInput, match=cause):
        enrol(make())


def test_528_noisy_cells_are_enough():
    dumps = chip_of(lambda cell: 0.5, noisy=range(528))
    helper, seed = enrol(dumps)
    assert recover(dumps[3], helper) == seed


def test_the_failure_rate_at_five_percent():
    table = bench.run("puf", turns=1)["puf"]
    (row,) = (row for row in table.rows if row["noise"] == 0.05)
    assert row["golay_calculated"] == pytest.approx(3.27e-10, rel=0.01)
    assert row["repetition_calculated"] == pytest.approx(0.0484, rel=0.01)
    assert len(table.plot().axes[0].lines) == 4


@pytest.mark.parametrize("trials", [1000, pytest.param(50_000, marks=pytest.mark.long)])
@pytest.mark.parametrize(
    ("code", "noise"),
    [("golay", 0.17), ("golay", 0.2), ("golay", 0.23), ("repetition", 0.05), ("repetition", 0.1)],
)
def test_simulation_confirms_the_calculation(code, noise, trials):
    row = failure_rates(noise, trials)
    expected = row[f"{code}_calculated"]
    deviation = math.sqrt(expected * (1 - expected) / trials)
    assert row[f"{code}_simulated"] == pytest.approx(expected, abs=3.5 * deviation)
