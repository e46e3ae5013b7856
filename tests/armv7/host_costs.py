"""Projects whole keys on a board, from the ARM's counted instructions and the RTL's cycles.

Usage: python host_costs.py PYTHON WORK. PYTHON is the ARM's, and the folder WORK has
fixed_race.so and keeps the keys' leaves for the next run. docs/evidence/fabric.md has the method.
"""

import json
import os
import subprocess
import sys
from functools import cache
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from merklink import PrivateKey
from merklink._core.lms_params import ParameterSet
from merklink._engines.base import BOARD_CLOCK_HZ, LeavesJob, Relay
from merklink._engines.cpu import CpuEngine
from merklink._engines.fabric import projection
from merklink._engines.fabric.installed import design_of
from merklink._engines.fabric.registers import Record
from merklink._engines.fabric.simulator import Simulator
from merklink._engines.fabric.verilate import model_library
from merklink._schemes.hss.levels import parse_levels

HERE = Path(__file__).parent
LARGEST = {"sha256": {"RINGS": 2}, "shake256": {"KECCAKS": 12}}


class Key(NamedTuple):
    hash: str
    params: str
    backend: str = "neon"

    @property
    def levels(self):
        return parse_levels(self.params, self.hash)


KEYS = (
    Key("sha256", "15/8,10/8"),
    Key("sha256", "20/8"),
    Key("sha256", "20/4"),
    Key("sha256", "20/4", "scalar"),
    Key("sha256-192", "20/4"),
    Key("shake256", "15/4"),
    Key("sha256", "15/4"),
    Key("sha256", "10/8"),
    Key("sha256", "20/2"),
    Key("sha256", "20/1"),
)
# These must take at most a tenth longer than the fabric: on the default engine, and on the largest.
WITHIN_A_TENTH = {False: KEYS[:6], True: KEYS[1:3]}


class Recorded(Relay):
    def __init__(self):
        super().__init__(CpuEngine())
        self.trees = {}

    def leaves(self, job):
        for batch in super().leaves(job):
            self.trees.setdefault(job.identifier, bytearray()).extend(batch)
            yield batch


def leaves_of(key, work):
    """Return a folder of the CPU engine's leaves, and the public key that they give."""
    folder = work / f"{key.hash}-{key.params.replace('/', '_')}"
    public = folder.with_suffix(".pub")
    if not public.exists():
        engine, secret = Recorded(), {"seed": bytes(key.levels[0].n), "identifier": bytes(16)}
        with TemporaryDirectory() as scratch:
            os.environ["XDG_STATE_HOME"] = scratch
            path = Path(scratch, "k.key")
            with PrivateKey.generate(path, key.params, key.hash, engine=engine, **secret) as made:
                folder.mkdir(exist_ok=True)
                for identifier, leaves in engine.trees.items():
                    (folder / identifier.hex()).write_bytes(leaves)
                public.write_bytes(made.public_key().public_bytes())
    return folder, public.read_bytes()


def trace_of(key, python, work):
    leaves, public_key = leaves_of(key, work)
    with TemporaryDirectory() as scratch:
        Path(scratch, "count").write_bytes(bytes(8))
        settings = {
            "PATH": os.environ["PATH"],
            "XDG_STATE_HOME": scratch,
            "MAIN_THREAD_COUNT": f"{scratch}/count",
            "QEMU_SET_ENV": f"LD_PRELOAD={work}/fixed_race.so",
        }
        command = [HERE.parent / "qemu/count", python, HERE / "traced_keygen.py", leaves, *key]
        run = subprocess.run(command, cwd=scratch, env=settings, capture_output=True, text=True)
        assert run.returncode == 0, run.stderr
        found = json.loads(Path(scratch, "trace.json").read_text())
    assert found["public_key"] == public_key.hex()
    return found["trace"]


@cache
def line_of_cycles(hash_name, width, largest):
    """The RTL's cycles for each leaf of a job, and for the job itself."""
    params = ParameterSet(hash_name, 25, width)
    design = design_of(params)
    size = LARGEST[design] if largest else {}
    engine = Simulator(model_library(design, **size)).engine("rtl-sim")
    few = {"sha256": 512, "shake256": 64}[design] // (4 if width == 8 else 1)
    cycles = []
    for count in few, 2 * few:
        before = engine.cycles
        list(engine.leaves(LeavesJob(params, bytes(16), bytes(params.n), 0, count)))
        cycles.append(engine.cycles - before)
    return (cycles[1] - cycles[0]) / few, 2 * cycles[0] - cycles[1]


