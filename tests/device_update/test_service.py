"""The real `update push` against the microcontroller's service and boot loader."""

from dataclasses import replace

import pytest

from device_update.releases import Vendor
from device_update.rig import FINISH, OFFER, PIECE, Microcontroller, journal_entry, stored
from device_update.verdicts import with_wrapper
from merklink.link import _wire
from merklink.update._envelope_signature import Wrapper
from merklink.update._refusals import UpdateRefused


@pytest.fixture
def first(vendor):
    return vendor.release(5)


@pytest.fixture
def device(library, vendor, first):
    device = Microcontroller(library, [vendor.public])
    assert device.manufacture(first) == "accepted"
    return device


def refusal(device, release, **options):
    with pytest.raises(UpdateRefused) as caught:
        device.push(release, **options)
    return caught.value.reason


def flipped(release, at):
    data = bytearray(release.envelope)
    data[at] ^= 1
    return replace(release, envelope=bytes(data))


def piece(offset, data):
    return PIECE + _wire.encode({"image": 0, "offset": offset}, data)


def half_done(device, release, image=None):
    assert device.request(OFFER + release.signed) == {"image": 0, "offset": 0}
    assert device.request(piece(0, (image or release.image)[:700])) == {"image": 0, "offset": 700}


def up_to_the_restart(device, release):
    device.request(OFFER + release.signed)
    assert device.request(piece(0, release.image)) == device.request(FINISH) == {"seconds": 7}
    assert device.wants_restart


def slots_and_journal(device):
    return device.read(0, device.offer_at), device.read(device.journal_at, 2 * device.sector)


@pytest.mark.parametrize("size", [1, 32, 255, 256, 257, 4096])
def test_installed_means_that_it_runs_and_has_confirmed_itself(device, vendor, size):
    pushed = device.push(new := vendor.release(6, size))
    assert (pushed.already, pushed.sent, device.on_trial, device.floor) == (False, size, False, 6)
    assert device.reset() == "accepted" and device.runs(new)
    again = device.push(new)
    assert (again.already, again.sent) == (True, 0)


def test_an_image_of_several_pieces_from_a_key_of_two_levels(library, tmp_path):
    vendor = Vendor(tmp_path, params="5/8,5/8", hash_name="sha256")
    device = Microcontroller(library, [vendor.public], 4096, 4096, 143360)
    with vendor.key:
        device.manufacture(vendor.release(1))
        device.push(new := vendor.release(2**64 - 1, 140_000))
    assert device.runs(new) and device.floor == 2**64 - 1


def test_a_reverted_update_is_reported_and_can_be_tried_again(device, vendor, first):
    new, device.passes_trial = vendor.release(9), False
    for _ in range(2):
        assert refusal(device, new) == "self-test"
        assert device.runs(first) and device.floor == 5
    device.passes_trial = True
    device.push(lower := vendor.release(6))
    assert device.runs(lower)
    assert not device.push(new).already and device.runs(new)


def test_nothing_is_stored_during_a_trial(device, vendor, first):
    up_to_the_restart(device, new := vendor.release(6))
    for _ in range(2):
        operations = device.operations
        for request in (
            OFFER + new.signed,
            OFFER + vendor.release(7).signed,
            piece(0, b"x"),
            FINISH,
        ):
            assert device.request(request) == {"seconds": 7}
        assert (device.operations, device.floor) == (operations, 5)
        device.reset()
    assert device.runs(first)


def test_refusals_change_no_slot_and_spare_a_half_done_transfer(device, vendor, tmp_path):
    half_done(device, new := vendor.release(6))
    before, stranger = slots_and_journal(device), Vendor(tmp_path, "stranger")
    with stranger.key:
        assert refusal(device, stranger.release(7)) == "unknown-key"
    assert refusal(device, new, to=stranger.public) == "meant-for-another"
    for reason, release in [
        ("old-sequence", vendor.release(4)),
        ("old-sequence", vendor.release(5, size=99)),
        ("other-vendor", vendor.release(7, vendor="example.org")),
        ("other-class", vendor.release(7, class_="toaster")),
        ("bad-signature", flipped(vendor.release(7), 1000)),
        ("too-large", vendor.release(7, size=4097)),
    ]:
        assert refusal(device, release) == reason
    assert device.request(OFFER) == {"status": "bad-envelope"}
    assert device.request(OFFER + bytes(2041)) == {"status": "too-large"}
    assert device.request(b"\x14") == {"status": "other-service"}
    assert device.request(OFFER + new.signed, given=900) is None
    for useless in (piece(0, b"early"), piece(701, b"late"), PIECE, PIECE + b"\xff\xff", FINISH):
        assert device.request(useless) == {"image": 0, "offset": 700}
    # Anyone can add a signature of no use to a genuine envelope.
    padded = with_wrapper(new.signed, lambda w: Wrapper(w.digest, (b"junk", *w.blocks)))
    assert device.request(OFFER + padded) == {"image": 0, "offset": 700}
    assert slots_and_journal(device) == before
    assert device.push(new).sent == 800 and device.runs(new)


