import copy
import gc
import io
import os
import pickle
import sqlite3
from contextlib import closing

import pytest

from keys.support import index_of
from merklink import InvalidInput, KeyRefused, PrivateKey
from merklink._storage import database


def test_the_index_is_spent_on_disk_before_the_message_is_even_read(key_path):
    seen = []

    class Spy(io.BytesIO):
        def read(self, size):
            seen.append(PrivateKey.open(key_path).index)
            return super().read(size)

    with PrivateKey.open(key_path) as key:
        assert index_of(key.sign(Spy(b"hello"))) == 0
    assert set(seen) == {1}


def test_two_handles_take_turns(key_path):
    with PrivateKey.open(key_path) as first, PrivateKey.open(key_path) as second:
        indexes = [index_of(key.sign(b"")) for key in [first, second] * 20]
    assert indexes == list(range(40))


def test_a_key_uses_its_last_index_and_stays_spent(tmp_path):
    path = tmp_path / "k.key"
    with PrivateKey.generate(path, "5/1") as key:
        assert [index_of(key.sign(b"")) for _ in range(32)] == list(range(32))
    with PrivateKey.open(path) as key, pytest.raises(KeyRefused, match="spent"):
        assert key.remaining == 0
        key.sign(b"")


@pytest.mark.parametrize("umask", [0, 0o277])
def test_the_file_is_private_and_alone(tmp_path, umask):
    before = os.umask(umask)
    try:
        PrivateKey.generate(tmp_path / "k.key", "5/2,5/2").close()
    finally:
        os.umask(before)
    assert [(each.name, each.stat().st_mode & 0o777) for each in tmp_path.iterdir()] == [
        ("k.key", 0o600)
    ]


def test_generate_never_overwrites(key_path):
    before = key_path.read_bytes()
    with pytest.raises(InvalidInput, match="never overwritten"):
        PrivateKey.generate(key_path, "5/2")
    assert key_path.read_bytes() == before


def test_nor_what_appeared_while_it_worked(tmp_path):
    path = tmp_path / "k.key"
    with pytest.raises(InvalidInput, match="never overwritten"):
        PrivateKey.generate(path, "5/2", progress=lambda *_: path.write_text("precious"))
    assert path.read_text() == "precious"


def test_two_generations_of_one_name_do_not_mix(tmp_path):
    def intrude(_done, _total):
        with pytest.raises(InvalidInput, match="another process"):
            PrivateKey.generate(tmp_path / "k.key", "5/1")

    assert PrivateKey.generate(tmp_path / "k.key", "5/2", progress=intrude).params == "5/2"


def test_a_newer_format_is_refused(key_path):
    with closing(sqlite3.connect(key_path)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (3,)
        db.execute("PRAGMA user_version = 4")
    with pytest.raises(KeyRefused, match="newer merklink"):
        PrivateKey.open(key_path)


def test_a_key_file_is_opened_with_sqlites_strictest_syncing(key_path):
    with database.connect(key_path) as db:
        assert db.execute("PRAGMA synchronous").fetchone() == (3,)  # EXTRA
        assert db.execute("PRAGMA journal_mode").fetchone() == ("delete",)


@pytest.mark.parametrize(
    ("old", "new"),
    [(b'"next": 1', b'"next": 0'), (b"5/2,5/2", b"5/2,5/4"), (b"\x10\0\1", b"\x10\0\7")],
)
def test_an_altered_file_is_refused(key_path, old, new):
    PrivateKey.open(key_path).sign(b"")
    key_path.write_bytes(key_path.read_bytes().replace(old, new, 1))
    with pytest.raises(KeyRefused, match="damaged"):
        PrivateKey.open(key_path)


def test_a_file_that_others_can_read_draws_a_warning(key_path, caplog):
    key_path.chmod(0o640)
    PrivateKey.open(key_path)
    assert "chmod 600" in caplog.text


def test_progress_runs_from_nothing_to_all(tmp_path):
    calls = []
    PrivateKey.generate(tmp_path / "k.key", "5/8,5/4", progress=lambda *call: calls.append(call))
    steps = 32 * 34 * 256 + 32 * 67 * 16
    assert (calls[0], calls[-1]) == ((0, steps), (steps, steps))


def test_an_opened_key_has_nothing_to_rebuild(key_path):
    for _ in range(34):
        with PrivateKey.open(key_path, progress=lambda *_: pytest.fail("rebuilt")) as key:
            key.public_key().verify(key.sign(b"hello"), b"hello")


@pytest.mark.parametrize("message", ["text", io.StringIO("text"), None])
def test_a_wrong_type_costs_no_index(key_path, message):
    with PrivateKey.open(key_path) as key:
        with pytest.raises(TypeError, match="bytes or a file"):
            key.sign(message)
        assert key.index == 0


def test_files_and_bytes_are_the_same_message(key_path):
    message = os.urandom(600_000)
    with PrivateKey.open(key_path) as key:
        key.public_key().verify(key.sign(io.BytesIO(message)), bytearray(message))
        key.public_key().verify(key.sign(memoryview(message)), io.BytesIO(message))


def test_a_private_key_cannot_be_duplicated_but_a_public_one_can(key_path):
    with PrivateKey.open(key_path) as key:
        for duplicate in (copy.copy, copy.deepcopy, pickle.dumps):
            with pytest.raises(TypeError):
                duplicate(key)
    assert pickle.loads(pickle.dumps(key.public_key())) == key.public_key()


def test_a_closed_key_does_not_sign(key_path):
    key = PrivateKey.open(key_path)
    key.close()
    with pytest.raises(InvalidInput, match="closed"):
        key.sign(b"")


def test_a_dropped_key_closes_without_the_garbage_collector(key_path):
    """The collector may strike while this thread has the file locked."""
    gc.disable()
    try:
        key = PrivateKey.open(key_path)
        key.reserve(5)
        key.public_key().verify(key.sign(b"hello"), b"hello")
        del key
        assert PrivateKey.open(key_path).index == 1
    finally:
        gc.enable()
