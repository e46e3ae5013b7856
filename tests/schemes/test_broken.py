"""Rainbow and GeMSS on the host: their verifiers are right, and the product holds neither."""

import subprocess
from ctypes import CDLL, byref, c_char, c_size_t, c_uint64, create_string_buffer, memmove
from hashlib import sha256
from pathlib import Path

import pytest

from merklink._core.library import Status
from merklink._core.native import library_path
from merklink._core.source import Source
from schemes.broken_models import GEMSS, RAINBOW

DEVICE = Path(__file__).parents[2] / "device"
both = pytest.mark.parametrize("model", [RAINBOW, GEMSS], ids=lambda model: model.name)


@pytest.fixture(scope="module")
def lib(tmp_path_factory):
    path = tmp_path_factory.mktemp("broken") / "libbroken.so"
    files = [*DEVICE.glob("broken/*.c"), *DEVICE.glob("src/hash/*.c")]
    flags = ["-DMKL_HASHES=3", f"-I{DEVICE}/include", f"-I{DEVICE}/src", "-shared", "-fPIC"]
    subprocess.run(["cc", *flags, *files, "-o", path], check=True)
    return CDLL(str(path))


def begun(lib, model, digest):
    stream = (c_uint64 * 512)()
    lib.mkl_broken_stream_begin(stream, byref(c_char.in_dll(lib, model.symbol)), digest)
    return stream


def fed(lib, model, head, message, key, *, trusted=None, piece=999):
    digest = sha256(trusted or key).digest()
    stream, signature = begun(lib, model, digest), lib.mkl_broken_stream_signature
    for give, whole in (
        (signature, head),
        (lib.mkl_broken_stream_message, message),
        (signature, key),
    ):
        for part in (whole[at : at + piece] for at in range(0, len(whole), piece)):
            give(stream, part, c_size_t(len(part)))
    return lib.mkl_broken_stream_finish(stream)


def source(data):
    def copy(_context, offset, out, length):
        memmove(out, data[offset : offset + length], length)
        return Status.OK

    return Source(dict(Source._fields_)["read"](copy), None, len(data))


def read(lib, model, key, signature, message):
    """The status, and the head for a wire."""
    digest, head = sha256(key).digest(), create_string_buffer(96)
    stream = begun(lib, model, digest)
    status = lib.mkl_broken_stream_read(
        stream, byref(source(signature + key)), byref(source(message))
    )
    length = lib.mkl_broken_stream_head(stream, head)
    return status, head.raw[:length]


@both
def test_the_vectors(vectors, lib, model):
    for key, signature, message in model.vectors_in(vectors):
        status, head = read(lib, model, key, signature, message)
        assert (status, head) == (Status.OK, model.head(key, signature, message))
        assert fed(lib, model, head, message, key) == Status.OK
        assert model.accepts(key, signature, message)


@both
@pytest.mark.parametrize("keys", [1, pytest.param(40, marks=pytest.mark.long)])
def test_it_agrees_with_the_model(lib, model, keys):
    for seed in range(keys):
        for number, (key, signature, message) in enumerate(model.mutations(seed, 8)):
            status = fed(lib, model, model.head(key, signature, message), message, key)
            assert (status == Status.OK) == model.accepts(key, signature, message)
            assert number or status == Status.OK


@both
def test_pieces_may_have_any_size(lib, model):
    key, signature, message = model.made_up(0)
    head = model.head(key, signature, message)
    for piece in 1, 19, 33, len(key):
        assert fed(lib, model, head, message, key, piece=piece) == Status.OK


@both
def test_a_stream_that_is_not_whole_or_has_another_key_is_refused(lib, model):
    key, signature, message = model.made_up(0)
    head = model.head(key, signature, message)
    for tail, status in [
        (key[:-1], Status.TRUNCATED),
        (key + b"\0", Status.TRAILING),
        (model.made_up(1)[0], Status.OTHER_KEY),
    ]:
        assert fed(lib, model, head, message, tail, trusted=key) == status
    assert fed(lib, model, head[:-1], message, key) == Status.ORDER


def test_gemss_checks_each_round(lib):
    """Each change spoils one round alone, or sets a spare bit."""
    key, signature, message = GEMSS.made_up(0)
    head = GEMSS.head(key, signature, message)
    for at, bit in (0, 0), (23, 7), (26, 7), (32, 0), (32, 7), (33 + 20, 7), (33 + 62, 7):
        changed = head[:at] + bytes([head[at] ^ 1 << bit]) + head[at + 1 :]
        assert fed(lib, GEMSS, changed, message, key) == Status.MISMATCH


def test_the_library_holds_neither():
    built = library_path("merklink").read_bytes()
    assert b"mkl_falcon_stream" in built
    assert b"mkl_broken" not in built
