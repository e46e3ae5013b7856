import hashlib
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from merklink import InvalidInput, KeyRefused, PrivateKey, SignatureInfo
from merklink._encoding import cose
from merklink._keys.agent import client, server
from merklink._keys.agent.requests import Requests
from merklink._keys.agent.server import AgentServer
from merklink._keys.agent.wire import Wire
from merklink._keys.statements import Statement, Use
from merklink.attest import Device, Verifier, modelled_sram
from merklink.link import sign_message, verify_message

AGENT = "agent:s"


@pytest.fixture
def agent():
    """Makes k.key, and serves it from a thread."""

    def start(params="5/2,5/2", purpose=None, max_bytes=1 << 30, max_signatures=None):
        key = stack.enter_context(PrivateKey.generate("k.key", params, purpose=purpose))
        Path("k.pub").write_bytes(key.public_key().public_bytes())
        served = stack.enter_context(
            AgentServer(Path("s"), Requests(key, max_bytes, max_signatures))
        )
        threading.Thread(target=served.serve_forever, args=[0.01]).start()
        stack.callback(served.shutdown)
        return key

    with ExitStack() as stack:
        yield start


@contextmanager
def connection():
    with socket.socket(socket.AF_UNIX) as raw:
        raw.connect("s")
        yield raw


@contextmanager
def agent_command(*options):
    command = [sys.executable, "-m", "merklink", "agent", "k.key", "--socket=s", "--json", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, umask=0) as running:
        try:
            assert json.loads(running.stdout.readline())["key"] == AGENT
            yield running
        finally:
            running.send_signal(signal.SIGTERM)
    assert running.returncode == 0


def test_the_command_unlocks_once_and_cleans_up(cli):
    cli("keygen", "k", "--params", "5/2", "--passphrase-file", "secret")
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind("s")
    with agent_command("--passphrase-file", "secret") as running:
        assert int(Path(f"/proc/{running.pid}/coredump_filter").read_text(), 16) == 0
        assert Path("s").stat().st_mode & 0o777 == 0o600
        assert "another program" in cli("agent", "k.key", "--socket", "s", status=2).err
        Path("secret").unlink()
        for index in range(2):  # the second replaces the first
            assert f"index {index}" in cli("sign", AGENT, "note").out
    assert not Path("s").exists()
    cli("verify", "k.pub", "note")
    assert cli("sign", AGENT, "note", "--json", status=4).json["reason"] == "no-agent"


def test_a_peer_that_hangs_up_ends_neither_command(cli):
    cli("keygen", "k", "--params", "5/2")
    with agent_command("--max-bytes=1000"):
        with connection() as raw:
            raw.shutdown(socket.SHUT_RD)
            Wire(raw).send_fields(request="status")
        call = [sys.executable, "-m", "merklink", "sign", AGENT, "-"]
        refused = subprocess.run(call, input=bytes(8 << 20), capture_output=True)
        assert refused.returncode == 2 and b"at most 1,000 bytes" in refused.stderr


def test_it_replaces_no_file_and_names_a_path_that_is_too_long(cli, key_path):
    assert "not a socket" in cli("agent", key_path, "--socket", "note", status=2).err
    assert "shorter" in cli("agent", key_path, "--socket", "s" * 200, status=2).err
    assert Path("note").read_text() == "hello"


def test_it_stands_wherever_a_key_does(cli, agent):
    agent()
    cli("keygen", "v", "--params", "5/1")
    calls = [
        "sign {} note",
        "sign {} note --format message",
        "certify {} --subject k -o k.crt",
        "sign {} other --format cms --cert k.crt",
        "update create --key {} --sequence 1 note -o 1.suit",
        "boot sign {} secret --cert k.crt",
        "boot update db k.crt --key {} -o db.auth",
        "attest provision pump --chip 1 --firmware note --verifier v.pub --manufacturer {}",
    ]
    for call in calls:
        assert "warning" not in cli(*call.format(AGENT).split()).err
    for file in "note", "note.cose", "other", "secret":
        cli("verify", "k.pub", file)
    for command in "info", "export":
        assert cli(command, AGENT).out == cli(command, "k.key").out
    entries = cli("log", AGENT, "--json").json["entries"]
    assert len(entries) == len(calls) and entries == cli("log", "k.key", "--json").json["entries"]
    for call in "advance {} 1", "split {} spare", "adopt {}", "passphrase {} --remove":
        assert "only signs" in cli(*call.format(AGENT).split(), status=2).err
    assert "give --subject" in cli("certify", AGENT, status=2).err


def test_the_library_signs_through_it(agent):
    public = agent().public_key()
    with PrivateKey.open(AGENT) as key:
        assert verify_message(public, sign_message(key, b"hello")).payload == b"hello"
        assert (key.index, key.remaining, key.params) == (1, 1023, "5/2,5/2")


def test_a_stateless_key_keeps_its_context(cli, agent):
    agent("ML-DSA-44")
    cli("sign", AGENT, "note", "--context", "6677")
    cli("verify", "k.pub", "note", "--context", "6677")


def test_an_attestation_verifier_keeps_its_records_beside_the_agents_key(cli, monkeypatch):
    cli("keygen", "k", "--params", "5/2", "--purpose", "attest", "--passphrase-file", "secret")
    cli("keygen", "maker", "--params", "5/1")
    provision = "attest provision pump --chip 1 --firmware note --verifier k.pub --manufacturer"
    cli(*provision.split(), "maker.key")
    device = Device("pump", modelled_sram(1))
    with agent_command("--passphrase-file", "secret"):
        cli("attest", "enrol", "pump/certificate.cose", "--key", AGENT, "--manufacturer=maker.pub")
        with Verifier(AGENT) as verifier:
            assert verifier.challenge("pump", device.answer)
            with verifier._transaction() as records:  # as if it had crashed just before it signed
                records.next_key_index += 1
            assert verifier.challenge("pump", device.answer)
        monkeypatch.setattr(client, "Path", lambda _: Path("maker.key"))  # where its path leads
        with pytest.raises(InvalidInput, match="another machine"):
            Verifier(AGENT)
    with Verifier("k.key", passphrase="correct horse") as verifier:
        assert verifier.challenge("pump", device.answer)


