"""Whatever is given as a revocation revokes, or is refused."""

import base64
import hashlib
import struct
from pathlib import Path
from uuid import uuid4

import pytest

from boot import efi
from boot.efi import CHECKSUM_AT, authenticode
from merklink.boot._lists import Entry, EntryType, decode_lists, encode_lists
from merklink.boot._update import lists_in

REVOKE = ("boot", "update", "dbx", "--key", "kek.key", "-o", "out")
ATTRIBUTES = b"\x27\0\0\0"


def list_of(digest, type=EntryType.SHA256):
    return encode_lists([Entry(type, uuid4(), digest)])


def revoked_by(cli, *arguments):
    cli(*REVOKE, *arguments)
    return [each.data for each in decode_lists(lists_in(Path("out").read_bytes()))]


@pytest.fixture(autouse=True)
def store(vendor):
    vendor.init(db=["signer"])


def test_a_list_in_every_form(vendor, cli):
    digest = hashlib.sha256(b"bad").digest()
    bare = list_of(digest)
    Path("bare.esl").write_bytes(bare)
    update = vendor.update("stranger", "dbx", "bare.esl")
    for content in (
        *(bare, ATTRIBUTES + bare, update, b"\x67\0\0\0" + update),
        *(bare.hex().encode(), base64.encodebytes(update)),
    ):
        Path("held").write_bytes(content)
        assert revoked_by(cli, "held") == [digest]
        assert "without --image" in cli(*REVOKE, "--image", "held", status=2).err


@pytest.mark.parametrize(("name", "count"), [("DBXUpdate.bin", 26), ("from-efivarfs.esl", 1)])
def test_other_peoples_lists(cli, vectors, name, count):
    assert len(revoked_by(cli, vectors / "reported" / name)) == count
    assert "not a boot stage" in cli(*REVOKE, "--image", vectors / "reported" / name, status=2).err


def test_every_certificate_of_a_file_in_every_form(vendor, cli):
    vendor.certify("leaf", by="ca")
    certificates = list(map(vendor.certificate, ("leaf", "ca", "other")))
    text = "Three keys leaked:\n" + "".join(each.pem().decode() for each in certificates)
    for encoding in "ascii", "utf-8-sig", "utf-16":
        Path("held").write_text(text, encoding)
        assert revoked_by(cli, "held") == [each.der for each in certificates]
        assert "without --image" in cli(*REVOKE, "--image", "held", status=2).err
    Path("der").write_bytes(certificates[0].der + b"\r\n")
    assert revoked_by(cli, "der") == [certificates[0].der]
    enrolled = cli(*["boot", "update", "db", "held", "--key", "kek.key", "-o", "out"])
    assert "CN=leaf and CN=other to db" in enrolled.out and "CN=ca is left out" in enrolled.err


def test_nothing_to_revoke_is_an_error(cli):
    for content in b"", ATTRIBUTES:
        Path("held").write_bytes(content)
        assert "no entries" in cli(*REVOKE, "held", status=2).err
    Path("held").write_bytes(uuid4().bytes_le + list_of(bytes(32))[16:])
    assert "has the type" in cli(*REVOKE, "held", status=2).err
    assert "not a boot stage" in cli(*REVOKE, "--image", "held", status=2).err


def test_only_a_stage_is_listed_by_its_hash(vendor, cli):
    vendor.stage("kernel", "kek")
    Path("empty").touch()
    cli("export", "pk.key", "--format", "cose", "-o", "pk.cbor")
    cli("sign", "signer.key", "kernel")
    cli(*["update", "create", "kernel", "--key", "signer.key", "--sequence", "1", "-o", "u.suit"])
    for name in "pk.crt", "kernel.p7s", "kernel.sig", "pk.key", "pk.cbor", "u.suit", "empty":
        assert "not a boot stage" in cli(*REVOKE, "--image", name, status=2).err
    for content in (
        b"\x7fELF\2\1\1\0\xff" + Path("pk.crt").read_bytes(),
        b"0 is how a script begins",
        b"#!/bin/sh\ncat <<END\n" + Path("pk.crt").read_bytes(),
    ):
        Path("stage").write_bytes(content)
        assert revoked_by(cli, "--image", "stage") == [hashlib.sha256(content).digest()]


@pytest.mark.parametrize("tail", [b"odd", b"odd\0\0", b"8 bytes."])
def test_an_unsigned_images_hash_is_unpadded_and_outlasts_signing(vendor, cli, tail):
    image = efi.small_image(tail=tail)
    Path("loader").write_bytes(image)
    Path("its.esl").write_bytes(list_of(authenticode(image, (512, None))))
    cli("boot", "sign", "signer.key", "loader")
    vendor.does("kek", "db", "its.esl")
    assert vendor.refusal("loader") is vendor.refusal("loader.signed") is None
    vendor.does("kek", "dbx", "its.esl")
    assert vendor.refusal("loader") == vendor.refusal("loader.signed") == "revoked-image"
    padded = authenticode(image + bytes(-len(image) % 8), (512, None))
    assert set(revoked_by(cli, "--image", "loader")) == {authenticode(image, (512, None)), padded}


@pytest.mark.parametrize(
    ("sections", "spans"),
    [
        (((512, 256), (1024, 512)), [(512, 768), (1024, 1536), (1280, None)]),
        (((1000, 512), (512, 512)), [(512, 1024), (1000, 1512), (1536, None)]),
    ],
    ids=["a gap", "an overlap"],
)
def test_an_image_that_we_would_not_sign_can_be_revoked(vendor, cli, sections, spans):
    image = efi.small_image(sections=sections, tail=b"8 bytes.")
    Path("loader").write_bytes(image)
    assert revoked_by(cli, "--image", "loader") == [authenticode(image, *spans)]
    assert vendor.refusal("loader") == "malformed"
    cli("boot", "apply", "out", "--store", "store")
    assert vendor.refusal("loader") == "revoked-image"


def test_so_can_one_without_a_place_for_signatures(cli):
    image = bytearray(efi.small_image(tail=b""))
    struct.pack_into("<I", image, efi.OPTIONAL_AT + 108, 4)
    Path("loader").write_bytes(image)
    digest = hashlib.sha256(image[:CHECKSUM_AT] + image[CHECKSUM_AT + 4 :]).digest()
    assert revoked_by(cli, "--image", "loader") == [digest]


@pytest.mark.parametrize("type", [each for each in EntryType if each.is_of_a_stage], ids=str)
def test_a_stage_is_revoked_by_any_hash(vendor, type):
    kernel = vendor.stage("kernel", "signer")
    digest = hashlib.new(type.algorithm, Path(kernel).read_bytes()).digest()
    Path("its.esl").write_bytes(list_of(digest, type))
    vendor.does("kek", "dbx", "its.esl")
    assert vendor.refusal(kernel) == "revoked-image"
