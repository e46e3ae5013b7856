"""Updates that replace the keys. Both devices live through each story, and must agree."""

import ctypes
from contextlib import ExitStack
from random import Random

import cbor2
import pytest

from device_update.releases import Vendor
from device_update.rig import FINISH, OFFER, PIECE, Microcontroller, journal_entry, stored
from merklink import MessageRefused, PrivateKey
from merklink.update._anchors import Anchor
from merklink.update._device import Device
from merklink.update._envelope import Envelope
from merklink.update._manifest import identify

TOP = 2**64 - 1


def outcome(install):
    try:
        return "already" if install().already else "installed"
    except MessageRefused as refusal:
        return refusal.reason


class Both:
    def __init__(self, library, vendor, folder, envelope_bytes=4096):
        self.small = Microcontroller(library, [vendor.public], envelope_bytes=envelope_bytes)
        self.python = Device.set_up(folder / "device", [vendor.public], identify())
        first = vendor.release(1, 100)
        assert (self.small.manufacture(first), self.in_python(first)) == ("accepted", "installed")

    def in_python(self, release):
        return outcome(lambda: self.python.install(Envelope.from_bytes(release.envelope)))

    def in_c(self, release):
        return outcome(lambda: self.small.push(release))

    def take(self, release):
        said = self.in_python(release)
        assert self.in_c(release) == said
        assert self.small.reset() == "accepted"
        survey = self.python.slots.survey()
        assert not self.python.damage(survey) and self.python.would_accept(survey.running)
        assert (self.small.sequence, self.small.floor) == (survey.last[1], survey.floor)
        return said


@pytest.fixture
def both(library, vendor, tmp_path):
    return Both(library, vendor, tmp_path)


@pytest.fixture
def another(tmp_path):
    with ExitStack() as stack:

        def make(*arguments, **options):
            made = Vendor(tmp_path, *arguments, **options)
            stack.enter_context(made.key)
            return made

        yield make


def test_the_old_key_is_refused_from_then_on(both, vendor, heir, another):
    assert both.take(heir.release(2)) == "unknown-key"
    handover = vendor.release(5, next_trust=[heir])
    assert [both.take(handover), both.take(handover)] == ["installed", "already"]
    assert both.take(vendor.release(6)) == "unknown-key"
    assert both.take(heir.release(4)) == "old-sequence"
    for sequence in (6, 7):
        assert both.take(heir.release(sequence)) == "installed"
    assert both.take(vendor.release(8)) == "unknown-key"
    assert both.take(handover) == "old-sequence"
    third = another("third")
    assert both.take(heir.release(8, next_trust=[vendor, third])) == "installed"
    assert [both.take(each.release(9)) for each in (heir, third)] == ["unknown-key", "installed"]
    assert both.take(vendor.release(10)) == "installed"


def test_the_top_number_hands_over_and_the_count_starts_anew(both, vendor, heir):
    handover = vendor.release(TOP, next_trust=[heir], also=[heir])
    assert [both.take(handover), both.take(handover)] == ["installed", "already"]
    assert both.take(vendor.release(2)) == "unknown-key"
    assert [both.take(heir.release(n, 99)) for n in (1, 3, 2)] == [
        *["installed"] * 2,
        "old-sequence",
    ]
    assert both.take(handover) == "old-sequence"  # though the heir has signed it too
    assert both.take(heir.release(4, next_trust=[vendor])) == "unusable-key"


def test_a_floor_at_the_top_yields_only_to_new_keys(both, vendor, heir):
    assert both.take(vendor.release(TOP)) == "installed"
    assert both.take(vendor.release(TOP, 99)) == "old-sequence"
    assert both.take(vendor.release(TOP - 1, next_trust=[heir])) == "old-sequence"
    assert both.take(vendor.release(TOP, next_trust=[heir, vendor])) == "old-sequence"
    assert both.take(vendor.release(TOP, next_trust=[heir])) == "installed"
    assert both.take(heir.release(1, 99)) == "installed"


def test_a_key_that_was_trusted_once_starts_no_count(both, vendor, heir, another):
    old = vendor.release(2)
    assert both.take(vendor.release(3, next_trust=[heir])) == "installed"
    assert both.take(heir.release(TOP, next_trust=[vendor])) == "installed"
    assert both.take(old) == "old-sequence"
    assert both.take(vendor.release(TOP, next_trust=[third := another("third")])) == "installed"
    assert both.take(third.release(1, 99)) == "installed"


@pytest.mark.parametrize("envelope_bytes", [4096, 2048])
def test_any_one_of_several_signatures_will_do(
    library, vendor, heir, another, tmp_path, envelope_bytes
):
    """The smaller area holds only one of them at a time."""
    both = Both(library, vendor, tmp_path, envelope_bytes)
    assert both.take(vendor.release(2, also=[heir])) == "installed"
    assert both.take(heir.release(3, also=[vendor])) == "installed"
    assert both.take(heir.release(4, also=[another("third")])) == "unknown-key"


