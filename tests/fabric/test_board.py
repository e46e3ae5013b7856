"""The `fabric` engine, through the real pynq package."""

import json
import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from types import SimpleNamespace

import pytest

from fabric.jobs import W4, chains_job, end_the_process, leaves_job
from fabric.made_up_overlays import DESCRIPTION, clocked, write_overlay
from merklink import EngineError, PrivateKey, open_engine
from merklink._engines import engine_for
from merklink._engines.fabric import port, uart_users
from merklink._engines.fabric.installed import overlay_folder
from merklink.link import Link

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pynq")

SHAKE = replace(W4, hash="shake256")
SIGNING = chains_job(W4, random.Random(1), seeded=True)


def loads(device):
    return [event.split()[1] for event in device.events if event.startswith("load")]


@pytest.mark.parametrize("hash_name", ["sha256", "shake256-192"])
def test_same_key_and_signature_as_the_cpu(device, tmp_path, monkeypatch, hash_name):
    def signed(engine):
        # To the signer, each is a machine where the key has not signed yet.
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / engine))
        secrets = {"seed": bytes(range(24 if "192" in hash_name else 32)), "identifier": bytes(16)}
        path = tmp_path / f"{engine}.key"
        with PrivateKey.generate(path, "5/2,5/4", hash_name, engine=engine, **secrets) as key:
            return key.public_key(), key.sign(b"hello"), key.engine

    public_key, signature, board = signed("fabric")
    assert board.name == "fabric" and board.cycles > 0
    public_key.verify(signature, b"hello", engine="fabric")
    assert signed("cpu")[:2] == (public_key, signature)
    assert loads(device) == [f"{hash_name.removesuffix('-192')}.bit"]


def test_the_device_tree_is_removed_before_a_load_and_applied_after(device):
    open_engine("fabric")
    engine_for("fabric", [SHAKE])
    assert device.events[2:] == ["remove sha256.dtbo", "load shake256.bit", "apply shake256.dtbo"]


def test_an_overlay_that_is_in_place_is_never_reloaded(device):
    engine_for("fabric", [SHAKE])
    end_the_process()
    open_engine("fabric")
    end_the_process()
    engine_for("fabric", [SHAKE])
    assert loads(device) == ["shake256.bit"]


@pytest.mark.parametrize("event", ["reboot", "another program's overlay", "new build", "hang"])
def test_an_overlay_that_is_no_longer_in_place_is_loaded_again(device, portable, impatience, event):
    open_engine("fabric")
    end_the_process()
    if event == "reboot":
        device.reboot()
    elif event == "another program's overlay":
        device.load_base()
    elif event == "new build":
        write_overlay(overlay_folder(), "sha256", "newer")
    else:
        device.fabric.set_memory(stall_percent=100)
    assert open_engine("fabric").chains(SIGNING) == portable.chains(SIGNING)
    assert loads(device).count("sha256.bit") == 2


def test_an_engine_that_sticks_is_reloaded_for_the_next_job(device, portable, impatience):
    engine = open_engine("fabric")
    device.fabric.set_memory(stall_percent=100)
    with pytest.raises(EngineError, match="stuck"):
        engine.chains(SIGNING)
    assert engine.chains(SIGNING) == portable.chains(SIGNING)
    assert loads(device) == ["sha256.bit"] * 2


def test_a_job_does_not_go_on_in_another_overlay(device, monkeypatch):
    monkeypatch.setattr("merklink._engines.fabric.driver._BATCH_HASHES", W4.p * 16)
    engine = open_engine("fabric")
    batches = engine.leaves(leaves_job(W4, 0, 3))
    next(batches)
    engine.prepare(SHAKE)
    with pytest.raises(EngineError, match="replaced"):
        list(batches)


