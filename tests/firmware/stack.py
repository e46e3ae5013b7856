"""The deepest stack that a program can reach, from what GCC reports of each function.

A call through a pointer counts as a call of every function of that shape whose address is taken.
Such guesses can form circles, so a chain passes through a function once at most. A circle of direct
calls, or a frame of no fixed size, is an error.
"""

import re
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

_INDIRECT = "__indirect_call"


class Calls:
    """`linked` gives the functions that were kept of each .ci file, which has dumps beside it."""

    def __init__(self, linked):
        self._frames, self._callees = {}, defaultdict(set)
        shapes, called_shapes, taken = {}, {}, set()
        for report, names in linked.items():
            titles = self._read_graph(report.read_text(), names)
            for name in _taken(_dump(report, "cgraph")):
                taken.add(titles.get(name, name))
            for name, shape, called in _shapes(_dump(report, "optimized")):
                if name in titles:
                    shapes[titles[name]], called_shapes[titles[name]] = shape, called
        TopologicalSorter(self._callees).prepare()
        for caller, callees in self._callees.items():
            if _INDIRECT in callees:
                if not called_shapes[caller]:
                    raise ValueError(f"cannot tell what {caller} calls through a pointer")
                callees.remove(_INDIRECT)
                callees |= {each for each in taken if shapes.get(each) in called_shapes[caller]}

    def deepest(self, title, above=()):
        """The chain of (function, bytes) from this one down that needs the most stack."""
        if title not in self._frames:
            raise ValueError(f"GCC reported no frame for {title}")
        above = (*above, title)
        callees = sorted(self._callees[title] - set(above))
        below = max((self.deepest(each, above) for each in callees), key=depth, default=[])
        return [(_name(title), self._frames[title]), *below]

    def callees(self, title):
        return self._callees[title]

    def _read_graph(self, graph, linked):
        """Return the title of each function that is defined here. A static one's has its file."""
        titles = {}
        nodes = r'node: { title: "([^"]+)" label: "[^"]*\\n(\d+) bytes \(([^)]+)\)'
        for title, size, kind in re.findall(nodes, graph):
            if _name(title) in linked:
                if kind != "static":
                    raise ValueError(f"the frame of {title} has no fixed size")
                titles[_name(title)], self._frames[title] = title, int(size)
        for caller, callee in re.findall(r'sourcename: "([^"]+)" targetname: "([^"]+)"', graph):
            if caller in titles.values():
                self._callees[caller].add(callee)
        return titles


def linked_functions(built, program):
    """Read the linker's map of a build by CMake. A file may give constants, and no function."""
    kept = (built / f"{program}.map").read_text().partition("Linker script and memory map")[2]
    linked = defaultdict(set)
    for section, file in re.findall(r"^ (\.\S+)\s+0x\w+\s+0x\w+ (\S+\.o(?:bj)?\)?)$", kept, re.M):
        if file.endswith(".ltrans0.ltrans.o"):  # all that was optimised at link time
            path = built / f"{program}.elf.ltrans0.ltrans.o"
        elif file.endswith(".o)"):  # from libgcc, which has no report
            continue
        elif member := re.fullmatch(r"(.*)/lib(\w+)\.a\((.*)\)", file):
            (path,) = (built / member[1] / f"CMakeFiles/{member[2]}.dir").rglob(member[3])
        else:
            path = built / file
        linked[path.with_suffix(".ci")].add(
            re.sub(r"^\.text\.(startup\.|unlikely\.)?", "", section)
        )
    return linked


def depth(chain):
    return sum(size for _, size in chain)


def _name(title):
    return title.rpartition(":")[2]


def _dump(report: Path, kind):
    """A file without functions has no optimized dump."""
    return "".join(each.read_text() for each in report.parent.glob(f"{report.stem}.*.{kind}"))


def _taken(cgraph):
    return re.findall(r"^(\S+)/\d+ .*\n(?:  .*\n)*?  Address is taken", cgraph, re.MULTILINE)


def _shapes(optimized):
    """Yield each function's name, its shape, and the shapes of the function pointers in it."""
    pointer = r"\(\*<\w+>\) \(([^()]*)\)"
    for text in optimized.split(";; Function ")[1:]:
        name = re.match(r"\S+ \(([^,]+),", text)[1]
        heading = text.partition("\n{\n")[0].splitlines()[-1]
        parameters = re.search(r"\(([^()]*)\)$", re.sub(pointer, "*", heading))[1]
        yield name, _shape(parameters), set(map(_shape, re.findall(pointer, text)))


def _shape(parameters):
    """Only what compatible types must share, however they are spelled."""
    return tuple(
        "void *" if re.search(r"\bvoid \*", each) else "pointer" if "*" in each else "value"
        for each in parameters.split(", ")
        if each not in ("", "void")
    )
