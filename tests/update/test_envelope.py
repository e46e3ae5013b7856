"""Envelopes: what `update create` writes, and what the reader makes of a stranger's."""

import errno
import hashlib
import os
import random
import tracemalloc
from contextlib import suppress
from pathlib import Path
from uuid import NAMESPACE_DNS, UUID, uuid5

import cbor2
import pyhsslms
import pytest
from cbor2 import dumps

from merklink import InvalidSignature, PrivateKey
from merklink._encoding import cose
from merklink.link import sign_message
from merklink.link._messages import parse_message
from merklink.update._envelope import Envelope
from merklink.update._envelope_signature import UnknownSigner, verify_manifest
from merklink.update._envelope_writer import write_envelope
from merklink.update._explanation import explain
from merklink.update._manifest import identify
from merklink.update._manifest_reader import read_manifest

# Manifests are spelled in the draft's numbers here, so that they check ours.
IMAGE = b"firmware"
VENDOR, CLASS = (each.bytes for each in identify())
DIGEST = dumps([-16, hashlib.sha256(IMAGE).digest()])
SHARED = [20, {1: VENDOR, 2: CLASS, 3: DIGEST, 14: len(IMAGE)}, 1, 15, 2, 15]
INSTALL = [20, {21: "#fw"}, 21, 2, 3, 15]


def manifest_of(shared=SHARED, install=INSTALL, components=([b"fw"],), members=()):
    common = dumps({2: components, 4: dumps(shared)})
    return dumps({1: 1, 2: 7, 3: common, 7: dumps([3, 15]), 20: dumps(install), **dict(members)})


def digest_of(member):
    return [-16, hashlib.sha256(dumps(member)).digest()]


def block_of(key, manifest, headers=()):
    protected = dumps({1: -46, **dict(headers)})
    signature = key.sign(dumps(["Signature1", protected, b"", dumps(digest_of(manifest))]))
    return dumps(cbor2.CBORTag(18, [protected, {}, None, bytes(signature)]))


def envelope_of(manifest, *blocks, members=()):
    wrapper = dumps([dumps(digest_of(manifest)), *blocks])
    return dumps(cbor2.CBORTag(107, {2: wrapper, 3: manifest, **dict(members)}))


ECDSA = dumps(cbor2.CBORTag(18, [dumps({1: -7}), {}, None, bytes(64)]))


@pytest.fixture
def key(key_path):
    with PrivateKey.open(key_path) as key:
        yield key


@pytest.fixture
def written(key, tmp_path):
    (tmp_path / "fw").write_bytes(IMAGE)
    (tmp_path / "alice.pub").write_bytes(key.public_key().public_bytes())
    write_envelope(tmp_path / "u.suit", key, 7, [tmp_path / "fw"])
    return (tmp_path / "u.suit").read_bytes()


def create(cli, key_path, *arguments, sequence=7, out="u.suit", status=0):
    options = "--key", key_path, "--sequence", sequence, "-o", out
    return cli("update", "create", *options, *arguments, status=status)


@pytest.mark.parametrize("size", [0, 23, 24, 65_536, (2 << 20) + 1])
def test_an_image_comes_back(cli, key, key_path, tmp_path, size):
    image = hashlib.shake_128(b"image").digest(size)
    (tmp_path / "fw é #1.bin").write_bytes(image)
    create(cli, key_path, "fw é #1.bin", "--vendor", "example.com", "--class", "lamp")
    with Envelope.open("u.suit") as envelope:
        manifest = verify_manifest(envelope.signed, [key.public_key()])
        (component,) = manifest.components
        assert b"".join(envelope.image(component)) == image
        assert b"".join(envelope.image(component, 9)) == image[9:]
    vendor = uuid5(NAMESPACE_DNS, "example.com")
    assert (manifest.sequence, manifest.vendor_id) == (7, vendor)
    assert manifest.class_id == uuid5(vendor, "lamp")
    assert (component.name, component.size) == ("fw é #1.bin", size)
    assert component.sha256 == hashlib.sha256(image).digest()
    assert key.index == 1


