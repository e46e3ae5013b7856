"""Banegas et al.'s table of flash, stack and work, with our rows on two of their processors."""

from m3.machine import M4, RV32, building_for
from m3.rows import rows_of
from merklink._storage.files import scratch_state

# Our module and row, and what they published for a Cortex-M4: flash, stack and thousands of ticks.
PAPER = [
    ("hss", "HSS `sha256` 5/4,5/4", ("LMS", 12_864, 1580, 7908)),
    ("ml_dsa", "ML-DSA-44, streamed key", ("Dilithium, dynamic", 11_664, 36_058, 3407)),
    ("falcon", "Falcon-512", ("Falcon", 57_613, 4744, 1004)),
]


def table():
    lines = []
    for module, name, (theirs, flash, stack, ticks) in PAPER:
        lines.append((f"Their {theirs}", M4.name, "", flash, stack, f"{ticks:,} k ticks"))
        for processor in M4, RV32:
            with building_for(processor), scratch_state() as folder:
                rows = rows_of(module, folder, only=name)
            lines += [
                (
                    f"Our {name}",
                    processor.name,
                    "fast" if row.fast else "small",
                    row.code + row.hash_code,
                    row.ram,
                    f"{round(row.instructions / 1000):,} k instructions",
                )
                for row in rows
            ]
    return ["Verifier", "Processor", "Hashes", "Flash", "RAM", "Work"], lines
