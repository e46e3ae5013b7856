"""The engine's AXI ports against an independent bus model. scenarios.py has the checks."""

import shutil

import pytest

from bus import model
from bus.faults import FAULTS

QUICK = (
    "good_jobs",
    "slow_answers",
    "memory_errors",
    "bad_jobs",
    "seed_stays_inside",
    "aborts",
)
ALL = (*QUICK, "aborts_at_any_time")


@pytest.fixture(scope="session")
def runtime(tmp_path_factory):
    return model.build_runtime(tmp_path_factory.mktemp("runtime"))


@pytest.mark.parametrize(
    ("design", "scenarios", "seeds"),
    [
        pytest.param("sha256", QUICK, [1], marks=pytest.mark.long),
        pytest.param("sha256", ALL, [2, 3], marks=pytest.mark.long),
        pytest.param("shake256", ALL, [6, 7], marks=pytest.mark.long),
    ],
)
def test_the_ports_keep_the_rules(tmp_path, runtime, design, scenarios, seeds):
    program = model.build(tmp_path, runtime, design)
    for seed in seeds:
        for scenario in scenarios:
            passed, log = model.run(program, design, scenario, seed)
            assert passed, log


@pytest.mark.long
@pytest.mark.parametrize("name", FAULTS)
def test_a_planted_fault_is_found(tmp_path, runtime, name):
    module, right, wrong, scenario, complaint = FAULTS[name]
    rtl = shutil.copytree(model.RTL, tmp_path / "rtl")
    source = rtl / f"{module}.sv"
    assert right in source.read_text()
    source.write_text(source.read_text().replace(right, wrong))
    passed, log = model.run(model.build(tmp_path, runtime, "sha256", rtl), "sha256", scenario, 1)
    assert not passed
    assert any(complaint in line for line in log.splitlines() if "Error" in line), log