def test_the_encoding_is_the_drafts(key, written):
    (block,) = cbor2.loads(cbor2.loads(written).value[2])[1:]
    assert written == envelope_of(manifest_of(), block, members={"#fw": IMAGE})
    protected, unprotected, payload, signature = cbor2.loads(block).value
    assert cbor2.loads(protected) == {1: -46, 4: key.public_key().identifier}
    assert (unprotected, payload) == ({}, None)
    peer = pyhsslms.HssPublicKey.deserialize(key.public_key().public_bytes())
    signed = ["Signature1", protected, b"", dumps(digest_of(manifest_of()))]
    assert peer.verify(dumps(signed), signature)


def test_names_become_uuids_and_uuids_stay():
    vendor = UUID("fa6b4a53-d5ad-5fdf-be9d-e663e4d41ffe")
    class_ = UUID("1492af14-2569-5e48-bf42-9b2d51f2ab45")
    assert identify("arm.com", "suit") == identify(str(vendor), "suit") == (vendor, class_)
    assert identify("arm.com", class_.hex.upper()) == (vendor, class_)


def test_a_bitstream_brings_its_companions(cli, key_path, tmp_path):
    for name in ("long-name", "a.bit", "a.dtbo"):
        (tmp_path / name).write_text(name)
    assert "needs a.hwh" in create(cli, key_path, "a.bit", status=2).err
    (tmp_path / "a.hwh").touch()
    made = create(cli, key_path, "long-name", "a.bit", "a.hwh", "--json").json
    names = [each["name"] for each in made["components"]]
    assert names == ["long-name", "a.bit", "a.hwh", "a.dtbo"]
    written = (tmp_path / "u.suit").read_bytes()
    assert written == dumps(cbor2.loads(written), canonical=True)
    assert cli("update", "inspect", "u.suit", "--json").json["components"] == made["components"]


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        (["missing"], {}, "No such file"),
        (["sub"], {}, "not a regular file"),
        (["pipe"], {}, "not a regular file"),
        (["fw", "sub/fw"], {}, "two images"),
        (["two\nlines"], {}, "printable"),
        (["alice.key"], {}, "private key"),
        (["/proc/self/status"], {}, "changed while"),
        (["fw", "--class", ""], {}, "a UUID or a name"),
        (["fw"], {"sequence": -1}, "from 0"),
        (["fw"], {"sequence": 2**64}, "from 0"),
        (["fw"], {"out": "fw"}, "elsewhere"),
        (["fw"], {"out": "alice.key"}, "private key"),
        (["fw"], {"out": "pipe"}, "not a regular file"),
        (["fw"], {"out": "sub"}, "directory"),
        (["fw"], {"out": "missing/u.suit"}, "No such file"),
    ],
)
def test_a_wrong_call_costs_nothing(cli, key, key_path, tmp_path, arguments, options, cause):
    Path("sub").mkdir()
    os.mkfifo("pipe")
    for name in ("fw", "sub/fw", "two\nlines"):
        Path(name).write_bytes(IMAGE)
    before = set(tmp_path.iterdir())
    assert cause in create(cli, key_path, *arguments, **options, status=2).err
    assert (key.index, set(tmp_path.iterdir())) == (0, before)


