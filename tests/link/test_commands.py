import json
import signal
import sys
from pathlib import Path
from random import Random

import pytest

from link.ends import finish
from merklink import EngineError, PublicKey, open_engine
from merklink._cli import run


def test_a_session_through_a_faulty_simulator(start, key, stranger):
    files = {"empty": b"", "note.txt": "grüße\n".encode(), "image": Random(0).randbytes(100_000)}
    for name, data in files.items():
        Path(name).write_bytes(data)
    sim = start("sim --json --uart-errors 0.0002 --disconnect-every 0.3 --seed 7")
    a, b = json.loads(sim.stdout.readline()).values()

    sender = start(f"send --port {a} --key alice.key --json {' '.join(files)}")
    listener = start(f"listen --port {b} --trust alice.pub --out in --count 4 --json")
    sent = json.loads(finish(sender)[0])["messages"]
    assert [message["index"] for message in sent] == [0, 1, 2]
    _, errors = finish(start(f"send --port {a} --key stranger.key empty"), 1)
    assert "does not trust its key" in errors
    finish(start(f"send --port {a} --key alice.key empty"))
    events = [json.loads(line) for line in finish(listener)[0].splitlines()]
    assert [event.get("reason", event.get("name")) for event in events] == [
        *files,
        "unknown-key",
        "empty",
    ]
    assert [path.read_bytes() for path in sorted(Path("in").iterdir())] == [*files.values(), b""]

    _, errors = finish(start(f"send --port {a} --key alice.key --timeout 0.5 empty"), 4)
    assert "gave up" in errors
    assert key.index == 4

    listener = start(f"listen --port {a} --trust alice.pub --trust stranger.pub --out back")
    finish(start(f"send --port {b} --key stranger.key note.txt"))
    assert "note.txt" in listener.stdout.readline()
    listener.send_signal(signal.SIGINT)
    finish(listener)
    sim.terminate()
    assert finish(sim) == ("", "")


@pytest.mark.long
def test_an_encrypted_session_outlives_its_connections(start, key, stranger):
    Path("image").write_bytes(Random(0).randbytes(50_000))
    sim = start("sim --json --uart-errors 0.0002 --disconnect-every 0.2 --seed 7")
    a, b = json.loads(sim.stdout.readline()).values()
    listener = start(
        f"listen --port {b} --trust alice.pub --key stranger.key --encrypt --out in --count 3"
    )
    send = f"send --port {a} --key alice.key --to stranger.pub"
    assert "encrypted messages only" in finish(start(f"{send} image"), 1)[1]
    assert "confirmed" in finish(start(f"{send} --encrypt --reset-handshakes image image image"))[0]
    finish(listener)
    assert [path.read_bytes() for path in Path("in").iterdir()] == [Path("image").read_bytes()] * 3
    assert (key.index, stranger.index) == (1, 1)


def test_the_simulator_ends_cleanly_on_an_interrupt(start):
    sim = start("sim")
    assert "/dev/" in sim.stdout.readline()
    sim.send_signal(signal.SIGINT)
    assert finish(sim)[1] == ""


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("send --port missing --key alice.key alice.pub", 4, "no such port"),
        ("send --port alice.pub --key alice.key alice.pub", 4, "not a serial port"),
        ("send --port missing --key alice.key alice.pub absent", 2, "absent"),
        ("send --port missing --key alice.key .", 2, "directory"),
        ("send --port missing --key alice.key --limit 59 alice.pub", 2, "over 59 bytes"),
        ("listen --port missing --trust alice.key --out in", 2, "not a usable public key"),
        ("listen --port missing --trust alice.pub --out alice.pub", 2, "cannot store"),
        ("send --port missing --key alice.key --encrypt alice.pub", 2, "--to"),
        ("listen --port missing --trust alice.pub --out in --encrypt", 2, "--key"),
        ("sim --uart-errors 2", 2, "from 0 to 1"),
        ("sim --disconnect-every nan", 2, "more than 0"),
    ],
)
def test_a_bad_call_is_one_line_and_spends_nothing(key, capsys, line, status, words):
    assert run(line.split()) == status
    (error,) = capsys.readouterr().err.splitlines()
    assert words in error
    assert key.index == 0


def test_without_bumble_the_error_names_the_extra(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "bumble", None)
    assert run(["sim"]) == 4
    assert "`sim` extra" in capsys.readouterr().err


def test_the_demo_runs_on_the_rtl_and_leaves_nothing(start):
    try:
        open_engine("rtl-sim")
    except EngineError as error:
        pytest.skip(str(error))
    out, story = finish(start("demo --json"))
    result = json.loads(out)
    assert result["engine"] == "rtl-sim"
    assert [step["got"] for step in result["steps"]] == [
        "accepted",
        "refused: bad-signature",
        "refused: replayed",
        "refused: unknown-key",
    ]
    assert "projected" in story
    assert "merklink:" not in story
    assert not any(Path().iterdir())


def test_the_demo_falls_back_only_if_no_engine_is_named(start, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert "Engine: hls-sim, because rtl-sim" in finish(start("demo"))[0]
    finish(start("demo --engine rtl-sim"), 4)


def test_the_demo_fails_if_a_forgery_passes(monkeypatch, capsys):
    monkeypatch.setattr(PublicKey, "verify", lambda *_, **__: None)
    assert run(["demo", "--engine", "cpu"]) == 1
    assert "expected refused: bad-signature" in capsys.readouterr().out
