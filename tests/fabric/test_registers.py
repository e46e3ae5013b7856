"""The hardware's side of the register map, with no driver in between."""

import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from bus.refusals import BAD_JOBS
from fabric.jobs import W1, W8, leaves, leaves_job
from merklink._engines.fabric import registers
from merklink._engines.fabric.registers import Control, Error, Kind, Record, Reg
from merklink._engines.fabric.simulator import MEMORY_BASE, Simulator
from merklink._engines.fabric.verilate import model_library

ROOT = Path(__file__).parents[2]
JOB = leaves_job(W1, 7, 2)


def start(simulator, job=JOB, **changes):
    arguments = {
        "KIND": Kind.LEAVES,
        "OTS_TYPE": job.params.ots_type,
        "HEIGHT": job.params.height,
        "FIRST": job.first,
        "COUNT": job.count,
        "BUFFER": MEMORY_BASE,
        "IDENTIFIER": job.identifier,
        "SEED": job.seed,
        **changes,
        "CONTROL": Control.START,
    }
    for name, value in arguments.items():
        simulator.write(Reg[name], value)


def finish(simulator):
    assert any(simulator.read(Reg.CONTROL) & Control.IDLE for _ in range(200))
    return simulator.read(Reg.ERRORS)


def results(simulator, job=JOB):
    return simulator.memory.raw[: job.count * Record.LEAF_BYTES]


def test_no_file_that_is_made_from_the_map_is_stale(tmp_path):
    subprocess.run([sys.executable, ROOT / "hw/registers/generate.py", tmp_path], check=True)
    made = [path.relative_to(tmp_path) for path in tmp_path.rglob("*.*")]
    assert {path.suffix for path in made} == {".sv", ".hpp", ".tcl", ".h", ".py"}
    stale = [path for path in made if (ROOT / path).read_text() != (tmp_path / path).read_text()]
    assert not stale, "run `make registers`"


def test_the_manual_has_the_same_map():
    manual = (ROOT / "docs/reference/registers.md").read_text()
    rows = re.findall(r"^\| `(0x\w+)` \| `(\w+)` \|", manual, re.MULTILINE)
    assert {name: int(value, 16) for value, name in rows} == {
        member.name: member.value for group in (Reg, Control, Kind, Error) for member in group
    }
    assert f"{registers.INTERFACE_VERSION:#x}" in manual


def test_control_shows_start_and_then_done_once(simulator):
    assert simulator.read(Reg.CONTROL) == Control.IDLE
    start(simulator, leaves_job(W8, 0, 1))  # longer than one poll, shorter than two
    assert simulator.read(Reg.CONTROL) == Control.START
    assert simulator.read(Reg.CONTROL) == Control.DONE | Control.READY | Control.IDLE
    assert simulator.read(Reg.CONTROL) == Control.IDLE


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        *BAD_JOBS,
        ({"BUFFER": 0}, Error.WRITE_FAILED),
        ({"BUFFER": 0, "KIND": Kind.CHAINS_FROM_SEED}, Error.READ_FAILED),
    ],
)
def test_a_bad_job_sets_an_error_and_the_next_runs(simulator, portable, changes, error):
    start(simulator, **changes)
    assert finish(simulator) == error
    assert not any(simulator.memory.raw)
    start(simulator)
    assert finish(simulator) == 0
    assert results(simulator) == leaves(portable, JOB)


def test_seed_cannot_be_read(simulator):
    def everything():
        return [simulator.read(offset) for offset in range(0, 0x100, 4)]

    before = everything()
    simulator.write(Reg.SEED, JOB.seed)
    assert everything() == before


@pytest.mark.parametrize("kind", [Kind.LEAVES, 99])
def test_seed_is_cleared_by_any_job(simulator, portable, kind):
    start(simulator, KIND=kind)
    finish(simulator)
    start(simulator, SEED=b"")
    finish(simulator)
    assert results(simulator) == leaves(portable, replace(JOB, seed=bytes(32)))


def test_a_running_job_cannot_be_changed(simulator, portable):
    start(simulator)
    start(simulator, leaves_job(W1, 100, 1))
    assert finish(simulator) == 0
    assert results(simulator) == leaves(portable, JOB)


def test_no_result_is_lost_while_memory_stands_still(simulator, portable):
    job = leaves_job(W1, 0, 700)  # more than the queue holds
    simulator.set_memory(stall_percent=100)
    start(simulator, job)
    assert not any(simulator.read(Reg.CONTROL) & Control.IDLE for _ in range(60))
    simulator.set_memory()
    assert finish(simulator) == 0
    assert results(simulator, job) == leaves(portable, job)


@pytest.mark.parametrize("polls", [0, 1, 5])
def test_abort_ends_a_job_and_the_next_runs(simulator, portable, polls):
    start(simulator, leaves_job(W8, 0, 1024))
    assert not any(simulator.read(Reg.CONTROL) & Control.IDLE for _ in range(polls))
    simulator.write(Reg.CONTROL, Control.ABORT)
    assert finish(simulator) == Error.ABORTED
    start(simulator, SEED=b"")
    assert finish(simulator) == 0
    assert results(simulator) == leaves(portable, replace(JOB, seed=bytes(32)))


def test_abort_waits_for_memory_and_drops_a_full_queue(simulator, portable):
    simulator.set_memory(stall_percent=100)
    start(simulator, leaves_job(W1, 0, 700))
    assert not any(simulator.read(Reg.CONTROL) & Control.IDLE for _ in range(60))
    simulator.write(Reg.CONTROL, Control.ABORT)
    assert not any(simulator.read(Reg.CONTROL) & Control.IDLE for _ in range(3))
    simulator.set_memory()
    assert finish(simulator) == Error.ABORTED
    assert not any(simulator.memory.raw[Record.LEAF_BYTES :])
    start(simulator)
    assert finish(simulator) == 0
    assert results(simulator) == leaves(portable, JOB)


@pytest.mark.parametrize("design", ["sha256", "shake256"])
@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"KIND": Kind.IDENTIFY}, 0),
        ({"KIND": 99}, Error.BAD_KIND),
        ({"KIND": Kind.CHAINS_FROM_VALUES}, 0),
        ({"COUNT": 3}, 0),
        ({"COUNT": 500}, Error.ABORTED),
    ],
)
def test_cycles_are_the_clocks_that_the_simulator_gave(design, changes, error):
    simulator = Simulator(model_library(design))
    simulator.set_memory(stall_percent=50)
    job = leaves_job(replace(W1, hash=design), 7, 2)
    for _ in range(2):  # the second job counts from 0 again
        start(simulator, job, **changes)
        started = simulator.clocks
        if error == Error.ABORTED:
            simulator.read(Reg.CONTROL, poll_clocks=300)
            simulator.write(Reg.CONTROL, Control.ABORT)
        while not simulator.read(Reg.CONTROL, poll_clocks=0) & Control.IDLE:
            pass
        given = simulator.clocks - started
        assert simulator.read(Reg.ERRORS) == error
        # The read that finds IDLE takes two clocks, and begins at most one after the job's last.
        assert given - simulator.read(Reg.CYCLES) in (2, 3)
        assert simulator.read(Reg.CYCLES + 4) == 0


def test_abort_outranks_start(simulator):
    simulator.write(Reg.CONTROL, Control.START | Control.ABORT)
    assert simulator.read(Reg.CONTROL) == Control.IDLE
    assert simulator.read(Reg.ERRORS) == 0
