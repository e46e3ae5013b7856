"""Only the same command, run again after it has failed, is a retry."""

from pathlib import Path

import pytest

from link.ends import finish, interrupt_at_the_end, listener, payloads, refusal_of
from merklink import InvalidInput
from merklink._cli.arrivals_log import ArrivalsLog
from merklink.link import Link, _seen
from merklink.link._outcomes import refuse

LIMIT = 10
BIG = bytes(LIMIT + 1)


@pytest.fixture
def delivered(alice, bob, bridges):
    for name, payload in {"cmd": b"open", "more": b"shut", "big": BIG}.items():
        Path(name).write_bytes(payload)
    with listener(bridges, alice, key=bob, limit=LIMIT) as delivered:
        yield delivered


@pytest.fixture
def send(cli, bridges, delivered):
    """Returns, for each file that got through, whether it had been delivered before."""

    def send(line, status=0):
        line = f"send --port {bridges.a} --key alice.key --json {line}"
        return [each["duplicate"] for each in cli(*line.split(), status=status).json["messages"]]

    return send


@pytest.fixture
def link(bridges, delivered):
    with Link(bridges.a) as link:
        yield link


@pytest.mark.parametrize("options", ["", "--json --encrypt --to bob.pub"])
def test_a_command_that_could_not_print_is_retried(start, cli, bridges, delivered, options):
    line = f"send --port {bridges.a} --key alice.key {options} cmd more"
    with Path("/dev/full").open("w") as full:
        assert "No space" in finish(start(line, stdout=full), 2)[1]
    assert delivered
    cli(*line.split())
    assert payloads(delivered) == [b"open", b"shut"]
    cli(*line.split())
    assert payloads(delivered) == [b"open", b"shut"] * 2


@pytest.mark.parametrize("options", ["", "--to bob.pub", "--encrypt --to bob.pub"])
def test_another_command_is_a_new_order_and_the_same_is_a_retry(send, delivered, options):
    assert send(f"{options} cmd big", status=1) == [False]
    assert send(f"{options} cmd") == [False]
    assert send(f"{options} --timeout 99 cmd big", status=1) == [True]
    assert payloads(delivered) == [b"open"] * 2


def test_anew_sends_again_and_can_itself_be_retried(send, delivered):
    assert send("cmd big", status=1) == [False]
    assert send("--anew cmd big", status=1) == [False]
    Path("big").write_bytes(b"smaller")
    assert send("cmd big") == [True, False]
    assert payloads(delivered) == [b"open", b"open", b"smaller"]


def test_what_a_file_held_in_a_failed_run_is_forgotten_once_the_command_succeeds(send, delivered):
    send("cmd big", status=1)
    Path("big").write_bytes(b"")
    for order in b"wait", b"open":
        Path("cmd").write_bytes(order)
        assert send("cmd big") == [False, False]


def test_files_of_the_same_names_in_another_folder_are_another_command(send, delivered):
    send("cmd big", status=1)
    Path("later").mkdir()
    Path("later/cmd").write_bytes(b"open")
    Path("later/big").write_bytes(b"")
    assert send("later/cmd later/big") == [False, False]
    assert send("./cmd later/../big", status=1) == [True]


def test_anew_holds_however_early_its_run_fails(send, delivered):
    send("cmd big", status=1)
    Path("big").unlink()
    send("--anew cmd big", status=2)
    Path("big").write_bytes(b"")
    assert send("cmd big") == [False, False]


def test_a_file_that_changes_back_is_a_new_message(send, delivered):
    for order in b"open", b"shut", b"open":
        Path("cmd").write_bytes(order)
        assert send("cmd big", status=1) == [False]
    assert payloads(delivered) == [b"open", b"shut", b"open"]


def test_a_long_batch_is_retried_after_the_listener_has_dropped_its_acknowledgements(
    send, delivered, monkeypatch
):
    monkeypatch.setattr(_seen, "ACKNOWLEDGEMENTS_KEPT", 1)
    monkeypatch.setattr(_seen, "DIGESTS_KEPT", 2)
    send("--to bob.pub cmd cmd more big", status=1)
    Path("big").write_bytes(b"")
    assert send("--to bob.pub cmd cmd more big") == [True, True, True, False]
    assert payloads(delivered) == [b"open", b"open", b"shut", b""]


def test_anew_ends_the_retrying_of_a_lone_send(alice, link, delivered):
    with pytest.raises(KeyboardInterrupt):
        link.send(alice, b"open", progress=interrupt_at_the_end)
    with link.batch(anew=True):
        assert not link.send(alice, b"open").duplicate
    assert not link.send(alice, b"open").duplicate
    assert payloads(delivered) == [b"open"] * 3


@pytest.mark.parametrize("name", [None, "orders"])
def test_a_failure_that_a_batch_passes_over_can_still_be_retried(alice, link, delivered, name):
    with link.batch(name), pytest.raises(KeyboardInterrupt):
        link.send(alice, b"open", progress=interrupt_at_the_end)
    with link.batch(name):
        assert link.send(alice, b"open").duplicate
    assert payloads(delivered) == [b"open"]


def test_a_lone_send_does_not_retry_what_a_batch_has_delivered(alice, link, delivered):
    def send_both():
        with link.batch():
            link.send(alice, b"open")
            link.send(alice, BIG)

    assert refusal_of(send_both) == "too-large"
    assert not link.send(alice, b"open").duplicate
    assert refusal_of(send_both) == "too-large"
    assert payloads(delivered) == [b"open"] * 2


@pytest.mark.parametrize("options", [{"name": "inner"}, {"anew": True}], ids=str)
def test_an_inner_batch_takes_no_options(link, options):
    with link.batch(), pytest.raises(InvalidInput, match="outermost"), link.batch(**options):
        pass


def test_the_listener_does_not_call_a_retry_a_refusal():
    lines = []
    log = ArrivalsLog(lambda fields, text: lines.append((fields["reason"], text)))
    log.refusal(refuse("replayed", b"\xab", 2))
    log.refusal(refuse("bad-signature"))
    assert lines == [
        ("replayed", "Skipped a repeat of index 2 of key ab: it was delivered before"),
        ("bad-signature", "Refused a message: its signature does not match"),
    ]
