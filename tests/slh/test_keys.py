"""The private key's file, messages as they come, and the classes."""

import base64
import hashlib
import io
import os
import pickle
import subprocess
import tracemalloc
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from merklink import InvalidInput, KeyRefused, PrivateKey, PublicKey
from merklink.link import sign_message

NAME, SEED = "SLH-DSA-SHA2-128f", bytes(range(48))
# RFC 9909: SEQUENCE { 0, SEQUENCE { id-slh-dsa-sha2-128f }, OCTET STRING of 64 bytes }
PKCS8_HEAD = bytes.fromhex("3052 020100 300b 0609608648016503040315 0440")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "slh.key"


@pytest.fixture
def key(path):
    return PrivateKey.generate(path, NAME, seed=SEED)


def der_of(path):
    return base64.b64decode("".join(path.read_text().splitlines()[1:-1]))


@pytest.mark.parametrize("has_links", [True, False])
def test_the_file_is_private_pkcs8_and_never_overwritten(path, has_links, monkeypatch):
    if not has_links:  # as on FAT, which has no nameless files either
        monkeypatch.delattr(os, "link")
        monkeypatch.setattr(os, "O_TMPFILE", os.O_DIRECTORY)
    public = PrivateKey.generate(path, NAME, seed=SEED).public_key()
    with pytest.raises(InvalidInput, match="never overwritten"):
        PrivateKey.generate(path, NAME)
    assert der_of(path) == PKCS8_HEAD + SEED[:32] + public.public_bytes("raw")
    assert path.stat().st_mode & 0o777 == 0o600
    assert list(path.parent.iterdir()) == [path]


def test_damage_anywhere_is_refused_or_harmless(key, path):
    der, harmless = der_of(path), []
    for at in range(len(der)):
        text = base64.b64encode(der[:at] + bytes([der[at] ^ 2]) + der[at + 1 :]).decode()
        path.write_text(f"-----BEGIN PRIVATE KEY-----\n{text}\n-----END PRIVATE KEY-----\n")
        try:
            key.public_key().verify(PrivateKey.open(path).sign(b""), b"")
            harmless.append(at - len(PKCS8_HEAD))
        except KeyRefused as error:
            assert "is damaged" in str(error)
        except InvalidInput as error:  # another OID may well be a sound key's
            assert PKCS8_HEAD.index(6) < at < len(PKCS8_HEAD) - 2 and "support" in str(error)
    assert harmless == list(range(16, 32))  # SK.prf


@pytest.mark.parametrize("size", [28, 60, 130])
def test_a_cut_file_is_damaged(key, path, size):
    path.write_bytes(path.read_bytes()[:size])
    with pytest.raises(KeyRefused, match="damaged"):
        PrivateKey.open(path)


def test_the_file_as_people_save_it(key, path):
    pem = path.read_text()
    for content in (
        der_of(path),
        pem.replace("\n", "\r\n").encode("utf-16"),
        b"Bag Attributes\n" + pem.encode() + key.public_key().public_bytes(),
    ):
        path.write_bytes(content)
        assert PrivateKey.open(path).public_key() == key.public_key()


@pytest.mark.parametrize("encoding", [serialization.Encoding.PEM, serialization.Encoding.DER])
@pytest.mark.parametrize(
    ("format", "encryption", "cause"),
    [
        ("PKCS8", serialization.NoEncryption(), "its algorithm is ECDSA"),
        ("PKCS8", serialization.BestAvailableEncryption(b"x"), "its algorithm is ECDSA"),
        ("TraditionalOpenSSL", serialization.NoEncryption(), "give a merklink key"),
    ],
)
def test_another_kind_of_key_is_not_called_damaged(path, encoding, format, encryption, cause):
    other, format = (
        ec.derive_private_key(7, ec.SECP256R1()),
        getattr(serialization.PrivateFormat, format),
    )
    path.write_bytes(other.private_bytes(encoding, format, encryption))
    with pytest.raises(InvalidInput, match=cause):
        PrivateKey.open(path, passphrase="x")


@pytest.mark.parametrize("size", [0, 4, 2 << 20])
def test_a_file_is_signed_from_where_it_stands(key, tmp_path, size):
    (tmp_path / "file").write_bytes(b"header" + bytes(size))
    with (tmp_path / "file").open("rb") as file:
        file.seek(6)
        key.public_key().verify(key.sign(file), bytes(size))


def test_a_file_that_misstates_its_size_is_signed_whole(key):
    with Path("/proc/version").open("rb") as file:
        key.public_key().verify(key.sign(file), Path("/proc/version").read_bytes())


@pytest.mark.parametrize(
    ("then", "cause"), [(b"x" * (2 << 20), "changed"), (b"", "shrank")], ids=["changed", "shrank"]
)
def test_a_file_that_changes_between_the_readings_is_not_signed(key, tmp_path, then, cause):
    class Changing(io.FileIO):
        readings = 0

        def seek(self, offset):
            self.readings += offset == 0
            if (offset, self.readings) == (0, 2):
                (tmp_path / "file").write_bytes(then)
            return super().seek(offset)

    (tmp_path / "file").write_bytes(bytes(2 << 20))
    with Changing(tmp_path / "file") as file, pytest.raises(InvalidInput, match=cause):
        key.sign(file)


def test_neither_a_file_nor_a_pipe_is_held_whole(key, tmp_path):
    big = tmp_path / "big"
    big.write_bytes(bytes(8 << 20))
    with big.open("rb") as file, subprocess.Popen(["cat", big], stdout=subprocess.PIPE) as cat:
        tracemalloc.start()
        signatures = key.sign(file), key.sign(cat.stdout)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert peak < 4 << 20
    for signature in signatures:
        key.public_key().verify(signature, big.read_bytes())


def test_a_closed_key_does_not_sign(key):
    key.close()
    with pytest.raises(InvalidInput, match="closed"):
        key.sign(b"")


def test_the_link_refuses_it(key):
    with pytest.raises(InvalidInput, match=r"takes only LMS.* keys, not SLH"):
        sign_message(key, b"hello")


def test_public_keys_and_signatures_pickle_and_private_keys_do_not(key):
    public, signature = pickle.loads(pickle.dumps((key.public_key(), key.sign(b""))))
    public.verify(signature, b"")
    assert {public} == {PublicKey.from_public_bytes(public.public_bytes("der"))}
    with pytest.raises(TypeError, match="cannot be copied"):
        pickle.dumps(key)


def test_a_notebook_shows_the_set_and_no_secret(key):
    public = key.public_key()
    pages = [each._repr_html_() for each in (key, public, key.sign(b""))]
    assert all(f">{NAME}<" in page and "None" not in page for page in pages)
    assert "stateless" in pages[0]
    assert SEED[:4].hex() not in pages[0]
    assert hashlib.sha256(public.public_bytes()).digest().hex(" ", 4) in pages[1]
    assert "17,088 bytes" in pages[2]
