"""The microcontroller and the Python device judge envelopes alike, but for stated limits."""

import os
import pickle
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random

import cbor2
import pytest
from cbor2 import CBORTag, dumps

from device_update.releases import Vendor
from device_update.rig import DEVICE
from device_update.verdicts import Pair, around, with_wrapper
from merklink import InvalidSignature, MerklinkError, PublicKey
from merklink._encoding import cose
from merklink._pki.issue import issue
from merklink.link import sign_message
from merklink.update._anchors import Anchor
from merklink.update._envelope import Envelope
from merklink.update._envelope_signature import Wrapper
from merklink.update._envelope_writer import write_envelope
from merklink.update._manifest import identify
from update import test_envelope, test_inspect
from update.test_envelope import (
    ECDSA,
    INSTALL,
    SHARED,
    block_of,
    digest_of,
    envelope_of,
    manifest_of,
)


@pytest.fixture
def pair(library, vendor):
    return Pair(library, vendor.release(0), vendor.public)


def signed(vendor, manifest, headers=(), **rest):
    return envelope_of(manifest, block_of(vendor.key, manifest, headers), **rest)


def unprotected(envelope, headers):
    def change(wrapper):
        protected, _, *rest = cbor2.loads(wrapper.blocks[0]).value
        return Wrapper(wrapper.digest, (dumps(CBORTag(18, [protected, headers, *rest])),))

    return with_wrapper(envelope, change)


def cases_of(test):
    return [case for mark in test.pytestmark for case in mark.args[1]]


def as_file_and_as_offer(data):
    yield data
    with suppress(InvalidSignature):
        yield Envelope.from_bytes(data).signed


def test_each_verdict_is_pythons(pair, vendor, tmp_path):
    manifest, text = manifest_of(), dumps({"en": {1: "why"}})
    severed = manifest_of(members={20: digest_of(dumps(INSTALL)), 23: digest_of(text)})
    whole = signed(vendor, severed, members={20: dumps(INSTALL), 23: text})
    good, message = signed(vendor, manifest), sign_message(vendor.key, dumps(digest_of(manifest)))
    stranger = Vendor(tmp_path, "stranger")
    with stranger.key:
        strangers = stranger.release(6).signed, signed(stranger, manifest)
    for verdict, envelopes in {
        "accepted": [
            vendor.release(2**64 - 1).signed,
            good[2:],
            unprotected(good, {4: b"any"}),
            with_wrapper(good, lambda w: Wrapper(w.digest, (*[ECDSA] * 7, *w.blocks))),
            whole,
            signed(vendor, manifest_of([12, True, *SHARED], [12, [0, 0], 12, 0, *INSTALL])),
            signed(vendor, manifest_of(components=[[bytes(127)]], members={4: "https://x"})),
        ],
        "bad-envelope": [whole.replace(b"#fw", b"#xx"), whole.replace(b"why", b"how"), good[:-1]],
        "unknown-key": [
            strangers[0],
            envelope_of(manifest, ECDSA),
            signed(vendor, manifest, {2: [1]}),
            signed(vendor, manifest, {4: "text"}),
        ],
        "bad-signature": [
            strangers[1],
            good.replace(b"#fw", b"#xx"),
            envelope_of(manifest, cose.Sign1.parse(message).detached()),
        ],
        "other-vendor": [vendor.release(6, vendor="example.org").signed],
        "other-class": [vendor.release(6, class_="toaster").signed],
    }.items():
        for envelope in envelopes:
            assert pair.python_verdict(envelope) == pair.compare(envelope) == verdict


