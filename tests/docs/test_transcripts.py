"""Each page's commands print what the page shows."""

import pytest

from docs.pages import DOCS, PAGES, README, blocks, name
from docs.transcripts import Reader

WITH_COMMANDS = [page for page in (README, *PAGES) if blocks(page, "console")]


@pytest.mark.parametrize("page", WITH_COMMANDS, ids=name)
def test_a_page_shows_what_its_commands_print(page, tmp_path):
    Reader(tmp_path).follow(page)


def test_every_guide_has_commands_that_run():
    assert set((DOCS / "guides").glob("*.md")) - set(WITH_COMMANDS) == set()


def follow(text, folder):
    (folder / "page.md").write_text(text)
    Reader(folder).follow(folder / "page.md")


@pytest.mark.parametrize(
    "block",
    [
        "$ echo one\ntwo",
        "$ echo one; echo two\none",
        "$ echo 32 left\n31 left",
        "$ false",
        "$ false\n$ echo $?\n2",
        "$ echo early\nlate\n^C",
    ],
)
def test_a_page_that_is_wrong_fails(block, tmp_path):
    with pytest.raises(AssertionError):
        follow(f"```console\n{block}\n```\n", tmp_path)


def test_a_name_that_one_terminal_prints_reaches_another(tmp_path):
    page = """
```console title="Terminal 1"
$ echo 0123abcd in 3 ms > 0123abcd; tail -f 0123abcd
ffffffff in 1.5 s
```
```console title="Terminal 2"
$ test -f ffffffff
```
```console title="Terminal 1"
^C
```
"""
    follow(page, tmp_path)
