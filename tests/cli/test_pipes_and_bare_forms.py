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


@pytest.mark.parametrize("closing", [">&-", "2>&-", "<&- >&- 2>&-"])
def test_a_closed_stream_fails_only_a_signature_that_was_to_go_there(cli, closing):
    def status(call):
        script = f'"$0" -m merklink {call} {closing}'
        return subprocess.run(["sh", "-c", script, sys.executable], capture_output=True).returncode

    for call in "keygen j --params 5/1", "sign k.key note", "verify k.pub note", "log k.key":
        assert status(call) == 0
    assert status("verify k.pub k.pub --sig note.sig") == 1
    has_stdout = closing == "2>&-"
    for call in "sign k.key note -o -", "export k.pub":
        assert status(call) == (0 if has_stdout else 2)
    assert cli("info", "k.key", "--json").json["index"] == 1 + has_stdout


def test_a_key_file_never_takes_the_place_of_a_closed_stream(cli):
    # With this option, Python itself writes to descriptor 2 at every import.
    script = '"$0" -X importtime -m merklink sign k.key note <&- 2>&-'
    subprocess.run(["sh", "-c", script, sys.executable], check=True, capture_output=True)
    assert cli("info", "k.key", "--json").json["index"] == 1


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


@pytest.mark.parametrize(
    ("params", "hash", "is_refused"),
    [
        ("10/8", "sha256", False),
        ("5/8", "sha256", True),
        ("10/1", "sha256", True),
        ("10/8", "sha256-192", True),
    ],
)
def test_a_key_that_mbed_tls_would_refuse_gets_a_warning(cli, params, hash, is_refused):
    cli("keygen", "other", "--params", params, "--hash", hash)
    for call in "export other.pub -o x", "sign other.key note":
        assert ("would refuse" in cli(*call.split(), "--format", "lms").err) == is_refused
    assert ("would refuse" in cli("export", "other.pub", "--format", "c").out) == is_refused


def test_the_c_arrays_of_two_keys_compile_into_one_program(cli):
    cli("keygen", "deep", "--params", "5/1,5/1")
    for _ in range(2):  # each replaces its own output
        cli("export", "k.pub", "--format", "c", "-o", "k.h")
        cli("export", "deep.pub", "--format", "c", "--prefix", "deep_", "-o", "deep.h")
    assert "lms_pub_key" not in Path("deep.h").read_text()
    names = "raw_pub_key", "lms_pub_key", "deep_raw_pub_key"
    writes = "".join(f"fwrite({name}, 1, {name}_len, stdout);" for name in names)
    program = f'#include <stdio.h>\n#include "k.h"\n#include "deep.h"\nint main(void) {{{writes}}}'
    subprocess.run(
        ["cc", "-Wall", "-Werror", "-xc", "-", "-o", "show"], input=program.encode(), check=True
    )
    raw, deep = Path("k.pub").read_bytes(), Path("deep.pub").read_bytes()
    assert subprocess.check_output(["./show"]) == raw + raw[4:] + deep


def test_c_source_does_not_displace_the_key_that_it_was_made_from(cli):
    key = Path("k.pub").read_bytes()
    assert "--force" in cli("export", "k.pub", "--format", "c", "-o", "k.pub", status=2).err
    assert Path("k.pub").read_bytes() == key


def test_c_source_with_more_than_the_key_is_kept(cli):
    Path("k.c").write_text(cli("export", "k.pub", "--format", "c").out + "int mine;\n")
    assert "--force" in cli("export", "k.pub", "--format", "c", "-o", "k.c", status=2).err


@pytest.mark.parametrize(
    ("format", "prefix", "cause"),
    [
        ("c", "2nd_", "cannot start a name"),
        ("c", "new-key", "cannot start a name"),
        ("c", "cl\u00e9", "cannot start a name"),
        ("pem", "new_", "goes with --format c"),
    ],
)
def test_a_wrong_prefix_is_refused(cli, format, prefix, cause):
    assert cause in cli("export", "k.pub", "--format", format, "--prefix", prefix, status=2).err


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
