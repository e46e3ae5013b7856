"""Gonzalez et al.'s three tables, with our rows beside theirs."""

from typing import NamedTuple


class Theirs(NamedTuple):
    """All is published but `instructions`, whose method is in docs/evidence/gonzalez.md."""

    name: str
    streamed: int
    kilocycles: int
    instructions: int
    ram: int
    code: int


# By the name of our row.
PAPER = {
    "SLH-DSA-SHA2-128s": Theirs("SPHINCS+-128s", 7888, 8741, 6_063_370, 6904, 2724),
    "SLH-DSA-SHA2-128f": Theirs("SPHINCS+-128f", 17_120, 26_186, 17_485_520, 7536, 2586),
    "Rainbow": Theirs("Rainbow I-classic", 161_666, 7182, 5_761_640, 8168, 2194),
    "GeMSS": Theirs("GeMSS-128", 1_408_785, 111_557, 92_454_680, 8176, 4740),
    "ML-DSA-44, streamed key": Theirs("Dilithium2", 3732, 2123, 1_442_580, 8048, 7940),
    "Falcon-512, streamed key": Theirs("Falcon-512", 1587, 672, 474_960, 6552, 5784),
}


def tables(rows):
    """Each table's headings and lines."""
    pairs = [
        (theirs, next(row for row in rows if row.fast and row.name.startswith(name)))
        for name, theirs in PAPER.items()
    ]
    names = [(theirs.name, ours.name.partition(",")[0]) for theirs, ours in pairs]
    for headings, cells in [
        ("Bytes, theirs|Bytes, ours|At 500 kbit/s, theirs|At 500 kbit/s, ours", _streaming),
        ("Cycles, theirs|Instructions, theirs|Instructions, ours|Ours over theirs", _work),
        ("RAM, theirs|RAM, ours|Code, theirs|Code, ours", _memory),
    ]:
        lines = [(*name, *cells(*pair)) for name, pair in zip(names, pairs, strict=True)]
        yield ["Theirs", "Ours", *headings.split("|")], lines


def _streaming(theirs, ours):
    sizes = theirs.streamed, ours.streamed
    return *sizes, *(f"{8 * size / 500:,.1f} ms" for size in sizes)


def _work(theirs, ours):
    counts = (f"{round(each.instructions / 1000):,} k" for each in (theirs, ours))
    return f"{theirs.kilocycles:,} k", *counts, f"{ours.instructions / theirs.instructions:.2f}"


def _memory(theirs, ours):
    return theirs.ram, ours.ram, theirs.code, ours.code
