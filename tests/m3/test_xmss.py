from random import Random

import pytest

from m3 import xmss
from m3.machine import FAST
from m3.rows import measure
from merklink._core.library import Status
from xmss import plain

EVERY_HASH = ("SHA256", "SHA512", "SHAKE256")
long = pytest.mark.long


@pytest.mark.parametrize(
    ("name", "hashes", "most_ram"),
    [
        ("XMSSMT-SHA2_20/2_256", ("SHA256",), 1536),
        ("XMSS-SHAKE_10_256", EVERY_HASH, 2048),
        pytest.param("XMSSMT-SHA2_60/12_256", ("SHA256", FAST), 1536, marks=long),
        pytest.param("XMSS-SHAKE256_20_256", ("SHAKE256",), 2048, marks=long),
        pytest.param("XMSSMT-SHAKE_20/2_256", ("SHAKE256", FAST), 2048, marks=long),
        pytest.param("XMSS-SHAKE256_20_256", (*EVERY_HASH, FAST), 2048, marks=long),
    ],
)
def test_it_fits_its_budget(tmp_path, name, hashes, most_ram):
    row = measure(name, xmss.build(tmp_path, hashes), [xmss.case(*next(xmss.signed(name, 1)))])
    assert 1000 < row.code <= 3000
    assert row.ram <= most_ram


def test_each_refusal_has_its_status(tmp_path):
    ((name, key, signature, message),) = xmss.signed("XMSS-SHA2_10_192", 1)
    expected = [
        (("XMSS", key, signature, message), Status.OK),
        ((name, key, signature, b"another"), Status.MISMATCH),
        ((name, key, signature[:-1], message), Status.TRUNCATED),
        ((name, key + b"\0", signature, message), Status.TRAILING),
        ((name, key[:3], signature, message), Status.TRUNCATED),
        ((name, key, b"\1" + signature[1:], message), Status.LEAF),
        (("XMSS-SHA2_16_192", key, signature, message), Status.TYPE),
        ((name + "0", key, signature, message), Status.TYPE),
        (("", key, signature, message), Status.TYPE),
        # No set has the first two numbers, and this build lacks the hashes of the others.
        *(
            (("XMSS", bytes([0, 0, 0, number]) + key[4:], signature, message), Status.TYPE)
            for number in (0, 22, 4, 7, 19)
        ),
    ]
    results = xmss.build(tmp_path, ("SHA256",)).run(xmss.case(*each) for each, _ in expected)
    assert [each["status"] for each in results] == [status for _, status in expected]


@long
@pytest.mark.parametrize("speed", [(), (FAST,)])
def test_the_vectors_and_seeded_mutations(vectors, tmp_path, speed):
    entries, random = list(plain.read_vectors(vectors)), Random(1)
    for name in "XMSS-SHA2_10_256", "XMSS-SHAKE_10_256", "XMSSMT-SHA2_60/3_192":
        for _, *genuine in xmss.signed(name, 2):
            entries.append((name, *genuine, True))
            entries += [(name, *each, False) for each in plain.mutations(*genuine, random, 6)]
    program = xmss.build(tmp_path, (*EVERY_HASH, *speed))
    results = program.run(xmss.case(*each[:4]) for each in entries)
    assert [each["status"] == Status.OK for each in results] == [each[4] for each in entries]
