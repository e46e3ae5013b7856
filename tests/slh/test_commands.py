"""A stateless key behind the same commands as an LMS key."""

import shlex

import pytest

NAME = "SLH-DSA-SHA2-128f"
# RFC 9909: SEQUENCE { SEQUENCE { id-slh-dsa-sha2-128f }, BIT STRING of 32 bytes }
SPKI_HEAD = bytes.fromhex("3030 300b 0609608648016503040315 032100")


def test_sign_and_verify(cli, signed):
    before = (signed / "note.sig").read_bytes(), (signed / "slh.key").read_bytes()
    result = cli("sign", "slh.key", "note", "--json").json
    assert (result["remaining"], result["signatures"][0]["index"]) == (None, None)
    assert (result["engine"], result["cycles"]) == ("cpu", None)
    assert (signed / "note.sig").read_bytes() != before[0]  # hedged
    assert (signed / "slh.key").read_bytes() == before[1]
    assert f"valid signature, {NAME}" in cli("verify", "slh.pub", "note").out
    (signed / "note").write_text("hellO")
    assert cli("verify", "slh.pub", "note", "--json", status=1).json["valid"] is False


def test_info(cli, signed):
    private, public, signature = (
        cli("info", name, "--json").json for name in ("slh.key", "slh.pub", "note.sig")
    )
    assert (private["params"], private["index"], private["remaining"]) == (NAME, None, None)
    assert (public["params"], public["hash"], public["levels"]) == (NAME, "sha2", None)
    assert public["id"] == private["id"] == bytes(range(32, 48)).hex()
    assert signature["params"] == f"{NAME} or SLH-DSA-SHAKE-128f"
    assert "None" not in cli("info", "slh.key").out + cli("info", "note.sig").out


def test_export(cli, signed):
    assert cli("export", "slh.key").out == (signed / "slh.pub").read_text()
    for format in "der", "raw":
        cli("export", "slh.pub", "--format", format, "-o", format)
    assert (signed / "der").read_bytes() == SPKI_HEAD + (signed / "raw").read_bytes()
    cli("verify", "der", "note")
    assert NAME in cli("verify", "raw", "note").out


def test_the_advice_for_a_lost_pub_file_restores_it(cli, signed):
    (signed / "slh.pub").unlink()
    advice = cli("keygen", "slh", "--params", NAME, status=2).err
    cli(*shlex.split(advice.split("run: merklink ")[1]))
    cli("verify", "slh.pub", "note")


@pytest.mark.parametrize(
    ("call", "status", "cause"),
    [
        (f"keygen slh --params {NAME}", 2, "never overwritten"),
        ("keygen new --params SLH-DSA-SHA2-128", 2, "one of 128s, 128f"),
        (f"keygen new --params {NAME} --hash sha256", 2, "names its own hash"),
        (f"keygen new --params {NAME} --seed 00", 2, "a seed of 48 bytes"),
        (f"keygen new --params {NAME} --id 00", 2, "no identifier"),
        (f"keygen new --params {NAME} --engine rtl-sim", 4, f"does not serve {NAME}"),
        ("sign slh.key note --engine fabric", 4, f"does not serve {NAME}"),
        ("verify slh.pub note --engine hls-sim", 4, f"does not serve {NAME}"),
        ("advance slh.key 1", 2, "no indexes to advance"),
        ("split slh.key new", 2, "no indexes to advance or split"),
        ("export slh.key --format cose", 2, "keys, not SLH-DSA"),
        ("listen --port missing --trust slh.pub --out .", 2, "keys, not SLH-DSA"),
        ("update create --key slh.key --sequence 1 note -o new", 2, "keys, not SLH-DSA"),
        ("update init --trust slh.pub", 2, "keys, not SLH-DSA"),
        ("export slh.pub -o slh.key", 2, "never overwritten"),
        ("sign note slh.key", 2, "swapped"),
        ("sign slh.pub note", 2, "give NAME.key"),
        ("verify note slh.pub", 2, "merklink verify slh.pub note"),
        ("verify slh.pub note.sig", 2, "give the file that was signed"),
        ("verify slh.key note", 2, "give its .pub file"),
    ],
)
def test_a_wrong_call_names_its_cause_and_changes_nothing(cli, signed, call, status, cause):
    before = {path: path.read_bytes() for path in signed.iterdir()}
    assert cause in cli(*call.split(), status=status).err
    assert {path: path.read_bytes() for path in signed.iterdir()} == before


def test_each_scheme_refuses_the_others_signature(cli, signed):
    cli("keygen", "lms", "--params", "5/2")
    assert "an SLH-DSA signature" in cli("verify", "lms.pub", "note", status=1).err
    cli("sign", "lms.key", "note", "--force")
    assert "an HSS/LMS signature" in cli("verify", "slh.pub", "note", status=1).err


def test_a_signature_of_the_wrong_size(cli, signed):
    whole = (signed / "note.sig").read_bytes()
    for size, cause in (0, "empty"), (9000, "truncated"), (17089, "more than"), (7856, "-128s"):
        (signed / "note.sig").write_bytes((b"x" + whole)[:size])
        assert cause in cli("verify", "slh.pub", "note", status=1).err
