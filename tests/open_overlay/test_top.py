"""zynq_top.sv between an independent AXI master and slave, with random stalls on all channels."""

import random
import re
import shutil

import pytest

from merklink import EngineError
from merklink._engines.fabric.registers import INTERFACE_VERSION, Reg
from open_overlay.driving import (
    CONTROL,
    INTERRUPT_ENABLED,
    RX,
    RX_WAITING,
    STATUS,
    TX,
    TX_EMPTY,
    check_chains,
    check_leaves,
    driver,
    short_chains,
    words,
)
from open_overlay.simulation import CLOCKS_PER_BIT, ENGINE, ROOT, UART, Chip, build

VERSION = ("OKAY", words(INTERFACE_VERSION))
PLAIN = (Reg.KIND, Reg.OTS_TYPE, Reg.HEIGHT, Reg.FIRST, Reg.COUNT, Reg.BUFFER)  # they read back
STRAY = (0x4000_0000, ENGINE - 0x1_0000, ENGINE + 0x1_0000, UART + 0x1_0000, 0x7FFF_F000)


def jobs(chip):
    with driver(chip) as engine:
        check_chains(engine, "sha256")
        check_chains(engine, "sha256-192")


def memory_errors(chip):
    with driver(chip) as engine:
        chip.break_memory(True)
        with pytest.raises(EngineError, match="a read from memory failed"):
            engine.chains(short_chains("sha256", seeded=False))
        chip.break_memory(False)
        check_chains(engine, "sha256")


def bursts(chip):
    """Of any length, width and alignment. Between two plain registers, nothing is stored."""
    rng, first, end = random.Random(1), min(PLAIN), max(PLAIN) + 4
    image = bytearray(end)
    assert chip.write(ENGINE + first, bytes(end - first)) == "OKAY"
    for _ in range(12):
        start = rng.randrange(first, end)
        data = rng.randbytes(rng.randint(1, end - start))
        assert chip.write(ENGINE + start, data, size=rng.randrange(3)) == "OKAY"
        for at, byte in enumerate(data, start):
            image[at] = byte if at & ~3 in PLAIN else 0
        start = rng.randrange(first, end)
        answer = chip.read(ENGINE + start, end - start, size=rng.randrange(3))
        assert answer == ("OKAY", image[start:])


def stray_accesses(chip):
    chip.write(ENGINE + Reg.COUNT, words(7))
    for page in STRAY:
        assert chip.write(page + Reg.COUNT, words(1, 2, 3)) == "DECERR"
        assert chip.read(page + Reg.COUNT, 12) == ("DECERR", bytes(12))
    assert chip.write(ENGINE + Reg.COUNT, words(1, 2), burst="WRAP") == "SLVERR"
    assert chip.read(ENGINE + Reg.COUNT, 8, burst="WRAP") == ("SLVERR", bytes(8))
    assert chip.read(ENGINE + Reg.COUNT, 4) == ("OKAY", words(7))


def many_at_once(chip):
    commands, answers = [], []
    for register in PLAIN:
        commands += [("write", ENGINE + register, words(~register & 0xFFFF_FFFF))]
        commands += [("read", ENGINE + Reg.VERSION, 4), ("write", STRAY[0], words(0, 0))]
        commands += [("read", STATUS, 4)]
        answers += ["OKAY", VERSION, "DECERR", ("OKAY", words(TX_EMPTY))]
    assert chip.together(*commands) == answers
    stored = chip.together(*(("read", ENGINE + register, 4) for register in PLAIN))
    assert stored == [("OKAY", words(~register & 0xFFFF_FFFF)) for register in PLAIN]


