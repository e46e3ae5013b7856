"""Types a page's `console` blocks into real shells, and compares what they print with the page.

docs/contributing.md gives the rules for writing such a block.
"""

import os
import re
import select
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from docs.pages import ROOT, blocks

PATIENCE_SECONDS = 120
HOME = "/home/you"
_ENDED = re.compile(r"\0(\d+)\n")

# A later command may repeat one of these, and is then given the value of this run.
_NAMES = {
    r"/dev/pts/\d+": r"/dev/pts/\d+",
    r"\b(?=\d*[a-f])[0-9a-f]{8,}\b": "[0-9a-f]{8,}",
}
_TIME = r"\d[\d,.]* (?:ns|us|ms|s|min|h)\b"
_DATE = r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?"
_FIGURES = {_TIME: _TIME, _DATE: _DATE, r"\d+\.\d+": r"[\d.e-]+", r"\.\.\.": r"[^\n]*", " +": " +"}
_VARYING = _NAMES | _FIGURES
_PIECES = re.compile("(" + "|".join(_VARYING) + ")")


def pattern(lines):
    """Return a regular expression for these lines, and the names that its groups stand for."""
    expression, names = "", []
    for line in lines:
        if line.strip() == "...":
            expression += r"(?:.*\n)*?"
            continue
        for place, piece in enumerate(_PIECES.split(line)):
            if place % 2 == 0:
                expression += re.escape(piece)
                continue
            kind = next(each for each in _VARYING if re.fullmatch(each, piece))
            expression += f"({_VARYING[kind]})" if kind in _NAMES else _VARYING[kind]
            names += [piece] * (kind in _NAMES)
        expression += r" *\n"
    return re.compile(expression), names


class Terminal:
    def __init__(self, folder):
        self._folder, self._unread = folder, b""
        settings = {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "XDG_STATE_HOME": f"{folder}/.local/state",
            "XDG_DATA_HOME": f"{folder}/.local/share",
            "MERKLINK": str(ROOT),
            "PYTHONUNBUFFERED": "1",
            "LC_ALL": "C.UTF-8",
        }
        self._shell = subprocess.Popen(
            ["bash"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            cwd=folder,
            env=os.environ | settings,
            start_new_session=True,
            # A test that runs in the background ignores Ctrl-C, and the shell would inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self._shell.stdin.write(b"trap : INT\n")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.killpg(self._shell.pid, signal.SIGKILL)
        self._shell.communicate()

    def type(self, command):
        ending = r"""last=$?; printf '\0%d\n' $last; (exit $last)"""
        self._shell.stdin.write(f"{{ {command}\n}} </dev/null; {ending}\n".encode())

    def interrupt(self):
        os.killpg(self._shell.pid, signal.SIGINT)

    def read_until(self, wanted):
        """Return the match, with all that came before it. Stop early if the command ends."""
        while True:
            text = self._unread.decode(errors="replace").replace(str(self._folder), HOME)
            if found := wanted.search(text):
                self._unread = text[found.end() :].encode()
                return found
            assert not _ENDED.search(text), f"it ended too soon, with:\n{text}"
            ready, _, _ = select.select([self._shell.stdout], [], [], PATIENCE_SECONDS)
            more = self._shell.stdout.read(65536) if ready else b""
            assert more, f"it stopped at:\n{text}"
            self._unread += more


def steps(text):
    """Split a block into what is typed, or None at its start, and the lines that follow."""
    found = [(None, [])]
    for line in text.replace("\\\n", "").splitlines():
        if line.startswith("$ ") or line == "^C":
            found.append((line, []))
        else:
            found[-1][1].append(line.rstrip())
    return found if found[0][1] else found[1:]


class Reader:
    """Follows one page from top to bottom, in one folder."""

    def __init__(self, folder):
        self._folder = folder
        self._values = {HOME: str(folder)}

    def follow(self, page):
        script = []
        for block in blocks(page):
            if block.language == "console":
                script += [(block.title, *step) for step in steps(block.text)]
            elif block.title:
                script.append((None, block.title, block.text))
        with ExitStack() as stack:
            titles = {title for title, _, _ in script} - {None}
            terminals = {title: stack.enter_context(Terminal(self._folder)) for title in titles}
            for place, (title, typed, shown) in enumerate(script):
                if title is None:
                    (self._folder / typed).write_text(self._filled_in(shown))
                    continue
                later = (each for where, each, _ in script[place + 1 :] if where == title)
                self._step(terminals[title], typed, shown, next(later, "$ "))

    def _step(self, terminal, typed, shown, typed_next):
        if typed == "^C":
            terminal.interrupt()
        elif typed:
            terminal.type(self._filled_in(typed.removeprefix("$ ")))
        expected, names = pattern(shown)
        if typed_next in (None, "^C"):  # the command goes on running
            found = terminal.read_until(re.compile(r"\A" + expected.pattern))
        else:
            ended = terminal.read_until(_ENDED)
            printed = ended.string[: ended.start()]
            printed += "\n" * (printed[-1:] not in "\n")
            found = expected.fullmatch(printed)
            assert found, f"{typed or 'the command that was running'} printed:\n{printed}"
            explained = typed == "^C" or typed_next == "$ echo $?"
            assert ended[1] == "0" or explained, f"{typed} exited {ended[1]}, which the page hides"
        self._values |= zip(names, found.groups(), strict=True)

    def _filled_in(self, text):
        known = "|".join(map(re.escape, self._values))
        return re.sub(rf"(?:{known})\b", lambda name: self._values[name[0]], text)
