"""
Prints the tables of docs/evidence/gonzalez.md, and that of banegas.md on microcontrollers. Given
the names of some schemes' modules, it prints only their rows.
"""

import sys

from m3 import banegas, gonzalez
from m3.rows import modules, rows_of
from merklink._storage.files import scratch_state


def show(headings, lines, words):
    """The first `words` columns hold words, and the others figures."""
    rule = ["---"] * words + ["---:"] * (len(headings) - words)
    for line in headings, rule, *lines:
        cells = (f"{cell:,}" if isinstance(cell, int) else cell for cell in line)
        print("|" + "".join(f" {cell} |" if cell else " |" for cell in cells))
    print(flush=True)


def every_verifier(rows):
    """A line for each name, with its small build and then its fast one."""
    lines = []
    for name in dict.fromkeys(row.name for row in rows):
        built = {row.fast: row for row in rows if row.name == name}
        lines.append([name, *figures(built.get(False)), *figures(built.get(True))])
    headings = ["Code", "Hash's code", "RAM", "Instructions"]
    return ["Verifier", *headings, *(f"{each}, fast" for each in headings)], lines


def figures(row):
    if row is None:
        return [""] * 4
    return [row.code, row.hash_code, row.ram, f"{row.instructions / 1e6:.2f} M"]


with scratch_state() as folder:
    chosen = sys.argv[1:]
    measured = [row for module in chosen or modules() for row in rows_of(module, folder)]
    show(*every_verifier(measured), words=1)
    if not chosen:
        for table in gonzalez.tables(measured):
            show(*table, words=2)
if not chosen:
    show(*banegas.table(), words=3)
