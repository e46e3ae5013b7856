"""Seeded random jobs."""

import gc
import random

from merklink._core.lms_params import ParameterSet
from merklink._engines.auto import kept_board
from merklink._engines.base import ChainsJob, LeavesJob

W1, W2, W4, W8 = (ParameterSet("sha256", 10, width) for width in (1, 2, 4, 8))


def leaves_job(params, first, count):
    rng = random.Random(repr((params, first, count)))
    return LeavesJob(params, rng.randbytes(16), rng.randbytes(params.n), first, count)


def chains_job(params, rng, *, seeded):
    """A job as a signer gives it if `seeded`, else one with any steps."""
    stops = bytes(rng.randint(0, params.chain_steps) for _ in range(params.p))
    key = (params, rng.randbytes(16), rng.randrange(params.leaves))
    if seeded:
        return ChainsJob(*key, bytes(params.p), stops, seed=rng.randbytes(params.n))
    starts = bytes(rng.randint(0, stop) for stop in stops)
    return ChainsJob(*key, starts, stops, values=rng.randbytes(params.n * params.p))


def leaves(engine, job):
    return b"".join(engine.leaves(job))


def end_the_process():
    """Let go of the fabric, as a process does when it exits."""
    kept_board.cache_clear()
    gc.collect()