def test_a_link_is_closed_around_a_reload_and_then_goes_on(key_path, device, monkeypatch):
    model, port_was_open = device.fabric_for, []

    def spy(*arguments):
        port_was_open.append(receiver._endpoint._port._serial.is_open)
        return model(*arguments)

    device.fabric_for = spy
    # In a process of its own, since the simulator holds both ends of its ptys.
    command = [sys.executable, "-m", "merklink", "sim", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as sim, ExitStack() as stack:
        stack.callback(sim.terminate)
        ports = json.loads(sim.stdout.readline())
        monkeypatch.setattr(uart_users, "_holders", not_counting(sim.pid, uart_users._holders))
        device.uart.symlink_to(ports["b"])
        key = stack.enter_context(PrivateKey.open(key_path, engine="cpu"))
        receiver = stack.enter_context(Link(device.uart, trust=[key.public_key()]))
        sender = stack.enter_context(Link(ports["a"]))
        received = stack.enter_context(ThreadPoolExecutor()).submit(receiver.receive, timeout=20)
        open_engine("fabric")
        sender.send(key, b"hello")
        assert (received.result().payload, port_was_open) == (b"hello", [False])


def not_counting(process, holders):
    return lambda uarts: (each for each in holders(uarts) if each[0] != str(process))


def holding(path):
    lock = "fcntl.flock(f, fcntl.LOCK_EX)" if path.suffix == ".lock" else "pass"
    script = f"import fcntl, sys; f = open(sys.argv[1], 'a'); {lock}; print(); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([sys.executable, "-uc", script, path], **pipes)
    process.stdout.readline()
    return process


@pytest.mark.parametrize(
    ("held", "cause"),
    [("/run/merklink/fabric.lock", "another process"), ("/dev/ttyUL1", "ttyUL1 away")],
)
def test_what_another_process_holds_is_left_alone(device, caplog, held, cause):
    device.path("/run/merklink").mkdir()
    with holding(device.path(held)):
        with pytest.raises(EngineError, match=cause):
            open_engine("fabric")
        assert open_engine("auto").name == "cpu" and cause in caplog.text
    assert not device.events
    assert open_engine("fabric") is open_engine("auto")


def test_auto_takes_the_cpu_for_a_hash_without_an_overlay(device):
    (overlay_folder() / "shake256.hwh").unlink()
    assert engine_for("auto", [replace(SHAKE, height=20)]).name == "cpu"
    with pytest.raises(EngineError, match="does not serve shake256"):
        engine_for("fabric", [SHAKE])


def test_no_overlay_says_where_it_belongs(bare_board):
    with pytest.raises(EngineError, match="no overlay") as refusal:
        open_engine("fabric")
    assert str(overlay_folder()) in str(refusal.value)


def test_no_pynq(device, monkeypatch):
    monkeypatch.setitem(sys.modules, "pynq", None)
    with pytest.raises(EngineError, match="`pynq` extra"):
        open_engine("fabric")


def test_an_overlay_without_the_engine(device):
    description = DESCRIPTION.replace("merklink_engine", "a").replace("engine_wrapper", "b")
    write_overlay(overlay_folder(), "sha256", description=description)
    with pytest.raises(EngineError, match="no engine called merklink_engine"):
        open_engine("fabric")


@pytest.mark.parametrize("stated", [True, False])
def test_the_clock_is_the_overlays(device, cli, monkeypatch, stated):
    description = clocked(16)
    if not stated:  # then the divisors alone say it
        description = re.sub(r'CLKFREQUENCY="\d+"|<PARAMETER NAME="PCW_CLK0.*', "", description)
    write_overlay(overlay_folder(), "sha256", description=description)
    (overlay_folder() / "shake256.bit").unlink()
    pauses = set()
    monkeypatch.setattr(port, "time", SimpleNamespace(sleep=pauses.add))
    told = cli("keygen", "k", "--params", "5/4", "--engine", "fabric").out
    cycles, ms = re.search(
        r"([\d,]+) cycles counted, which are (\S+) ms at 62.5 MHz", told
    ).groups()
    assert float(ms) == round(int(cycles.replace(",", "")) / 62_500, 2)
    assert pauses == {port.POLL_CLOCKS / 62.5e6}
    assert "ok      clock        sha256 runs at 62.5 MHz" in cli("doctor").out


def test_a_verdict_never_comes_from_a_bitstream_unasked(device, cli):
    cli("keygen", "k", "--params", "5/4", "--engine", "cpu")
    cli("certify", "k.key", "--engine", "cpu")
    for format in "raw", "cms":
        cli("sign", "k.key", "k.pub", "--format", format, "--engine", "cpu")
    cli("boot", "update", "db", "k.crt", "--key", "k.key", "-o", "u", "--engine", "cpu")
    assert cli("verify", "k.pub", "k.pub", "--json").json["engine"] == "cpu"
    cli("boot", "init", "--pk", "k.crt")
    cli("boot", "apply", "u")
    cli("boot", "verify", "k.pub")
    assert not device.events
    assert cli("verify", "k.pub", "k.pub", "--json", "--engine", "fabric").json["cycles"] > 0
