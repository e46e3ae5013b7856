"""Several keys on one update, certificates, and the warning of a number that was signed before."""

import shlex
import sys
import threading
from pathlib import Path

import cbor2
import pytest

from merklink import MessageRefused, PrivateKey
from merklink._keys.agent.requests import Requests
from merklink._keys.agent.server import AgentServer
from merklink._pki.certificate import Certificate
from merklink.update import Device
from merklink.update._envelope import Envelope
from merklink.update._envelope_signature import Wrapper


@pytest.fixture
def keygen(cli):
    Path("app").write_text("an image")

    def make(*names, options=("--purpose", "update")):
        for name in names:
            cli("keygen", name, "--params", "5/2", *options)

    return make


@pytest.fixture
def create(cli):
    def run(sequence, *options, status=0):
        out = f"{sequence}.suit"
        return cli(
            "update", "create", "app", "--sequence", sequence, "-o", out, *options, status=status
        )

    return run


def keys(*names):
    return [
        word
        for name in names
        for word in ("--key", name if set(name) & set(".:") else f"{name}.key")
    ]


def index(cli, name):
    return cli("info", f"{name}.key", "--json").json["index"]


def test_each_key_signs_once(cli, keygen, create):
    keygen("a", "b")
    Path("again.key").symlink_to("a.key")
    assert "left in b.key: 31" in create(1, *keys("a", "b", "a", "again")).out
    assert (index(cli, "a"), index(cli, "b")) == (1, 1)
    for name in "ab":
        found = cli("update", "inspect", "1.suit", "--trust", f"{name}.pub", "--json").json
        assert found["indexes"] == [0, 0]


def test_a_handover_stays_in_force_if_the_new_keys_signature_came_damaged(cli, keygen, create):
    keygen("old", "new")
    create(1, *keys("old", "new"), "--next-trust", "new.pub")
    whole = Path("1.suit").read_bytes()
    block = Wrapper.of(Envelope.from_bytes(whole)).blocks[1]
    Path("1.suit").write_bytes(whole.replace(block, block[:-1] + bytes([block[-1] ^ 1])))
    assert verdict(cli, 1, "old.pub") == "installed"
    assert not cli("update", "status", "--device", "board").err


def test_a_key_that_cannot_sign_costs_the_others_nothing(
    cli, keygen, create, tmp_path, monkeypatch
):
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("XDG_STATE_HOME", str(tmp_path / "elsewhere"))
        keygen("unadopted")
    keygen("a", "spent")
    keygen("other", options=("--purpose", "link"))
    cli("advance", "spent.key", 32)
    for name in "spent", "other", "unadopted":
        assert f"{name}.key" in create(1, *keys("a", name), status=3).err
    assert index(cli, "a") == 0 and not Path("1.suit").exists()


def test_each_locked_key_takes_the_next_passphrase(keygen, create, quick_scrypt):
    for name, secret in {"a": "first", "b": "second", "c": "second"}.items():
        Path(secret).write_text(f"the {secret} passphrase")
        keygen(name, options=("--passphrase-file", secret))
    files = "--passphrase-file", "first", "--passphrase-file", "second"
    create(1, *keys("a", "b", "c"), *files)
    create(2, *keys("b", "a"), *files, status=3)


def test_another_program_signs_for_the_public_key_and_goes_first(cli, keygen, create):
    keygen("a")
    cli("keygen", "outside", "--params", "ML-DSA-44")
    create(1, *keys("a", "outside.pub"), "--sign-with", "false", status=3)
    assert index(cli, "a") == 0
    assert (
        "one --sign-with for each"
        in create(1, *keys("a", "outside"), "--sign-with", "true", status=2).err
    )
    code = (
        "import sys, merklink as m; from merklink._keys.statements import *;"
        "key, use = m.PrivateKey.open('outside.key'), Use(Statement.FIRMWARE_UPDATE);"
        "sys.stdout.buffer.write(sign_for(key, use, sys.stdin.buffer.read()))"
    )
    create(1, *keys("a", "outside.pub"), "--sign-with", shlex.join([sys.executable, "-c", code]))
    for name in "a", "outside":
        cli("update", "inspect", "1.suit", "--trust", f"{name}.pub")


def test_a_number_that_was_signed_before_gets_a_warning_through_an_agent_too(keygen, create):
    keygen("a", "b")
    assert not create(7, *keys("a")).err and not create(8, *keys("a")).err
    with (
        PrivateKey.open("a.key") as key,
        AgentServer(Path("s"), Requests(key, 1 << 20, None)) as agent,
    ):
        threading.Thread(target=agent.serve_forever, args=[0.01]).start()
        try:
            warning = create(7, *keys("b", "agent:s")).err.splitlines()[0]
        finally:
            agent.shutdown()
    assert "agent:s has already signed sequence 7, on 20" in warning and "for app;" in warning
    assert "a.key has already signed sequence 8" in create(8, *keys("a")).err


