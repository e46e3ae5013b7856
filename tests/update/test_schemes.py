"""Updates under the keys of schemes other than LMS."""

from pathlib import Path

import pytest

from merklink import PublicKey
from merklink._encoding import cose
from merklink.update._envelope import Envelope
from merklink.update._envelope_signature import Wrapper
from update.devices import flipped, image_of
from update.vendor_keys import make_key

NUMBERS = {"ML-DSA-44": -48, "ML-DSA-65": -49, "ML-DSA-87": -50}
NUMBERS |= {"Falcon-512": -65537, "Falcon-1024": -65538}
CREATE = "update", "create", "image", "--sequence", 1, "-o", "1.suit"


@pytest.fixture(autouse=True)
def image(cli):
    Path("image").write_bytes(image_of(1))


@pytest.mark.parametrize("name", NUMBERS)
def test_a_device_installs_what_its_key_signed_and_nothing_else(name, cli):
    def refusal(envelope):
        return cli("update", "install", envelope, "--json", status=1).json["reason"]

    signing, opt_in = make_key("vendor", name)
    cli("update", "init", "--trust", "vendor.pub", *opt_in)
    cli(*CREATE, *make_key("stranger", name)[0])
    assert refusal("1.suit") == "unknown-key"
    cli(*CREATE, *signing)
    assert refusal(flipped(Path("1.suit"), 400)) == "bad-signature"
    cli("update", "install", "1.suit")
    assert name in cli("update", "inspect", "1.suit", "--trust", "vendor.pub", *opt_in).out
    with Envelope.open("1.suit") as envelope:
        (block,) = Wrapper.of(envelope).blocks
    headers = cose.parse_map(cose.Sign1.parse(block, detached=b"").protected)
    assert headers == {1: NUMBERS[name], 4: PublicKey.open("vendor.pub").identifier}


def test_falcon_needs_the_opt_in_of_both_sides(cli):
    signing, _ = make_key("vendor", "Falcon-512")
    cli(*CREATE, *signing)
    for command in (
        [*CREATE, *signing[:-1]],
        ["update", "init", "--trust", "vendor.pub"],
        ["update", "inspect", "1.suit", "--trust", "vendor.pub"],
    ):
        assert "give --experimental" in cli(*command, status=2).err


def test_a_push_expects_no_confirmation_from_a_falcon_key(cli):
    cli(*CREATE, *make_key("vendor", "Falcon-512")[0])
    push = "update", "push", "1.suit", "--port", "never-opened", "--to", "vendor.pub"
    assert "cannot confirm with an experimental key" in cli(*push, status=2).err


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ("SLH-DSA-SHA2-128f", "not SLH-DSA-SHA2-128f"),
        ("5/2 --hash ascon256", "with an experimental hash"),
    ],
)
def test_the_opt_in_gives_no_scheme_a_cose_number(params, cause, cli):
    cli("keygen", "vendor", "--params", *params.split(), "--experimental")
    for command in [*CREATE, "--key", "vendor.key"], ["update", "init", "--trust", "vendor.pub"]:
        assert cause in cli(*command, "--experimental", status=2).err
