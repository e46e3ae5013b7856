"""No one-time key signs two messages, whatever is replayed and wherever a verifier crashes."""

import itertools
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from attest.tap import Tap, lose
from merklink import KeyRefused, PrivateKey
from merklink.attest import Device, Verifier, _records, _verifier, _wire, modelled_sram
from merklink.attest._prover import Scheme

SCHEME = Scheme("wots4", experimental=False)


def messages_by_key(exchanges):
    """A key is known by its public key, which each signature gives away."""
    signed = {}
    for challenge, reply in exchanges:
        request = challenge[1 : 1 + _wire.REQUEST_BYTES]
        if answer := SCHEME.read_answer(request, reply[2:]):
            signed.setdefault(answer.signed_by, set()).add((request, reply))
    return signed


def requests_by_place(exchanges):
    found = {}
    for challenge, _ in exchanges:
        request = challenge[1 : 1 + _wire.REQUEST_BYTES]
        found.setdefault(request[: -_wire.DIGEST_BYTES], set()).add(request)
    return found


def test_no_replay_gets_two_messages_from_one_key(fleet):
    chance, versions = random.Random(1), ["v1", "v2", "v3"]
    devices = [fleet.add("pump"), fleet.add("valve")]
    heard = []
    for _ in range(24):
        device = chance.choice(devices)
        if chance.random() < 0.4:
            fleet.verifier.expect(device.name, fleet.image(chance.choice(versions)))
        tap = Tap(device, lose) if chance.random() < 0.3 else Tap(device)
        fleet.outcome(device, tap)
        heard += tap.heard
    requests = {request for request, _ in heard}
    assert len(requests) > 12

    # Every request, to every chip, with either device's helper data and any firmware.
    for chip, owner, version in itertools.product([1, 2], devices, [*versions, "evil"]):
        fleet.flash(owner.name, version)
        victim = Device(fleet.folder / owner.name, modelled_sram(chip))
        heard += [(request, victim.answer(request)) for request in requests]
    signed = messages_by_key(heard)
    assert len(signed) == 4 * len(requests)
    assert {len(messages) for messages in signed.values()} == {1}


def test_a_second_request_for_an_index_would_show(fleet, device):
    """The check above can fail: here the verifier's key is used to break its own rule."""
    tap = Tap(device)
    fleet.outcome(device, tap)
    second = tap.heard[0][0][1 : 1 + _wire.REQUEST_BYTES][:-1] + b"x"
    with PrivateKey.open(fleet.folder / "verifier.key") as key:
        tap(_wire.CHALLENGE + second + key.sign(second))
    assert [len(messages) for messages in messages_by_key(tap.heard).values()] == [2]


def test_no_changed_request_is_answered(fleet, device):
    tap = Tap(device)
    fleet.outcome(device, tap)
    request = tap.heard[0][0]
    changed = [request[:at] + bytes([request[at] ^ 1]) + request[at + 1 :] for at in range(100)]
    for each in *changed, request[:-1], request + b"\0", request[:40], request[:1], b"":
        assert device.answer(each) == _wire.reply(_wire.Outcome.NOT_OUR_VERIFIER)


class Crash(BaseException):
    pass


@pytest.mark.parametrize("crash_at", range(1, 9))
def test_a_crash_strands_nothing_and_changes_no_request(fleet, device, monkeypatch, crash_at):
    """Before and after each of a challenge's four commits."""
    steps, tap = itertools.count(1), Tap(device)

    def step():
        if next(steps) == crash_at:
            raise Crash

    @contextmanager
    def transaction(*arguments):
        with _records.transaction(*arguments) as records:
            yield records
            step()
        step()

    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(_verifier, "transaction", transaction)
        fleet.outcome(device, tap)
    with Verifier(fleet.folder / "verifier.key") as restarted:
        restarted.expect("pump", fleet.image("v2"))
        assert restarted.challenge("pump", tap)
    assert {len(each) for each in requests_by_place(tap.heard).values()} == {1}


def test_challengers_at_once_share_each_request(fleet, device):
    tap = Tap(device)

    def challenge(number):
        with Verifier(fleet.folder / "verifier.key") as verifier:
            verifier.expect("pump", fleet.image(f"next {number}"))
            return verifier.challenge("pump", tap)

    with ThreadPoolExecutor(4) as threads:
        verdicts = list(threads.map(challenge, range(8)))
    assert all(each.proven for each in verdicts)
    assert {len(each) for each in requests_by_place(tap.heard).values()} == {1}
    assert fleet.outcome(device) == "trusted"


def test_enrolling_again_never_goes_back_to_index_0(fleet, device):
    fleet.outcome(device)
    first = fleet.certificate("pump")
    assert fleet.enrol("pump").index == 1
    shutil.rmtree(fleet.folder / "pump")
    fleet.provision("pump")
    assert fleet.enrol("pump", replace=True).index == 0
    assert fleet.verifier.enrol(first, fleet.manufacturer.public_key(), replace=True).index == 1


def test_restored_or_lost_records_sign_nothing(fleet, device):
    records = fleet.folder / "verifier.devices"
    before = records.read_bytes()
    fleet.outcome(device)
    records.write_bytes(before)
    with pytest.raises(KeyRefused, match="does not list"):
        fleet.outcome(device)
    records.unlink()
    for call in lambda: fleet.enrol("pump"), fleet.verifier.accept_key_use, fleet.verifier.status:
        with pytest.raises(KeyRefused, match="make a new key"):
            call()


def test_a_split_off_key_is_no_verifier(fleet):
    with PrivateKey.open(fleet.folder / "verifier.key") as key:
        key.split(fleet.folder / "spare.key").close()
    with pytest.raises(KeyRefused, match="split off"):
        Verifier(fleet.folder / "spare.key")


def test_the_same_power_ups_never_give_the_same_device(fleet, device):
    fleet.chips = 0
    twin = fleet.add("twin")
    assert (fleet.outcome(twin), fleet.outcome(device, twin.answer)) == ("trusted", "wrong-device")


def test_damaged_records_sign_nothing(fleet, device):
    fleet.outcome(device)
    records = fleet.folder / "verifier.devices"
    records.write_bytes(records.read_bytes().replace(b"eindex\x01", b"eindex\x00"))
    with pytest.raises(KeyRefused, match="damaged"):
        fleet.outcome(device)


def test_other_use_of_the_key_stops_requests_until_it_is_accepted(fleet, device):
    with PrivateKey.open(fleet.folder / "verifier.key") as key:
        key.sign(b"a letter")
    with pytest.raises(KeyRefused, match="accept-key-use"):
        fleet.outcome(device)
    fleet.verifier.accept_key_use()
    assert fleet.outcome(device) == "trusted"
