"""What the commands share: options, and ways of speaking."""

import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from merklink._engines import ENGINE_NAMES
from merklink._engines.base import Engine, describe_cycles
from merklink._errors import InvalidInput
from merklink._start_up.notices import ALARM, WARNING

_NO_FILE_NAME = "it must end in a file name."


def _ends_in_a_file_name(path: str) -> bool:
    return path.rpartition("/")[2] not in ("", ".", "..")


class FileToWrite(click.Path):
    """pathlib reads `out/` as `out`, and a file would take the name that was meant for a folder."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if isinstance(value, str) and not _ends_in_a_file_name(value):
            self.fail(_NO_FILE_NAME, param, ctx)
        return super().convert(value, param, ctx)


PATH = click.Path(path_type=Path)
OUTPUT = FileToWrite(path_type=Path)
PORT = click.Path(readable=False)  # for completion only: opening it gives the better error

ENGINE_HELP = (
    "What computes the hashes: this processor (cpu), the board's FPGA (fabric), or a simulation "
    "of the FPGA design (rtl-sim, hls-sim)."
)

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
force_option = click.option(
    "--force",
    is_flag=True,
    help="Overwrite the output file, unless it is a private key or holds merklink's records.",
)
engine_option = click.option(
    "--engine",
    type=click.Choice(ENGINE_NAMES),
    default="auto",
    show_default=True,
    help=f"{ENGINE_HELP} auto uses the FPGA for work that is large enough to repay opening it, "
    "and always verifies on the CPU.",
)
experimental_option = click.option(
    "--experimental", is_flag=True, help="Allow hashes and parameters that no standard defines."
)


def key_name(_ctx: click.Context, _argument: click.Parameter, name: str) -> str:
    if not _ends_in_a_file_name(name):
        raise click.BadParameter(_NO_FILE_NAME)
    return name


def require_stdout() -> None:
    """For a command's product. Mere words may go to a closed stream, and be dropped."""
    if not sys.__stdout__:
        raise InvalidInput("standard output is closed; give -o FILE")


def printable(text: str) -> str:
    """Escape whatever could drive a terminal, line breaks included."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def tell(message: str) -> None:
    with suppress(OSError):  # a full disk under the log must not end the work
        click.echo(f"merklink: {printable(message)}", err=True)


def say(*lines: str, err: bool = False) -> None:
    click.echo("\n".join(map(printable, lines)), err=err)


def report(as_json: bool, fields: Mapping[str, object], *lines: str) -> None:
    if as_json:
        import json

        lines = (json.dumps(fields),)
    say(*lines)


def on_failure(**fields: object) -> None:
    """Should the command fail from here on, its JSON has these fields beside the `reason`."""
    click.get_current_context().find_root().obj.update(fields)


def results_so_far(field: str) -> list[dict[str, object]]:
    """Collect a result for each file, so that a failure halfway does not hide the first half."""
    results: list[dict[str, object]] = []
    on_failure(**{field: results})
    return results


def tell_notice(level: int, text: str) -> None:
    tell({WARNING: "warning: ", ALARM: "ALARM: "}.get(level, "") + text)


class Stopwatch:
    """The seconds and cycles that an engine's work takes from now on."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._started = time.perf_counter()
        self._cycles_before = engine.cycles or 0
        self._host_seconds_before = engine.host_seconds

    @property
    def _cycles(self) -> int | None:
        cycles = self._engine.cycles
        return None if cycles is None else cycles - self._cycles_before

    def fields(self) -> dict[str, object]:
        seconds = round(time.perf_counter() - self._started, 6)
        return {"engine": self._engine.name, "seconds": seconds, "cycles": self._cycles}

    def __str__(self) -> str:
        text = f"{time.perf_counter() - self._started:.2f} s on {self._engine.name}"
        if cycles := self._cycles:
            host_seconds = self._engine.host_seconds - self._host_seconds_before
            text += "; " + ", ".join(describe_cycles(self._engine, cycles, host_seconds))
        return text
