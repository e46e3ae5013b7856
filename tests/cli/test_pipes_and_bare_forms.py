import subprocess
import sys
from pathlib import Path

import pyhsslms
import pytest


@pytest.fixture(autouse=True)
def note(cli):
    Path("note").write_text("hello")
    cli("keygen", "k", "--params", "5/8")


def piped(call):
    command = [sys.executable, "-m", "merklink", *call.split()]
    return subprocess.run(command, input=b"hello", capture_output=True, check=True).stdout


def test_standard_input_and_output(cli):
    Path("a.sig").write_bytes(piped("sign k.key -"))
    piped("sign k.key -o b.sig")
    Path("c.p7s").write_bytes(piped("sign k.key note -o - --format cms"))
    piped("sign k.key - -o d.cose --format message")
    for signature in "a.sig", "b.sig", "c.p7s":
        cli("verify", "k.pub", "note", "--sig", signature)
    cli("verify", "k.pub", "d.cose")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("note k.pub -o x", "a single FILE"),
        ("- note", "a single FILE"),
        ("- --json", "give -o"),
        ("note -o note --force", "is the file to sign"),
        ("note -o k.key --force", "never overwritten"),
        ("note -o k.pub", "give --force"),
        ("note -o missing/x", "No such file"),
        ("", "Missing argument"),
    ],
)
def test_a_wrong_output_costs_no_index(cli, call, cause):
    assert cause in cli("sign", "k.key", *call.split(), status=2).err
    assert cli("info", "k.key", "--json").json["index"] == 0


def test_another_implementation_takes_the_bare_forms(cli):
    for _ in range(2):  # each replaces its own output
        cli("export", "k.pub", "--format", "lms", "-o", "k.lms")
        cli("sign", "k.key", "note", "--format", "lms")
    key = pyhsslms.LmsPublicKey.deserialize(Path("k.lms").read_bytes())
    assert key.verify(b"hello", Path("note.sig").read_bytes())
    cli("verify", "k.lms", "note")


@pytest.mark.parametrize(("params", "cause"), [("5/1,5/1", "2 levels"), ("ML-DSA-44", "ML-DSA-44")])
def test_only_one_tree_has_a_bare_form(cli, params, cause):
    cli("keygen", "other", "--params", params)
    for call in "export other.pub -o x", "sign other.key note":
        assert cause in cli(*call.split(), "--format", "lms", status=2).err


def test_the_c_array_compiles_to_the_key(cli):
    Path("k.pub").rename("2 new-key\u00e9*.pub")
    for _ in range(2):
        cli("export", "2 new-key\u00e9*.pub", "--format", "c", "-o", "key.h")
    name = "key_2_new_key___pub_key"
    program = '#include <stdio.h>\n#include "key.h"\n'
    program += f"int main(void) {{ fwrite({name}, 1, {name}_len, stdout); }}"
    subprocess.run(
        ["cc", "-Wall", "-Werror", "-xc", "-", "-o", "show"], input=program.encode(), check=True
    )
    assert subprocess.check_output(["./show"]) == Path("2 new-key\u00e9*.pub").read_bytes()


def test_keygen_cnsa(cli, monkeypatch):
    monkeypatch.setattr("merklink.advice._advice.DEFAULT_SIGNATURES", 1000)
    advised = cli("params", "--cnsa", "--json").json["recommended"]
    cli("keygen", "advised", "--cnsa")
    cli("keygen", "chosen", "--cnsa", "--params", "5/4")
    made = [cli("info", f"{name}.key", "--json").json for name in ("advised", "chosen")]
    assert [(each["params"], each["hash"]) for each in made] == [
        (advised["params"], advised["hash"]),
        ("5/4", "sha256-192"),
    ]
    cli("keygen", "lattice", "--cnsa", "--params", "ML-DSA-87")
    for params in "5/4,5/4", "ML-DSA-44", "SLH-DSA-SHA2-128s":
        assert "does not allow" in cli("keygen", "no", "--cnsa", "--params", params, status=2).err
