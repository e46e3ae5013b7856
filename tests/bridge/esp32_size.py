"""Compiles the bridge's core for the ESP32, and prints its code, RAM and deepest stack."""

import re
import subprocess
import sys
from functools import cache
from pathlib import Path

CORE = Path(__file__).parents[2] / "esp32_bridge/core"
STRUCTS = ("mlb_bridge", "mlb_inbox", "mlb_connection", "mlb_watchdog")
# Debian's Clang does not know the ESP32, but its llc does.
CLANG = "clang-22 --target=xtensa -Os -nostdlibinc -isystem /usr/include/newlib -S -emit-llvm"
LLC = "llc-22 -mcpu=esp32 --function-sections --align-all-functions=2"


def run(command: str, *arguments: str | Path, text: str | None = None) -> str:
    return subprocess.check_output([*command.split(), *arguments], input=text, text=True)


def compile_core(folder: Path) -> str:
    """Return the whole core in LLVM's intermediate language."""
    parts = {source: folder / f"{source.stem}.ll" for source in sorted(CORE.glob("*.c"))}
    for source, part in parts.items():
        run(CLANG, "-Wall", "-Wextra", "-Wconversion", "-Werror", source, "-o", part)
    return run("llvm-link-22 -S", *parts.values())


def struct_sizes() -> dict[str, int]:
    lines = [f'#include "{header}"' for header in CORE.glob("*.h")]
    lines += [f"const int size_{name} = sizeof({name});" for name in STRUCTS]
    module = run(CLANG, "-x", "c", "-", "-o", "-", text="\n".join(lines))
    return {name: int(size) for name, size in re.findall(r"@size_(\w+) = .* i32 (\d+)", module)}


def callees(module: str) -> dict[str, set[str]]:
    """Clang marks a call of a pointer with `!callees` if it leads to one of the core's functions.

    Such a call counts as one of every function whose address is taken. Others lead to the glue.
    """
    bodies = dict(re.findall(r"^define [^@]*@([\w.]+)(.*?)^}", module, re.MULTILINE | re.DOTALL))
    handed_on = set(re.findall(r"@([\w.]+)(?![\w.(])", module)) & bodies.keys()
    if handed_on and "!callees" not in module:
        sys.exit(f"This script cannot tell who calls {', '.join(sorted(handed_on))}.")
    return {
        name: set(re.findall(r"@([\w.]+)\(", body)) & bodies.keys()
        | (handed_on if re.search(r"%\w+\(.*!callees", body) else set())
        for name, body in bodies.items()
    }


def deepest_calls(module: str, assembly: str) -> list[tuple[str, int]]:
    """Return the chain of calls that needs the most stack, with the bytes of each."""
    entries = re.findall(r"^([\w.]+):.*\n(?:#.*\n)*\tentry\ta1, (\d+)", assembly, re.MULTILINE)
    frames = {name: int(size) for name, size in entries}
    graph = callees(module)
    if frames.keys() != graph.keys() or "movsp" in assembly:
        sys.exit("A function's stack frame has no fixed size that this script can read.")

    def depth(chain: list[tuple[str, int]]) -> int:
        return sum(size for _, size in chain)

    @cache
    def deepest_from(name: str) -> list[tuple[str, int]]:
        below = max(map(deepest_from, sorted(graph[name])), key=depth, default=[])
        return [(name, frames[name]), *below]

    return max(map(deepest_from, graph), key=depth)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    module = compile_core(folder)
    run(LLC, "-filetype=obj", "-o", folder / "core.o", text=module)
    code, data, zeroed = map(int, run("llvm-size-22", folder / "core.o").split("\n")[1].split()[:3])
    sizes = struct_sizes() | {"static variables": data + zeroed}
    chain = deepest_calls(module, run(LLC, text=module))
    for title, parts in [("RAM", list(sizes.items())), ("Deepest stack", chain)]:
        print(f"{title:<32}{sum(size for _, size in parts):>7,} bytes")
        for name, size in parts:
            print(f"  {name:<30}{size:>7,}")
    print(f"{'Code and constants':<32}{code:>7,} bytes")
    print(
        "Not counted: the glue's callbacks, and", *run("llvm-nm-22 -uj", folder / "core.o").split()
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
