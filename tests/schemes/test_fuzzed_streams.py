"""Runs fuzz_streams.c under ASan and UBSan."""

import subprocess
from hashlib import sha256
from pathlib import Path

import pytest

from schemes.broken_models import GEMSS, RAINBOW
from schemes.falcon_cases import HEAD_BYTES, made_up

HERE = Path(__file__).parent
DEVICE = HERE.parents[1] / "device"
# The rest of the head, all of the message, and the rest of the tail.
GENUINE_SCRIPT = bytes([3, 0, 0, 0, 2, 1, 0, 0, 3, 0, 0, 0])

pytestmark = pytest.mark.long


def fuzz(folder, sources, flags, runs, *, key, **parts):
    for name, content in {**parts, "digest": sha256(key).digest()}.items():
        (folder / name).write_bytes(content)
    (folder / "corpus").mkdir()
    (folder / "corpus/genuine").write_bytes(GENUINE_SCRIPT)
    files = [HERE / "fuzz_streams.c", *DEVICE.glob(sources), *DEVICE.glob("src/hash/*.c")]
    flags = [*flags, "-DMKL_HASHES=3", f"-I{DEVICE}/include", f"-I{DEVICE}/src", "-O1"]
    flags += ["-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"]
    flags += ["-fno-sanitize-coverage=trace-cmp"]
    subprocess.run(["clang-14", *flags, *files, "-o", folder / "fuzz"], check=True)
    command = ["./fuzz", "-seed=1", f"-runs={runs}", "-max_len=64", "corpus"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]


@pytest.mark.parametrize("n", [512, 1024])
def test_falcon(tmp_path, n):
    key, signature, message = made_up(n, 0)
    head, tail = key + signature[:HEAD_BYTES], signature[HEAD_BYTES:]
    fuzz(tmp_path, "src/falcon/*.c", [], 20_000, key=key, head=head, message=message, tail=tail)


@pytest.mark.parametrize("model", [RAINBOW, GEMSS], ids=lambda model: model.name)
def test_a_broken_scheme(tmp_path, model):
    key, signature, message = model.made_up(0)
    head, flags = model.head(key, signature, message), [f"-DBROKEN={model.symbol}"]
    fuzz(tmp_path, "broken/*.c", flags, 2000, key=key, head=head, message=message, tail=key)
