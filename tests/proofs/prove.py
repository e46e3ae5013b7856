"""Runs CBMC's proofs: prove.py FOLDER [NAME...]. docs/evidence/proofs.md says what they show.

A harness includes the real sources. If it defines LOOP_f_2, that contract is put on the second loop
of function f, in a copy. Every other loop is unwound, and CBMC checks that it was unwound fully.
The copy also checks each index into a member of a struct: see INDEX_IN in proof.h.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from proofs import PROOFS, Fault, Proof

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
FOLDERS = "device/include", "device/src", "device/link", "esp32_bridge/core"
WORD_SIZES = 32, 64
MOST_TURNS = 66  # of a loop without a contract
# Besides bounds, pointers, shifts, division and signed overflow, which CBMC always checks.
CHECKS = "--pointer-overflow-check", "--unwinding-assertions"
REACHED = "reached: "  # see proof.h
_INDEXED_MEMBER = re.compile(r"(\w+(?:->[\w.]+)+)\[([^\[\]]+)\]")
_FUNCTION_OR_LOOP = re.compile(r"^\w[^\n;=(]*?(\w+)\(|^ +(?:for|while) \((?s:.*?)\)(?= \{$)", re.M)


class NoVerdict(Exception):
    pass


def with_contracts(source: str, unplaced: set[str]) -> str:
    function, loops = "", Counter[str]()

    def mark(found: re.Match[str]) -> str:
        nonlocal function
        if found[1]:
            function = found[1]
            return found[0]
        loops[function] += 1
        contract = f"LOOP_{function}_{loops[function]}"
        if contract not in unplaced:
            return found[0]
        unplaced.remove(contract)
        return f"{found[0]} {contract}"

    return _FUNCTION_OR_LOOP.sub(mark, source)


@dataclass(frozen=True)
class Run:
    proof: Proof
    bits: int
    fault: Fault | None = None

    def failures(self, folder: Path) -> tuple[int, list[str]]:
        """How many properties were checked, and those that do not hold."""
        self._copy_sources(folder)
        entry = f"prove_{self.proof.name}"
        includes = [f"-I{path}" for path in (HERE, ".", *FOLDERS)]
        target = f"-m{self.bits}", "-std=c11", "-ffreestanding"
        harness = HERE / self.proof.harness
        _call(folder, "goto-cc", *target, *includes, "--function", entry, harness, "-o", "goto")
        if self.proof.stand_ins:
            calls = [f"--replace-calls={name}:any_{name}" for name in self.proof.stand_ins]
            words = [word for call in calls for word in call.split("=")]
            _call(folder, "goto-instrument", *words, "goto", "goto")
        _call(folder, "goto-instrument", "--drop-unused-functions", "goto", "goto")
        if self.proof.has_loop_contracts:
            _call(folder, "goto-instrument", "--apply-loop-contracts", "goto", "goto")
        options = "--unwind", str(MOST_TURNS), "--object-bits", "10", "--slice-formula"
        options += "--external-sat-solver", "cadical", "--json-ui"
        report = json.loads(_call(folder, "cbmc", *CHECKS, *options, "goto", allowed=(0, 10)))
        if any("ignoring" in each.get("messageText", "") for each in report):
            raise NoVerdict("CBMC has ignored a part of the formula")
        results = next(each["result"] for each in report if "result" in each)
        if not any(each["description"].startswith(REACHED) for each in results):
            raise NoVerdict("the harness marks nothing as REACHED")
        return len(results), [_describe(each) for each in results if _is_wrong(each)]

    def _copy_sources(self, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        for each in FOLDERS:
            shutil.copytree(ROOT / each, folder / each)
        if self.fault:
            file = folder / self.fault.file
            if file.read_text().count(self.fault.right) != 1:
                raise NoVerdict(f"{self.fault.file} no longer has one `{self.fault.right}`")
            file.write_text(file.read_text().replace(self.fault.right, self.fault.wrong))
        harness = (HERE / self.proof.harness).read_text()
        contracts = re.findall(r"#define (LOOP_\w+)", harness)
        unplaced = set(contracts if self.proof.has_loop_contracts else ())
        for file in folder.rglob("*.c"):
            if f'{file.name}"' in harness:
                source = _INDEXED_MEMBER.sub(r"\1[INDEX_IN(\1, \2)]", file.read_text())
                file.write_text(with_contracts(source, unplaced))
        if unplaced:
            raise NoVerdict(f"there is no loop for {', '.join(sorted(unplaced))}")


def _call(folder: Path, *command: str | Path, allowed: tuple[int, ...] = (0,)) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode not in allowed:
        raise NoVerdict(f"{command[0]} failed:\n{(done.stdout + done.stderr)[-2000:]}")
    return done.stdout


def _is_wrong(result: dict) -> bool:
    return result["status"] != (
        "FAILURE" if result["description"].startswith(REACHED) else "SUCCESS"
    )


def _describe(result: dict) -> str:
    place = result.get("sourceLocation", {})
    text = result["description"].replace(REACHED, "never " + REACHED)
    return f"{result['status']} {Path(place.get('file', '')).name}:{place.get('line')}: {text}"


def passes(run: Run, folder: Path) -> bool:
    started = time.monotonic()
    try:
        count, wrong = run.failures(folder)
    except NoVerdict as error:
        print(f"{run.proof.name}: NO VERDICT: {error}", flush=True)
        return False
    broken = [each for each in wrong if each.startswith("FAILURE")]
    if run.fault:
        passed = bool(broken)
        verdict = f"planted fault found: {broken[0]}" if passed else "PLANTED FAULT MISSED"
    else:
        passed = not wrong
        verdict = "\n    ".join(["NOT PROVED", *(broken or wrong)[:20]])
        verdict = f"proved, {count} properties" if passed else verdict
    seconds = time.monotonic() - started
    print(f"{run.proof.name}, {run.bits}-bit, {seconds:.0f} s: {verdict}", flush=True)
    return passed


def main(folder: str, *names: str) -> int:
    known = [proof.name for proof in PROOFS]
    if not set(names) <= set(known):
        print(f"PROOFS must be among: {' '.join(known)}", file=sys.stderr)
        return 2
    proofs = [proof for proof in PROOFS if proof.name in names or not names]
    runs = [Run(proof, bits) for proof in proofs for bits in WORD_SIZES]
    runs += [Run(proof, WORD_SIZES[0], proof.fault) for proof in proofs]
    folders = [
        Path(folder, f"{run.proof.name}-{'planted' if run.fault else run.bits}") for run in runs
    ]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as threads:
        return 0 if all(list(threads.map(passes, runs, folders))) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
