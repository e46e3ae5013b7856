"""merklink/slh_dsa.h.

The caller has checked the lengths of keys, and the opt-in to an experimental set.
"""

from ctypes import POINTER, Structure, c_char_p, c_int, c_size_t, c_uint, c_void_p
from ctypes import create_string_buffer as new_buffer
from functools import cache

from merklink._core.library import accepted, check, declare, lib
from merklink._core.source import Source, Span, call_with_source
from merklink._schemes.slh_dsa.sets import SlhSet

_SIZES = ("n", "h", "d", "h_prime", "a", "k", "lg_w", "m", "len", "signature_bytes")


class _Params(Structure):
    _fields_ = (("hash", c_int), *((name, c_uint) for name in _SIZES))


_status, _params, _bytes, _message = c_int, POINTER(_Params), c_void_p, POINTER(Source)
_context = _signature = (_bytes, c_size_t)

declare(
    {
        "mkl_experimental_slh_params_from_name": (_status, _params, c_char_p),
        "mkl_slh_keygen": (_status, _params, _bytes, _bytes, _bytes, _bytes),
        "mkl_slh_sign": (_status, _params, _bytes, *_context, _message, _bytes, _bytes),
        "mkl_slh_recognize": (_status, _params, _bytes, *_signature),
        "mkl_slh_verify": (_status, _params, _bytes, *_context, _message, *_signature),
    }
)


@cache
def _native(params: SlhSet) -> _Params:
    native = _Params()
    check(lib.mkl_experimental_slh_params_from_name(native, params.name.encode()))
    assert (native.n, native.signature_bytes) == (params.n, params.signature_bytes)
    return native


def generate(params: SlhSet, seeds: bytes) -> bytes:
    """The private key of SK.seed, SK.prf and PK.seed."""
    n = params.n
    key = new_buffer(4 * n)
    check(lib.mkl_slh_keygen(_native(params), seeds[:n], seeds[n : 2 * n], seeds[2 * n :], key))
    return key.raw


def sign(params: SlhSet, key: bytes, message: Span, addrnd: bytes, context: bytes = b"") -> bytes:
    signature = new_buffer(params.signature_bytes)

    def run(source: Source) -> int:
        given = key, context, len(context), source, addrnd
        return int(lib.mkl_slh_sign(_native(params), *given, signature))

    check(call_with_source(message, 2, run))
    return signature.raw


def recognize(params: SlhSet, key: bytes, signature: bytes) -> bool:
    return accepted(lib.mkl_slh_recognize(_native(params), key, signature, len(signature)))


def verify(
    params: SlhSet, key: bytes, message: Span, signature: bytes, context: bytes = b""
) -> bool:
    def run(source: Source) -> int:
        given = key, context, len(context), source, signature, len(signature)
        return int(lib.mkl_slh_verify(_native(params), *given))

    return accepted(call_with_source(message, 1, run))
