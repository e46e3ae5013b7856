"""The two faults of SDS-OTS (docs/design/attestation.md)."""

import hashlib
from math import comb, log2

import pytest

from attest.ots import Sds, example, native

TRIALS, TRIES = range(20), 50  # about one trial in a hundred needs more tries


class SdsAsPrinted(Sds):
    """Román et al., section 2.3: one hash does everything, and each secret hashes the last."""

    @staticmethod
    def hash(purpose, name, data, chain=0, step=0):
        return hashlib.sha384(data).digest()

    def start(self, seed, name, chain):
        return self.walk(name, chain, seed, 0, chain + 1)

    def candidate(self, name, message, signature):
        ends = [
            self.walk(name, chain, value_of(signature, chain), digit, self.lengths[chain])
            for chain, digit in enumerate(self.digits(name, message))
        ]
        return self.compress(name, b"".join(ends))


def value_of(signature, chain):
    return signature[48 * chain : 48 * (chain + 1)]


def forge(scheme, name, message, signature):
    """Take step s of chain j for step s + j of one long chain, and hash on from the earliest."""

    def places(message):
        return [chain + digit for chain, digit in enumerate(scheme.digits(name, message))]

    earliest, chain = min((place, chain) for chain, place in enumerate(places(message)))
    others = (message + b"%d" % attempt for attempt in range(TRIES))
    other = next(each for each in others if min(places(each)) >= earliest)
    value = value_of(signature, chain)
    return other, b"".join(
        scheme.walk(name, chain, value, earliest - chain, place - chain) for place in places(other)
    )


@pytest.mark.parametrize(
    ("is_ours", "forgeries"), [(False, len(TRIALS)), (True, 0)], ids=["as printed", "ours"]
)
def test_one_signature_forges_another_unless_the_chains_are_separate(is_ours, forgeries):
    known = Sds() if is_ours else SdsAsPrinted()
    signer = native("sds-ots") if is_ours else known
    accepted = 0
    for seed, name, message in map(example, TRIALS):
        key, signature = signer.public_key(seed, name), signer.sign(seed, name, message)
        assert signer.candidate(name, message, signature) == key
        accepted += signer.candidate(name, *forge(known, name, message, signature)) == key
    assert accepted == forgeries


def test_the_digits_carry_at_most_105_bits():
    assert log2(96**16) == pytest.approx(105.4, abs=0.05)

    def ways_to_add_up_to(total):
        """For 16 numbers from 0 to 95, by inclusion and exclusion."""
        return sum(
            (-1) ** over * comb(16, over) * comb(total - 96 * over + 15, 15)
            for over in range(total // 96 + 1)
        )

    # Fewer still: before they are reduced, the 16 sums share out the same weights every time.
    totals = range(sum(Sds.weights), -1, -96)
    assert all(sum(Sds().digits(*example(n)[1:])[:16]) - 16 in totals for n in TRIALS)
    assert 98 < log2(sum(map(ways_to_add_up_to, totals))) < 99
