from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def files(cli, quick_scrypt, monkeypatch):
    """Nobody is at a terminal, even if the tests run in one."""
    monkeypatch.setattr("merklink._cli.passphrases._has_terminal", lambda: False)
    for name, text in {"note": "hello", "secret": "correct horse\n", "other": "battery\n"}.items():
        Path(name).write_text(text)
