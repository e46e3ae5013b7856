"""C includes run one way: down the layers, and in no circle of files or of folders."""

import re
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from os.path import normpath
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# For each part, the folders whose headers it may include, besides its own.
DEVICE = ("device/include", "device/src")
CORE = (*DEVICE, "host/core/include", "host/core/src")
MAY_INCLUDE = {
    "device/include": (),
    "device/src": ("device/include",),
    "device/prover": DEVICE,
    "device/broken": DEVICE,  # and nothing may include it
    "device/link": (*DEVICE, "esp32_bridge/core"),
    "device/update": DEVICE,
    "firmware": ("device/include", "device/link"),  # it holds the link's state, so needs its size
    "device/example": ("device/include",),
    "host/core/include": ("device/include",),
    "host/core/src": CORE,
    "host/core/example": ("device/include", "host/core/include"),
    "host/bench": CORE,
    "host/prover": (*DEVICE, "device/prover"),
    "hw/driver": ("device/include", "host/core/include"),
    "esp32_bridge/core": (),
}


def part_of(file):
    return next((part for part in MAY_INCLUDE if file.is_relative_to(part)), None)


def read_sources():
    found = (path for top in ("device", "host", *MAY_INCLUDE) for path in (ROOT / top).rglob("*"))
    wanted = {path for path in found if path.suffix in (".c", ".h", ".def")}
    return {path.relative_to(ROOT): path.read_text() for path in wanted}


def includes(sources):
    for file, text in sources.items():
        for name in re.findall(r'^\s*#\s*include\s*["<](.+)[">]', text, re.MULTILINE):
            places = [file.parent, *MAY_INCLUDE.get(part_of(file), ()), *MAY_INCLUDE]
            paths = (Path(normpath(Path(place, name))) for place in places)
            if header := next((path for path in paths if path in sources), None):
                yield file, header


def faults(sources):
    yield from (f"{file} is in no layer" for file in sources if not part_of(file))
    files, folders = defaultdict(set), defaultdict(set)
    for file, header in includes(sources):
        if part_of(header) not in (part_of(file), *MAY_INCLUDE.get(part_of(file), ())):
            yield f"{file} may not include {header}"
        files[file].add(header)
        folders[file.parent] |= {header.parent} - {file.parent}
    for kind, graph in [("files", files), ("folders", folders)]:
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            yield f"a circle of {kind}: {', '.join(map(str, error.args[1]))}"


@pytest.fixture(scope="module")
def sources():
    return read_sources()


def test_includes_run_one_way(sources):
    assert list(faults(sources)) == []


@pytest.mark.parametrize(
    ("file", "header", "fault"),
    [
        ("device/src/hash/hash.c", '"cpu/backend.h"', "may not include"),
        ("device/src/wipe.c", '"../../host/core/src/tree.h"', "may not include"),
        ("device/include/merklink/stream.h", "<merklink/engine.h>", "may not include"),
        ("esp32_bridge/core/frame.c", "<merklink/base.h>", "may not include"),
        ("device/src/any_stream.c", '"../broken/broken_stream.h"', "may not include"),
        ("device/src/hss/lmots.h", '"hss/lms.h"', "a circle of files"),
        ("host/core/src/cpu/jobs.c", '"slh_dsa/work.h"', "a circle of folders"),
        ("device/boot/new.c", "<stdint.h>", "in no layer"),
    ],
)
def test_a_planted_include_is_found(sources, file, header, fault):
    planted = {**sources, Path(file): f"{sources.get(Path(file), '')}\n#include {header}\n"}
    assert any(fault in each for each in faults(planted))
