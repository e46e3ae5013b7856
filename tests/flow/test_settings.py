"""`make route` refuses a bad setting at once, and by its name."""

import pytest

from flow.programs import FlowError, Runner
from flow.settings import Settings


def test_settings_become_a_request():
    words = ["DESIGN=SHA256", "ROUNDS=16", "RINGS=", "MHZ=111.1", "CHIP=XC7Z010", "SEED=3"]
    request = Settings.parse(words).request()
    assert (request.parameters, request.mhz) == ({"ROUNDS": 16}, 111.1)
    assert request.name == "sha256-rounds16-111mhz-xc7z010-pynq-z2-seed3"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("DESIGN=sha3", "DESIGN must be one of sha256, shake256, verifier"),
        ("ROUNDS=12", "ROUNDS must be one of 8, 16, 32, 64"),
        ("DESIGN=verifier ROUNDS=8", "ROUNDS is a setting of sha256"),
        ("KECCAKS=2", "add DESIGN=shake256"),
        ("ROUNDS=8 RINGS=2", "leave out RINGS"),
        ("MHZ=100MHz", "MHZ must be a number"),
        ("MHZ=nan", "MHZ must be a number"),
        ("SEED=0", "SEED must be a number"),
        ("SEED=1.5", "SEED must be a whole number"),
        ("BOARD=zybo", "BOARD must be one of"),
    ],
)
def test_a_bad_setting_is_named(words, cause):
    with pytest.raises(FlowError, match=cause):
        Settings.parse(words.split()).request()


def test_a_program_is_stopped_at_the_limit(tmp_path):
    with pytest.raises(FlowError, match="sleep was stopped at the limit"):
        Runner(tmp_path, 0.001).run("sleep", "1000")


def test_a_programs_error_is_quoted(tmp_path):
    with pytest.raises(FlowError, match=r"sh failed \(ERROR: no room\)"):
        Runner(tmp_path, 1).run("sh", "-c", "echo 0 errors; echo ERROR: no room; exit 1")
