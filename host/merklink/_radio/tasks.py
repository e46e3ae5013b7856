"""Running several jobs until one of them ends."""

import asyncio
from collections.abc import Collection, Coroutine
from typing import Any, TypeVar

_Result = TypeVar("_Result")


async def cancel(tasks: Collection["asyncio.Task[Any]"]) -> None:
    # Before Python 3.12, asyncio.wait_for can swallow a cancellation, so insist.
    while running := [task for task in tasks if task.cancel()]:
        await asyncio.wait(running, timeout=0.1)


async def first_of(*jobs: Coroutine[Any, Any, _Result]) -> _Result:
    """Return or raise as the first job to end does, and cancel the others."""
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        await cancel(tasks)
    first = next(task for task in tasks if task in done)
    if first.cancelled():  # which is how Bumble ends an operation whose transport has gone
        raise ConnectionAbortedError
    return first.result()
