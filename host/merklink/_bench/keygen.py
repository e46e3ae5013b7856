"""Key generation on one core: the same leaves on every path and on the peers."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import partial

from merklink._bench.native import bare_loop
from merklink._bench.setting import (
    HASH_SIGS,
    OPENSSL,
    RATIO_COLUMNS,
    Setting,
    Turn,
    ratios,
    seconds_of,
)
from merklink._bench.table import Column, Row, Table
from merklink._core import library
from merklink._core.lms_params import IDENTIFIER_BYTES, ParameterSet
from merklink._engines.cpu import CpuEngine, backends
from merklink._errors import EngineError
from merklink._schemes.hss.native_signer import Signer

# 48 leaves fill every back end's lanes to the last.
LEAVES_PER_TURN = {8: 48, 4: 4 * 48, 2: 8 * 48, 1: 8 * 48}
_PREFIX_BYTES = IDENTIFIER_BYTES + 6  # I, a number and a label start every hash

_COLUMNS = (
    Column("hash", "hash"),
    Column("width", "W"),
    Column("path", "back end"),
    Column("seconds", "H15 tree", "{:.2f} s"),
    Column("million_steps_per_second", "M steps/s", "{:.1f}"),
    *RATIO_COLUMNS,
    Column("share_of_bare_loop", "share of bare loop", "{:.0%}"),
)
_NOTES = (
    "a part of a tree is built, and its time is scaled to a tree of height 15 and width W",
    "a step is one hash along a chain; M steps/s is millions of them a second",
    "the bare loop is a back end's inner loop alone; its share counts every block that is hashed",
)


def throwaway_signer(params: ParameterSet) -> closing[Signer]:
    return closing(Signer([params], bytes(IDENTIFIER_BYTES), bytes(params.n)))


def seconds_per_step(engine: library.Engine, params: ParameterSet, steps: int) -> float:
    """The elapsed time for each of about so many steps at the start of a tree."""
    with throwaway_signer(params) as signer:
        backlog = signer.backlog
        seconds = seconds_of(partial(signer.grow, engine, steps), time.perf_counter)
        return seconds / (backlog - signer.backlog)


def compressions_per_leaf(params: ParameterSet) -> int:
    """The blocks of a leaf's chains, its one-time public key, itself and one interior node."""

    def blocks(values: int) -> int:
        length = _PREFIX_BYTES + values * params.n
        return (length + 8) // 64 + 1 if params.hash == "sha256" else length // 136 + 1

    return params.steps_per_leaf + blocks(params.p) + blocks(1) + blocks(2)


def measure(setting: Setting) -> Iterator[Table]:
    rows: list[Row] = []
    for hash_name in ("sha256", "shake256"):
        for width in LEAVES_PER_TURN:
            params = ParameterSet(hash_name, 25, width)
            paths = [path for path in backends(params) if width == 8 or path != "portable"]
            rows += _rows(setting, params, paths)
    title = "Key generation on one core (measured, processor time)"
    yield Table("keygen", title, _COLUMNS, rows, _NOTES)


def _rows(setting: Setting, params: ParameterSet, paths: list[str]) -> Iterator[Row]:
    seconds = _seconds_per_leaf(setting, params, paths)
    for name in (OPENSSL, HASH_SIGS, *paths):
        if name in seconds:
            bare = seconds.get(f"bare {name}")
            yield {
                "hash": params.hash,
                "width": params.width,
                "path": name,
                "seconds": seconds[name] * 2**15,
                "million_steps_per_second": params.steps_per_leaf / seconds[name] / 1e6,
                **ratios(seconds, name),
                "share_of_bare_loop": bare and bare / seconds[name],
            }


def _seconds_per_leaf(setting: Setting, params: ParameterSet, paths: list[str]) -> dict[str, float]:
    leaves = LEAVES_PER_TURN[params.width]
    steps = leaves * params.steps_per_leaf
    signers: dict[str, Signer] = {}
    engines = {OPENSSL: setting.openssl.native} | {p: CpuEngine(1, p).native for p in paths}

    def grow(name: str) -> float:
        return seconds_of(lambda: signers[name].grow(engines[name], steps)) / leaves

    def spin(path: str) -> float:
        started = time.process_time()
        taken = bare_loop(params, path, steps)
        return (time.process_time() - started) / taken * compressions_per_leaf(params)

    contestants: dict[str, Turn] = {}
    if setting.hash_sigs and params.hash == "sha256":
        contestants[HASH_SIGS] = partial(setting.hash_sigs.seconds_per_leaf, params.width)
    with ExitStack() as stack:
        for name in engines:
            signers[name] = stack.enter_context(throwaway_signer(params))
            contestants[name] = partial(grow, name)
            if name not in (OPENSSL, "portable"):
                contestants[f"bare {name}"] = partial(spin, name)
        seconds = setting.take_turns(contestants)
        if len({signer.save_cache() for signer in signers.values()}) != 1:
            raise EngineError(
                "the CPU back ends and OpenSSL did not all build the same tree, so one of them "
                "hashes wrongly; report this, with the name of your processor"
            )
    return seconds