def test_nor_does_a_full_disk(cli, key, key_path, written, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left")

    monkeypatch.setattr(os, "fsync", full)
    assert "u.suit: No space" in create(cli, key_path, "fw", status=2).err
    assert (key.index, Path("u.suit").read_bytes()) == (1, written)


def test_a_large_image_is_never_held(cli, key_path, written):
    os.truncate("fw", 32 << 20)
    tracemalloc.start()
    try:
        create(cli, key_path, "fw")
        cli("update", "inspect", "u.suit", "--trust", "alice.pub")
        assert tracemalloc.get_traced_memory()[1] < 8 << 20
    finally:
        tracemalloc.stop()


def test_inspect_verifies_only_with_trust(cli, written):
    assert not cli("update", "inspect", "u.suit", "--json").json["verified"]
    cli("keygen", "bob", "--params", "5/1")
    assert "no trusted" in cli("update", "inspect", "u.suit", "--trust", "bob.pub", status=1).err
    both = "--trust", "bob.pub", "--trust", "alice.pub"
    assert "yes, with alice.pub" in cli("update", "inspect", "u.suit", *both).out
    Path("u.suit").write_bytes(written[:-1] + b"?")
    assert "digest" in cli("update", "inspect", "u.suit", status=1).err
    Path("u.suit").write_bytes(Envelope.from_bytes(written).signed)
    assert "does not hold" in cli("update", "inspect", "u.suit", *both, status=1).err


def test_only_lms_keys_sign_or_verify_updates(cli, written):
    cli("keygen", "slh", "--params", "SLH-DSA-SHA2-128f")
    assert "only LMS" in create(cli, "slh.key", "fw", status=2).err
    for command in (["inspect", "u.suit"], ["init"]):
        assert "only LMS" in cli("update", *command, "--trust", "slh.pub", status=2).err


def test_inspect_explains_what_it_cannot_install(cli):
    choices = [dumps([20, {5: 0, 21: "\x1b[2J"}, 5, 5]), dumps([32, dumps([14, 0])]), None]
    manifest = manifest_of(install=[15, choices], members={23: digest_of(b"gone")})
    Path("u.suit").write_bytes(envelope_of(manifest, ECDSA))
    shown = cli("update", "inspect", "u.suit").out
    for words in (
        "ES256",
        "needs the command directive-try-each",
        "uri: \\x1b[2J",
        "text: severed",
    ):
        assert words in shown
    assert "\n      condition-abort\n" in shown


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"members": {1: 2}}, "version 2"),
        ({"members": {1: True}}, "version is missing"),
        ({"members": {2: -1}}, "sequence number"),
        ({"members": {9: dumps([23, 2])}}, "member invoke"),
        ({"members": {99: 0}}, "member 99"),
        ({"members": {3: dumps({1: {}, 2: [[b"fw"]]})}}, "member dependencies"),
        ({"members": {7: dumps([21, 2])}}, "directive-fetch in the validate"),
        ({"members": {7: dumps([20, {14: 1}, 3, 15])}}, "two different images"),
        ({"members": {20: digest_of(b"")}}, "severed"),
        ({"shared": [*SHARED, 24, 15]}, "condition-device-identifier"),
        ({"shared": [*SHARED, -300, None]}, "command -300"),
        ({"shared": [*SHARED, 20, {13: True}]}, "parameter soft-failure"),
        ({"shared": [*SHARED, 20, {2: bytes(16)}, 2, 15]}, "more than one class"),
        ({"shared": [*SHARED, 20, {3: dumps([-44, bytes(64)])}]}, "algorithm -44"),
        ({"shared": [*SHARED, 20, {1: b"short"}]}, "not a UUID"),
        ({"shared": [*SHARED, 3, 15]}, "before it is fetched"),
        ({"shared": [*SHARED, 12, 1]}, "out of range"),
        ({"shared": SHARED[:-2]}, "no condition-class-identifier"),
        ({"shared": SHARED[:-1]}, "each with its argument"),
        ({"shared": SHARED[2:]}, "has no vendor-identifier"),
        ({"shared": SHARED + [1, 15] * 1024}, "limit"),
        ({"install": INSTALL[:-2]}, "then check its digest"),
        ({"install": [*INSTALL, 21, 2]}, "second directive-fetch"),
        ({"components": [[b"a"], [b"b"]]}, "choosing a component"),
        ({"components": [[b"00"], [b"\0"]]}, "one name"),
        ({"components": [[bytes([n])] for n in range(65)]}, "1 to 64"),
        ({"components": [[b""]]}, "empty"),
    ],
)
def test_what_is_not_implemented_is_refused_by_name(change, cause):
    with pytest.raises(InvalidSignature, match=cause):
        read_manifest(manifest_of(**change), {})


def test_a_key_cannot_stand_twice():
    with pytest.raises(InvalidSignature, match="shortest form"):
        read_manifest(b"\xa6" + manifest_of()[1:] + b"\x02\x09", {})


@pytest.mark.parametrize("both", [True, [0, 1]])
def test_a_command_may_be_for_several_components(both):
    selected = {7: dumps([12, both, 3, 15])}
    manifest = manifest_of([12, both, *SHARED], [12, both, *INSTALL], [[b"a"], [b"b"]], selected)
    assert [each.name for each in read_manifest(manifest, {}).components] == ["a", "b"]


