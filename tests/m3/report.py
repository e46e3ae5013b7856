"""Prints the streaming verifiers' table for docs/evidence/gonzalez.md."""

from statistics import mean

from m3 import hss, slh
from merklink._storage.files import scratch_state

print("| Verifier | Code | Hash's code | State | Stack | RAM in all | Instructions |")
print("| --- | ---: | ---: | ---: | ---: | ---: | ---: |")
with scratch_state() as folder:
    for scheme in [hss, slh]:
        for name, program, cases in scheme.runs(folder):
            results, sizes = program.run(cases), program.sizes()
            assert {each["status"] for each in results} == {0}
            state, stack = (max(each[part] for each in results) for part in ("state", "stack"))
            cells = sizes["code"], sizes["hash"], state, stack, state + stack + sizes["static"]
            millions = mean(each["instructions"] for each in results) / 1e6
            print(f"| {name} | {' | '.join(f'{cell:,}' for cell in cells)} | {millions:.1f} M |")
