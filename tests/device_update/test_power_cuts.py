"""Whenever the power fails, the old image or the new one boots. power_cuts.c has the checks."""

import ctypes
from ctypes import c_bool, c_char, c_char_p, c_size_t, c_uint64

import pytest

from device_update.rig import OFFER, Microcontroller
from merklink.update._envelope_signature import unverified_manifest
from merklink.update._refusals import UpdateRefused


class CRelease(ctypes.Structure):
    _fields_ = (
        *(("offer", c_char_p), ("offer_bytes", c_size_t)),
        *(("image", c_char_p), ("image_bytes", c_size_t), ("sequence", c_uint64)),
    )


class Story(ctypes.Structure):
    _fields_ = (
        *(("old", CRelease), ("new", CRelease), ("passes_trial", c_bool), ("hands_over", c_bool)),
        *(("lives", c_uint64), ("operations", c_uint64), ("fault", c_char * 120)),
    )


def cut_everywhere(device, old, new, passes_trial, every_pair=False):
    both = [
        CRelease(OFFER + r.signed, 1 + len(r.signed), r.image, len(r.image), r.sequence)
        for r in (old, new)
    ]
    story = Story(*both, passes_trial, bool(unverified_manifest(new.signed).next_trust))
    device.library.cut_everywhere(device.memory, ctypes.byref(story), every_pair)
    print(story.operations, "operations,", story.lives, "lives")
    return story


def with_a_past(library, vendor, size):
    """Its spare slot and its journal are full of what an earlier update left."""
    device = Microcontroller(library, [vendor.public], envelope_bytes=1792, image_bytes=1024)
    device.manufacture(vendor.release(1, 1024))
    device.push(running := vendor.release(2, size))
    return device, running


@pytest.mark.parametrize("every_pair", [False, pytest.param(True, marks=pytest.mark.long)])
@pytest.mark.parametrize(("passes_trial", "sizes"), [(True, (200, 700)), (False, (700, 300))])
def test_a_cut_at_each_operation_and_again_in_the_recovery(
    library, vendor, passes_trial, sizes, every_pair
):
    device, old = with_a_past(library, vendor, sizes[0])
    story = cut_everywhere(device, old, vendor.release(3, sizes[1]), passes_trial, every_pair)
    assert story.fault == b""
    assert story.operations > 400
    assert story.lives > story.operations * (story.operations // 4 if every_pair else 4)


@pytest.mark.parametrize(
    ("sequence", "keeps_old_key", "passes_trial"),
    [
        (3, True, True),
        pytest.param(3, False, True, marks=pytest.mark.long),
        pytest.param(3, False, False, marks=pytest.mark.long),
        pytest.param(2**64 - 1, False, True, marks=pytest.mark.long),
    ],
)
def test_no_cut_in_a_handover_mixes_images_and_keys(
    library, vendor, heir, sequence, keeps_old_key, passes_trial
):
    device = Microcontroller(library, [vendor.public], envelope_bytes=2048, image_bytes=512)
    device.manufacture(old := vendor.release(2, 200))
    new = vendor.release(sequence, 300, next_trust=[heir, *[vendor] * keeps_old_key])
    story = cut_everywhere(device, old, new, passes_trial)
    assert story.fault == b""
    assert story.lives > 4 * story.operations > 1600


def test_a_cut_at_the_first_start_after_the_factory(library, vendor):
    device, first = Microcontroller(library, [vendor.public]), vendor.release(5)
    for operation in (1, 2):
        library.rig_fail_at(device.memory, operation)
        assert device.manufacture(first) == "not-stored"
    assert (device.reset(), device.floor) == ("accepted", 5)


@pytest.mark.parametrize("restarts", [True, False])
def test_a_flash_that_reports_a_failure_costs_one_push(library, vendor, restarts):
    first, second = vendor.release(1, 100), vendor.release(2, 300)
    refusals = 0
    for operation in range(1, 420, 3):
        device = Microcontroller(library, [vendor.public], envelope_bytes=1792)
        device.manufacture(first)
        library.rig_fail_at(device.memory, operation)
        for _ in range(3):
            try:
                device.push(second)
                break
            except UpdateRefused as refusal:
                assert refusal.reason in ("not-stored", "self-test")
                assert not restarts or device.reset() == "accepted"
                assert device.runs(first) or device.runs(second)
                refusals += 1
        assert device.runs(second) and device.floor == 2
    assert refusals > 30
