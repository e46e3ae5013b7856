"""The Cortex-M3 boot loader under Unicorn, with one instruction skipped."""

import ctypes
import re
import struct
import subprocess
from collections import Counter, defaultdict, deque
from dataclasses import dataclass

import unicorn as uc
from unicorn import arm_const as arm

_NOP = {2: bytes.fromhex("00bf"), 4: bytes.fromhex("aff30080")}
_PERIPHERALS_AT, _SYSTEM_AT, _MPU_CONTROL = 0x40000000, 0xE000E000, 0xD94
_CONSOLE_AT = 0x40005000
_DATA = uc.UC_PROT_READ | uc.UC_PROT_WRITE
# Unicorn's own contexts hold pointers, and cannot pass from one machine to another.
_REGISTERS = [getattr(arm, f"UC_ARM_REG_{n}") for n in (*(f"R{i}" for i in range(15)), "APSR")]
HALTS, CRASHES, HANGS, FORBIDDEN = "halts", "crashes", "hangs", "stopped by the MPU"


@dataclass(frozen=True)
class Instruction:
    size: int
    function: str
    text: str
    is_conditional: bool  # inside an IT block, where the emulator cannot be stopped


@dataclass(frozen=True)
class Moment:
    """The machine at the start of a block of instructions."""

    at: int
    registers: tuple[int, ...]
    ram: bytes
    system: bytes
    flash: bytes
    addresses: list[int]


def disassemble(elf):
    listing = subprocess.check_output(["arm-none-eabi-objdump", "-d", elf], text=True)
    found, function, conditional = {}, "", 0
    for line in listing.splitlines():
        if label := re.match(r"\w+ <(.+)>:", line):
            function = label[1]
        elif row := re.match(r" *(\w+):\t(\w{4}(?: \w{4})?) +\t([a-z].*)", line):
            size, text = len(row[2]) // 4 * 2, row[3].replace("\t", " ")
            found[int(row[1], 16)] = Instruction(size, function, text, conditional > 0)
            it = re.match(r"i(t[te]*) ", text)
            conditional = len(it[1]) if it else max(0, conditional - 1)
    return found


def _registers(machine):
    return machine.reg_read_batch(_REGISTERS)


def _restore(machine, registers):
    machine.reg_write(arm.UC_ARM_REG_XPSR, 1 << 24)  # Thumb, and outside any IT block
    machine.reg_write_batch(list(zip(_REGISTERS, registers, strict=True)))