def test_each_lower_limit_is_a_refusal(pair, vendor, tmp_path):
    good = signed(vendor, manifest_of())
    both = [12, True]
    two = manifest_of(
        [*both, *SHARED], [*both, *INSTALL], [[b"a"], [b"b"]], {7: dumps([*both, 3, 0])}
    )
    padded = with_wrapper(good, lambda w: Wrapper(w.digest, (*w.blocks, bytes(32768))))
    write_envelope(tmp_path / "keys.suit", vendor.key, 6, [], next_trust=[Anchor(vendor.public)])
    authority = Anchor(vendor.public, issue(vendor.key, "CN=root", ca=True).der)
    for refusal, envelopes in {
        "bad-envelope": [
            signed(vendor, two),
            vendor.release(6, size=0).signed,
            vendor.release(6).envelope,
            (tmp_path / "keys.suit").read_bytes(),
            b"\xbf" + good[3:] + b"\xff",
            b"\xb8\x02" + good[3:],
            signed(vendor, manifest_of(components=[[b"x" * 128]])),
            signed(vendor, manifest_of(components=[[b"x"] * 31])),
            signed(vendor, manifest_of(install=[20, {21: "#é"}, *INSTALL[2:]])),
            signed(vendor, manifest_of(members={4: {}})),
        ],
        "unknown-key": [unprotected(good, each) for each in ({33: bytes(5000)}, {4: None})],
        "unusable-key": [vendor.release(6, next_trust=[authority]).signed],
        "too-large": [padded, vendor.release(6, size=pair.small.image_bytes + 1).signed],
    }.items():
        for envelope in envelopes:
            assert (pair.python_verdict(envelope), pair.compare(envelope)) == ("accepted", refusal)


def test_two_refusals_have_other_reasons(pair):
    with_delegation = envelope_of(manifest_of(), ECDSA, members={1: b""})
    assert pair.python_verdict(with_delegation) == "unknown-key"
    assert pair.compare(with_delegation) == "bad-envelope"
    unknown_header_twice = b"\xa3\x01\x38\x2d\x05\x00\x05\x00"
    envelope = envelope_of(manifest_of(), dumps(CBORTag(18, [unknown_header_twice, {}, None, b""])))
    assert pair.python_verdict(envelope) == "unknown-key"
    assert pair.small_verdict(envelope) == "bad-signature"


def test_the_python_readers_tables_of_cases(pair):
    for change, _ in cases_of(test_envelope.test_what_is_not_implemented_is_refused_by_name):
        assert pair.compare_reading(around(manifest_of(**change))) == "bad-envelope"
    limits = cases_of(test_envelope.test_an_envelope_past_a_limit_is_refused_with_the_cause)
    for data in [*(data for data, _ in limits), *test_inspect.SOUND.values()]:
        assert pair.compare(data) != "accepted"


def test_other_peoples_envelopes(library, vendor, vectors):
    """MERKLINK_SUIT_EXAMPLES may name a folder with more, such as the draft's."""
    folders = [vectors, *map(Path, filter(None, [os.environ.get("MERKLINK_SUIT_EXAMPLES")]))]
    first = vendor.release(0, vendor="arm.com", class_="suit")
    pair = Pair(library, first, vendor.public, ids=identify("arm.com", "suit"))
    files = {path.read_bytes() for folder in folders for path in folder.rglob("*.suit")}
    offers = {each for data in files for each in as_file_and_as_offer(data)}
    verdicts, readings = (Counter(map(f, offers)) for f in (pair.compare, pair.compare_reading))
    print(len(files), "files", verdicts, readings)
    assert verdicts["unknown-key"] >= 2


ODD_VALUES = [0, 1, -1, 2, 3, 12, 14, 20, 21, 23, 2**32, 2**64 - 1, True, False, None, 1.0, ""]
ODD_VALUES += ["é", b"", bytes(16), [], [0], [[b"a"]], {}, {21: "#b"}, {14: 9}, CBORTag(112, b"")]


