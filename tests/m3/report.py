"""Prints the verifiers' table for docs/evidence/gonzalez.md. Arguments choose the modules."""

import sys

from m3.rows import modules, rows_of
from merklink._storage.files import scratch_state

print("| Verifier | Hashes | Code | Hash's code | State | Stack | RAM in all | Instructions |")
print("| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: |")
with scratch_state() as folder:
    for module in sys.argv[1:] or modules():
        for row in rows_of(module, folder):
            cells = row.code, row.hash_code, row.state, row.stack, row.ram, round(row.instructions)
            build = "fast" if row.fast else "small"
            print(f"| {row.name} | {build} | {' | '.join(f'{cell:,}' for cell in cells)} |")
