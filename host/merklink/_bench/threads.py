"""How key generation scales with threads, beside the bare loop on as many."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from merklink._bench.keygen import seconds_per_step
from merklink._bench.native import bare_loop, default_path
from merklink._bench.setting import Setting, Turn
from merklink._bench.table import Column, Row, Table
from merklink._core.lms_params import ParameterSet
from merklink._engines.cpu import CpuEngine

_PARAMS = ParameterSet("sha256", 25, 8)

_COLUMNS = (
    Column("threads", "threads"),
    Column("million_steps_per_second", "M steps/s", "{:.1f}"),
    Column("speedup", "speed-up", "{:.2f}x"),
    Column("bare_loop_speedup", "bare loop's speed-up", "{:.2f}x"),
)


def _grow(engine: CpuEngine) -> float:
    """One slice, as keygen hands them out."""
    return seconds_per_step(engine.native, _PARAMS, engine.steps_per_slice)


def _spin(engine: CpuEngine) -> float:
    loop = partial(bare_loop, _PARAMS, default_path(_PARAMS))
    shares = [engine.steps_per_slice // engine.threads] * engine.threads
    with ThreadPoolExecutor(engine.threads) as pool:
        started = time.perf_counter()
        steps = sum(pool.map(loop, shares))
        return (time.perf_counter() - started) / steps


def measure(setting: Setting) -> Iterator[Table]:
    cores = CpuEngine().threads
    counts = sorted({cores, *(1 << power for power in range(cores.bit_length()))})
    contestants: dict[str, Turn] = {}
    for count in counts:
        contestants[f"ours {count}"] = partial(_grow, CpuEngine(count))
        contestants[f"bare {count}"] = partial(_spin, CpuEngine(count))
    seconds = setting.take_turns(contestants)
    rows: list[Row] = [
        {
            "threads": count,
            "million_steps_per_second": 1e-6 / seconds[f"ours {count}"],
            "speedup": seconds["ours 1"] / seconds[f"ours {count}"],
            "bare_loop_speedup": seconds["bare 1"] / seconds[f"bare {count}"],
        }
        for count in counts
    ]
    title = f"Threads: sha256 W8 on {default_path(_PARAMS)} (measured, elapsed time)"
    yield Table("threads", title, _COLUMNS, rows)
