"""Jobs whose answers are known from the CPU engine, which the public vectors hold to account."""

from collections.abc import Iterator
from random import Random

from merklink._core.lms_params import HASHES, IDENTIFIER_BYTES, ParameterSet
from merklink._engines.base import ChainsJob, Engine, LeavesJob
from merklink._engines.cpu import CpuEngine
from merklink._errors import EngineError

# Enough chains to pass through every slot of every ring.
_LEAVES = 6


def self_test(engine: Engine, design: str) -> None:
    cpu = CpuEngine(1)
    for job in _jobs(design):
        if _answer(engine, job) != _answer(cpu, job):
            raise EngineError(
                f"the {engine.name} engine failed its self-test on {job.params.hash}, since its "
                "answers differ from the CPU's; build it again, with a slower clock if it is on "
                "a board"
            )


def _answer(engine: Engine, job: LeavesJob | ChainsJob) -> bytes:
    return b"".join(engine.leaves(job)) if isinstance(job, LeavesJob) else engine.chains(job)


def _jobs(design: str) -> Iterator[LeavesJob | ChainsJob]:
    some_bytes = Random(8554).randbytes
    for hash_name in (name for name in HASHES if name.startswith(design)):
        params = ParameterSet(hash_name, 25, 2)
        identifier, seed = some_bytes(IDENTIFIER_BYTES), some_bytes(params.n)
        q = params.leaves - _LEAVES
        yield LeavesJob(params, identifier, seed, q, _LEAVES)

        params = ParameterSet(hash_name, 25, 8)
        low = bytes(step % 8 for step in some_bytes(params.p))
        yield ChainsJob(params, identifier, q, bytes(params.p), low, seed=seed)
        high, top = bytes(255 - step for step in low), b"\xff" * params.p
        yield ChainsJob(params, identifier, q, high, top, values=some_bytes(params.p * params.n))
