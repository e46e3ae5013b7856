"""What can be checked of hw/hls without Vitis HLS: its Tcl, its pragmas and its own checks."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from merklink._engines.fabric.registers import Reg

ROOT = Path(__file__).parents[2]
HLS = ROOT / "hw/hls"


def run_tcl(folder, fault="", **settings):
    command = ["tclsh", Path(__file__).with_name("vitis_hls.tcl"), HLS / "build.tcl"]
    env = {"PATH": os.environ["PATH"], "STAND_IN_FAULT": fault}
    env |= {f"MERKLINK_{name}": value for name, value in settings.items()}
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


def steps_of(done):
    assert done.returncode == 0, done.stderr
    return re.findall(r"^(\w+)_design", done.stdout, re.MULTILINE)


def test_the_pragmas_give_the_offsets_of_the_map():
    pragma = r"s_axilite port = (\w+) bundle = control offset = (\w+)"
    ports = re.findall(pragma, (HLS / "merklink_engine.cpp").read_text())
    assert {"CONTROL": 0} | {port.upper(): int(at, 16) for port, at in ports} == Reg.__members__


def test_each_argument_has_the_room_that_vitis_needs():
    """A scalar takes one more word, for its handshake. An array is aligned to its size."""
    signature = re.search(
        r"void merklink_engine\((.*?)\)", (HLS / "merklink_engine.hpp").read_text(), re.DOTALL
    )
    arguments = re.findall(r"uint(\d+)_t \*?(\w+)(?:\[(\d+)\])?", signature[1])
    assert len(arguments) == signature[1].count(",") + 1
    free = 0x10
    for bits, name, length in arguments:
        at = Reg[name.upper()]
        size = 4 if name == "buffer" else int(bits) // 8 * int(length or 1)
        assert at >= free, name
        assert at % size == 0, name
        free = at + size + (0 if length else 4)


def test_each_declared_dependence_is_the_one_that_is_checked():
    source = (HLS / "ring.hpp").read_text()
    declared = re.findall(r"DEPENDENCE variable = (\w+) .* = RAW(?: distance = +(\w+))?", source)
    checked = re.findall(r"Dependence<\w+> (\w+)_use\((\w+)\)", source)
    assert len(declared) == source.count("HLS DEPENDENCE") > 0
    assert checked == [(array, distance or "INDEPENDENT") for array, distance in declared]


def test_the_manual_accounts_for_every_pragma_and_command(tmp_path):
    manual = (ROOT / "docs/evidence/fabric.md").read_text()
    sources = "".join(path.read_text() for path in HLS.glob("*pp"))
    script = run_tcl(tmp_path, STEPS="cosim export").stdout
    names = re.findall(r"#pragma HLS (\w+)", sources) + re.findall(r"(?m)^[a-z_]+", script)
    assert {"PIPELINE", "export_design"} <= set(names)
    assert [name for name in names if f"`{name}" not in manual] == []


@pytest.mark.parametrize("design", ["sha256", "shake256"])
def test_what_synthesis_sees_stands_alone(design, tmp_path):
    """It calls no library, and so uses no heap and no I/O."""
    flags = ["-std=c++14", "-D__SYNTHESIS__", "-O1", "-fno-stack-protector", "-fno-builtin"]
    flags += ["-DMERKLINK_SHAKE"] * (design == "shake256")
    subprocess.run(["c++", *flags, "-c", HLS / "merklink_engine.cpp"], cwd=tmp_path, check=True)
    assert subprocess.check_output(["nm", "-u", "merklink_engine.o"], cwd=tmp_path) == b""


def test_the_script_calls_every_step_in_order_with_its_settings(tmp_path):
    done = run_tcl(
        tmp_path,
        DESIGN="shake256",
        ROUNDS="3",
        STEPS="export cosim csim csynth",
        CLOCK_MHZ="125",
        BUILD_DIR="out/hls",
    )
    assert steps_of(done) == ["csim", "csynth", "cosim", "export"]
    assert re.search(r"type 12, W8: 0\.1[12]\d useful", done.stdout)  # 3 rounds of 24
    assert "create_clock -period 8.000\n" in done.stdout
    assert "-vendor merklink -library hls -ipname merklink_engine -version 1.0" in done.stdout
    assert (tmp_path / "out/hls/csim").exists()


@pytest.mark.long
@pytest.mark.parametrize(
    ("design", "rounds"),
    [
        (design, rounds)
        for design, all_rounds in [("sha256", 64), ("shake256", 24)]
        for rounds in range(1, all_rounds + 1)
        if all_rounds % rounds == 0
    ],
)
def test_the_test_bench_passes_with_every_number_of_rounds(tmp_path, design, rounds):
    assert steps_of(run_tcl(tmp_path, DESIGN=design, ROUNDS=str(rounds), STEPS="csim")) == ["csim"]


def test_asking_for_export_calls_csynth_first(tmp_path):
    done = run_tcl(tmp_path, STEPS="export")
    assert steps_of(done) == ["csynth", "export"]
    assert "-DMERKLINK" not in done.stdout
    assert (tmp_path / "build/hls/sha256").is_dir()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DESIGN", "md5"),
        ("STEPS", "csim synth"),
        ("CLOCK_MHZ", "fast"),
        ("CLOCK_MHZ", "0"),
        ("ROUNDS", "6"),
        ("MAX_II", "0"),
    ],
)
def test_a_bad_setting_is_one_line(tmp_path, name, value):
    done = run_tcl(tmp_path, **{name: value})
    assert (done.returncode, done.stdout) == (1, "")
    assert re.fullmatch(f"MERKLINK_{name} cannot be .*\n", done.stderr)


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("hashing 2", "Final II = 2.*MERKLINK_MAX_II=2"),
        ("hashing 10", "Final II = 10"),
        ("hashing none", "did not pipeline the loop hashing"),
        ("seed 0x100", "SEED has 32 bytes at 0x100, not 32 at 0x60"),
        ("buffer 0x50 count 0x2c", "COUNT .* at 0x2c.*; BUFFER .* at 0x50"),
        ("address_bits 64", "BUFFER has 8 bytes"),
        ("cycles none", "CYCLES is missing"),
    ],
)
def test_a_missed_ii_or_a_moved_register_leaves_no_ip(tmp_path, fault, said):
    assert steps_of(run_tcl(tmp_path, STEPS="export")) == ["csynth", "export"]
    done = run_tcl(tmp_path, fault, STEPS="export")
    assert done.returncode == 1
    assert re.fullmatch(f".*{said}.*\n", done.stderr)
    assert not list(tmp_path.rglob("component.xml"))


@pytest.mark.parametrize(("fault", "most"), [("hashing 2", "2"), ("writing 3", "")])
def test_an_accepted_ii_or_a_slow_burst_stops_nothing(tmp_path, fault, most):
    assert steps_of(run_tcl(tmp_path, fault, STEPS="export", MAX_II=most)) == ["csynth", "export"]


ONE_LEAF = """
#include "merklink_engine.cpp"
int main() {
    uint64_t buffer[4], trips;
    uint32_t key[8] = {}, out;
    merklink_engine(KIND_LEAVES, 1, 5, 0, 1, buffer, key, key, &out, &out, &out, &trips);
}
"""


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("slot == SLOTS - 1", "slot == SLOTS - 2", "distance 139, but 140 is declared"),
        ("job.leaves && !pass.keys", "false", "but 0 is declared"),
    ],
    ids=["short lap", "results among the inputs"],
)
def test_a_schedule_that_breaks_a_pragma_is_stopped(tmp_path, right, wrong, said):
    copy = shutil.copytree(HLS, tmp_path / "hls")
    source = (copy / "ring.hpp").read_text()
    assert source.count(right) == 1
    (copy / "ring.hpp").write_text(source.replace(right, wrong))
    (copy / "main.cpp").write_text(ONE_LEAF)
    subprocess.run(["c++", "main.cpp"], cwd=copy, check=True)
    done = subprocess.run(["./a.out"], cwd=copy, capture_output=True, text=True)
    assert done.returncode != 0
    assert said in done.stderr
