"""merklink/ml_dsa_stream.h and merklink/ml_dsa.h. The caller has checked the key's length."""

from collections.abc import Iterable
from ctypes import c_bool, c_char_p, c_int, c_size_t, c_uint64, c_void_p

from merklink._core.library import accepted, check, declare, lib
from merklink._schemes.ml_dsa.sets import MlDsaSet

_status, _stream, _name, _bytes = c_int, c_void_p, c_char_p, (c_void_p, c_size_t)

declare(
    {
        "mkl_ml_dsa_stream_size": (c_size_t,),
        "mkl_ml_dsa_stream_begin_sized": (_status, *_bytes, _name, c_void_p, *_bytes, *_bytes),
        "mkl_ml_dsa_stream_message": (_status, _stream, *_bytes),
        "mkl_ml_dsa_stream_signature": (_status, _stream, *_bytes),
        "mkl_ml_dsa_stream_finish": (_status, _stream),
        "mkl_ml_dsa_recognizes": (c_bool, _name, *_bytes, *_bytes),
    }
)


def verify(
    params: MlDsaSet, key: bytes, pieces: Iterable[bytes], signature: bytes, context: bytes
) -> bool:
    size = lib.mkl_ml_dsa_stream_size()
    stream = (c_uint64 * -(-size // 8))()  # of this type for its alignment
    check(
        lib.mkl_ml_dsa_stream_begin_sized(
            stream, size, params.name.encode(), key, None, len(key), context, len(context)
        )
    )
    for piece in pieces:
        lib.mkl_ml_dsa_stream_message(stream, piece, len(piece))
    lib.mkl_ml_dsa_stream_signature(stream, signature, len(signature))
    return accepted(lib.mkl_ml_dsa_stream_finish(stream))


def recognizes(params: MlDsaSet, key: bytes, signature: bytes) -> bool:
    name = params.name.encode()
    return bool(lib.mkl_ml_dsa_recognizes(name, key, len(key), signature, len(signature)))
