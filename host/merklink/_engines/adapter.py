"""Lets host/core call any engine."""

from collections.abc import Callable
from ctypes import memmove, string_at
from typing import Any, TypeVar

from merklink._core import library
from merklink._core.library import Status
from merklink._core.lms_params import IDENTIFIER_BYTES
from merklink._engines.auto import AutoEngine
from merklink._engines.base import ChainsJob, Engine, LeavesJob
from merklink._engines.cpu import CpuEngine
from merklink._errors import EngineError

Result = TypeVar("Result")


def call_core(engine: Engine, function: Callable[..., Result], *arguments: object) -> Result:
    """Call `function(native_engine, *arguments)`, and raise what the engine raised meanwhile."""
    if isinstance(engine, AutoEngine):
        engine = engine.cpu
    if isinstance(engine, CpuEngine):
        return function(engine.native, *arguments)

    failures: list[BaseException] = []

    def guarded(run: Callable[..., None]) -> Callable[..., int]:
        def callback(_native: int, job: Any, *rest: object) -> int:
            try:
                run(engine, job.contents, *rest)
            except BaseException as error:  # it cannot pass through C
                failures.append(error)
                return Status.ENGINE
            return Status.OK

        return callback

    native = library.Engine(
        library.LeavesFunction(guarded(_run_leaves)), library.ChainsFunction(guarded(_run_chains))
    )
    try:
        return function(native, *arguments)
    finally:
        if failures:
            raise failures[0] from None


def _run_leaves(
    engine: Engine, native: library.LeavesJob, sink: Callable[..., None], context: int
) -> None:
    params = native.params.contents.to_set()
    identifier = string_at(native.id, IDENTIFIER_BYTES)
    job = LeavesJob(
        params, identifier, string_at(native.seed, params.n), native.first, native.count
    )
    for batch in engine.leaves(job):
        sink(context, batch, len(batch) // params.n)


def _run_chains(engine: Engine, native: library.ChainsJob, out: int) -> None:
    params = native.params.contents.to_set()
    length = params.p * params.n
    ends = engine.chains(
        ChainsJob(
            params,
            string_at(native.id, IDENTIFIER_BYTES),
            native.q,
            string_at(native.starts, params.p),
            string_at(native.stops, params.p),
            seed=string_at(native.seed, params.n) if native.seed else None,
            values=string_at(native.values, length) if native.values else None,
        )
    )
    if len(ends) != length:
        raise EngineError(f"the {engine.name} engine gave {len(ends)} bytes instead of {length}")
    memmove(out, ends, length)
