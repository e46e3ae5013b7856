"""
Measures the verifiers for `make bench-m3`.

A scheme adds its rows with a module in this folder that defines `runs(folder)`. That yields each
row's name, `Program` and cases. The program prints `status` and `state`, and calls `measure`.
"""

from dataclasses import dataclass
from importlib import import_module
from statistics import mean

from m3.machine import HERE


@dataclass(frozen=True)
class Row:
    name: str
    fast: bool
    code: int
    hash_code: int
    state: int
    stack: int
    static: int
    instructions: float

    @property
    def ram(self):
        return self.state + self.stack + self.static


def modules():
    return sorted(path.stem for path in HERE.glob("*.py") if "\ndef runs(" in path.read_text())


def measure(name, program, cases):
    results, sizes = program.run(cases), program.sizes()
    assert {each["status"] for each in results} == {0}, name
    state, stack = (max(each[part] for each in results) for part in ("state", "stack"))
    work = mean(each["instructions"] for each in results)
    return Row(
        name, program.fast, sizes["code"], sizes["hash"], state, stack, sizes["static"], work
    )


def rows_of(module, folder):
    (folder / module).mkdir(parents=True)
    for run in import_module(f"m3.{module}").runs(folder / module):
        yield measure(*run)
