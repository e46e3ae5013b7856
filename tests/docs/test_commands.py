"""The manual and the command line agree, even where a command needs hardware to run."""

import re
import shlex
import subprocess

import click
import pytest

from docs.pages import DOCS, PAGES, README, ROOT, blocks, name
from docs.transcripts import pattern
from merklink import _cli


def test_the_demo_prints_what_the_readme_shows():
    (shown,) = blocks(README, "text")
    # -o: this very installation is under test, so it is not to be made again meanwhile.
    printed = subprocess.check_output(
        ["make", "-o", ".venv/installed", "demo"], cwd=ROOT, text=True
    )
    expected, _ = pattern(shown.text.splitlines())
    assert expected.search(printed), printed


def test_the_reference_has_every_command():
    reference = (DOCS / "reference/command-line.md").read_text()
    commands = _cli.merklink.list_commands(None)
    assert [each for each in commands if not re.search(rf"`{each}\b", reference)] == []


def unknown_words(words):
    command = _cli.merklink
    while isinstance(command, click.Group) and words and not words[0].startswith("-"):
        context = click.Context(command, resilient_parsing=True)
        if not (command := command.resolve_command(context, words)[1]):
            return words
        words = words[1:]
    known = {"--help", *(each for p in command.params for each in (*p.opts, *p.secondary_opts))}
    return [word for word in words if word.startswith("--") and word.split("=")[0] not in known]


@pytest.mark.parametrize(
    "page", [page for page in (README, *PAGES) if blocks(page, "sh")], ids=name
)
def test_commands_that_are_not_run_have_only_options_that_exist(page):
    text = "".join(block.text for block in blocks(page, "sh")).replace("\\\n", "")
    for call in re.findall(r"(?:^|&& |sudo )merklink ([^&|;\n]*)", text, re.MULTILINE):
        assert unknown_words(shlex.split(call, comments=True)) == [], call
