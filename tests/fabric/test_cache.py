"""Building the model on first use."""

import os
import signal
import subprocess
import sys
import time

import pytest

from merklink import open_engine
from merklink._engines.fabric import verilate
from merklink._errors import EngineError

OPEN = """
import logging
from merklink import open_engine
logging.basicConfig(level=logging.INFO)
open_engine("rtl-sim")
"""


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    home = tmp_path / "Zoë's $cache #1"
    monkeypatch.setenv("XDG_CACHE_HOME", str(home))
    return home / "merklink" / "models"


@pytest.fixture
def put_on_path(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def put(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    return put


def spawn():
    command = [sys.executable, "-c", OPEN]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)


@pytest.mark.long
def test_two_processes_build_once_after_an_interrupted_build(cache, monkeypatch, put_on_path):
    put_on_path("unoptimised", 'exec c++ "$@" -O0')  # for a quick build
    monkeypatch.setenv("CXX", "unoptimised")
    with spawn() as interrupted:
        while not any(cache.glob("build-*/model")):
            assert interrupted.poll() is None
            time.sleep(0.01)
        os.killpg(interrupted.pid, signal.SIGKILL)

    processes = [spawn(), spawn()]
    said = "".join(process.communicate()[1] for process in processes)
    assert [process.returncode for process in processes] == [0, 0], said
    assert said.count("Building") == 1
    assert sorted(path.name[:4] for path in cache.iterdir()) == ["lock", "rtl-"]


def test_other_sources_parameters_or_verilator_give_the_model_another_name(
    monkeypatch, put_on_path
):
    monkeypatch.setattr(verilate, "_build_once", lambda *arguments: None)
    first = verilate.model_library()
    assert verilate.model_library() == first
    variants = [verilate.model_library("shake256"), verilate.model_library(RINGS=1)]
    sources = verilate._sources()
    monkeypatch.setattr(verilate, "_sources", lambda: sources | {"memory.hpp": b"//"})
    second = verilate.model_library()
    put_on_path("verilator", "echo Verilator 9.000")
    assert len({first, second, *variants, verilate.model_library()}) == 5


def test_the_user_may_choose_parameters_and_a_caller_outranks_them(monkeypatch):
    monkeypatch.setattr(verilate, "_build_once", lambda *arguments: None)
    usual, small = verilate.model_library(), verilate.model_library(RINGS=3, KECCAKS=6)
    for setting in "RINGS=3 KECCAKS=6", "KECCAKS=6, RINGS=3":
        monkeypatch.setenv("MERKLINK_RTL_PARAMETERS", setting)
        assert verilate.model_library() == small != usual
    monkeypatch.setenv("MERKLINK_RTL_PARAMETERS", "RINGS=1 KECCAKS=6")
    assert verilate.model_library(RINGS=3) == small


@pytest.mark.parametrize("setting", ["RING=1", "RINGS", "RINGS=two", "RINGS=-1", "SHAKE=1"])
def test_a_bad_parameter_is_named_beside_the_good_ones(monkeypatch, setting):
    monkeypatch.setenv("MERKLINK_RTL_PARAMETERS", f"KECCAKS=6 {setting}")
    with pytest.raises(EngineError, match=f"cannot hold '{setting}'.*RINGS.*KECCAKS"):
        open_engine("rtl-sim")


def test_a_size_that_the_rtl_refuses_is_not_simulated(monkeypatch):
    monkeypatch.setenv("MERKLINK_RTL_PARAMETERS", "ROUNDS=8 RINGS=2")
    with pytest.raises(EngineError, match=r"refuses its parameters \(ROUNDS must be"):
        open_engine("rtl-sim")


def test_a_missing_verilator_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(EngineError, match=r"needs Verilator.*apt-get install"):
        open_engine("rtl-sim")


def test_a_missing_compiler_is_named(monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    with pytest.raises(EngineError, match=r"needs a C\+\+ compiler.*apt-get install"):
        open_engine("rtl-sim")


def test_a_failed_build_is_one_line_and_leaves_nothing(cache, monkeypatch, put_on_path):
    put_on_path("broken", "printf 'In file\\nerror: disk full\\nmore\\n' >&2; exit 1")
    monkeypatch.setenv("CXX", "broken")
    with pytest.raises(EngineError, match=r"\Abroken .*\(error: disk full\).*\Z"):
        open_engine("rtl-sim")
    assert [path.name for path in cache.iterdir()] == ["lock"]


def test_an_unusable_cache_is_an_error_that_names_the_variable(cache):
    cache.parent.mkdir(parents=True)
    cache.touch()
    with pytest.raises(EngineError, match="XDG_CACHE_HOME"):
        open_engine("rtl-sim")


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:8192], lambda data: bytes(64) + data[64:]],
    ids=["empty", "truncated", "overwritten"],
)
def test_a_damaged_model_is_rebuilt(model, cache, monkeypatch, damage):
    good = model.read_bytes()

    def build(sources, overrides, folder):
        (folder / "model.so").write_bytes(good[: -verilate._SEAL_BYTES])
        return folder / "model.so"

    monkeypatch.setattr(verilate, "_build", build)
    cache.mkdir(parents=True)
    (cache / model.name).write_bytes(damage(good))
    open_engine("rtl-sim")
    assert (cache / model.name).read_bytes() == good
