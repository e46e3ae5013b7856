import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from merklink.link import Simulator

KEY = ("--key", "verifier.key")
ENROL = ("attest", "enrol", *KEY, "--manufacturer")
PROVISION = ("attest", "provision", "--firmware", "v1.bin", "--verifier", "verifier.pub")


@pytest.fixture
def factory(cli):
    for name in "verifier", "maker":
        cli("keygen", name, "--params", "5/4")
    Path("v1.bin").write_bytes(b"one")
    Path("v2.bin").write_bytes(b"two")

    def provision(name, *options, maker="maker.key", status=0):
        return cli(*PROVISION, name, "--manufacturer", maker, *options, status=status)

    return provision


@contextmanager
def serving(name, chip, port):
    command = [sys.executable, "-m", "merklink", "attest", "serve", name, "--chip", str(chip)]
    with subprocess.Popen([*command, "--port", port], stderr=subprocess.PIPE, text=True) as device:
        try:
            assert "simulated chip" in device.stderr.readline()
            yield
        finally:
            device.kill()


def test_devices_over_the_link(cli, factory):
    assert "simulated chip" in factory("pump", "--chip", 1).out
    factory("valve", "--chip", 2, "--scheme", "lm-ots")
    cli(*ENROL, "maker.pub", "pump", "valve/certificate.cose")

    with Simulator(uart_errors=1e-4) as bridges:
        challenge = ("attest", "challenge", *KEY, "--port", bridges.a)
        with serving("pump", 1, bridges.b):
            assert "may be installed" in cli(*challenge, "pump", "--next-firmware", "v2.bin").out
            Path("pump/firmware.bin").write_bytes(b"two")
            assert cli(*challenge, "pump", "--json").json["verdicts"][0]["outcome"] == "trusted"
            Path("pump/firmware.bin").write_bytes(b"evil")
            assert "pump: firmware-changed" in cli(*challenge, "pump", status=1).out
            silent = cli(*challenge, "valve", "--timeout", 0.3, "--json", status=4)
            assert silent.json["verdicts"][0]["outcome"] == "no-answer"
        with serving("valve", 2, bridges.b):
            cli(*challenge, "valve/")

    devices = cli("attest", "status", *KEY, "--json").json["devices"]
    assert [(each["name"], each["index"], each["last_outcome"]) for each in devices] == [
        ("pump", 2, "firmware-changed"),
        ("valve", 1, "trusted"),
    ]


def test_enrolment_names_what_is_wrong(cli, factory):
    factory("pump", "--chip", 1)
    assert "did not sign" in cli(*ENROL, "verifier.pub", "pump", status=1).err
    assert "v1.bin: not a device's" in cli(*ENROL, "maker.pub", "v1.bin", status=2).err
    cli("keygen", "other", "--params", "5/4")
    wrong_key = ("attest", "enrol", "pump", "--key", "other.key", "--manufacturer", "maker.pub")
    assert "another verifier" in cli(*wrong_key, status=2).err
    assert "No device" in cli("attest", "status", *KEY).out
    assert not Path("verifier.devices").exists()
    assert "no device 'pump'" in cli("attest", "status", *KEY, "pump", status=2).err

    cli(*ENROL, "maker.pub", "pump")
    Path("new").mkdir()
    factory("new/pump", "--chip", 2)
    assert "--replace" in cli(*ENROL, "maker.pub", "new/pump", status=2).err


def test_a_refused_provisioning_leaves_nothing_and_spends_nothing(cli, factory):
    factory("pump", "--chip", 1)
    before = set(Path().iterdir())
    for arguments, cause in [
        (["pump", "--chip", 1], "never overwritten"),
        (["valve"], "--chip and --dumps"),
        (["v" * 27, "--chip", 1], "26 bytes"),
        (["valve", "--chip", 1, "--scheme", "sds-ots"], "105 bits"),
        (["nowhere/valve", "--chip", 1], "nowhere/valve"),
    ]:
        assert cause in factory(*arguments, status=2).err
    assert "its own" in factory("valve", "--chip", 1, maker="verifier.key", status=2).err
    assert set(Path().iterdir()) == before
    assert cli("info", "maker.key", "--json").json["index"] == 1


def test_sds_ots_needs_its_option_at_each_step(cli, factory):
    factory("pump", "--chip", 1, "--scheme", "sds-ots", "--experimental")
    assert "--experimental" in cli(*ENROL, "maker.pub", "pump", status=2).err
    cli(*ENROL, "maker.pub", "pump", "--experimental")
    with Simulator() as bridges:
        for call in ("serve", "pump", "--chip", 1), ("challenge", "pump", *KEY):
            assert "--experimental" in cli("attest", *call, "--port", bridges.a, status=2).err


def test_the_demo(cli):
    steps = cli("demo", "attest", "--engine", "cpu", "--json").json["steps"]
    assert {step["name"]: step["got"] for step in steps} == {
        "good device": "trusted",
        "changed firmware": "firmware-changed",
        "clone": "wrong-device",
        "replayed answer": "wrong-device",
        "back again": "trusted",
        "replayed request": "the same answer",
    }
