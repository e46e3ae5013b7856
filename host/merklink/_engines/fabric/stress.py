"""Key generation at a rising clock, to find a board that cannot feed its engine.

The clock sets the load. Pauses between jobs would lower only the average current, not the peak.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

from merklink._core.lms_params import IDENTIFIER_BYTES, ParameterSet
from merklink._engines.base import LeavesJob, each_leaf
from merklink._engines.cpu import CpuEngine
from merklink._engines.fabric import sensors
from merklink._engines.fabric.board import Board
from merklink._engines.fabric.uart_users import uart_released

FRACTIONS = (1 / 4, 1 / 2, 3 / 4, 1)
SECONDS = 1.0  # of each step, by the engine's counter
WIDTH, LEAVES = 8, 512  # a job of 20 ms or more, beside which the pause before the next is small
_SAMPLE = 16  # leaves; the board's processor is hundreds of times slower than its fabric


@dataclass(frozen=True)
class Step:
    clock_hz: float
    leaves: int
    wrong: int
    worst: sensors.Reading | None


def steps(board: Board, design: str) -> Iterator[Step]:
    """One job, again and again. Each result must equal the first, and the CPU's sample of it."""
    random, params = Random(8554), ParameterSet(design, 20, WIDTH)
    secrets = random.randbytes(IDENTIFIER_BYTES), random.randbytes(params.n)
    job = LeavesJob(params, *secrets, 0, LEAVES)
    cpu = CpuEngine(1)
    expected = {
        q: each_leaf(cpu, replace(job, first=q, count=1))[0]
        for q in random.sample(range(LEAVES), min(_SAMPLE, LEAVES))
    }
    board.prepare(params)
    for fraction in FRACTIONS:
        count = wrong = 0
        with (
            uart_released("changing the clock"),
            board.clock.slowed(fraction),
            sensors.sampled() as readings,
        ):
            clock_hz = board.clock_hz
            end = board.cycles + SECONDS * clock_hz
            while not count or (board.cycles < end and not wrong):
                got = each_leaf(board, job)
                wrong += sum(expected.setdefault(q, leaf) != leaf for q, leaf in enumerate(got))
                count += len(got)
        yield Step(clock_hz, count, wrong, sensors.worst(readings))
