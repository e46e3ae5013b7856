"""The fast build of the hashes."""

import hashlib
import random
from dataclasses import replace
from subprocess import check_output

import pytest

from m3 import gonzalez, hss, slh
from m3.machine import DEVICE, FAST, LIBC, M3, RV32, Program, building_for, part_archive
from m3.rows import measure
from merklink._schemes.slh_dsa.sets import slh_named

SHA256, SHAKE256, SHA512 = 0, 1, 15
ORACLES = {
    SHA256: lambda message: hashlib.sha256(message).digest(),
    SHAKE256: lambda message: hashlib.shake_256(message).digest(32),
    SHA512: lambda message: hashlib.sha512(message).digest()[:32],
}
HASHES = "SHA256", "SHAKE256", "SHA512", FAST


def built(folder, *parts, of=HASHES):
    files = [file for part in parts for file in DEVICE.glob(f"src/{part}/*.c")]
    return [part_archive(folder, of, [], files)]


@pytest.fixture(scope="module")
def archives(tmp_path_factory):
    return built(tmp_path_factory.mktemp("archive"), "hash", "hss", "slh")


@pytest.fixture(scope="module")
def fast(tmp_path_factory, archives):
    return Program(tmp_path_factory.mktemp("fast"), "hashes.c", HASHES, archives=archives)


def check_every_length_and_alignment(fast, function):
    rng = random.Random(function)
    messages = [rng.randbytes(length) for length in [*range(280), 1000]]
    cases = []
    for message in messages:
        offset, piece_size = rng.randrange(4), rng.choice([rng.randint(1, 150), 1000])
        cases.append((function, piece_size, offset, bytes(offset) + message))
    assert [each["digest"] for each in fast.run(cases)] == list(map(ORACLES[function], messages))


@pytest.mark.parametrize("function", ORACLES)
def test_the_assembly_agrees_with_hashlib(fast, function):
    check_every_length_and_alignment(fast, function)


@pytest.mark.long
def test_the_assembly_gets_no_canary(tmp_path):
    assembly = list(DEVICE.glob("src/hash/*_thumb2.c"))
    part = part_archive(tmp_path, HASHES, ["-fstack-protector-all"], assembly)
    for function in "compress", "mkl_sha512_thumb2", "mkl_keccak_thumb2":
        code = check_output(["arm-none-eabi-objdump", "-r", f"-j.text.{function}", part], text=True)
        assert "__stack_chk" not in code


@pytest.mark.long
def test_clang_takes_the_assembly_too(tmp_path):
    clang = f"clang-14 --target=thumbv7m-none-eabi -munaligned-access -fshort-enums -I{LIBC}"
    with building_for(replace(M3, compiler=clang)):
        assembly = part_archive(tmp_path / "clang", HASHES, [], DEVICE.glob("src/hash/*_thumb2.c"))
    rest = [file for file in DEVICE.glob("src/hash/*.c") if not file.stem.endswith("_thumb2")]
    archives = [part_archive(tmp_path, HASHES, [], rest), assembly]
    program = Program(tmp_path, "hashes.c", HASHES, archives=archives)
    for function in ORACLES:
        check_every_length_and_alignment(program, function)


@pytest.mark.long
def test_the_portable_c_agrees_with_hashlib(tmp_path):
    with building_for(RV32):
        program = Program(tmp_path, "hashes.c", HASHES, archives=built(tmp_path, "hash"))
    for function in ORACLES:
        check_every_length_and_alignment(program, function)


@pytest.mark.parametrize(
    ("function", "block", "limit"), [(SHA256, 64, 2000), (SHAKE256, 136, 9500), (SHA512, 128, 7500)]
)
def test_a_block_stays_within_its_instructions(fast, function, block, limit):
    none, hundred = fast.run((function, 1 << 20, 0, bytes(block * count)) for count in (0, 100))
    assert limit / 2 < (hundred["instructions"] - none["instructions"]) / 100 <= limit


def test_hss_takes_half_the_small_builds_instructions(tmp_path, archives):
    program = Program(tmp_path, "hss.c", HASHES, archives=archives)
    cases = [hss.in_pieces(*each, 64) for each in hss.signed(tmp_path, "5/4,5/4", "sha256", 16)]
    assert measure("HSS", program, cases).instructions <= 5_490_000 / 2


def test_hss_keeps_to_its_ram_with_the_fast_sha256(tmp_path):
    hashes = "SHA256", FAST
    program = Program(tmp_path, "hss.c", hashes, archives=built(tmp_path, "hash", "hss", of=hashes))
    cases = [hss.in_pieces(*each, 64) for each in hss.signed(tmp_path, "5/2,5/2", "sha256", 1)]
    assert measure("HSS", program, cases).ram <= 768


def test_slh_dsa_takes_half_too_and_less_than_the_papers_sphincs(tmp_path, archives):
    name, program = "SLH-DSA-SHA2-128f", Program(tmp_path, "slh.c", HASHES, archives=archives)
    row = measure(name, program, [slh.case(*each) for each in slh.signed(slh_named(name), 4)])
    assert row.instructions <= min(33_300_000 / 2, gonzalez.PAPER[name].instructions)


def test_slh_dsa_has_less_code_than_the_papers_sphincs(tmp_path):
    hashes = "SHA256", FAST
    program = Program(tmp_path, "slh.c", hashes, archives=built(tmp_path, "hash", "slh", of=hashes))
    assert 1000 < program.sizes()["code"] < gonzalez.PAPER["SLH-DSA-SHA2-128f"].code


@pytest.mark.parametrize(
    ("size", "before"),
    [
        ("192f", 59_780_000),
        ("256f", 64_410_000),
        pytest.param("192s", 25_690_000, marks=pytest.mark.long),
        pytest.param("256s", 36_570_000, marks=pytest.mark.long),
    ],
)
def test_the_sets_with_sha512_take_half_too(tmp_path, archives, size, before):
    name, program = f"SLH-DSA-SHA2-{size}", Program(tmp_path, "slh.c", HASHES, archives=archives)
    row = measure(name, program, [slh.case(*each) for each in slh.signed(slh_named(name), 4)])
    assert row.instructions <= before / 2