def test_a_push_resumes_at_the_byte_or_after_a_restart_at_the_sector(device, vendor):
    half_done(device, new := vendor.release(6))
    device.request(request := piece(700, new.image[700:]), given=len(request) - 650)
    assert device.request(OFFER + new.signed) == {"image": 0, "offset": 850}
    device.reset()
    assert device.request(piece(850, b"x")) == device.request(FINISH) == {"status": "no-offer"}
    assert device.push(new).sent == 1500 - 768 and device.runs(new)


def test_another_update_does_not_resume_it(device, vendor):
    half_done(device, vendor.release(7))
    device.reset()
    assert device.push(vendor.release(6)).sent == 1500


def test_a_changed_image_is_refused_but_a_strangers_part_costs_one_transfer(device, vendor, first):
    new = vendor.release(6)
    assert refusal(device, flipped(new, -1)) == "wrong-digest"
    assert device.reset() == "accepted" and device.runs(first)
    half_done(device, new, image=bytes(700))
    assert device.push(new).sent == 800 + 1500 and device.runs(new)


def test_a_piece_that_is_too_long_stays_inside_its_image(device, vendor):
    device.request(OFFER + (new := vendor.release(6, 4096)).signed)
    offer = device.read(device.offer_at, device.envelope_bytes)
    assert device.request(piece(0, new.image + bytes(9000))) == {"seconds": 7}
    assert device.request(PIECE + _wire.encode({"seconds": 7}, bytes(64))) == {"seconds": 7}
    assert device.read(device.offer_at, device.envelope_bytes) == offer
    assert device.push(new).sent == 0 and device.runs(new)


def test_the_boot_loader_checks_the_running_slot_at_every_start(device, vendor, first):
    for at, verdict in [
        (3, "bad-envelope"),  # the format
        (4, "bad-envelope"),
        (1000, "bad-signature"),
        (8 + len(first.signed) - 1, "bad-signature"),
        (device.envelope_bytes + 1499, "wrong-digest"),
    ]:
        device.flip(at)
        assert device.reset() == verdict
        device.flip(at)
        assert device.reset() == "accepted"
    assert device.manufacture(vendor.release(4)) == "old-sequence"


def test_an_update_that_is_damaged_before_the_swap_never_starts(device, vendor, first):
    up_to_the_restart(device, vendor.release(6, 300))
    device.flip(device.spare_at + device.sector + device.envelope_bytes)
    assert device.reset() == "accepted" and device.runs(first) and not device.on_trial


def test_a_damaged_old_image_is_not_brought_back(device, vendor):
    up_to_the_restart(device, new := vendor.release(6, 300))
    device.reset()
    device.flip(device.spare_at + device.envelope_bytes + 1499)
    assert device.reset() == "accepted" and device.runs(new) and device.on_trial


def test_any_of_the_trusted_keys_will_do(library, vendor, first, tmp_path):
    second = Vendor(tmp_path, "second")
    device = Microcontroller(library, [vendor.public, second.public])
    device.manufacture(first)
    with second.key:
        device.push(new := second.release(6))
    assert device.runs(new)


def test_format_1_is_as_documented(device, vendor):
    assert device.read(device.journal_at, 32) == journal_entry(serial=1, floor=5)
    device.push(new := vendor.release(6))
    assert device.read(0, 8 + len(new.signed)) == stored(new.signed)


@pytest.mark.parametrize(
    ("last", "verdict"),
    [
        (journal_entry(2, floor=6), "old-sequence"),
        (journal_entry(2, floor=6)[:-1] + b"?", "accepted"),
        (journal_entry(2, floor=0, version=3), "not-stored"),
        (journal_entry(2, floor=5, phase=2, sectors=25), "not-stored"),
        (journal_entry(2, floor=5, phase=2, sectors=4, progress=8), "not-stored"),
    ],
    ids=["higher floor", "torn", "later format", "too many sectors", "too many steps"],
)
def test_a_journal_that_cannot_be_followed_changes_nothing(device, last, verdict):
    device.put(device.journal_at + 32, last)
    operations = device.operations
    assert (device.reset(), device.operations) == (verdict, operations)


def test_a_later_entry_cannot_lower_the_floor(device):
    device.put(device.journal_at + device.sector, journal_entry(2, floor=0))
    operations = device.operations
    assert (device.reset(), device.floor, device.operations) == ("accepted", 5, operations)


@pytest.mark.parametrize(("field", "change"), [(1, -256), (1, 32), (2, -256), (3, -256), (5, 32)])
def test_a_wrong_layout_is_refused_before_anything_is_written(device, vendor, field, change):
    device.layout[field] += change
    operations = device.operations
    assert device.library.mkl_update_begin(device.update, device.memory, 7) == 1
    assert refusal(device, vendor.release(6)) == "not-stored"
    assert device.operations == operations
