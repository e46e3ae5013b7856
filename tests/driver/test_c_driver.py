"""hw/driver on the models of the engine, under ASan and UBSan. scenarios.c has the checks."""

import re
import subprocess
from pathlib import Path

import pytest

from merklink._core.native import library_path
from merklink._engines.fabric import hls_model, verilate

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
DRIVER = ROOT / "hw/driver/merklink_fabric.c"
FLAGS = [
    "-std=c11",
    f"-I{DRIVER.parent}",
    f"-I{ROOT}/host/core/include",
    f"-I{ROOT}/device/include",
]
SANITIZE = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]

MODELS = {"rtl": verilate.model_library, "hls": hls_model.model_library}
EVERYWHERE = ["every_set", "small_buffer", "signature", "bad_jobs", "bad_ports"]
# The HLS model has no clock, and sees no bus.
SCENARIOS = {"rtl": [*EVERYWHERE, "hangs", "wrong_address"], "hls": EVERYWHERE}


def compile_object(source, folder):
    subprocess.run(["cc", *FLAGS, *SANITIZE, "-c", source], cwd=folder, check=True)
    return folder / f"{source.stem}.o"


@pytest.fixture(scope="module")
def objects(tmp_path_factory):
    folder = tmp_path_factory.mktemp("objects")
    return [compile_object(each, folder) for each in (DRIVER, *sorted(HERE.glob("*.c")))]


def run(folder, objects, source, design, scenarios):
    """Return what the scenarios that failed have said."""
    libraries = [MODELS[source](design), library_path("merklink")]
    link = [*libraries, f"-Wl,-rpath,{libraries[1].parent}", "-o", folder / "scenarios"]
    subprocess.run(["cc", *SANITIZE, *objects, *link], check=True)
    runs = (
        subprocess.run([folder / "scenarios", design, each], capture_output=True, text=True)
        for each in scenarios
    )
    return {done.args[-1]: done.stderr for done in runs if done.returncode != 0}


@pytest.mark.parametrize("design", ["sha256", "shake256"])
@pytest.mark.parametrize("source", MODELS)
def test_it_agrees_with_the_cpu_and_reports_each_failure(tmp_path, objects, source, design):
    assert run(tmp_path, objects, source, design, SCENARIOS[source]) == {}


@pytest.mark.parametrize(
    ("statement", "scenario"),
    [
        ("flush(fabric, part);\n    put(", "every_set"),
        ("flush(fabric, part);\n    put(", "small_buffer"),
        ("invalidate(fabric, part);", "every_set"),
        ("flush(fabric, part);\n    }", "every_set"),
        ("put_bytes(fabric, MKL_REG_SEED, MKL_MAX_N, NULL, 0);", "every_set"),
    ],
    ids=["flush of inputs", "flush before leaves", "invalidate", "flush of the wipe", "seed"],
)
def test_a_step_that_is_left_out_is_noticed(tmp_path, objects, statement, scenario):
    source = DRIVER.read_text()
    assert source.count(statement) == 1
    (tmp_path / "faulty.c").write_text(source.replace(statement, f"if (0) {statement}"))
    faulty = [compile_object(tmp_path / "faulty.c", tmp_path), *objects[1:]]
    assert "scenarios.c:" in run(tmp_path, faulty, "hls", "sha256", [scenario])[scenario]


def test_the_manuals_port_links_for_a_bare_cortex_a9_with_no_c_library(tmp_path):
    page = (ROOT / "docs/guides/own-design.md").read_text()
    (example,) = re.findall(r"^```c\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    (tmp_path / "port.c").write_text(example)
    bare = ["-mcpu=cortex-a9", "-ffreestanding", "-nostdlib", "-Os", "-Wl,--entry=open_my_engine"]
    command = ["arm-none-eabi-gcc", *FLAGS, *bare, "-Wall", "-Wextra", "-Werror", "port.c", DRIVER]
    subprocess.run([*command, "-lgcc", "-Wl,--fatal-warnings"], cwd=tmp_path, check=True)
