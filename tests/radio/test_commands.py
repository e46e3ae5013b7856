"""The commands, each in a process of its own, on virtual controllers behind ptys."""

import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest

from radio.controllers import New, Old
from radio.room import wait_until

long = pytest.mark.long


def succeeds(process):
    out, err = process.communicate(timeout=120)
    assert process.returncode == 0 and "Traceback" not in err, err
    return out


@pytest.mark.parametrize(
    ("sender", "listener", "longest"),
    [
        (New, New, 251),
        (Old, Old, 27),
        pytest.param(Old, New, 27, marks=long),
        pytest.param(New, Old, 27, marks=long),
    ],
)
def test_a_file_crosses_and_both_radios_are_left_quiet(
    room, alice, start, sender, listener, longest
):
    here, there = room.add(sender), room.add(listener)
    Path("file").write_bytes(payload := Random(1).randbytes(20_000))
    listening = start(f"listen --port {there.port} --trust alice.pub --out inbox")
    succeeds(start(f"send --port {here.port} --key alice.key file"))
    assert [path.read_bytes() for path in Path("inbox").iterdir()] == [payload]
    assert there.controller.longest_on_air == longest
    wait_until(lambda: there.controller.busy)  # it advertises again
    listening.send_signal(signal.SIGINT)
    succeeds(listening)
    for controller in here.controller, there.controller:
        assert (controller.busy, controller.offences) == (False, [])


@long
@pytest.mark.parametrize("options", ["", "--encrypt"])
def test_a_file_crosses_once_through_lost_connections(room, alice, start, cli, options):
    here, there = room.add(New), room.add(Old)
    cli("keygen", "bob", "--params", "5/2,5/2")
    Path("file").write_bytes(payload := Random(2).randbytes(300_000))
    start(f"listen --port {there.port} --trust alice.pub --key bob.key --out inbox {options}")
    sending = start(f"send --port {here.port} --key alice.key --to bob.pub file {options}")
    while sending.poll() is None:
        room.do(lambda: here.controller.lose_connections(noticed_here=True))
        with suppress(subprocess.TimeoutExpired):
            sending.wait(0.5)
    succeeds(sending)
    assert [path.read_bytes() for path in Path("inbox").iterdir()] == [payload]
    assert here.controller.connections_made > 1
    assert here.controller.offences == there.controller.offences == []


@long
def test_a_listener_that_was_killed_in_a_connection_can_start_again(room, alice, start):
    here, there = room.add(Old), room.add(New)
    Path("file").write_bytes(payload := Random(3).randbytes(300_000))
    listen = f"listen --port {there.port} --trust alice.pub --out inbox --count 1"
    first = start(listen)
    sending = start(f"send --port {here.port} --key alice.key file")
    wait_until(lambda: there.controller.longest_on_air == 27)
    first.kill()
    first.wait()
    succeeds(start(listen))
    succeeds(sending)
    assert [path.read_bytes() for path in Path("inbox").glob("*file")] == [payload]


@long
def test_an_update_is_pushed_and_installed(room, alice, start, cli):
    here, there = room.add(New), room.add(Old)
    Path("app.bin").write_bytes(image := Random(4).randbytes(50_000))
    cli("update", "create", "--key", "alice.key", "--sequence", 1, "app.bin", "-o", "1.suit")
    cli("update", "init", "--device", "board", "--trust", "alice.pub")
    installing = start(f"update install --device board --port {there.port}")
    succeeds(start(f"update push --port {here.port} 1.suit"))
    succeeds(installing)
    assert Path("board/current/image").read_bytes() == image


@long
def test_a_device_is_attested(room, start, cli):
    here, there = room.add(Old), room.add(New)
    Path("v1.bin").write_text("firmware")
    for line in (
        "keygen verifier --params 5/4",
        "keygen maker --params 5/4",
        "attest provision pump --chip 1 --firmware v1.bin --verifier verifier.pub "
        "--manufacturer maker.key",
        "attest enrol pump/certificate.cose --key verifier.key --manufacturer maker.pub",
    ):
        cli(*line.split())
    start(f"attest serve pump --chip 1 --port {there.port}")
    verdict = succeeds(start(f"attest challenge pump --key verifier.key --port {here.port}"))
    assert "pump" in verdict


@long
def test_ctrl_c_stops_a_sender_that_is_scanning(room, alice, start):
    here = room.add(New)
    sending = start(f"send --port {here.port} --key alice.key alice.pub")
    wait_until(lambda: here.controller.le_scan_enable)
    sending.send_signal(signal.SIGINT)
    assert sending.communicate()[1].strip() == "merklink: interrupted"
    assert (sending.returncode, here.controller.busy) == (130, False)


@long
def test_ctrl_c_stops_a_command_whose_radio_is_still_starting(room, alice, start):
    here = room.add(Old)
    here.controller.deaf_for = 1000
    sending = start(f"send --port {here.port} --key alice.key alice.pub")
    wait_until(lambda: here.controller.deaf_for < 1000)
    sending.send_signal(signal.SIGINT)
    assert sending.communicate()[1].strip() == "merklink: interrupted"


@long
def test_unplugging_ends_a_listener_with_one_line(room, alice, start):
    there = room.add(New)
    listening = start(f"listen --port {there.port} --trust alice.pub --out inbox")
    wait_until(lambda: there.controller.busy)
    there.unplug()
    _, error = listening.communicate()[1].splitlines()
    assert listening.returncode == 4 and "plug it in again" in error


@long
def test_a_program_that_forgets_to_close_its_link_leaves_the_radio_quiet(room, alice):
    there = room.add(Old)
    program = f"""
from merklink import PublicKey
from merklink.link import Link
link = Link({there.port!r}, trust=[PublicKey.open("alice.pub")])
link.receive(timeout=1)
"""
    assert not subprocess.run([sys.executable, "-c", program], capture_output=True).stderr
    assert there.controller.le_legacy_advertiser.advertising_data.endswith(b"merklink")
    assert not there.controller.busy
