"""A Falcon public key, which verifies through merklink/falcon_stream.h."""

import hashlib
from ctypes import Array, c_int, c_size_t, c_uint64, c_void_p

from merklink._core.library import Status, check, declare, lib
from merklink._engines.base import Engine
from merklink._errors import InvalidSignature
from merklink._schemes.falcon.sets import falcon_named, parse
from merklink._schemes.message import Message, pieces_of
from merklink._schemes.scheme import Algorithm, Malformed, Verifier

_HEAD_BYTES, _IDENTIFIER_BYTES = 41, 16
_FLAWS = {
    Status.TYPE: "it does not start as a compressed signature of that set does",
    Status.TRUNCATED: "it is truncated",
    Status.TRAILING: "other bytes follow it",
}

declare(
    {
        "mkl_falcon_stream_size": (c_size_t,),
        "mkl_falcon_stream_begin_sized": (c_int, c_void_p, c_size_t, c_void_p, c_void_p, c_size_t),
        "mkl_falcon_stream_signature": (c_int, c_void_p, c_void_p, c_size_t),
        "mkl_falcon_stream_message": (c_int, c_void_p, c_void_p, c_size_t),
        "mkl_falcon_stream_finish": (c_int, c_void_p),
    }
)


class FalconVerifier(Verifier):
    def __init__(self, algorithm: Algorithm, key: bytes) -> None:
        named = falcon_named(algorithm.name)
        # Its one mark is a tab or a line feed, with which any text may start.
        if len(key) != named.raw_key_bytes or key[0] != named.log_n or key.isascii():
            raise Malformed(
                f"a {named} key has {named.raw_key_bytes:,} bytes, and the first is {named.log_n}",
                is_foreign=True,
            )
        self.params = parse(named.name)
        self.raw = key
        self.identifier = hashlib.sha256(key).digest()[:_IDENTIFIER_BYTES]
        self._begin()

    def verify(
        self, signature: bytes, message: Message, engine: str | Engine, opted_in: bool
    ) -> None:
        self.params.judge(engine)  # refuses all but the processor
        stream, head, tail = self._begin(), signature[:_HEAD_BYTES], signature[_HEAD_BYTES:]
        pieces = pieces_of(message)
        if lib.mkl_falcon_stream_signature(stream, head, len(head)) == Status.OK and tail:
            for piece in pieces:
                lib.mkl_falcon_stream_message(stream, piece, len(piece))
            lib.mkl_falcon_stream_signature(stream, tail, len(tail))
        status = lib.mkl_falcon_stream_finish(stream)
        if status in _FLAWS:
            raise Malformed(_FLAWS[status])
        if status == Status.MISMATCH:
            raise InvalidSignature("invalid signature: it does not match this message and key")
        check(status)

    def _begin(self) -> "Array[c_uint64]":
        size = lib.mkl_falcon_stream_size()
        stream: Array[c_uint64] = (c_uint64 * -(-size // 8))()
        status = lib.mkl_falcon_stream_begin_sized(stream, size, self.raw, None, len(self.raw))
        if status == Status.TYPE:
            raise Malformed(f"it has a coefficient that is too large for {self.params}")
        check(status)
        return stream
