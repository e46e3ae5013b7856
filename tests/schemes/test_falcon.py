from io import BytesIO

import pytest

from merklink import InvalidInput, InvalidSignature, PrivateKey, PublicKey
from schemes.falcon_cases import (
    edge_cases,
    made_up,
    mutations,
    pqclean,
    pqclean_accepts,
    vectors_in,
)

both_sets = pytest.mark.parametrize("n", [512, 1024])


def accepts(key, signature, message):
    try:
        PublicKey.from_public_bytes(key).verify(signature, BytesIO(message), experimental=True)
    except (InvalidInput, InvalidSignature):
        return False
    return True


def test_the_vectors(vectors):
    cases = vectors_in(vectors)
    assert len(cases) == 96
    assert [accepts(*each[:3]) for each in cases] == [each[3] for each in cases]


@both_sets
def test_edge_cases(n):
    assert [name for name, triple, valid in edge_cases(n) if accepts(*triple) != valid] == []


@both_sets
@pytest.mark.parametrize("keys", [2, pytest.param(200, marks=pytest.mark.long)])
def test_it_agrees_with_pqclean(n, keys):
    cases = [each for seed in range(keys) for each in mutations(n, seed, 25)]
    expected = [pqclean_accepts(*each) for each in cases]
    assert keys <= sum(expected) < len(cases) / 4
    assert [accepts(*each) for each in cases] == expected


@pytest.mark.long
@both_sets
def test_it_accepts_what_pqclean_signs(n):
    key, secret = pqclean(n).keypair()
    for message in (bytes(length) for length in range(300)):
        signature = pqclean(n).sign(message, secret)
        assert accepts(key, signature, message), (key.hex(), signature.hex(), len(message))


@both_sets
@pytest.mark.parametrize("format", ["raw", "pem", "der", "cose"])
def test_a_key_survives_each_format(n, format):
    key = PublicKey.from_public_bytes(made_up(n, 0)[0])
    assert (key.params, key.experimental) == (f"Falcon-{n}", True)
    assert PublicKey.from_public_bytes(key.public_bytes(format)) == key


def test_it_needs_the_opt_in():
    key, signature, message = made_up(512, 0)
    with pytest.raises(InvalidInput, match=r"Falcon-512 is experimental.*--experimental"):
        PublicKey.from_public_bytes(key).verify(signature, message)


def test_a_key_with_a_coefficient_beyond_the_modulus_is_named():
    with pytest.raises(InvalidInput, match="coefficient that is too large"):
        PublicKey.from_public_bytes(made_up(512, 0)[0][:-2] + b"\xff\xff")


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("Falcon-512", "only verifies Falcon-512"),
        ("FN-DSA-512", "write Falcon-512 or Falcon-1024"),
        ("rainbowI-classic", "Rainbow is broken"),
        ("GeMSS128", "GeMSS is broken"),
    ],
)
def test_no_key_is_made(tmp_path, name, reason):
    with pytest.raises(InvalidInput, match=reason):
        PrivateKey.generate(tmp_path / "key", name, experimental=True)