class Emulator:
    """The slots and RAM cannot be executed, so any attempt to do so ends a run, and is reported."""

    def __init__(self, elf, layout, flash):
        self.instructions = disassemble(elf)
        self._layout, self._start = layout, flash
        self._split = layout["RUNNING_AT"] - layout["FLASH_AT"]
        self._flash = ctypes.create_string_buffer(flash[self._split :], len(flash) - self._split)
        self._ram = ctypes.create_string_buffer(layout["RAM_BYTES"])
        self._system = ctypes.create_string_buffer(0x1000)
        self.has_mpu = True
        # Hooks are slow, so only the machine that makes the glitch has one.
        self._runner, self._glitcher = self._machine(), self._machine()
        self._glitcher.hook_add(uc.UC_HOOK_BLOCK, self._stop_at_next_block)

    def _machine(self):
        layout = self._layout
        machine = uc.Uc(uc.UC_ARCH_ARM, uc.UC_MODE_THUMB | uc.UC_MODE_MCLASS)
        machine.ctl_set_cpu_model(arm.UC_CPU_ARM_CORTEX_M3)
        machine.mem_map(layout["FLASH_AT"], self._split, uc.UC_PROT_READ | uc.UC_PROT_EXEC)
        machine.mem_write(layout["FLASH_AT"], self._start[: self._split])
        for at, memory in [
            (layout["RUNNING_AT"], self._flash),
            (layout["RAM_AT"], self._ram),
            (_SYSTEM_AT, self._system),
        ]:
            machine.mem_map_ptr(at, len(memory), _DATA, ctypes.addressof(memory))
        for at, size in [(_PERIPHERALS_AT, 0x30000), (layout["POWER_SWITCH_AT"], 0x1000)]:
            machine.mem_map(at, size, _DATA)
        return machine

    def _run(self, machine, at, limit=0):
        """How it ends, or the address in the slots or in RAM that it jumps to."""
        try:
            machine.emu_start(at | 1, 0, count=limit)
        except uc.UcError as error:
            at = machine.reg_read(arm.UC_ARM_REG_PC)
            if error.errno != uc.UC_ERR_FETCH_PROT or at >= _PERIPHERALS_AT:
                return CRASHES
            return FORBIDDEN if self._mpu_forbids(at) else at
        last = self.instructions.get(machine.reg_read(arm.UC_ARM_REG_PC) - 2)
        return HALTS if last and last.text == "wfi" else HANGS

    def _mpu_forbids(self, at):
        """Unicorn has no MPU registers. This reads ARMv7-M's four pairs of region registers."""
        control, _, *pairs = struct.unpack_from("<10I", self._system, _MPU_CONTROL)
        covering = {}
        for base, attributes in zip(pairs[::2], pairs[1::2], strict=True):
            size, has_gaps = 2 << (attributes >> 1 & 31), attributes >> 8 & 0xFF
            if base & 0x10 and attributes & 1 and not has_gaps and base // size == at // size:
                covering[base & 15] = attributes >> 28 & 1
        return self.has_mpu and control & 1 and covering and covering[max(covering)]

    def _from_reset(self, on_block):
        self._system.raw = bytes(len(self._system))
        self._flash.raw, self._ram.raw = self._start[self._split :], bytes(len(self._ram))
        machine, (stack, reset) = self._machine(), struct.unpack_from("<II", self._start)
        machine.reg_write(arm.UC_ARM_REG_SP, stack)
        machine.hook_add(uc.UC_HOOK_BLOCK, on_block)
        self.printed = bytearray()
        console = {"begin": _CONSOLE_AT, "end": _CONSOLE_AT}
        machine.hook_add(uc.UC_HOOK_MEM_WRITE, lambda *e: self.printed.append(e[4]), **console)
        return self._run(machine, reset), machine

    def _addresses(self, at, size):
        end = at + size
        while at < end or (at in self.instructions and self.instructions[at].is_conditional):
            yield at
            at += self.instructions[at].size

    def trace(self, repeats):
        """Runs it without a glitch, and returns how that ends and the moments to glitch at.

        These are each block's first and last `repeats` executions, at each depth of the stack.
        """
        firsts, lasts = defaultdict(list), defaultdict(lambda: deque(maxlen=repeats))
        blocks, moments, numbers = Counter(), [], iter(range(1 << 62))

        def choose(machine, at, size, _):
            number, key = next(numbers), (at, machine.reg_read(arm.UC_ARM_REG_SP))
            blocks[at, size] += 1
            (firsts if len(firsts[key]) < repeats else lasts)[key].append(number)

        ending, _ = self._from_reset(choose)
        self.length = sum(n * len(list(self._addresses(*block))) for block, n in blocks.items())
        chosen = {number for each in (*firsts.values(), *lasts.values()) for number in each}
        numbers, flashes = iter(range(1 << 62)), {}

        def save(machine, at, size):
            flash = flashes.setdefault(self._flash.raw, self._flash.raw)
            state = _registers(machine), self._ram.raw, self._system.raw, flash
            moments.append(Moment(at, *state, list(self._addresses(at, size))))

        def save_if_chosen(machine, at, size, _):
            if next(numbers) in chosen and not self.instructions[at].is_conditional:
                save(machine, at, size)

        _, stopped = self._from_reset(save_if_chosen)
        if ending == HALTS:  # a glitch may also wake the core, and skip the branch back
            save(stopped, stopped.reg_read(arm.UC_ARM_REG_PC), 1)
        return ending, moments

    def _stop_at_next_block(self, machine, at, _size, _):
        is_conditional = at in self.instructions and self.instructions[at].is_conditional
        self._blocks += 1
        if self._blocks > 1 and not is_conditional and self._stopped_at is None:
            self._stopped_at = at
            machine.emu_stop()

    def skip(self, moment, address):
        """Goes on from a moment, with this instruction doing nothing the next time that it runs."""
        self._flash.raw, self._ram.raw, self._system.raw = moment.flash, moment.ram, moment.system
        _restore(self._glitcher, moment.registers)
        nop = _NOP[self.instructions[address].size]
        real = bytes(self._glitcher.mem_read(address, len(nop)))
        self._patch(address, nop)
        self._blocks, self._stopped_at = 0, None
        ending = self._run(self._glitcher, moment.at)
        self._patch(address, real)
        if self._stopped_at is None:
            return ending
        _restore(self._runner, _registers(self._glitcher))
        return self._run_on(self._stopped_at)

    def _run_on(self, at):
        """Always with the limit: code that Unicorn once translated without one never counts."""
        return self._run(self._runner, at, limit=4 * self.length + 2_000_000)

    def read(self, at, length):
        return bytes(self._runner.mem_read(at, length))

    def resume(self, moment):
        """Goes on from a moment without a glitch."""
        self._flash.raw, self._ram.raw, self._system.raw = moment.flash, moment.ram, moment.system
        _restore(self._runner, moment.registers)
        return self._run_on(moment.at)

    def _patch(self, address, code):
        self._glitcher.mem_write(address, code)
        self._glitcher.ctl_remove_cache(address, address + len(code))