def clocks_per_leaf(params):
    return line_of_cycles(params.hash, params.width, False)[0]


def replay(key, trace, *, largest=False, arm_hz=projection.ARM_HZ):
    """Return the seconds for which the fabric works, and those that the key takes."""
    now = busy = busy_until = 0
    for event, instructions, *details in trace:
        now += instructions / arm_hz
        if event == "sync":
            now += projection.SYNC_SECONDS
        elif event == "copy":
            now += details[0] / projection.COPIED_BYTES_PER_SECOND
        elif event == "start":
            width, count = details
            per_leaf, per_job = line_of_cycles(key.hash, width, largest)
            seconds = (count * per_leaf + per_job) / BOARD_CLOCK_HZ
            now += projection.ACCESS_SECONDS
            busy, busy_until = busy + seconds, now + seconds
        else:
            if event == "poll" and now < busy_until:
                now = busy_until + projection.WAKING_SECONDS
            now += sum(details) * projection.ACCESS_SECONDS
    return busy, now


def per_leaf(trace):
    """The instructions from reading a batch out of the buffer to the next poll, for each leaf."""
    batches = [(was[2], then[1]) for was, then in pairwise(trace) if was[0] == "copy"]
    most = max(size for size, _ in batches)
    # The least leaves out the cache and the progress bar. The last batch is followed by more.
    return min(count for size, count in batches if size == most) * Record.LEAF_BYTES / most


def per_batch(trace):
    """The instructions and accesses from the poll that ends a batch to the start of the next."""
    polls = [at for at, entry in enumerate(trace) if entry[0] == "poll"]
    starts = [at for at, entry in enumerate(trace) if entry[0] == "start"]
    pauses = [trace[max(poll for poll in polls if poll < at) : at + 1] for at in starts]
    return (
        median(sum(entry[1] for entry in pause[1:]) for pause in pauses),
        median(2 + sum(entry[2] for entry in pause if entry[0] == "access") for pause in pauses),
    )


def complaints(key, trace):
    def differ(name, ours, counted, tolerance):
        if abs(ours - counted) > tolerance:
            yield f"{key}: projection.py gives {ours:.6g} for {name}, and the count {counted:.6g}"

    for largest, keys in WITHIN_A_TENTH.items():
        fabric, whole = replay(key, trace, largest=largest)
        if key in keys and whole > 1.1 * fabric:
            yield f"{key} takes {whole / fabric:.3f} times the fabric's time"
    if key.backend != "neon":
        return
    if key.levels[0].height > 10:
        ours = projection.INSTRUCTIONS_PER_LEAF[design_of(key.levels[0])]
        yield from differ("a leaf", ours, per_leaf(trace), 0.08 * ours)
        instructions, accesses = per_batch(trace)
        ours = projection.INSTRUCTIONS_PER_BATCH
        yield from differ("a batch", ours, instructions, 0.1 * ours)
        yield from differ("a batch's accesses", projection.ACCESSES_PER_BATCH, accesses, 2)
    fabric, whole = replay(key, trace)
    ours = projection.key_seconds(key.levels, clocks_per_leaf)
    yield from differ("the key", ours, whole, 0.01 * fabric + 0.15 * (whole - fabric))


def row(key, trace):
    fabric, whole = replay(key, trace)
    slow = replay(key, trace, arm_hz=projection.ARM_HZ / 2)[1]
    alone, with_arm = replay(key, trace, largest=True)
    cells = (
        f"`{key.hash}` {key.params}" + " on `scalar`" * (key.backend == "scalar"),
        f"{clocks_per_leaf(key.levels[0]):,.0f}",
        f"{per_leaf(trace):,.0f}" if key.levels[0].height > 10 else "",
        f"{fabric:.2f} s",
        f"{whole:.2f} s",
        *(f"{each:.2f}" for each in (whole / fabric, slow / fabric, with_arm / alone)),
    )
    return f"| {' | '.join(cells)} |"


def main(python, work):
    print(
        "| Key | Clocks a leaf | ARM instructions a leaf | Fabric alone | With the ARM | Ratio "
        "| Ratio, ARM half as fast | Ratio, largest engine |\n| --- |" + " ---: |" * 7
    )
    found = []
    for key in KEYS:
        trace = trace_of(key, Path(python).absolute(), Path(work).absolute())
        print(row(key, trace), flush=True)
        found += complaints(key, trace)
    sys.exit("\n".join(found) or 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