@pytest.mark.parametrize("parts", [[b".."], [b"/etc/x"], [b"a\0"], [b"\xff"], [b"..", b"x"]])
def test_a_strangers_name_is_no_path(parts):
    (component,) = read_manifest(manifest_of(components=[parts]), {}).components
    assert component.name == "-".join(part.hex() for part in parts)


def test_a_severed_sequence_counts_only_with_its_digest(key):
    manifest = manifest_of(members={20: digest_of(dumps(INSTALL))})
    blocks, trusted = (ECDSA, block_of(key, manifest)), [key.public_key()]
    whole = envelope_of(manifest, *blocks, members={20: dumps(INSTALL)})
    assert verify_manifest(whole, trusted).sequence == 7
    with pytest.raises(InvalidSignature, match="not the one"):
        verify_manifest(whole.replace(b"#fw", b"#xx"), trusted)


def test_the_signature_is_checked_before_the_manifest_is_read(key):
    for blocks in ([], [ECDSA]):
        with pytest.raises(UnknownSigner):
            verify_manifest(envelope_of(b"no CBOR", *blocks), [key.public_key()])
    with pytest.raises(InvalidSignature, match="invalid signature"):
        verify_manifest(envelope_of(b"no CBOR", block_of(key, manifest_of())), [key.public_key()])


def test_a_message_is_no_manifest_and_a_manifest_no_message(key):
    manifest = manifest_of()
    digest = dumps(digest_of(manifest))
    message = cose.Sign1.parse(sign_message(key, digest))
    with pytest.raises(InvalidSignature, match="another purpose"):
        verify_manifest(envelope_of(manifest, message.detached()), [key.public_key()])
    block = block_of(key, manifest, {4: key.public_key().identifier})
    with pytest.raises(InvalidSignature, match="not a merklink message"):
        parse_message(bytes(cose.Sign1.parse(block, detached=digest)))


def test_sign_will_not_make_a_manifests_signature(cli, key, key_path):
    for headers in ({1: -46}, {4: bytes(16), 1: -46}):
        signed = ["Signature1", dumps(headers), b"", dumps(digest_of(manifest_of()))]
        Path("harmless.txt").write_bytes(dumps(signed))
        assert "firmware update" in cli("sign", key_path, "harmless.txt", status=2).err
    assert key.index == 0


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not a SUIT envelope"),
        (b"\xd8\x6b\xbb" + b"\xff" * 8, "limit of 64"),
        (b"\xd8\x6b\xa1\x02\x5b" + b"\xff" * 8, "truncated"),
        (b"\xd8\x6b\xa1\x7b" + b"\xff" * 8, "URI is over"),
        (b"\xd8\x6b\xa2\x02\x40\x02\x40", "twice"),
        (envelope_of(bytes(256 << 10)), "256 KiB"),
        (envelope_of(b"", *[ECDSA] * 9), "at most 8"),
        (envelope_of(b"") + b"\0", "follow"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_an_envelope_past_a_limit_is_refused_with_the_cause(data, cause):
    with pytest.raises(InvalidSignature, match=cause):
        verify_manifest(data, [])


def mutants(data, count):
    chance = random.Random(7)
    for _ in range(count):
        at = chance.randrange(len(data))
        byte = bytes([(data[at] + chance.randrange(1, 256)) % 256])
        yield (
            data[:at]
            + chance.choice([byte, byte, byte, b"", byte + data[at:][:1]])
            + data[at + 1 :]
        )


def test_no_changed_envelope_passes(key, written):
    flipped = (written[:n] + bytes([written[n] ^ 1]) + written[n + 1 :] for n in range(-250, 100))
    for mutant in (*mutants(written, 300), *flipped):
        with pytest.raises(InvalidSignature):
            envelope = Envelope.from_bytes(mutant)
            envelope.check_image(*verify_manifest(envelope.signed, [key.public_key()]).components)


def test_a_changed_manifest_is_read_or_refused_in_words():
    read = 0
    for mutant in mutants(manifest_of(), 2000):
        with suppress(InvalidSignature):
            explain(Envelope.from_bytes(envelope_of(mutant)))
        with suppress(InvalidSignature):
            read += len(read_manifest(mutant, {}).components)
    assert 250 < read < 1250
