"""Which names a command would look up in the folder where it starts.

At `update init` they tell whether the self-test needs the owner's folder. If it does not, it
starts among the update's files, and none of those may have such a name.
"""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from importlib.machinery import PathFinder, all_suffixes
from itertools import pairwise
from pathlib import Path

from merklink._storage.files import read_at_most

_INTERPRETER = re.compile(r"(a|ba|da|k|z)?sh|(python|pypy|perl|ruby|lua|php|tclsh)[\d.]*|node")
_PYTHON = re.compile(r"(python|pypy)[\d.]*")
_SHELL = re.compile(r"(a|ba|da|k|z)?sh")
# A file that is sourced may use the argument in the script's place.
_SHELL_ARGUMENT = re.compile(
    r"\$\{?[1-9@*!]|\bgetopts\b|\bfor\s+\w+[\s;]+do\b|(^|[\s;&])(\.|source)\s"
)
_PYTHON_ARGUMENT = re.compile(r"\b(argv|argparse|optparse|fileinput|click|typer|fire|docopt)\b")
_SOURCING = (".", "source")
_READ_UNASKED = {
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "pytest": ("conftest.py", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini"),
    "npm": ("package.json",),
}
_TOKEN = re.compile(r"""[^\s;&|()<>'"`,\[\]]+""")
_MAX_SCRIPT_BYTES = 1 << 16


def script_of(command: Sequence[str]) -> str | None:
    """The check.sh of `sh check.sh`."""
    program, first = (*command, "-")[:2]
    return first if _INTERPRETER.fullmatch(Path(program).name) and first[:1] != "-" else None


def names_in(command: Sequence[str]) -> set[str]:
    """Its arguments, the values in those, and the code that it loads."""
    values = [word.partition("=")[2] for word in command]
    attached = [word[2:] for word in command if re.match(r"-\w.", word)]
    return _relative([*command, *values, *attached, *_code_loaded(_tokens(" ".join(command)))])


def names_in_scripts(command: Sequence[str]) -> set[str]:
    """The code that its scripts load in their turn."""
    return _relative([name for script in _scripts(command) for name in _code_loaded(script)])


def words_in_scripts(command: Sequence[str]) -> set[str]:
    """Any of these may be a file's name, or not."""
    return _relative([token for script in _scripts(command) for token in script])


def ignores_its_argument(command: Sequence[str]) -> bool:
    """Whether it runs a shell or Python script with none of the usual ways to reach one."""
    interpreted = script_of([word for word in command if not word.startswith("-")])
    script = interpreted or command[0]
    if not (text := _text_of(script)):
        return False
    # A script that is run by itself names its interpreter in its first line.
    runner = command[0] if interpreted else text.partition("\n")[0]
    code = _without_comments(text)
    for name in (Path(token).name for token in _tokens(runner)):
        if _SHELL.fullmatch(name):
            return not _SHELL_ARGUMENT.search(code)
        if _PYTHON.fullmatch(name):
            return not (_PYTHON_ARGUMENT.search(code) or _imports_a_neighbour(script, code))
    return False


def finds_its_own_tests(command: Sequence[str]) -> bool:
    """Whether it may run any test_*.py of its folder."""
    return any(Path(token).name in ("pytest", "unittest") for token in _tokens(" ".join(command)))


def hides_a_module(command: Sequence[str], name: str) -> bool:
    """`python -m` and `python -c` look in their folder first, even for the standard library."""
    module = name.partition(".")[0]
    if not module or not name.endswith(tuple(all_suffixes())):
        return False
    if module.startswith("test") and finds_its_own_tests(command):
        return True
    texts = _tokens(" ".join(command)), *_scripts(command)
    if not any(map(_imports_from_its_folder, texts)):
        return False
    installed = [path for path in sys.path if os.path.realpath(path) != os.path.realpath(".")]
    return module in sys.stdlib_module_names or bool(PathFinder.find_spec(module, installed))


def _imports_a_neighbour(script: str, code: str) -> bool:
    modules = re.findall(r"\b(?:import|from)\s+(\w+)", code)
    files = (name for module in modules for name in _files_of_module(module))
    return any(Path(script).with_name(name).exists() for name in files)


def _imports_from_its_folder(tokens: list[str]) -> bool:
    runs_python = any(_PYTHON.fullmatch(Path(token).name) for token in tokens)
    return runs_python and any(re.match(r"-$|-[A-Za-z]*[cm]", token) for token in tokens)


def _code_loaded(tokens: list[str]) -> Iterator[str]:
    for token in tokens:
        yield from _READ_UNASKED.get(Path(token).name, ())
        if token.startswith("./") and os.access(token, os.X_OK) and Path(token).is_file():
            yield token
    for before, token in pairwise(token for token in tokens if not token.startswith("-")):
        if before in _SOURCING or _INTERPRETER.fullmatch(Path(before).name):
            yield token
        if _PYTHON.fullmatch(Path(before).name):
            yield from _files_of_module(token)
    if "unittest" in tokens:  # its arguments name modules
        yield from (name for token in tokens for name in _files_of_module(token))
    for before, token in pairwise(tokens):
        if before == "-m":
            yield from _files_of_module(token)
        elif token.startswith("-m"):
            yield from _files_of_module(token[2:])
        elif before in ("import", "from") and Path(f"{token}.py").is_file():
            yield f"{token}.py"


def _files_of_module(module: str) -> list[str]:
    top = module.partition(".")[0]
    return [top + suffix for suffix in ("", *all_suffixes())] if top.isidentifier() else []


def _scripts(command: Sequence[str]) -> Iterator[list[str]]:
    return (_tokens(_without_comments(text)) for text in map(_text_of, command) if text)


def _text_of(path: str) -> str:
    """Nothing, unless it is a text file."""
    if not (os.access(path, os.R_OK) and Path(path).is_file()):
        return ""
    text = read_at_most(path, _MAX_SCRIPT_BYTES)
    return "" if b"\0" in text else text.decode(errors="replace")


def _without_comments(text: str) -> str:
    return re.sub(r"(?m)^\s*#.*", "", text)


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(text)


def _relative(paths: list[str]) -> set[str]:
    return {os.path.normpath(path) for path in paths if not Path(path).is_absolute()} - {"."}
