"""The installed wheel on a 32-bit ARM, with this machine as its peer.

Only `make test-armv7` collects this file, once it has installed the wheel.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from random import Random

import pytest

from armv7.check_wheel import faults_in, images_have
from link.ends import finish
from merklink._core.lms_params import HASHES

ROOT = Path(__file__).parents[2]
ARM = Path(os.environ["MERKLINK_ON_ARM"])


class Machine:
    def __init__(self, program, state, processes):
        self._program, self._state, self._processes = program, state, processes

    def start(self, line):
        process = subprocess.Popen(
            [self._program, *shlex.split(line)],
            env=os.environ | {"XDG_STATE_HOME": str(self._state)},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self._processes.enter_context(process)
        self._processes.callback(process.kill)
        return process

    def __call__(self, line, status=0):
        return json.loads(finish(self.start(f"{line} --json"), status)[0])


@pytest.fixture(autouse=True)
def processes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def arm(tmp_path, processes):
    return Machine(ARM / "merklink", tmp_path / "state", processes)


@pytest.fixture
def here(tmp_path, processes):
    return Machine(Path(sys.executable).with_name("merklink"), tmp_path / "state-here", processes)


def python_on_arm(code):
    return subprocess.check_output([ARM / "python", "-c", code], text=True).split()


def test_it_is_a_32_bit_arm_and_finds_neon():
    machine, bits, package, *backends = python_on_arm(
        "import merklink, platform, struct\n"
        "from merklink._engines.cpu import backends\n"
        "from merklink._core.lms_params import ParameterSet\n"
        "print(platform.machine(), 8 * struct.calcsize('P'), merklink.__file__)\n"
        "print(*backends(ParameterSet('sha256', 5, 8)))"
    )
    assert (machine, bits) == ("armv7l", "32")
    assert Path(package).is_relative_to(ARM.parent)
    assert "neon" in backends


def test_the_board_manuals_first_signature_verifies():
    (line,) = re.findall(
        r"^merklink keygen first .*", (ROOT / "docs/start/real-board.md").read_text(), re.M
    )
    path = {"PATH": f"{ARM}:{os.environ['PATH']}"}
    said = subprocess.check_output(line, shell=True, env=os.environ | path, text=True)
    assert "valid signature" in said


@pytest.mark.parametrize(
    ("name", "engine"), [*((name, "cpu") for name in HASHES), ("sha256", "hls-sim")]
)
def test_keys_and_signatures_are_this_machines_byte_for_byte(arm, here, name, engine):
    seed = Random(name).randbytes(24 if name.endswith("192") else 32).hex()
    for machine, key, choice in (arm, "theirs", engine), (here, "ours", "cpu"):
        shape = f"--params 5/4,5/2 --hash {name} --seed {seed} --id {seed[:32]}"
        assert machine(f"keygen {key} {shape} --engine {choice}")["engine"] == choice
        Path(key).write_text("Open valve 3")
        machine(f"sign {key}.key {key} --engine {choice}")
    for suffix in "pub", "sig":
        assert Path(f"theirs.{suffix}").read_bytes() == Path(f"ours.{suffix}").read_bytes()
    arm(f"verify ours.pub ours --engine {engine}")


def test_indexes_pass_32_bits_and_a_stale_copy_is_refused(arm, here):
    arm("keygen deep --params 5/1,5/1,5/1,5/1,5/1,5/1,5/1")
    shutil.copy("deep.key", "stale.key")
    arm(f"advance deep.key {2**32 - 1}")
    for name in "a", "b":
        Path(name).write_text(name)
    arm("sign deep.key a b")
    assert [here(f"verify deep.pub {name}")["index"] for name in "ab"] == [2**32 - 1, 2**32]
    assert arm("info deep.key")["remaining"] == 2**35 - 2**32 - 1
    arm("sign stale.key deep.pub", status=3)
    arm("verify deep.pub a --sig b.sig", status=1)


def test_a_file_beyond_2_gib_is_signed_to_its_last_byte(arm, here):
    with Path("image").open("wb") as sparse:
        sparse.seek(2**31)
        sparse.write(b"end")
    arm("keygen alice --params 5/2")
    arm("sign alice.key image")
    here("verify alice.pub image")


def test_what_the_release_stored_on_x86_goes_on(arm, here):
    shutil.copytree(ROOT / "tests/released/stored/1", ".", symlinks=True, dirs_exist_ok=True)
    for key in Path().glob("*.key"):
        key.chmod(0o600)
    assert arm("sign alice.key letter")["signatures"][0]["index"] == 39
    here("verify alice.pub letter")
    arm("sign slh.key letter --force")
    here("verify slh.pub letter")
    assert arm("update install 7.suit")["status"] == "already-installed"
    arm("boot verify kernel")


def test_a_certificate_and_a_cms_signature_verify_here(arm, here):
    arm("keygen alice --params 5/2")
    arm("certify alice.key")
    arm("sign alice.key alice.pub --format cms --cert alice.crt")
    here("verify alice.crt alice.pub --format cms")


@pytest.fixture
def ports(here):
    """The bridges run here, as they would on the ESP32s."""
    sim = here.start("sim --json --uart-errors 0.0001 --seed 7")
    return json.loads(sim.stdout.readline()).values()


@pytest.mark.parametrize("arm_sends", [True, False], ids=["from the arm", "to the arm"])
def test_acknowledged_messages_cross_a_faulty_link(arm, here, ports, arm_sends):
    (sender, listener), (a, b) = (arm, here) if arm_sends else (here, arm), ports
    files = {"empty": b"", "note": "grüße\n".encode(), "image": Random(0).randbytes(50_000)}
    for name, data in files.items():
        Path(name).write_bytes(data)
    sender("keygen alice --params 5/4,5/4")
    listener("keygen bob --params 5/4")
    listening = listener.start(
        f"listen --port {b} --trust alice.pub --key bob.key --out in --count {len(files)}"
    )
    send = f"send --port {a} --key alice.key --to bob.pub --timeout 300 {' '.join(files)}"
    assert finish(sender.start(send))[0].count("confirmed") == len(files)
    finish(listening)
    assert [path.read_bytes() for path in sorted(Path("in").iterdir())] == list(files.values())


def test_an_update_is_installed_over_the_link(arm, here, ports):
    a, b = ports
    Path("firmware").write_bytes(Random(1).randbytes(50_000))
    here("keygen vendor --params 5/4")
    here(f"update create --key vendor.key --sequence {2**32} firmware -o 1.suit")
    arm("update init --trust vendor.pub")
    device = arm.start(f"update install --port {b}")
    here(f"update push --port {a} --timeout 300 1.suit")
    finish(device)
    assert Path("state/merklink/device/current/image").read_bytes() == Path("firmware").read_bytes()
    assert arm("update status")["running"]["sequence"] == 2**32


def test_the_check_of_the_wheel_refuses_what_would_not_load(tmp_path):
    assert images_have("GLIBC_2.4") and images_have("GLIBC_2.35")
    assert not any(map(images_have, ["GLIBC_2.36", "GLIBCXX_3.4.31", "GLIBC_ABI_DT_RELR"]))
    Path("wheel").mkdir()
    Path("new.c").write_text("unsigned arc4random(void); unsigned f(void) { return arc4random(); }")
    for compiler, name in ("arm-linux-gnueabihf-gcc", "new"), ("cc", "native"):
        subprocess.run([compiler, "-shared", "-fPIC", "new.c", f"-owheel/{name}.so"], check=True)
    faults = faults_in(shutil.make_archive("made", "zip", "wheel"))
    assert "new.so needs GLIBC_2.36, which the PYNQ images lack" in faults
    assert faults[0].startswith("native.so is not for 32-bit ARM")