def test_many_jobs_get_an_index_each(agent):
    public = agent().public_key()

    def job(number):
        with PrivateKey.open(AGENT) as key:
            public.verify(signature := key.sign(b"%d" % number), b"%d" % number)
        return SignatureInfo.parse(signature).index

    with ThreadPoolExecutor(40) as pool:
        assert sorted(pool.map(job, range(80))) == list(range(80))


def sig_structure(headers):
    return cose.to_be_signed(cose.protect(-46, headers), b"payload")


@pytest.mark.parametrize(
    ("purpose", "claim", "data"),
    [
        ("update", None, b"a file"),
        ("update", Statement.FIRMWARE_UPDATE, b"a file"),
        ("update", Statement.FIRMWARE_UPDATE, sig_structure({"merklink": 1})),
        ("link", Statement.FIRMWARE_UPDATE, sig_structure({})),
        ("link", Statement.LINK_MESSAGE, sig_structure({})),
        ("link", Statement.LINK_MESSAGE, sig_structure({"merklink": 1, "merklink-device": 1})),
        ("link", Statement.LINK_MESSAGE, b"\x84jSignature1"),
        ("files", None, sig_structure({})),
        (None, None, sig_structure({})),
    ],
)
def test_a_client_cannot_talk_it_out_of_its_purpose(agent, purpose, claim, data):
    key = agent(purpose=purpose)
    with pytest.raises(KeyRefused):
        client.AgentClient(Path("s")).sign(Use(claim), data, b"")
    assert key.index == 0


def test_only_a_verifiers_key_skips_an_index(agent):
    agent(purpose="update")
    with pytest.raises(KeyRefused, match="purpose"):
        client.AgentClient(Path("s")).skip_one()


def test_its_limits(cli, agent):
    key = agent(max_bytes=1 << 20, max_signatures=1)
    Path("big").write_bytes(bytes(4 << 20))
    assert cli("sign", AGENT, "big", "--json", status=2).json["reason"] == "too-large"
    with (
        subprocess.Popen(["cat", "big"], stdout=subprocess.PIPE) as cat,
        pytest.raises(InvalidInput, match="at most 1,048,576 bytes"),
    ):
        PrivateKey.open(AGENT).sign(cat.stdout)
    cli("sign", AGENT, "big", "--format", "cms")
    assert cli("sign", AGENT, "note", "--json", status=3).json["reason"] == "over-limit"
    assert key.index == 1


def test_a_request_that_fails_is_not_counted(cli, agent):
    agent("ML-DSA-44", max_signatures=1)
    with pytest.raises(InvalidInput, match="no indexes"):
        client.AgentClient(Path("s")).skip_one()
    with pytest.raises(InvalidInput, match="context"):
        client.AgentClient(Path("s")).sign(Use(), b"", bytes(256))
    cli("sign", AGENT, "note")


def test_it_says_when_it_has_no_room_for_a_message(cli, agent, monkeypatch):
    key = agent()
    Path("big").write_bytes(bytes(2 << 20))
    monkeypatch.setattr("tempfile.tempdir", "missing")
    assert "$TMPDIR" in cli("sign", AGENT, "big", status=2).err
    assert key.index == 0


def test_a_large_file_is_never_held(cli, agent):
    agent()
    Path("big").write_bytes(bytes(24 << 20))
    with PrivateKey.open(AGENT) as key, Path("big").open("rb") as file:
        tracemalloc.start()
        signature = key.sign(file)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert peak < 8 << 20
    key.public_key().verify(signature, bytes(24 << 20))
    (entry,) = cli("log", "k.key", "--json").json["entries"]
    assert entry["sha256"] == hashlib.sha256(bytes(24 << 20)).hexdigest()


def test_nonsense_and_silence_cost_no_index_and_hold_nobody_up(cli, agent, monkeypatch):
    monkeypatch.setattr(server, "FRAME_SECONDS", 0.5)
    key = agent()
    for nonsense in b"\xff" * 8, b"\0\0\0\2[]", b"\0\0\0\0", b"\0\0":
        with connection() as raw:
            raw.sendall(nonsense)
    for fields in {"request": "export"}, {"request": "sign", "name": 1}, {"version": 2}:
        with connection() as raw, pytest.raises(InvalidInput):
            Wire(raw).send_fields(**fields)
            Wire(raw).receive_reply()

    class Dying:
        def read(self, _size):
            raise EOFError

    with pytest.raises(EOFError):
        PrivateKey.open(AGENT).sign(Dying())
    with ExitStack() as silent:
        for _ in range(server.MAX_CLIENTS + 1):
            silent.enter_context(connection())
        cli("sign", AGENT, "note")
    assert key.index == 1


def test_another_user_is_refused_even_if_the_socket_is_open_to_all(agent, monkeypatch):
    agent()
    monkeypatch.setattr(server.os, "geteuid", lambda: os.getuid() + 1)
    with pytest.raises(KeyRefused, match="only the user"):
        PrivateKey.open(AGENT)


def test_a_file_that_is_named_like_an_agent_stays_a_file(cli):
    cli("keygen", "agent:007", "--params", "5/1")
    cli("sign", "agent:007.key", "note")
