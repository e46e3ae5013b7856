"""Two boards that send at the same moment, beside one that sends alone."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import mkdtemp

from merklink._bench.setting import Setting
from merklink._bench.table import Column, Row, Table
from merklink._errors import LinkError
from merklink._keys.private import PrivateKey
from merklink._link_figures.defaults import BAUD
from merklink._sim import Simulator
from merklink.link import Link

_MESSAGES, _BYTES, _PARAMS = 10, 100, "10/8"
_MOST_TURNS = 5

_COLUMNS = (
    Column("messages", "messages"),
    Column("one_way_seconds", "one way, s", "{:.2f}"),
    Column("both_ways_seconds", "both ways, s", "{:.2f}"),
    Column("ratio", "ratio", "{:.2f}"),
)
_NOTES = (
    "each time runs from two bridges that are not connected until every message is received",
    "`both ways` is twice as many messages; each has a signed acknowledgement, or is encrypted",
)


def table(setting: Setting) -> Table:
    with (
        PrivateKey.generate(setting.folder / "both-a.key", _PARAMS, engine="cpu") as a,
        PrivateKey.generate(setting.folder / "both-b.key", _PARAMS, engine="cpu") as b,
    ):
        rows, notes = [_row(setting, a, b, encrypt=False)], list(_NOTES)
        try:
            rows.append(_row(setting, a, b, encrypt=True))
        except LinkError as error:  # the `encrypt` extra may be missing
            notes.append(f"no encrypted row: {error}")
    title = f"Link: {_MESSAGES} messages of {_BYTES} bytes, {_PARAMS}, BLE 4.2 (simulated)"
    return Table("link_both_ways", title, _COLUMNS, rows, notes)


def _row(setting: Setting, a: PrivateKey, b: PrivateKey, *, encrypt: bool) -> Row:
    turns = [
        [_seconds(setting, a, b, back, encrypt) for back in (0, _MESSAGES)]
        for _ in range(min(setting.turns, _MOST_TURNS))
    ]
    one_way, both_ways = map(min, zip(*turns, strict=True))
    return {
        "messages": "encrypted" if encrypt else "plain",
        "one_way_seconds": one_way,
        "both_ways_seconds": both_ways,
        "ratio": both_ways / one_way,
    }


def _seconds(setting: Setting, a: PrivateKey, b: PrivateKey, back: int, encrypt: bool) -> float:
    def board(port: str, key: PrivateKey, peer: PrivateKey, sends: int, receives: int) -> float:
        to, state = peer.public_key(), Path(mkdtemp(dir=setting.folder))
        trust = [to] if receives else []
        with Link(port, key=key, trust=trust, encrypt=encrypt, state=state) as link:
            for _ in range(sends):
                link.send(key, os.urandom(_BYTES), to=to)
            for _ in range(receives):
                if link.receive(timeout=30) is None:
                    raise LinkError("a message did not arrive")
            return time.perf_counter()

    with Simulator(baud=BAUD, airtime=True) as bridges, ThreadPoolExecutor(2) as threads:
        start = time.perf_counter()
        ports, counts = (bridges.a, bridges.b), (_MESSAGES, back)
        return max(threads.map(board, ports, (a, b), (b, a), counts, counts[::-1])) - start
