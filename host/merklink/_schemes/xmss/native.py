"""merklink/xmss_stream.h, and the hashing of host/core/src/xmss/signing.h."""

from ctypes import c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p, create_string_buffer

from merklink._core.library import declare, lib
from merklink._schemes.xmss.sets import XmssSet

N = 32  # in the sets that merklink signs with
_CHAINS = 2 * N + 3

_bytes = _stream = c_void_p
declare(
    {
        "mkl_xmss_stream_bytes": (c_size_t,),
        "mkl_xmss_stream_begin_sized": (c_int, _stream, c_size_t, c_char_p, _bytes, c_size_t),
        "mkl_xmss_stream_head_bytes": (c_size_t, _stream),
        "mkl_xmss_stream_signature": (c_int, _stream, _bytes, c_size_t),
        "mkl_xmss_stream_message": (c_int, _stream, _bytes, c_size_t),
        "mkl_xmss_stream_finish": (c_int, _stream),
        "mkl_xmss_leaves": (None, c_char_p, _bytes, _bytes, c_uint32, c_uint32, _bytes),
        "mkl_xmss_parents": (None, c_char_p, _bytes, c_uint32, c_uint32, c_uint32, _bytes, _bytes),
        "mkl_xmss_sign_digest": (None, c_char_p, _bytes, _bytes, c_uint32, _bytes, _bytes),
    }
)


class Stream:
    """Give it the signature's head, the message and the signature's tail, and then finish."""

    def __init__(self, of: XmssSet, key: bytes) -> None:
        size = lib.mkl_xmss_stream_bytes()
        self._state = (c_uint64 * -(-size // 8))()
        lib.mkl_xmss_stream_begin_sized(self._state, size, of.name.encode(), key, len(key))
        self.head_bytes: int = lib.mkl_xmss_stream_head_bytes(self._state)

    def signature(self, piece: bytes) -> None:
        lib.mkl_xmss_stream_signature(self._state, piece, len(piece))

    def message(self, piece: bytes) -> None:
        lib.mkl_xmss_stream_message(self._state, piece, len(piece))

    def finish(self) -> int:
        """Return the status, which is OK for a valid signature and for nothing else."""
        return int(lib.mkl_xmss_stream_finish(self._state))


class Hashing:
    """One key's hashes. Nodes lie end to end, and any number of threads may call at once."""

    def __init__(self, public_seed: bytes, secret_seed: bytes, backend: str | None = None) -> None:
        assert len(public_seed) == len(secret_seed) == N
        self._public = backend and backend.encode(), public_seed
        self._secret_seed = secret_seed

    def leaves(self, first: int, count: int) -> bytes:
        leaves = create_string_buffer(count * N)
        lib.mkl_xmss_leaves(*self._public, self._secret_seed, first, count, leaves)
        return leaves.raw

    def rows(self, nodes: bytes, height: int, first: int, top: int) -> list[bytes]:
        """These nodes, of this height and from number `first` on, and their ancestors to `top`."""
        rows = [nodes]
        for below in range(height, top):
            first, count = first // 2, len(rows[-1]) // (2 * N)
            parents = create_string_buffer(count * N)
            lib.mkl_xmss_parents(*self._public, below, first, count, rows[-1], parents)
            rows.append(parents.raw)
        return rows

    def sign_digest(self, leaf: int, digest: bytes) -> bytes:
        assert len(digest) == N
        values = create_string_buffer(_CHAINS * N)
        lib.mkl_xmss_sign_digest(*self._public, self._secret_seed, leaf, digest, values)
        return values.raw
