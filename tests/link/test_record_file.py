"""A link.sqlite3 from the first release goes on working, and a damaged one is refused cleanly."""

import hashlib
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from link.ends import listener, payloads, refusal_of
from merklink import InvalidInput
from merklink.link import Link, Refusal, _seen, sign_message
from merklink.link._inbox import Inbox
from merklink.link._messages import parse_message
from merklink.link._records import Records

RELEASED = Path(__file__).parents[1] / "released/stored/1/state/merklink/link.sqlite3"
PAGE_BYTES = 4096


def released_record(folder, table, rows):
    Path(folder).mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(shutil.copyfile(RELEASED, f"{folder}/link.sqlite3"))) as db, db:
        assert db.execute("PRAGMA user_version").fetchone() == (1,)
        db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)


def test_a_send_that_failed_before_the_upgrade_is_retried_after_it(cli, alice, bridges):
    public, seen, pending = alice.public_key().public_bytes(), [], []
    for index, name in enumerate(["stored", "lost"]):
        Path(name).write_text(name)
        content, signature = parse_message(sign_message(alice, name.encode(), name))
        seen.append((public, f"{index:06}", content.digest, None))
        pending.append((public, hashlib.sha256(b"signed" + content.digest).digest(), signature))
    released_record("listener", "seen", seen[:1])
    released_record("state/merklink", "pending", pending)
    send = f"send --port {bridges.a} --key alice.key --json stored lost".split()
    with listener(bridges, alice) as delivered:
        receipts = [each for _ in range(2) for each in cli(*send).json["messages"]]
    assert [each["index"] for each in receipts] == [0, 1, 2, 3]
    assert payloads(delivered) == [b"lost", b"stored", b"lost"]


def test_a_long_record_is_folded_by_the_first_message_after_the_upgrade(alice, bridges):
    old, count = sign_message(alice, b"old"), _seen.DIGESTS_KEPT + 500
    public = alice.public_key().public_bytes()
    rows = [(public, f"e{number:032x}", b"digest", None) for number in range(0, 2 * count, 2)]
    first = public, "000000", parse_message(old)[0].digest, b"acknowledgement"
    released_record("listener", "seen", [first, *rows])
    with listener(bridges, alice) as delivered, Link(bridges.a) as a:
        assert a.send_signed(old).duplicate
        a.send(alice, b"new")
        assert refusal_of(a.send_signed, old) == "too-old"
    assert payloads(delivered) == [b"new"]
    kept = Records(Path("listener")).run("SELECT count(*) FROM seen WHERE key = ?", public)
    assert kept == [(_seen.DIGESTS_KEPT,)]


@pytest.mark.parametrize("step", [97, pytest.param(1, marks=pytest.mark.long)])
def test_a_flipped_bit_in_the_schema_is_harmless_or_refused(alice, monkeypatch, step):
    def open_inbox():
        return Inbox([alice.public_key()], None, Records(Path("listener")), 100)

    monkeypatch.setattr(_seen, "DIGESTS_KEPT", 1)
    folded_and_kept = sign_message(alice, b"1"), sign_message(alice, b"2")
    for signed in folded_and_kept:
        open_inbox().accept(signed)
    path = Path("listener/link.sqlite3")
    sound, refused = path.read_bytes(), 0
    schema = range(8 * int.from_bytes(sound[105:107], "big"), 8 * PAGE_BYTES, step)
    # With another root page for a table or an index, a schema still parses.
    roots = [found.end() for found in re.finditer(rb"spansspans|seenseen|seen_1seen", sound)]
    root_bits = [8 * root + bit for root in roots for bit in range(5)]
    for bit in [*range(0, 8 * 140, step), *schema, *root_bits]:
        damaged = bytearray(sound)
        damaged[bit // 8] ^= 1 << bit % 8
        path.write_bytes(damaged)
        try:
            inbox = open_inbox()
            outcomes = [inbox.accept(signed)[0] for signed in folded_and_kept]
        except InvalidInput as error:
            assert "link.sqlite3" in str(error)
            refused += 1
        else:
            assert all(isinstance(outcome, Refusal) for outcome in outcomes), bit
    assert refused > len(schema) / 2


@pytest.mark.parametrize(
    "line", ["send --key alice.key alice.pub", "listen --trust alice.pub --out in"]
)
def test_the_commands_say_that_it_is_damaged(cli, alice, line):
    path = Records(Path("state/merklink")).path
    path.write_bytes(path.read_bytes().replace(b"CREATE TABLE seen", b"CREATE \xd4ABLE seen"))
    assert cli(*line.split(), "--port", "none", "--json", status=2).json["reason"] == "damaged"
