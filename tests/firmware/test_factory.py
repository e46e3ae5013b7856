"""factory.py refuses to make a device that could not work."""

import runpy
from pathlib import Path

import pytest
from click.testing import CliRunner

from firmware.bench import checked
from firmware.builds import FIRMWARE

CREATE = "update create --key vendor.key --sequence 1 -o 1.suit"
PROVISION = "attest provision pump --chip 1 --manufacturer vendor.key --verifier other.pub"
OTHER = "keygen other --params 5/4"


@pytest.mark.long
@pytest.mark.parametrize(
    ("commands", "options", "message"),
    [
        ([OTHER], "--trust other.pub", "trust"),
        ([f"{OTHER} --hash shake256"], "--trust other.pub", "only standard LMS keys on SHA-256"),
        (
            [f"{OTHER} --hash shake256", f"{PROVISION} --firmware small"],
            "--attest pump",
            "only standard LMS or XMSS keys on SHA-256",
        ),
        ([f"{CREATE} large"], "", "needs 65,537 bytes, and this build has room for 65,536"),
        ([f"{CREATE} small large"], "", "has several images"),
        ([], "--class camera", "is for another vendor or class"),
        ([], f"--name {'n' * 27}", "1 to 26 bytes"),
        ([], "-o vendor.key --force", "is a private key"),
        ([], "--build nowhere", "layout.json"),
        ([OTHER, f"{PROVISION} --firmware large"], "--attest pump", "with other firmware"),
        ([OTHER, f"{PROVISION} --firmware small --scheme wots4"], "--attest pump", "wots16"),
        (
            ["keygen other --params 5/2", f"{PROVISION} --firmware small"],
            "--attest pump",
            "larger -DCHALLENGE_BYTES",
        ),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(commands, options, message, built, run):
    Path("small").write_bytes(b"firmware")
    Path("large").write_bytes(bytes(65537))
    for command in ["keygen vendor --params 5/4", f"{CREATE} small", *commands]:
        checked(*command.split(), run=run)
    factory = runpy.run_path(FIRMWARE / "factory.py")["main"]
    arguments = f"1.suit --build {built} --trust vendor.pub -o flash {options}"
    result = CliRunner().invoke(factory, arguments)
    assert result.exit_code in (1, 2)
    assert result.output.startswith("factory: ")
    assert message in result.output
    assert not Path("flash").exists()
