"""The C of device/prover, through ctypes."""

import ctypes
from collections.abc import Sequence
from ctypes import POINTER, Structure, byref, c_char_p, c_size_t, c_uint8, c_uint16, c_void_p
from dataclasses import dataclass
from os import urandom

from merklink._core.native import load_library
from merklink._errors import InvalidInput
from merklink.attest._sram import check_enrolment
from merklink.attest._wire import DIGEST_BYTES, REQUEST_BYTES, Outcome

# In the order of their ids, from 1.
SCHEMES = ("wots4", "wots16", "wots256", "lm-ots", "sds-ots")
DEFAULT_SCHEME = "wots16"
SALT_BYTES = 16
_EXPERIMENTAL = "sds-ots"


class _Ots(Structure):
    _fields_ = (("id", c_uint8), ("key_bytes", c_uint8), ("signature_bytes", c_uint16))


class Source(Structure):
    _fields_ = (("read", c_void_p), ("context", c_char_p), ("length", c_size_t))


class _Prover(Structure):
    _fields_ = (
        ("scheme", POINTER(_Ots)),
        ("verifier_key", c_char_p),
        ("verifier_key_length", c_size_t),
        ("helper", c_char_p),
        ("firmware", Source),
        ("sram", Source),
    )


lib = load_library("merklink_prover")
lib.mkl_scheme.restype = POINTER(_Ots)
HELPER_BYTES: int = c_size_t.in_dll(lib, "mkl_helper_bytes").value


def source(data: bytes) -> Source:
    return Source(ctypes.cast(lib.mkl_read_memory, c_void_p), data, len(data))


@dataclass(frozen=True)
class Answer:
    measurement: bytes
    key_if_unchanged: bytes
    key_if_updated: bytes
    signed_by: bytes  # the one-time key under which it would be valid


class Scheme:
    def __init__(self, name: str, *, experimental: bool) -> None:
        if name not in SCHEMES:
            raise InvalidInput(f"there is no scheme {name!r}; choose from {', '.join(SCHEMES)}")
        if name == _EXPERIMENTAL and not experimental:
            raise InvalidInput(
                f"{name} is insecure, since it signs at most 105 bits of a message's hash; "
                "to use it for a comparison, give --experimental, or experimental=True"
            )
        self.name = name
        self.native = lib.mkl_scheme(SCHEMES.index(name) + 1)
        self.key_bytes: int = self.native.contents.key_bytes
        self.answer_bytes: int = (
            DIGEST_BYTES + 2 * self.key_bytes + self.native.contents.signature_bytes
        )

    def read_answer(self, request: bytes, answer: bytes) -> Answer | None:
        if (len(request), len(answer)) != (REQUEST_BYTES, self.answer_bytes):
            return None
        key = ctypes.create_string_buffer(self.key_bytes)
        lib.mkl_key_of_answer(self.native, request, answer, key)
        keys, size = answer[DIGEST_BYTES:], self.key_bytes
        return Answer(answer[:DIGEST_BYTES], keys[:size], keys[size : 2 * size], key.raw)


@dataclass(frozen=True)
class Rom:
    scheme: Scheme
    verifier_key: bytes

    def provision(self, firmware: bytes, power_ups: Sequence[bytes]) -> tuple[bytes, bytes]:
        """Return the helper data and the first public key."""
        helper = ctypes.create_string_buffer(HELPER_BYTES)
        first_key = ctypes.create_string_buffer(self.scheme.key_bytes)
        sources = (Source * len(power_ups))(*map(source, power_ups))
        prover = self._prover(b"", firmware, b"")
        salt = urandom(SALT_BYTES)
        check_enrolment(
            lib.mkl_provision(byref(prover), sources, len(sources), salt, helper, first_key)
        )
        return helper.raw, first_key.raw

    def attest(
        self, helper: bytes, firmware: bytes, sram: bytes, signed_request: bytes
    ) -> tuple[Outcome, bytes]:
        request, signature = signed_request[:REQUEST_BYTES], signed_request[REQUEST_BYTES:]
        answer = ctypes.create_string_buffer(self.scheme.answer_bytes)
        # The C reads so many bytes of both, as it would of a flash that had been erased.
        helper = helper.ljust(HELPER_BYTES, b"\xff")
        request = request.ljust(REQUEST_BYTES, b"\xff")
        prover = self._prover(helper, firmware, sram)
        outcome = Outcome(lib.mkl_attest(byref(prover), request, byref(source(signature)), answer))
        return outcome, answer.raw if outcome is Outcome.ANSWERED else b""

    def _prover(self, helper: bytes, firmware: bytes, sram: bytes) -> _Prover:
        key = self.verifier_key
        return _Prover(self.scheme.native, key, len(key), helper, source(firmware), source(sram))
