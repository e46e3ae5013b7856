"""Signing what cannot be read twice, or does not come all at once."""

import io
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from merklink import KeyRefused, PrivateKey
from merklink._keys.statements import HEAD_BYTES


@pytest.fixture
def stdin(monkeypatch):
    """Makes standard input a pipe that holds `first`, and gets `rest` a little later."""

    def feed(first, rest=b"", blocking=True):
        def finish():
            with os.fdopen(writer, "wb") as pipe:
                pipe.write(rest)

        reader, writer = os.pipe()
        os.set_blocking(reader, blocking)
        os.write(writer, first)
        monkeypatch.setattr(sys, "stdin", os.fdopen(reader))
        timer = threading.Timer(0.3, finish)
        timer.daemon = True
        timer.start()

    return feed


def test_a_key_for_files_signs_a_long_pipe(cli, stdin):
    cli("keygen", "k", "--params", "5/1", "--purpose", "files")
    Path("long").write_bytes(os.urandom(3 * HEAD_BYTES))
    stdin(b"", Path("long").read_bytes())
    cli("sign", "k.key", "-", "-o", "long.sig")
    cli("verify", "k.pub", "long")


def test_a_pause_in_a_pipe_is_not_its_end(cli, stdin):
    cli("keygen", "k", "--params", "5/1")
    stdin(b"hel", b"lo", blocking=False)
    cli("sign", "k.key", "-", "-o", "note.sig")
    cli("verify", "k.pub", "note")


def test_a_protocols_message_is_no_file_even_if_it_trickles_in():
    class Trickle(io.BytesIO):
        def read(self, _size):
            return super().read(1)

    with PrivateKey.generate("k.key", "5/1", purpose="files") as key:
        with pytest.raises(KeyRefused, match="could pass for"):
            key.sign(Trickle(b"\x84jSignature1 and the rest"))
        key.public_key().verify(key.sign(Trickle(b"hello")), b"hello")


def test_an_unset_variable_in_a_script_signs_nothing(cli, key_path, monkeypatch):
    command = [sys.executable, "-m", "merklink", "sign", key_path, "-o", "x.sig"]
    done = subprocess.run(command, input="", capture_output=True, text=True)
    assert done.returncode == 2 and "Missing argument" in done.stderr
    assert "must end in a file name" in cli("sign", key_path, "note", "-o", "", status=2).err
    monkeypatch.setattr(sys, "stdin", None)
    assert "is closed" in cli("sign", key_path, "-", "-o", "x.sig", status=2).err
    assert cli("info", key_path, "--json").json["index"] == 0


def test_one_pipe_is_not_both_the_passphrase_and_the_message(cli):
    cli("keygen", "k", "--params", "5/1", "--passphrase-file", "secret")
    command = [sys.executable, "-m", "merklink", "sign", "k.key", "-", "--passphrase-file"]
    done = subprocess.run([*command, "/dev/stdin"], input=b"correct horse", capture_output=True)
    assert (done.returncode, done.stdout) == (2, b"") and b"both" in done.stderr
