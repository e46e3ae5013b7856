import json

import pytest

from firmware.builds import build
from merklink import _cli


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """For the Cortex-M3."""
    return build(tmp_path_factory.mktemp("firmware"))


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in this process, which saves starting Python for each."""
    monkeypatch.chdir(tmp_path)

    def in_process(*arguments):
        _cli.run([*map(str, arguments), "--json"])
        return json.loads(capsys.readouterr().out)

    return in_process
