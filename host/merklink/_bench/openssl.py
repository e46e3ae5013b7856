"""The baseline engine of host/bench, joined to this machine's OpenSSL."""

import ctypes.util
import weakref
from contextlib import suppress
from ctypes import CDLL, Structure, c_char_p, c_void_p, cast
from pathlib import Path

from merklink._bench.native import bench_library
from merklink._core import library
from merklink._errors import EngineError, InvalidInput

_CALLS = (
    *("SHA256_Init", "SHA256_Update", "SHA256_Final"),
    *("EVP_DigestInit_ex", "EVP_DigestUpdate", "EVP_DigestFinalXOF"),
)


class _Baseline(Structure):
    _fields_ = (
        ("interface", library.Engine),
        *((name, c_void_p) for name in (*_CALLS, "shake256")),
    )


def _load(path: Path | None) -> CDLL:
    if path is None:
        name = ctypes.util.find_library("crypto")
        if name is None:
            raise EngineError(
                "the benchmark needs OpenSSL's library, libcrypto, and cannot find it; install "
                "OpenSSL, or give the path of a libcrypto.so with --libcrypto"
            )
        return CDLL(name)
    with suppress(OSError):
        crypto = CDLL(str(path.absolute()))
        if all(hasattr(crypto, call) for call in _CALLS):
            return crypto
    raise InvalidInput(f"{path} does not load as OpenSSL's library; give its libcrypto.so")


class OpenSsl:
    def __init__(self, path: Path | None = None) -> None:
        self.crypto = crypto = _load(path)
        crypto.OpenSSL_version.restype = c_char_p
        crypto.EVP_MD_CTX_new.restype = crypto.EVP_shake256.restype = c_void_p
        self.version: str = crypto.OpenSSL_version(0).decode().split()[1]

        shake256 = c_void_p(crypto.EVP_MD_CTX_new())
        if not crypto.EVP_DigestInit_ex(shake256, c_void_p(crypto.EVP_shake256()), None):
            raise EngineError(
                "this OpenSSL has no SHAKE256; enable its default provider in openssl.cnf, or "
                "give another libcrypto.so with --libcrypto"
            )
        interface = library.Engine(
            library.LeavesFunction(("mkl_baseline_leaves", bench_library)),
            library.ChainsFunction(("mkl_baseline_chains", bench_library)),
        )
        calls = (cast(crypto[call], c_void_p) for call in _CALLS)
        self.native: library.Engine = _Baseline(interface, *calls, shake256).interface
        weakref.finalize(self.native, crypto.EVP_MD_CTX_free, shake256)
