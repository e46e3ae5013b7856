"""Runs with faults.c preloaded: spoils each step of a command in turn, in a forked child.

Usage: under_faults.py LIBRARY MODE SCENARIO, in an empty folder. Prints how many steps there were.
A scenario runs on LMS keys, unless its name starts with "xmss ".
"""

import ctypes
import importlib
import io
import itertools
import json
import os
import shutil
import signal
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from keys.support import as_format_1, hash_sigs_prv, sign_once
from merklink import KeyRefused, MerklinkError, PrivateKey, SignatureInfo, _cli
from merklink._keys import sealing
from merklink._keys.keyfile import KeyFile
from merklink._keys.passphrases import Cost
from merklink._storage.files import scratch_state

MODES = {"kill": 1, "fail once": 2, "disk full": 3, "trace": 4}
UNHARMED = 99
LATE_IMPORTS = [
    "_cli.sign",
    "_cli.split",
    "_cli.passphrase",
    "_cli.keygen",
    "_cli.import_",
    "_cli.failure",
    "_keys.hash_sigs",
]
MESSAGES = ["m0", "m1", "m2"]
SEED, IDENTIFIER = bytes(range(32)), bytes(16)
LIVE_PRV = hash_sigs_prv(40, SEED, IDENTIFIER)

faults = ctypes.CDLL(sys.argv[1])
faults.faults_struck.restype = ctypes.c_bool
faults.faults_trace.restype = ctypes.c_char_p
mode = MODES[sys.argv[2]]
PARAMS = "XMSS-SHA2_10_256" if sys.argv[3].startswith("xmss ") else "5/1,5/1"


def sign():
    """Three signatures across a change of tree, or of XMSS's subtree."""
    return _cli.run(["sign", "a.key", *MESSAGES])


def migrate():
    """The first signature of a file of format 1."""
    return _cli.run(["sign", "a.key", MESSAGES[0]])


def give_back():
    with PrivateKey.open("a.key") as key:
        key.advance(2)
        key.reserve(5)
        signature = key.sign(b"m0")
    faults.faults_disarm()
    Path("m0.sig").write_bytes(signature)
    return 0


def split():
    return _cli.run(["split", "a.key", "b", "--count", "32"])


def keygen():
    return _cli.run(["keygen", "b", "--params", PARAMS])


def add_passphrase():
    return _cli.run(["passphrase", "a.key", "--new-passphrase-file", "new"])


def change_passphrase():
    return _cli.run(["passphrase", "a.key", "--passphrase-file=old", "--new-passphrase-file=new"])


def check_passphrase(seed):
    """Either one opens it. Once the new one does, the seed is nowhere to be read."""
    try:
        key = PrivateKey.open("a.key", passphrase="new")
    except KeyRefused as error:
        assert error.reason == "wrong-passphrase"
        key = PrivateKey.open("a.key", passphrase="old")
    with key:
        if key.has_passphrase:
            assert not any(seed in path.read_bytes() for path in Path().glob("a.key*"))
        key.change_passphrase(None)


def check_log(used, cli_log):
    """Every index that is behind the key is accounted for, and none that signed as skipped."""
    signed = {entry["index"] for entry in cli_log["entries"]}
    skipped, unknown = (
        {index for each in cli_log[kind] for index in range(each["first"], each["last"] + 1)}
        for kind in ("skipped", "unknown")
    )
    assert set(used) <= signed and not skipped & (signed | unknown)
    assert signed | skipped | unknown == set(range(max(used) + 1))


def logged():
    with redirect_stdout(io.StringIO()) as out:
        assert _cli.run(["log", "a.key", "--json"]) == 0
    return json.loads(out.getvalue())


def import_():
    return _cli.run(["import", "old.prv", "--no-signature"])


def prepare_import():
    with scratch_state() as elsewhere:
        twin = PrivateKey.generate(elsewhere / "k", "5/2,5/2", seed=SEED, identifier=IDENTIFIER)
        Path("old.pub").write_bytes(twin.public_key().public_bytes())
        twin.close()
    Path("old.prv").write_bytes(LIVE_PRV)


def check_import():
    """While hash-sigs can sign, we cannot. The same command then finishes the work."""
    if Path("old.prv").read_bytes() == LIVE_PRV:
        for path in Path().glob("old.key*"):
            with pytest.raises(MerklinkError):
                sign_once(path)
    assert Path("old.key").exists() or import_() == 0
    assert sign_once("old.key") == 40
    assert Path("old.prv").read_bytes() == b"\xff" * 64


def run_spoiled(scenario, step):
    child = os.fork()
    if child == 0:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        faults.faults_arm(mode, step)
        try:
            status = scenario()
        except MerklinkError as error:
            status = error.exit_status
        os._exit(status if faults.faults_struck() else UNHARMED)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def check_aftermath(scenario, seed):
    if scenario in (add_passphrase, change_passphrase):
        check_passphrase(seed)
    if scenario is import_:
        check_import()
        return
    if scenario in (keygen, split) and not Path("b.key").exists() and scenario() != 0:
        Path("b.key.partial").rename("b.key")  # it was complete, and the message says to
    used = [29]
    with PrivateKey.open("a.key") as key:
        for path in Path().glob("*.sig"):
            key.public_key().verify(path.read_bytes(), path.stem.encode())
            used.append(SignatureInfo.parse(path.read_bytes()).index)
        after = SignatureInfo.parse(key.sign(b"after")).index
        assert after > max(used) and len(set(used)) == len(used)
        end = key.index + key.remaining
    check_log([*used, after], logged())
    if Path("b.key").exists():
        with PrivateKey.open("b.key") as other:
            signature = other.sign(b"other")
            other.public_key().verify(signature, b"other")
            assert scenario is keygen or SignatureInfo.parse(signature).index == end == 992


def main():
    for module in LATE_IMPORTS:  # or every child would import them again
        importlib.import_module(f"merklink.{module}")
    home = Path.cwd()
    (home / "start").mkdir()
    os.chdir("start")
    os.environ["XDG_STATE_HOME"] = str(Path.cwd())
    with PrivateKey.generate("a.key", PARAMS) as key:
        key.advance(29)
        key.sign(b"")
    for name in MESSAGES:
        Path(name).write_text(name)
    scenario = globals()[sys.argv[3].removeprefix("xmss ")]
    seed = KeyFile(Path("a.key")).secret.seed
    sealing.COST = Cost(16, 1, 1)
    for name in "old", "new":
        Path(name).write_text(name)
    if scenario is change_passphrase:
        with PrivateKey.open("a.key") as key:
            key.change_passphrase("old")
    if scenario is import_:
        prepare_import()
    if scenario is migrate:
        as_format_1("a.key")
    if mode == MODES["trace"]:
        faults.faults_arm(mode, 0)
        scenario()
        print(faults.faults_trace().decode())
        return

    for step in itertools.count():
        os.chdir(shutil.copytree(home / "start", home / str(step)))
        os.environ["XDG_STATE_HOME"] = str(Path.cwd())
        status = run_spoiled(scenario, step)
        assert status in (0, 2, UNHARMED, -signal.SIGKILL), f"step {step} ended with {status}"
        check_aftermath(scenario, seed)
        if status == UNHARMED:
            print(step)
            return


if __name__ == "__main__":
    main()
