"""The verdicts of the two devices, and exactly where the microcontroller takes less."""

import hashlib

import cbor2

from device_update.rig import OFFER, Microcontroller
from merklink import InvalidSignature
from merklink._encoding import cose
from merklink.update._anchors import Anchor
from merklink.update._device import accepted
from merklink.update._envelope import Envelope
from merklink.update._envelope_signature import Wrapper, unverified_manifest
from merklink.update._keyring import Keyring
from merklink.update._manifest import identify
from merklink.update._manifest_terms import BadEnvelope
from merklink.update._refusals import UpdateRefused


def is_plain(value):
    """Integers, bytes, ASCII text and arrays of these, with 32 items at most."""
    items = [value]
    for item in items:
        items += item if type(item) in (list, tuple) else []
    return len(items) <= 32 and all(
        type(item) in (int, bytes, list, tuple) or (type(item) is str and item.isascii())
        for item in items
    )


def envelope_is_beyond(data):
    """An offer must be as `push` sends it, and hold no member that would be refused later."""
    envelope = Envelope.from_bytes(data)
    is_shortest = envelope.signed in (data, b"\xd8\x6b" + data)
    return not is_shortest or bool(envelope.members.keys() - {2, 3, 20, 23})


def block_is_beyond(block):
    """Such a signature is passed over, as one of an unknown kind is."""
    try:
        sign1 = cose.Sign1.parse_with_chain(block, b"")
        headers = [*sign1.headers([-46]).items(), *sign1.unprotected.items()]
    except InvalidSignature:
        return False
    is_known = sign1.unprotected.keys() <= {1, 2, 4}
    return not (is_known and all(is_plain(part) for header in headers for part in header))


def manifest_is_beyond(envelope, manifest):
    if len(manifest.components) != 1:  # an update of keys alone has none
        return True
    members = {**cbor2.loads(envelope.members[3]), **envelope.severed}
    common = cbor2.loads(members[3])
    sequences = [each for each in (common.get(4), members[20], members.get(7)) if each]
    arguments = [each for sequence in sequences for each in cbor2.loads(sequence)]
    uris = [each[21] for each in arguments if isinstance(each, dict) and 21 in each]
    return (
        manifest.size == 0
        or len(b"-".join(part.hex().encode() for part in common[2][0])) > 255
        or not all(map(is_plain, [*members.values(), *common.values(), *uris]))
    )


def with_wrapper(data, change):
    envelope = Envelope.from_bytes(data)
    envelope.members[2] = bytes(change(Wrapper.of(envelope)))
    return envelope.signed


def emptied(wrapper):
    return Wrapper(wrapper.digest, tuple(b"" if block_is_beyond(b) else b for b in wrapper.blocks))


def around(manifest):
    """An envelope that nobody has signed."""
    digest = cbor2.dumps([-16, hashlib.sha256(cbor2.dumps(manifest)).digest()])
    return cbor2.dumps(cbor2.CBORTag(107, {2: cbor2.dumps([digest]), 3: manifest}))


class Pair:
    """A Python device and a microcontroller with the same keys, vendor and class."""

    def __init__(self, library, first, vendor_key, keys=(), ids=None):
        self._ids = ids or identify()
        trust = [vendor_key, *keys]
        self._keyring = Keyring(tuple(map(Anchor, trust)))
        self.small = Microcontroller(library, trust, 4096, 32768, 131072, self._ids)
        assert self.small.manufacture(first) == "accepted"

    def python_verdict(self, data):
        try:
            accepted(data, self._keyring, self._ids)
        except UpdateRefused as refusal:
            return refusal.reason
        return "accepted"

    def small_verdict(self, data):
        reply = self.small.request(OFFER + data)
        return reply.get("status", "accepted")

    def expected(self, data):
        """Python's verdict, but for the stated limits."""
        if 8 + len(data) > self.small.envelope_bytes:
            return "too-large"
        try:
            if envelope_is_beyond(data):
                return "bad-envelope"
            data = with_wrapper(data, emptied)
        except InvalidSignature:
            return self.python_verdict(data)
        verdict = self.python_verdict(data)
        if verdict not in ("accepted", "other-vendor", "other-class"):
            return verdict
        manifest = unverified_manifest(data)
        if manifest_is_beyond(Envelope.from_bytes(data), manifest):
            return "bad-envelope"
        if verdict != "accepted":
            return verdict
        if manifest.size > self.small.image_bytes:
            return "too-large"
        names_a_ca = any(Anchor.from_bytes(each).certificate for each in manifest.next_trust or ())
        return "unusable-key" if names_a_ca else verdict

    def expected_reading(self, data):
        """The same without the signatures, and with what the manifest says."""
        try:
            if envelope_is_beyond(data):
                return "bad-envelope"
            manifest = unverified_manifest(data)
        except InvalidSignature as error:
            return "bad-envelope" if isinstance(error, BadEnvelope) else "bad-signature"
        if manifest_is_beyond(Envelope.from_bytes(data), manifest):
            return "bad-envelope"
        if (manifest.vendor_id, manifest.class_id) != self._ids:
            return "other-vendor" if manifest.vendor_id != self._ids[0] else "other-class"
        return manifest.sequence, manifest.size, manifest.components[0].sha256

    def compare(self, data):
        verdict = self.small_verdict(data)
        assert verdict == self.expected(data), data[:20000].hex()
        return verdict

    def compare_reading(self, data):
        reading = self.small.recall(data)
        assert reading == self.expected_reading(data), data.hex()
        return reading if isinstance(reading, str) else "accepted"
