"""The budgets, and the calculation of the stack that they rest on."""

import subprocess
from graphlib import CycleError
from pathlib import Path

import pytest

from device_update.rig import stored
from firmware.bench import checked
from firmware.boot_cost import stopwatch, time_a_start
from firmware.budgets import BUDGETS, TITLES, faults, size_of
from firmware.builds import REPORTS
from firmware.stack import Calls, depth
from m3.machine import FLAGS
from merklink.update._envelope import Envelope


@pytest.mark.long
def test_the_programs_are_within_their_budgets_and_one_byte_more_is_not(built):
    sizes = {program: size_of(built, program) for program in TITLES}
    assert list(faults(built, sizes)) == []
    too_tight = {each: (sizes[each].flash - 1, sizes[each].ram - 1) for each in BUDGETS}
    assert len(list(faults(built, sizes, too_tight))) == 4


@pytest.mark.long
def test_the_boot_loader_uses_the_stack_that_was_calculated(built, run):
    checked("keygen", "vendor", "--params", "5/8,5/8", run=run)
    create = "update", "create", "--key", "vendor.key", "--sequence", 0, "-o", "keys.suit"
    checked(*create, "--next-trust", "vendor.pub", "vendor.pub", run=run)
    handover = stored(Envelope.from_bytes(Path("keys.suit").read_bytes()).signed)  # the deepest
    _, used = time_a_start(built, stopwatch(built), "vendor", handover=handover)
    calculated = depth(size_of(built, "boot").chain)
    assert 0.95 * calculated < used <= calculated


def calls_in(folder, source, names):
    (folder / "p.c").write_text(source)
    command = ["arm-none-eabi-gcc", *FLAGS, "-O0", "-w", *REPORTS.split(), "-c", "p.c"]
    subprocess.run(command, cwd=folder, check=True)
    return Calls({folder / "p.ci": set(names.split())})


def test_a_call_through_a_pointer_leads_to_what_it_could_call(tmp_path):
    source = """
        static void small(int n) { volatile char a[100]; a[n] = a[0]; }
        static void large(int n) { volatile char a[200]; a[n] = a[0]; }
        static void unlike(char *p) { volatile char a[300]; *p = a[0]; }
        void never_taken(int n) { volatile char a[400]; a[n] = a[0]; }
        void (*table[])(int) = {small, large};
        void (*other)(char *) = unlike;
        void top(int n) { table[n](n); }
    """
    calls = calls_in(tmp_path, source, "small large unlike never_taken top")
    assert [name for name, _ in calls.deepest("top")] == ["top", "large"]


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("void top(int n) { if (n) top(n - 1); }", CycleError),
        ("void top(int n) { volatile char a[n]; a[0] = a[1]; }", ValueError),
        ("void elsewhere(void); void top(void) { elsewhere(); }", ValueError),
    ],
)
def test_a_stack_without_a_known_bound_is_an_error(tmp_path, source, error):
    with pytest.raises(error):
        calls_in(tmp_path, source, "top").deepest("top")
