import subprocess
import sys
from contextlib import ExitStack, closing

import pytest

from merklink import PrivateKey
from radio.room import Room


@pytest.fixture
def room():
    with closing(Room()) as room:
        yield room


@pytest.fixture
def alice(key_path, monkeypatch):
    monkeypatch.chdir(key_path.parent)
    with PrivateKey.open(key_path, engine="cpu") as key:
        key_path.with_suffix(".pub").write_bytes(key.public_key().public_bytes())
        yield key


@pytest.fixture
def start(tmp_path):
    """Start a merklink command as a process, which is gone by the end of the test."""
    with ExitStack() as processes:

        def start(line):
            command = [sys.executable, "-m", "merklink", *line.split()]
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            process = subprocess.Popen(command, cwd=tmp_path, text=True, **pipes)
            processes.enter_context(process)
            processes.callback(process.kill)
            return process

        yield start
