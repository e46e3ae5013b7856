"""Builds freestanding programs, for a Cortex-M3 unless told otherwise, and runs them under QEMU."""

import re
import subprocess
from collections import Counter
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
DEVICE = HERE.parents[1] / "device"
LIBC = HERE.parents[1] / "firmware/common/libc"
WIPED_BYTES = 1408
FAST = "FAST"  # among a program's hashes, this asks for the fast build of them

# No libgcc and hardly any libc, so a call of anything else, such as malloc, fails to link.
FLAGS = """
    -mcpu=cortex-m3 -mthumb -Os -std=c11 -ffreestanding -nostdlib
    -ffunction-sections -fdata-sections -Wall -Wextra -Wconversion -Wshadow -Wvla -Werror
""".split()  # noqa: SIM905
_QEMU = """
    -display none -monitor none -serial none -nic none
    -icount shift=0 -chardev stdio,id=out -semihosting-config enable=on,chardev=out
""".split()  # noqa: SIM905
_MOST_INPUT = 16 << 20
_INCLUDE = [f"-I{DEVICE / each}" for each in ("include", "src", "prover")]


@dataclass(frozen=True)
class Processor:
    name: str
    compiler: str
    board: str
    memory: str = "memory.ld"
    input_at: int = 0x21000000
    libraries: tuple = ()

    @property
    def gcc(self):
        portable = [flag for flag in FLAGS if not flag.startswith("-m")]
        return [*self.compiler.split(), *portable, *_INCLUDE, f"-DINPUT_AT={self.input_at:#x}"]


M3 = Processor(
    "Cortex-M3", "arm-none-eabi-gcc -mcpu=cortex-m3 -mthumb", "qemu-system-arm -M mps2-an385"
)
M4 = Processor(
    "Cortex-M4", "arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb", "qemu-system-arm -M mps2-an386"
)
RV32 = Processor(
    "RV32",
    "riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32 -misa-spec=2.2",
    "qemu-system-riscv32 -M virt -bios none",
    "memory_rv32.ld",
    0x81000000,
    ("-lgcc",),  # for 64-bit shifts and byte swaps
)
_processor = ContextVar("processor", default=M3)


@contextmanager
def building_for(processor):
    token = _processor.set(processor)
    try:
        yield
    finally:
        _processor.reset(token)


_archives = {}


def _settings(hashes):
    chosen = "|".join(f"MKL_WITH_{name}" for name in sorted(set(hashes) - {FAST}))
    # Only HSS is measured through the table.
    rest = "-DMKL_SCHEMES=MKL_WITH_HSS", f"-DMKL_DEEPEST_CALLEE_BYTES={WIPED_BYTES}"
    return f"-DMKL_HASHES=({chosen})", f"-DMKL_FAST_HASHES={int(FAST in hashes)}", *rest


def archive(folder, hashes):
    """All of device/, compiled once in a process for each choice of hashes."""
    command = *_processor.get().gcc, *_settings(hashes)
    if command not in _archives or not _archives[command].exists():
        folder = folder / "device"
        folder.mkdir(parents=True)
        files = [*DEVICE.glob("src/**/*.c"), *DEVICE.glob("prover/**/*.c")]
        subprocess.run([*command, "-c", *files], cwd=folder, check=True)
        objects = sorted(folder.glob("*.o"))
        assert len(objects) == len(files), "two files of device/ share a name"
        subprocess.run(["arm-none-eabi-ar", "rcs", "device.a", *objects], cwd=folder, check=True)
        _archives[command] = folder / "device.a"
    return _archives[command]


def part_archive(folder, hashes, flags, files):
    """Some files of device/ alone, for a scheme that has settings of its own."""
    folder = folder / "part"
    folder.mkdir(parents=True)
    subprocess.run(
        [*_processor.get().gcc, *_settings(hashes), *flags, "-c", *files], cwd=folder, check=True
    )
    objects = sorted(folder.glob("*.o"))
    subprocess.run(["arm-none-eabi-ar", "rcs", "part.a", *objects], cwd=folder, check=True)
    return folder / "part.a"


class Program:
    """`main` is a file beside this one. It links device/, unless it is given other `archives`."""

    def __init__(self, folder, main, hashes=("SHA256",), flags=(), archives=None):
        self._folder, self.fast = folder, FAST in hashes
        self._processor = _processor.get()
        folder.mkdir(parents=True, exist_ok=True)
        gcc = [*_processor.get().gcc, *_settings(hashes), *flags]
        files = [HERE / main, HERE / "board.c", LIBC / "string.c"]
        subprocess.run([*gcc, f"-I{LIBC}", "-c", *files], cwd=folder, check=True)
        link = [f"-T{HERE / self._processor.memory}", "-Wl,--gc-sections,-Map=map", "-o", "elf"]
        link += [f"{file.stem}.o" for file in files]
        link += [archive(folder, hashes)] if archives is None else archives
        subprocess.run([*gcc, *link, *self._processor.libraries], cwd=folder, check=True)

    def sizes(self):
        """The flash that the hashes and the rest of device/ take, and its static RAM."""
        kept = (self._folder / "map").read_text().partition("Linker script and memory map")[2]
        hashes = {file.stem for file in DEVICE.glob("src/hash/*.c")} - {"hash"}
        sizes = Counter(hash=0, code=0, static=0)
        pattern = r"^ \.s?(text|rodata|data|bss)\S*\s+0x\w+\s+0x(\w+) "
        pattern += r"(?:string\.o|.*\.a\((\w+)\..*)$"
        for kind, size, name in re.findall(pattern, kept, re.MULTILINE):
            part = "hash" if name in hashes else "code"
            sizes["static" if kind in ("data", "bss") else part] += int(size, 16)
        return dict(sizes)

    def run(self, cases):
        """A case is a list of bytes and numbers. Each line that is printed becomes a dict."""
        fields = b"".join(_field(each) for case in cases for each in case) + b"\xff" * 4
        assert len(fields) <= _MOST_INPUT
        (self._folder / "input").write_bytes(fields)
        loader = f"loader,file=input,addr={self._processor.input_at:#x},force-raw=on"
        done = subprocess.run(
            [*self._processor.board.split(), *_QEMU, "-kernel", "elf", "-device", loader],
            cwd=self._folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return [dict(map(_value, line.split())) for line in done.stdout.splitlines()]


def _field(value):
    data = value.to_bytes(4, "little") if isinstance(value, int) else value
    return len(data).to_bytes(4, "little") + data + bytes(-len(data) % 4)


def _value(text):
    name, _, digits = text.partition("=")
    return (name[1:], int(digits, 16)) if name[0] == "#" else (name, bytes.fromhex(digits))
