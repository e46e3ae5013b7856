"""`open_engine(overlay=...)`: the engine in a design that the user has loaded."""

import fcntl
import re
from pathlib import Path

import pytest

from fabric.jobs import W4, leaves, leaves_job
from fabric.made_up_overlays import DESCRIPTION, write_overlay
from fabric.test_board import SHAKE, holding
from merklink import EngineError, InvalidInput, PrivateKey, open_engine
from merklink._engines import engine_for
from merklink._engines.fabric.installed import set_signed_only

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pynq")

MANUAL = Path(__file__).parents[2] / "docs/guides/own-design.md"
RENAMED = (
    DESCRIPTION.replace('"/merklink_engine"', '"/crypto/lms_0"')
    .replace("merklink_engine", "crypto_lms_0")
    .replace("0x43C1", "0x4005")
)
REWRAPPED = RENAMED.replace("engine_wrapper", "my_wrapper")


@pytest.fixture
def load(bare_board, tmp_path):
    def load(design="sha256", description=RENAMED, **options):
        import pynq

        bare_board.engine_address = 0x4005_0000
        bitstream = write_overlay(tmp_path / "mine", "mine", design, description, None)
        return pynq.Overlay(bitstream, **options)

    return load


def test_a_key_is_made_in_a_cell_of_any_name(load, bare_board):
    engine = open_engine(overlay=load(description=REWRAPPED), cell="crypto/lms_0")
    secrets = {"seed": bytes(32), "identifier": bytes(16)}
    with (
        PrivateKey.generate("a.key", "5/2", engine=engine, **secrets) as key,
        PrivateKey.generate("b.key", "5/2", engine="cpu", **secrets) as twin,
    ):
        assert key.public_key() == twin.public_key()
        twin.public_key().verify(key.sign(b"hello"), b"hello")
    assert (engine.name, bare_board.events) == ("fabric", ["load mine.bit"]) and engine.cycles > 0


def test_the_manuals_example_runs(load, tmp_path, monkeypatch):
    load(download=False)
    monkeypatch.chdir(tmp_path / "mine")
    (example,) = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    names = {}
    exec(example.replace("10/8,5/8", "5/1"), names)  # a key that is quick to simulate
    with names["key"] as key:
        assert key.engine.name == "fabric" and key.engine.cycles > 0


def test_the_only_engine_needs_no_name_and_says_what_it_serves(load):
    engine = open_engine("fabric", overlay=load("shake256"))
    assert engine_for(engine, [SHAKE]) is engine
    with pytest.raises(EngineError, match="does not serve sha256"):
        engine_for(engine, [W4])


@pytest.mark.parametrize(
    ("description", "cell", "cause"),
    [
        (REWRAPPED, None, "no engine called merklink_engine.*bridge_uart, crypto/lms_0"),
        (RENAMED, "lms_0", "no engine called lms_0.*crypto/lms_0"),
        (RENAMED, "ps", "no engine called ps"),
        (RENAMED.replace("module_ref:bridge", "ip:axi"), "bridge_uart", "no engine called bridge"),
        (RENAMED.replace(":bridge_uart:", ":engine_wrapper:"), None, "several engines"),
    ],
    ids=["unknown type", "unknown name", "processor", "AMD's IP", "two engines"],
)
def test_no_cell_is_guessed_at(load, description, cell, cause):
    with pytest.raises(EngineError, match=cause):
        open_engine(overlay=load(description=description), cell=cell)


@pytest.mark.parametrize(("source", "mhz"), [("FCLK_CLK1", 40), ("clk_out1", 75)])
def test_the_clock_is_the_one_that_the_cell_is_on(load, source, mhz):
    description = re.sub(
        r'"100000000"( DIR="I" NAME="ap_clk")', rf'"{mhz * 10**6}"\1', RENAMED
    ).replace("FCLK_CLK0", source)
    description = description.replace('FCLK1_ENABLE" VALUE="0', 'FCLK1_ENABLE" VALUE="1')
    description = re.sub(r'(FCLK1_PERIPHERAL_DIVISOR\d" VALUE=)"1"', r'\1"5"', description)
    assert open_engine(overlay=load(description=description)).clock_hz == mhz * 1e6


def test_it_is_tested_first(load, bare_board):
    overlay, model = load(), bare_board.fabric
    read = model.read

    def spoiling(offset):
        value = read(offset)
        model.memory[:4] = b"oops"
        return value

    model.read = spoiling
    with pytest.raises(EngineError, match="failed its self-test"):
        open_engine(overlay=overlay)


def test_it_takes_the_lock_and_keeps_it_while_it_lives(load, bare_board):
    overlay, lock = load(), bare_board.path("/run/merklink/fabric.lock")
    lock.parent.mkdir()
    with holding(lock), pytest.raises(EngineError, match="another process"):
        open_engine(overlay=overlay)
    engine = open_engine(overlay=overlay)
    with lock.open() as file:
        with pytest.raises(BlockingIOError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        del engine
        bare_board.new_process()
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def test_engines_on_one_cell_take_turns(load, portable, monkeypatch):
    monkeypatch.setattr("merklink._engines.fabric.driver._BATCH_HASHES", W4.p * 16)
    overlay, jobs = load(), [leaves_job(W4, first, 3) for first in (0, 100)]
    one, other = (open_engine(overlay=overlay) for _ in jobs)
    pairs = list(zip(one.leaves(jobs[0]), other.leaves(jobs[1]), strict=True))
    for side, job in enumerate(jobs):
        assert b"".join(pair[side] for pair in pairs) == leaves(portable, job)


def test_a_board_for_signed_overlays_only_refuses(load):
    overlay = load()
    set_signed_only(True)
    with pytest.raises(EngineError, match="signed overlays only"):
        open_engine(overlay=overlay)


def test_an_overlay_that_is_not_in_the_fabric_is_not_touched(load, bare_board, works):
    bare_board.load_base()
    with pytest.raises(EngineError, match="not the overlay that pynq has loaded"):
        open_engine(overlay=load(download=False))
    overlay = load()
    engine = open_engine(overlay=overlay)
    bare_board.load_base()
    with pytest.raises(EngineError, match="call open_engine again"):
        works(engine)
    with pytest.raises(EngineError, match="not the overlay that pynq has loaded"):
        open_engine(overlay=overlay)
    overlay.download()
    assert works(open_engine(overlay=overlay))


def test_an_installed_overlay_does_not_push_it_out(device, load, works, caplog):
    engine = open_engine(overlay=load())
    with pytest.raises(EngineError, match="would replace your own overlay"):
        open_engine("fabric")
    assert open_engine("auto").name == "cpu" and "your own overlay" in caplog.text
    assert works(engine) and device.events == ["load mine.bit"]


@pytest.mark.parametrize(
    "arguments",
    [{"overlay": "mine.bit"}, {"name": "cpu", "overlay": Path()}, {"cell": "lms_0"}],
    ids=["a file's name", "another engine", "no overlay"],
)
def test_a_wrong_call(bare_board, arguments):
    with pytest.raises(InvalidInput, match="overlay"):
        open_engine(**arguments)
