"""Benchmarks: every figure is a ratio to a peer that ran in turns with us, or to a limit.

A section is a module here, named in SECTIONS, whose `measure(setting)` yields tables.
"""

from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from merklink._bench.setting import Setting
    from merklink._bench.table import Table

USUAL_SECTIONS = ("keygen", "threads", "signatures", "paper")
SECTIONS = (
    *USUAL_SECTIONS,
    *("fabric", "jobs", "linearity", "trees", "link", "scale", "schemes", "slh-dsa", "puf"),
    "boot-costs",
)
TURNS, MAX_TURNS = 7, 999


def measure(section: str, setting: "Setting") -> "Iterator[Table]":
    yield from import_module(f"{__name__}.{section.replace('-', '_')}").measure(setting)