def uart(chip):
    out, back = b"\x00\xa5\xff", b"\x81\x7e\x55"
    chip.write(CONTROL, words(INTERRUPT_ENABLED))
    assert chip.interrupts() == []
    sent = chip.together(
        ("receive_serial", len(out)), ("write", TX, words(*out), "FIXED"), ("send_serial", back)
    )
    assert sent == [out, "OKAY", None]
    chip.wait(CLOCKS_PER_BIT)
    assert chip.read(STATUS, 4) == ("OKAY", words(INTERRUPT_ENABLED | TX_EMPTY | RX_WAITING))
    assert chip.read(RX, 4 * len(back), burst="FIXED") == ("OKAY", words(*back))
    assert chip.read(STATUS, 4) == ("OKAY", words(INTERRUPT_ENABLED | TX_EMPTY))

    tree = (ROOT / "overlays/common/bridge.dtso").read_text()
    shared_interrupt = int(re.search(r"interrupts = <0 (\d+) 1>", tree)[1])
    assert chip.interrupts() == [32 + shared_interrupt - 61]  # IRQ_F2P[0] is interrupt 61
    assert f"reg = <{UART:#x} " in tree


def reset(chip):
    chip.write(ENGINE + Reg.COUNT, words(7))
    chip.write(CONTROL, words(INTERRUPT_ENABLED))
    chip.pulse_reset()
    assert chip.read(ENGINE + Reg.COUNT, 4) == ("OKAY", words(0))
    assert chip.read(STATUS, 4) == ("OKAY", words(TX_EMPTY))


SCENES = (jobs, memory_errors, bursts, stray_accesses, many_at_once, uart, reset)
# The file, what is right, what is planted instead, and the scene that must notice.
FAULTS = {
    "crossed IDs": ("zynq_top", "GP0BID(gp0_bid)", "GP0BID(gp0_awid)", many_at_once),
    "wrong interrupt": ("zynq_top", "{18'd0, uart_irq, 1'b0}", "{19'd0, uart_irq}", uart),
    "wrong WID": ("zynq_top", "HP0WID(6'd0)", "HP0WID(6'd1)", jobs),
    "offer not held": ("channel_register", "if (!out_valid) out", "out", jobs),
    "size ignored": ("control_bridge", "8'd1 << request.size", "8'd4", bursts),
}


def play(chip, scenes):
    chip.stall_at_random()
    for scene in scenes:
        scene(chip)


@pytest.mark.long
def test_every_scene_passes_under_stalls(chip):
    play(chip, SCENES)


def test_it_resets_itself_if_the_processor_does_not(simulator, tmp_path):
    with Chip(simulator, tmp_path, seed=2, reset=False) as chip:
        assert chip.read(ENGINE + Reg.VERSION, 4) == VERSION
        assert chip.read(STATUS, 4) == ("OKAY", words(TX_EMPTY))
        reset(chip)


@pytest.mark.long
@pytest.mark.parametrize(
    ("design", "parameters"), [("sha256", {}), ("shake256", {"SHAKE": 1})], ids=str
)
def test_the_default_sizes_agree_with_the_cpu(tmp_path, design, parameters):
    with Chip(build(tmp_path, **parameters), tmp_path, seed=3) as chip:
        chip.stall_at_random()
        with driver(chip) as engine:
            for hash_name in design, f"{design}-192":
                check_chains(engine, hash_name)
                check_leaves(engine, hash_name, 2)
            chip.break_memory(True)
            with pytest.raises(EngineError, match="a write to memory failed"):
                check_leaves(engine, f"{design}-192", 1)


@pytest.mark.long
@pytest.mark.parametrize("name", FAULTS)
def test_a_planted_fault_is_found(tmp_path, name):
    module, right, wrong, scene = FAULTS[name]
    top = shutil.copytree(ROOT / "overlays/open", tmp_path / "top")
    source = top / f"{module}.sv"
    assert right in source.read_text()
    source.write_text(source.read_text().replace(right, wrong))
    with Chip(build(tmp_path, top, ROUNDS=8), tmp_path) as chip, pytest.raises(AssertionError):
        play(chip, [scene])
