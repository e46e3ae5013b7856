"""On a board that loads only signed overlays, no way to the fabric gets round the check."""

import subprocess
import sys
from pathlib import Path

import click
import pytest

from fabric.jobs import end_the_process
from fabric.test_signed_overlays import loaded, update  # noqa: F401
from merklink import EngineError, PrivateKey, PublicKey, _cli, advice, attest, bench, open_engine
from merklink._engines.fabric import installed
from merklink._storage.files import scratch_state

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pynq")

REFUSAL = "signed overlays only, and sha256.bit differs from what the running update signed"
FABRIC = {"engine": "fabric"}


@pytest.fixture
def signed_only(cli, update):  # noqa: F811
    update(1, "first")
    installed.set_signed_only(True)


@pytest.fixture
def changed(signed_only, bare_board):
    """The overlay is no longer the one that was signed, and the test must never load it."""
    with (installed.overlay_folder() / "sha256.bit").open("ab") as bitstream:
        bitstream.write(b" ")
    bare_board.events.clear()
    yield
    assert not bare_board.events


def test_no_library_call_loads_a_changed_overlay(changed, key_path):
    signature = PrivateKey.open(key_path, engine="cpu").sign(b"")
    for call in (
        lambda: open_engine("fabric"),
        lambda: PrivateKey.generate("new.key", "5/1", **FABRIC),
        lambda: PrivateKey.open(key_path, **FABRIC),
        lambda: PublicKey.open("alice.pub").verify(signature, b"", **FABRIC),
        lambda: advice.advise(10, **FABRIC),
        lambda: advice.compare("5/1", **FABRIC),
        lambda: attest.Verifier(key_path, **FABRIC),
        bench.open_accelerator,
        lambda: bench.run("jobs"),
    ):
        end_the_process()
        with pytest.raises(EngineError, match=REFUSAL):
            call()
    assert open_engine("auto").name == "cpu"
    assert PrivateKey.generate("large.key", "10/8,10/8").engine.name == "cpu"


def takes_an_engine(command=_cli.merklink, name=""):
    if any(each.name == "engine" or "--engine" in each.opts for each in command.params):
        yield name.strip()
    if isinstance(command, click.Group):
        context = click.Context(command)
        for word in command.list_commands(context):
            yield from takes_an_engine(
                command.resolve_command(context, [word])[1], f"{name} {word}"
            )


COMMANDS = {
    "params": "--signatures 10",
    "keygen": "new --params 5/1",
    "sign": "a.key other",
    "verify": "a.pub file",
    "certify": "a.key --subject again -o again.crt",
    "split": "a.key part --count 1",
    "agent": "a.key --socket s",
    "import": "old.prv --no-signature",
    "send": "--port none --key a.key file",
    "update create": "--key a.key --sequence 2 file -o 2.suit",
    "attest challenge": "pump --key a.key --port none",
    "boot sign": "a.key built/sha256.bit --cert a.crt",
    "boot update": "db a.crt --key a.key -o db.auth",
    "demo": "link",
}


def test_no_command_loads_a_changed_overlay(changed, cli):
    assert set(takes_an_engine()) == set(COMMANDS)
    for name in "file", "other":
        Path(name).write_text(name)
    Path("old.prv").write_bytes(bytes(8) + b"\x51" + b"\xff" * 7 + bytes(48))
    Path("old.pub").write_bytes(bytes.fromhex("00000001 00000005 00000001") + bytes(48))
    cli("keygen", "a", "--params", "5/1", "--engine", "cpu")
    cli("sign", "a.key", "file", "--engine", "cpu")
    cli("certify", "a.key", "--subject", "a", "--engine", "cpu")
    for name, arguments in COMMANDS.items():
        end_the_process()
        outcome = cli(*name.split(), *arguments.split(), "--engine", "fabric", status=4)
        assert REFUSAL in outcome.err, name
    assert REFUSAL in cli("doctor", status=4).out
    assert REFUSAL in cli("bench", "jobs", status=4).err


def test_a_benchmark_with_its_scratch_state_still_finds_the_trusted_keys(signed_only):
    with scratch_state():
        assert open_engine("fabric").name == "fabric"


def test_without_the_check_not_even_a_signed_overlay_loads(signed_only, monkeypatch):
    monkeypatch.setattr(installed, "_guard", None)
    with pytest.raises(EngineError, match="nothing here can check one"):
        open_engine("fabric")


def test_each_way_in_hands_the_check_down_in_a_new_process(signed_only):
    def approves(way_in):
        loader = "from merklink._engines.fabric.installed import approved_files"
        code = f"{way_in}; {loader}; assert approved_files('sha256')"
        return subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0

    assert not approves("import merklink")
    for way_in in (
        *(f"from merklink import {name}" for name in ("open_engine", "PrivateKey", "PublicKey")),
        *(f"import merklink.{name}" for name in ("advice", "attest", "bench")),
        "from merklink._cli import run; run(['info', 'alice.pub'])",
    ):
        assert approves(way_in), way_in
