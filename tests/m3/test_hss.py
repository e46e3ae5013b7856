import pytest

from keys.test_vectors import cases, rfc_cases
from m3 import hss
from m3.machine import M3, M4, RV32, Program, building_for
from merklink._bench.schemes import HSS_CODE_BYTES
from merklink._core.library import Status
from merklink._schemes.hss.native_verifier import ParsedSignature

BOTH = ("SHA256", "SHAKE256")


@pytest.fixture(scope="module")
def pushed(tmp_path_factory):
    return hss.build(tmp_path_factory.mktemp("pushed"))


@pytest.fixture(scope="module")
def from_flash(tmp_path_factory):
    return hss.build(tmp_path_factory.mktemp("flash"), from_flash=True)


@pytest.fixture(scope="module")
def with_both_hashes(tmp_path_factory):
    return hss.build(tmp_path_factory.mktemp("both"), BOTH, from_flash=True)


def as_stored(case):
    return case["publicKey"], case["signature"], case["message"]


def verdicts(program, inputs):
    return [each["status"] == Status.OK for each in program.run(inputs)]


@pytest.mark.parametrize("processor", [M3, M4, RV32], ids=lambda each: each.name)
def test_a_known_program_measures_its_known_stack_and_instructions(tmp_path, processor):
    with building_for(processor):
        (result,) = Program(tmp_path, "calibrate.c", archives=[]).run([])
    assert result == {"stack": 400, "instructions": pytest.approx(2_000_000, abs=80)}


@pytest.mark.parametrize("through_table", [False, True])
def test_it_fits_its_budget_and_tells_good_from_bad(tmp_path, through_table):
    pushed = hss.build(tmp_path / "pushed", through_table=through_table)
    from_flash = hss.build(tmp_path / "flash", from_flash=True, through_table=through_table)
    ((key, signature, message),) = hss.signed(tmp_path, "5/2,5/4,5/1", "sha256", 1)
    stored = [(key, signature, message), (key, signature, message + b"!")]
    for program, inputs, statuses in [
        (from_flash, stored, [Status.OK, Status.MISMATCH]),
        (pushed, [hss.in_pieces(*case, 1) for case in stored], [Status.OK, Status.MISMATCH]),
    ]:
        results, sizes = program.run(inputs), program.sizes()
        assert [each["status"] for each in results] == statuses
        assert 1000 < sizes["code"] < 2100
        assert sizes["static"] + max(each["stack"] + each["state"] for each in results) <= 768


@pytest.mark.parametrize(("program", "most"), [("pushed", 1674), ("from_flash", 1826)])
def test_hss_alone_stays_within_its_code_size(request, program, most):
    assert request.getfixturevalue(program).sizes()["code"] <= most


def test_the_comparison_quotes_this_builds_size(pushed):
    sizes = pushed.sizes()
    assert sizes["code"] + sizes["hash"] == pytest.approx(HSS_CODE_BYTES, rel=0.03)


def test_a_hash_that_was_left_out_is_refused(tmp_path, from_flash, with_both_hashes):
    inputs = hss.signed(tmp_path, "5/2", "shake256", 1)
    assert from_flash.run(inputs)[0]["status"] == Status.TYPE
    assert verdicts(with_both_hashes, inputs) == [True]


def test_the_rfcs_signatures(vectors, pushed, with_both_hashes):
    found = [as_stored(case) for case in rfc_cases(vectors)]
    assert verdicts(with_both_hashes, found) == [True] * 6
    sha256 = [case for case in found if "sha256" in ParsedSignature(case[1]).levels[0].hash]
    assert verdicts(pushed, [hss.in_pieces(*case, 1) for case in sha256]) == [True] * 4


@pytest.mark.parametrize(
    ("pattern", "every"),
    [
        ("lms-nist/LMS-sig*", 1),
        ("lms-acvp-format/LMS-sigVer*", 9),
        pytest.param("lms-acvp-format/LMS-sig*", 1, marks=pytest.mark.long),
    ],
)
def test_the_vectors_verdicts(vectors, with_both_hashes, pattern, every):
    found = [case for path in sorted(vectors.glob(pattern)) for case in cases(path)][::every]
    expected = [case.get("testPassed", True) for case in found]
    assert set(expected) == {True, False}
    assert verdicts(with_both_hashes, map(as_stored, found)) == expected
