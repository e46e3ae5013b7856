"""The firmware under QEMU. The quick run, which `make test` has, is docs/guides/device.md."""

import pytest

from firmware.bench import simulated_link
from firmware.budgets import size_of
from firmware.builds import BOARDS, M3, build
from firmware.demo import NAME, SRAM, Demo
from firmware.stack import depth
from merklink.attest import Device, Verifier, _wire, modelled_sram
from merklink.link._endpoint import Endpoint

pytestmark = pytest.mark.long


def silently(_):
    pass


def test_the_m3_attests_updates_refuses_and_reverts_within_its_calculated_stack(built, run):
    with simulated_link() as ports:
        demo = Demo(built, ports, run, silently)
        with demo.chip:
            demo.factory()
            demo.update()
            demo.refusals()
            demo.failed_trial()
    size = size_of(built, "app-1")
    assert 0.8 * depth(size.chain) < demo.chip.stack_used(size.static) <= depth(size.chain)


@pytest.mark.parametrize("board", BOARDS)
def test_every_step_of_the_demo(board, built, run, tmp_path):
    folder = built if board == M3 else build(tmp_path / "build", board)
    with simulated_link() as ports:
        Demo(folder, ports, run, silently).all_of_it()


def test_an_update_and_a_challenge_cross_a_bad_link(built, run):
    faults = "--uart-errors", "0.0005", "--seed", "1", "--disconnect-every", "1", "--mtu", "23"
    with simulated_link(*faults) as ports:
        demo = Demo(built, ports, run, silently)
        with demo.chip:
            demo.factory()
            demo.update()


@pytest.mark.parametrize("verifiers_params", ["5/4", "XMSS-SHA2_10_256"])
def test_the_attestation_service_replies_as_the_python_device_does(verifiers_params, built, run):
    with simulated_link() as ports:
        demo = Demo(built, ports, run, silently)
        with demo.chip:
            demo.factory(verifiers_params)
            device, asked = Device(NAME, modelled_sram(SRAM)), []
            with Verifier("verifier.key") as verifier:
                assert verifier.challenge(
                    NAME, lambda each: asked.append(each) or device.answer(each)
                )
            genuine, room = asked[-1], demo.chip.layout["CHALLENGE_BYTES"]
            requests = [b"\x20", b"\x20\x00", b"\x21", b"\x20" + genuine[1:], genuine + b"\0"]
            requests += [genuine[:size] for size in (84, 85, 86, len(genuine) - 1)]
            requests += [genuine.ljust(size, b"\0") for size in (room, room + 1, 3 * room)]
            requests += [genuine[:40] + bytes([genuine[40] ^ 1]) + genuine[41:], genuine]
            with Endpoint(ports[0], name=NAME) as end:
                replies = [end.ask(each, 30) for each in requests]
    assert replies == [device.answer(each) for each in requests]
    assert replies[-1].startswith(_wire.reply(_wire.Outcome.ANSWERED))
