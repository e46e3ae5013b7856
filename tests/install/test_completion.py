"""Tab, pressed in real shells that were set up as docs/reference/builds.md says."""

import os
import re
import shutil
import sys
from pathlib import Path

import click
import pexpect
import pytest
from click.shell_completion import ShellComplete

from merklink import _cli

DOCS = Path(__file__).parents[2] / "docs/reference/builds.md"
SHELLS = {
    "bash": "bash --norc",
    "zsh": "zsh -f",
    "fish": "fish --no-config",
}
COMPLETIONS = {
    "merklink ver": "merklink verify",
    "merklink keygen --ha": "merklink keygen --hash",
    "merklink keygen --engine rt": "merklink keygen --engine rtl-sim",
    "merklink sign ali": "merklink sign alice.key",
    "merklink sign alice.key two": "merklink sign alice.key two words.txt",
    "merklink send --port /dev/nul": "merklink send --port /dev/null",
}
# Ctrl-A and Ctrl-E wrap the completed line in an `echo`, which runs instead.
SHOW_LINE = "\x01echo 'line:' \x05 ':end'\r"


@pytest.mark.parametrize(
    "shell", ["bash", *(pytest.param(name, marks=pytest.mark.long) for name in ("zsh", "fish"))]
)
def test_tab_completes(shell, tmp_path):
    assert shutil.which(shell), f"run: tools/provide {shell}"
    (tmp_path / "alice.key").touch()
    (tmp_path / "two words.txt").touch()
    set_up = re.search(rf"^(.*{shell}_source.*?) +#", DOCS.read_text(), re.MULTILINE)[1]
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    environment = {"PATH": path, "HOME": str(tmp_path), "TERM": "dumb", "LANG": "C.UTF-8"}
    with pexpect.spawn(SHELLS[shell], cwd=tmp_path, env=environment, encoding="utf-8") as terminal:
        if shell == "zsh":
            terminal.sendline("bindkey -e; autoload -U compinit; compinit -u")
        terminal.sendline(set_up)
        for typed, completed in COMPLETIONS.items():
            terminal.send(f"{typed}\t{SHOW_LINE}")
            terminal.expect(r"line: (merklink.*?) :end")
            assert terminal.match[1] == completed


def test_a_group_of_commands_completes_and_runs(cli, monkeypatch):
    @click.command()
    @click.option("--slot", type=click.Choice(["left", "right"]))
    def create(slot):
        click.echo(slot)

    monkeypatch.setattr("merklink._cli.demo.command", click.Group("demo", [create]))
    complete = ShellComplete(_cli.merklink, {}, "merklink", "").get_completions
    assert [item.value for item in complete(["demo"], "cr")] == ["create"]
    assert [item.value for item in complete(["demo", "create", "--slot"], "r")] == ["right"]
    assert cli("demo", "create", "--slot", "left").out == "left\n"