def test_a_list_that_neither_can_use_changes_nothing(both, vendor, heir):
    key = cbor2.loads(bytes(Anchor(heir.public)))
    cut, unknown = (cbor2.dumps(key | {-1: raw}) for raw in (key[-1][:-1], bytes(len(key[-1]))))
    for listed in ([b""], [heir, b"junk"], [cut], [unknown], [cbor2.dumps(key | {3: -7})]):
        assert both.take(vendor.release(2, next_trust=listed)) == "unusable-key"
    assert both.take(vendor.release(2)) == "installed"


def test_too_many_keys_change_nothing(both, vendor, heir, monkeypatch):
    monkeypatch.setattr("merklink.update._envelope_writer.MAX_NEXT_KEYS", 9)
    assert both.take(vendor.release(2, next_trust=[heir] * 9)) == "unusable-key"
    assert both.take(vendor.release(2, next_trust=[heir] * 8)) == "installed"


def test_keys_that_the_boot_loader_could_not_use_are_refused(both, vendor, another, tmp_path):
    with PrivateKey.generate(tmp_path / "lattice.key", "ML-DSA-44") as lattice:
        other_scheme = Anchor(lattice.public_key())
    other_hash, too_long = another("shake", hash_name="shake256"), another("long", "5/1")
    for sequence, key in enumerate([other_scheme, other_hash, too_long], 2):
        assert both.in_c(vendor.release(sequence, next_trust=[key])) == "unusable-key"
    assert both.in_c(vendor.release(9)) == "installed"


def test_the_last_handover_that_has_room_still_works(both, vendor):
    said = [both.in_c(vendor.release(n, 99, next_trust=[vendor])) for n in range(2, 6)]
    assert said == [*["installed"] * 3, "unusable-key"]
    assert both.in_c(vendor.release(6)) == "installed"


def test_beside_an_old_boot_loader_it_is_refused_and_the_journal_stays_readable(both, vendor, heir):
    small = both.small
    small.library.rig_forbid_handovers(small.memory)
    assert both.in_c(vendor.release(2, next_trust=[heir])) == "unusable-key"
    assert both.in_c(vendor.release(2)) == "installed"
    journal = small.read(small.journal_at, 2 * small.sector)
    assert journal_entry(0, 0)[:4] in journal and journal_entry(0, 0, version=2)[:4] not in journal


def test_a_trial_that_fails_keeps_the_old_keys(both, vendor, heir):
    both.small.passes_trial = False
    assert both.in_c(vendor.release(2, next_trust=[heir])) == "self-test"
    both.small.passes_trial = True
    assert [both.take(each.release(2)) for each in (heir, vendor)] == ["unknown-key", "installed"]


@pytest.mark.parametrize("later_updates", [0, 1])
def test_no_lost_sector_brings_a_dropped_key_back(library, vendor, heir, later_updates):
    """The heir was trusted all along, so its images verify with or without the handover."""
    releases = [heir.release(1, 99), heir.release(2, 99, next_trust=[heir]), heir.release(3, 99)]
    dropped, next_one = vendor.release(9, 99), heir.release(9, 99)
    for sector in range(2 + 2048 // 256):
        small = Microcontroller(library, [vendor.public, heir.public])
        small.manufacture(releases[0])
        for release in releases[1 : 2 + later_updates]:
            small.push(release)
        small.put(small.journal_at + sector * 256, Random(sector).randbytes(256))
        is_in_record = 0 <= (sector - 2) * 256 < 8 + len(releases[1].signed)
        if later_updates and is_in_record:
            assert small.reset() == "not-stored"
            continue
        assert small.reset() == "accepted" and small.confirm()
        assert small.sequence >= 2
        assert small.request(OFFER + dropped.signed) == {"status": "unknown-key"}
        assert not small.push(next_one).already


@pytest.mark.parametrize("on_trial", [True, False])
@pytest.mark.parametrize("stride", [67, pytest.param(1, marks=pytest.mark.long)])
def test_a_failed_read_costs_neither_a_handover_nor_the_new_count(
    library, vendor, heir, another, on_trial, stride
):
    third = another("third")
    small = Microcontroller(library, [vendor.public])
    small.manufacture(vendor.release(1, 99))
    small.push(vendor.release(2, 99, next_trust=[heir]))
    handover = heir.release(TOP, 99, next_trust=[third])
    small.request(PIECE + small.ask(OFFER + handover.signed) + handover.image)
    small.request(FINISH)
    assert small.reset() == "accepted" and small.on_trial
    assert on_trial or small.confirm()
    before = bytes(small.memory)
    for read in range(1, library.rig_start_badly(small.memory, 0) + 1, stride):
        ctypes.memmove(small.memory, before, len(before))
        library.rig_start_badly(small.memory, read)
        assert small.reset() == "accepted", read
        assert (small.sequence, small.floor) in [(TOP, 0), *[(2, 2)] * on_trial], read


def test_a_handover_that_no_trusted_key_signed_is_not_followed(both, heir):
    small, forged = both.small, heir.release(2, next_trust=[heir])
    small.put(small.handovers_at, stored(forged.signed))
    assert small.manufacture(heir.release(3)) == "unknown-key"