def test_an_agent_that_refuses_costs_a_key_file_nothing(cli, keygen, create):
    keygen("a", "b")
    with (
        PrivateKey.open("b.key") as key,
        AgentServer(Path("s"), Requests(key, 1 << 20, max_signatures=1)) as agent,
    ):
        threading.Thread(target=agent.serve_forever, args=[0.01]).start()
        try:
            create(1, *keys("a", "agent:s"))
            create(2, *keys("a", "agent:s"), status=3)
        finally:
            agent.shutdown()
    assert index(cli, "a") == 1


@pytest.fixture
def certified(cli, keygen):
    """A root has certified a team, and that a release key."""
    keygen("root", "team", "release")
    cli("certify", "root.key", "--ca")
    cli("certify", "root.key", "team.pub", "--ca")
    cli("certify", "team.key", "release.pub")
    return *keys("release"), "--cert", "team.crt", "--cert", "release.crt"


def verdict(cli, sequence, trust=None):
    if trust:
        cli("update", "init", "--device", "board", "--force", "--trust", trust)
    try:
        Device("board").install(f"{sequence}.suit")
    except MessageRefused as refusal:
        return refusal.reason
    return "installed"


def test_only_a_trusted_cas_certificate_delegates(cli, certified, create):
    create(1, *certified)
    assert [verdict(cli, 1, trust) for trust in ("root.pub", "team.pub")] == ["unknown-key"] * 2
    assert verdict(cli, 1, "root.crt") == "installed"
    status = cli("update", "status", "--device", "board", "--json")
    assert (status.json["authorities"], status.err) == (["CN=root"], "")
    assert "yes, with root.crt" in cli("update", "inspect", "1.suit", "--trust", "root.crt").out
    for sequence, trust in enumerate(["team.crt", "release.crt", "release.pub"], 2):
        create(sequence, *certified)
        assert verdict(cli, sequence, trust) == "installed"


def test_a_chain_with_a_gap_or_another_certificate_is_refused(cli, certified, create):
    create(1, *keys("release"), "--cert", "release.crt")
    assert verdict(cli, 1, "root.crt") == "unknown-key"
    assert (
        "neither trusted nor in the chain"
        in cli("update", "install", "--device", "board", "1.suit", status=1).err
    )
    cli("certify", "root.key", "release.pub", "-o", "direct.crt")
    envelope = Envelope.from_bytes(Path("1.suit").read_bytes())
    wrapper = Wrapper.of(envelope)
    protected, _, *rest = cbor2.loads(wrapper.blocks[0]).value
    for chain, reason in [
        (Certificate.open("direct.crt").der, "bad-signature"),
        (b"junk", "bad-signature"),
        ([], "unknown-key"),
        ([7], "unknown-key"),
    ]:
        block = cbor2.dumps(cbor2.CBORTag(18, [protected, {33: chain}, *rest]))
        envelope.members[2] = bytes(Wrapper(wrapper.digest, (block,)))
        Path("2.suit").write_bytes(envelope.signed)
        assert verdict(cli, 2) == reason


def test_a_certificate_for_no_signer_costs_no_signature(cli, certified, create):
    assert (
        "neither for a key that signs"
        in create(1, *keys("release"), "--cert", "team.crt", status=2).err
    )
    assert index(cli, "release") == 0


@pytest.mark.parametrize("first", ["release.pub", "team.crt"])
def test_no_ca_brings_back_a_key_once_the_count_starts_again(cli, keygen, certified, create, first):
    top = 2**64 - 1
    create(1, *certified)
    create(top, *certified, "--next-trust", "root.crt")
    assert verdict(cli, top, first) == "installed"
    replay = cli("update", "install", "--device", "board", "1.suit", status=1)
    assert "from before the sequence numbers started anew" in replay.err
    keygen("heir")
    cli("certify", "root.key", "heir.pub")
    create(1, *keys("heir"), "--cert", "heir.crt")
    assert verdict(cli, 1) == "installed"


def test_a_device_is_handed_over_to_a_ca(cli, keygen, certified, create):
    keygen("first")
    create(1, *keys("first"), "--next-trust", "root.crt")
    create(2, *certified)
    assert [verdict(cli, 2, "first.pub"), verdict(cli, 1), verdict(cli, 2)] == [
        "unknown-key",
        "installed",
        "installed",
    ]