def reshaped(item, chance):
    """One change to a CBOR item, at any depth and inside byte strings too."""
    if isinstance(item, CBORTag):
        return CBORTag(item.tag, reshaped(item.value, chance))
    if isinstance(item, bytes) and item[:1] >= b"\x80" and chance.random() < 0.95:
        with suppress(cbor2.CBORError, ValueError):
            if dumps(inner := cbor2.loads(item)) == item:
                return dumps(reshaped(inner, chance))
    is_map = hasattr(item, "items")
    if not (is_map or isinstance(item, list | tuple)) or not item or chance.random() < 0.03:
        return chance.choice(ODD_VALUES)
    pairs = list(item.items() if is_map else enumerate(item))
    at, choice = chance.randrange(len(pairs)), chance.random()
    if choice < 0.7:
        pairs[at] = pairs[at][0], reshaped(pairs[at][1], chance)
    elif choice < 0.8:
        del pairs[at : at + chance.choice([1, 2])]
    elif choice < 0.9:
        pairs.insert(at, (chance.randrange(25), chance.choice(ODD_VALUES)))
    else:
        start = chance.randrange(len(pairs))
        pairs[at:at] = pairs[start : start + 2]
    return dict(pairs) if is_map else [value for _, value in pairs]


def mutants(data, count):
    """Half change a byte, mostly outside the signature, and half change the structure."""
    chance = Random(20)
    for _ in range(count // 2):
        at = chance.choice([*[chance.randrange(-170, 90)] * 9, chance.randrange(len(data))])
        at %= len(data)
        byte = bytes([chance.choice([chance.randrange(256), data[at] ^ 1 << chance.randrange(8)])])
        yield data[:at] + chance.choice([byte, byte, b"", byte + data[at:][:1]]) + data[at + 1 :]
        yield dumps(reshaped(cbor2.loads(data), chance))


@pytest.mark.parametrize("count", [1000, pytest.param(200_000, marks=pytest.mark.long)])
def test_seeded_changes(pair, vendor, count):
    offers = Counter(map(pair.compare, mutants(vendor.release(7).signed, count)))
    manifests = mutants(manifest_of(), 2 * count)
    readings = Counter(pair.compare_reading(around(each)) for each in manifests)
    print(offers, readings)
    assert offers.keys() == {"accepted", "bad-envelope", "unknown-key", "bad-signature"}
    assert readings.keys() == {"accepted", "bad-envelope", "other-vendor", "other-class"}


def recorded(path):
    with path.open("rb") as file, suppress(EOFError):
        while True:
            yield pickle.load(file)


def keys_for_this_build(found):
    for data in sorted(found):
        with suppress(MerklinkError):
            key = PublicKey.from_public_bytes(data)
            if key.levels and key.hash.startswith("sha256") and not key.experimental:
                yield key


@pytest.mark.long
def test_every_envelope_that_the_python_devices_tests_read(library, vendor, tmp_path):
    tests, record = DEVICE.parent / "tests", tmp_path / "record"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "device_update.recorder", "update"]
    environment = {**os.environ, "MERKLINK_RECORD": str(record), "PYTHONPATH": str(tests)}
    assert subprocess.run(command, cwd=tests, env=environment).returncode in (0, 1)  # they all ran
    first, verdicts, readings = vendor.release(0), Counter(), Counter()
    for envelopes, manifests, keys in recorded(record):
        pair = Pair(library, first, vendor.public, list(keys_for_this_build(keys)))
        for data in {each for read in envelopes for each in as_file_and_as_offer(read)}:
            if pair.small_verdict(data) == "old-sequence":
                assert pair.compare_reading(data) == "accepted"
                assert (pair.expected(data), pair.small.recall(data)[0]) == ("accepted", 0)
            else:
                verdicts[pair.compare(data)] += 1
        readings.update(pair.compare_reading(around(each)) for each in manifests)
    print(verdicts, readings)
    assert verdicts.keys() == {
        *("accepted", "bad-envelope", "bad-signature", "too-large"),
        *("unknown-key", "unusable-key", "other-vendor", "other-class"),
    }
