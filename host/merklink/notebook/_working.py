"""A sign of life for a long cell, also while its work has nothing to count."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from typing import Any

from merklink._presentation.html import NO_MATH
from merklink._presentation.progress import Progress, progress_bar

_TICK_SECONDS = 1


@contextmanager
def working(description: str) -> Iterator[Progress]:
    """Show `description` and a count of the seconds while a `with` block runs in a notebook.

    It yields a `progress(done, total)` callback, to pass as any `progress=` argument. Unlike
    `progress_bar`, it keeps counting while the work reports nothing, as when Verilator builds a
    model. Outside a notebook it behaves as `progress_bar` does.
    """
    if not _in_a_kernel():
        with progress_bar(description) as progress:
            yield progress
        return
    line, outcome = _Line(description), "stopped after"
    try:
        yield line.progress
        outcome = "done in"
    finally:
        line.end(outcome)


def _in_a_kernel() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class _Line:
    """Plain HTML, since a widget would leave an error in its place when the page is reopened."""

    def __init__(self, description: str) -> None:
        from IPython.display import DisplayHandle

        self._description = description
        self._started = time.monotonic()
        self._share: float | None = None
        self._ended = threading.Event()
        self._output: Any = DisplayHandle()  # type: ignore[no-untyped-call]
        self._output.display(self._so_far(), raw=True)  # type: ignore[no-untyped-call]
        self._ticker = threading.Thread(target=self._tick, name="merklink working", daemon=True)
        self._ticker.start()

    def progress(self, done: int, total: int) -> None:
        self._share = done / total if 0 < done < total else None

    def end(self, outcome: str) -> None:
        self._ended.set()
        self._ticker.join()
        self._output.update(self._shown(f"{outcome} {self._seconds():.1f} s"), raw=True)

    def _tick(self) -> None:
        while not self._ended.wait(_TICK_SECONDS):
            self._output.update(self._so_far(), raw=True)

    def _seconds(self) -> float:
        return time.monotonic() - self._started

    def _so_far(self) -> dict[str, str]:
        value = "" if (share := self._share) is None else f' value="{share:.3f}"'
        return self._shown(f"{self._seconds():.0f} s so far", f" <progress{value}></progress>")

    def _shown(self, state: str, bar: str = "") -> dict[str, str]:
        text = f"{self._description}: {state}"
        return {"text/plain": text, "text/html": f"<div {NO_MATH}>{escape(text)}{bar}</div>"}
