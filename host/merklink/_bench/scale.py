"""Whole commands on a large key and a large message: their time and their peak memory."""

import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from merklink._bench.setting import Setting
from merklink._bench.table import Column, Row, Table
from merklink._errors import EngineError

KEYS = ("15/8,10/8", "20/8,10/8")
LARGE_MESSAGE_BYTES = 2 << 30

# A child's ru_maxrss starts at its parent's, so it must read its own peak.
RUN_AND_TELL_PEAK = """
import re, sys
from merklink._cli import run
status = run(sys.argv[1:])
with open("/proc/self/status") as facts:
    print(re.search(r"VmHWM:\\s*(\\d+)", facts.read())[1])
sys.exit(status)
"""

_COLUMNS = (
    Column("command", "command"),
    Column("params", "key"),
    Column("message_bytes", "message", "{:,} B"),
    Column("seconds", "time", "{:.2f} s"),
    Column("peak_megabytes", "peak memory", "{:.1f} MB"),
)


def _run(folder: Path, *arguments: str, times: int = 1) -> Row:
    seconds, peaks = [], []
    for _ in range(times):
        started = time.perf_counter()
        command = [sys.executable, "-c", RUN_AND_TELL_PEAK, *arguments]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        seconds.append(time.perf_counter() - started)
        if done.returncode:
            raise EngineError(f"the benchmark's {arguments[0]} failed: {done.stderr.strip()}")
        peaks.append(int(done.stdout.split()[-1]) * 1024 / 1e6)
    return {
        "command": arguments[0],
        "seconds": statistics.median(seconds),
        "peak_megabytes": max(peaks),
    }


def measure(setting: Setting) -> Iterator[Table]:
    folder = setting.folder
    rows: list[Row] = []
    for number, params in enumerate(setting.counted(KEYS)):
        name = f"scale{number}"
        rows.append({**_run(folder, "keygen", name, "--params", params), "params": params})
    for size, times in ((1024, setting.turns), (LARGE_MESSAGE_BYTES, 1)):
        with (folder / "message").open("wb") as message:
            message.truncate(size)  # sparse: it takes no room
        for command, key in (("sign", f"{name}.key"), ("verify", f"{name}.pub")):
            row = _run(folder, command, key, "message", times=times)
            rows.append({**row, "params": params, "message_bytes": size})
    yield Table("scale", "Whole processes, on all cores (measured, elapsed time)", _COLUMNS, rows)
