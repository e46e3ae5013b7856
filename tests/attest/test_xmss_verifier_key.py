"""The verifier signs its requests with XMSS, as in Román et al."""

from dataclasses import replace
from random import Random

import pytest

from merklink import InvalidInput, PrivateKey
from merklink._keys.public import key_of
from merklink._schemes.xmss.params import parse
from merklink.attest import Verifier
from xmss import plain


@pytest.fixture
def xmss_fleet(fleet):
    with PrivateKey.generate(fleet.folder / "xmss.key", "XMSS-SHA2_10_256") as key:
        public = key.public_key()
    with Verifier(fleet.folder / "xmss.key") as verifier:
        yield replace(fleet, verifier=verifier, verifier_key=public)


def test_a_device_answers_only_what_the_xmss_key_signed(xmss_fleet):
    device = xmss_fleet.add("pump")

    def altered(request):
        return device.answer(request[:-1] + bytes([request[-1] ^ 1]))

    assert xmss_fleet.outcome(device) == "trusted"
    assert xmss_fleet.outcome(device, altered) == "no-answer"
    assert xmss_fleet.outcome(device) == "trusted"


def test_no_device_is_given_an_xmss_mt_key(fleet):
    of = parse("XMSSMT-SHA2_20/2_256").set
    key = key_of(of.algorithm, plain.signed(of, b"", Random(1))[0])
    with pytest.raises(InvalidInput, match="takes only LMS or XMSS keys"):
        fleet.provision("pump", verifier=key)
