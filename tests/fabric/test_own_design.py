"""What docs/guides/own-design.md offers beside the C driver: the list of files, and a waveform."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from merklink._engines.fabric.registers import Control, Reg

HW = Path(__file__).parents[2] / "hw"


def test_the_list_names_each_file_of_the_rtl_once():
    listed = (HW / "rtl/engine.f").read_text().splitlines()
    assert sorted(listed) == sorted(path.name for path in HW.glob("rtl/*.sv"))


def test_verilator_takes_the_list_from_any_folder(tmp_path):
    subprocess.run(
        ["verilator", "--lint-only", "-F", HW / "rtl/engine.f"], cwd=tmp_path, check=True
    )


def waveform(*arguments):
    command = [sys.executable, HW / "sim/waveform.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def changes(vcd, name):
    """The times and values of the first signal of this name."""
    code = re.search(rf"\$var \w+ +\d+ (\S+) {name} ", vcd)[1]
    found = []
    for line in vcd.partition("$enddefinitions")[2].splitlines():
        if line.startswith("#"):
            now = int(line[1:])
        elif line.endswith(code) and (
            bits := re.fullmatch(r"([01])|b([01]+) ", line[: -len(code)])
        ):
            found.append((now, int(bits[1] or bits[2], 2)))
    return found


@pytest.mark.long
@pytest.mark.parametrize("design", ["sha256", "shake256"])
@pytest.mark.parametrize("job", ["leaves", "chains"])
def test_a_waveform_shows_a_whole_job(tmp_path, design, job):
    done = waveform("--design", design, "--job", job, tmp_path / "job.vcd")
    assert done.returncode == 0, done.stderr
    clocks = int(re.search(r"([\d,]+) clocks", done.stdout)[1].replace(",", ""))
    vcd = (tmp_path / "job.vcd").read_text()
    assert re.search(r"\$timescale\s+1ns", vcd)
    _, (began, _), (ended, _) = changes(vcd, "busy")
    assert ended - began == 10 * clocks
    assert Reg.SEED in dict(changes(vcd, "s_axi_awaddr")).values()
    assert Control.START in dict(changes(vcd, "s_axi_wdata")).values()


def test_a_waveform_replaces_no_other_kind_of_file(tmp_path):
    (tmp_path / "alice.key").write_text("mine")
    assert "must end in .vcd" in waveform(tmp_path / "alice.key").stderr
    assert (tmp_path / "alice.key").read_text() == "mine"
