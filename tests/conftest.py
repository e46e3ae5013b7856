import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from merklink import PrivateKey, _cli
from merklink._keys.passphrases import Cost

TESTS = Path(__file__).parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure():
    """Scratch folders go into memory if there is room, since a sync only slows a test down."""
    memory = Path("/dev/shm")
    runs_programs = os.access(memory, os.W_OK) and not os.statvfs(memory).f_flag & os.ST_NOEXEC
    if runs_programs and shutil.disk_usage(memory).free > 4 << 30:
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", str(memory))


@pytest.fixture(autouse=True)
def own_state_folder(tmp_path_factory, monkeypatch):
    """Each test is a machine that has never seen a key or a message."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))


@pytest.fixture
def quick_scrypt(monkeypatch):
    for module in "sealing", "formats.encrypted_pkcs8":
        monkeypatch.setattr(f"merklink._keys.{module}.COST", Cost(16, 1, 1))


@pytest.fixture(scope="session")
def vectors():
    """The whole set or none, since a test that globs would pass on fewer files."""
    if "MERKLINK_VECTORS" not in os.environ:
        pytest.skip("MERKLINK_VECTORS does not name a folder of public test vectors")
    folder, names = Path(os.environ["MERKLINK_VECTORS"]), (TESTS / "vectors.txt").read_text()
    if missing := [name for name in names.split() if not (folder / name).is_file()]:
        pytest.fail(f"{folder} lacks {', '.join(missing)}", pytrace=False)
    return folder


@pytest.fixture
def key_path(tmp_path):
    """A quick key of 1,024 signatures, which changes trees every 32."""
    path = tmp_path / "alice.key"
    PrivateKey.generate(path, "5/2,5/2").close()
    return path


@pytest.fixture(scope="session")
def faults_library(tmp_path_factory):
    library = tmp_path_factory.mktemp("faults") / "faults.so"
    flags = ["-shared", "-fPIC", "-Wall", "-Wextra", "-Werror"]
    subprocess.run(["cc", *flags, TESTS / "keys/faults.c", "-o", library, "-ldl"], check=True)
    return library


@pytest.fixture
def run_under_faults(faults_library, tmp_path):
    """Runs a module like keys.under_faults, and returns the lines that it prints."""

    def run(module, mode, scenario):
        done = subprocess.run(
            [sys.executable, "-m", module, faults_library, mode, scenario],
            cwd=tmp_path,
            env={**os.environ, "LD_PRELOAD": str(faults_library), "PYTHONPATH": str(TESTS)},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr[-3000:]
        assert "internal error" not in done.stderr, done.stderr[-3000:]
        return done.stdout.splitlines()

    return run


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs the command line in this process, inside tmp_path."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        outcome = Outcome(_cli.run([str(each) for each in arguments]), *capsys.readouterr())
        assert outcome.status == status and "internal error" not in outcome.err, outcome.err
        if status:
            assert outcome.err.splitlines()[-1].startswith("merklink: ")
        return outcome

    return run
