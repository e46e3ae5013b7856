"""The structures and functions of host/core/include and device/include, declared for ctypes."""

from collections.abc import Mapping, Sequence
from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char_p,
    c_int,
    c_size_t,
    c_uint,
    c_uint32,
    c_uint64,
    c_void_p,
)
from enum import IntEnum
from functools import cache

from merklink._core.lms_params import MAX_LEVELS, ParameterSet
from merklink._core.native import load_library
from merklink._errors import EngineError

MAX_SIGNATURE_BYTES = 74988
TALLY_CELLS = 4096


class Status(IntEnum):
    OK = 0
    ARGUMENT = 1
    MEMORY = 2
    TRUNCATED = 3
    TRAILING = 4
    TYPE = 5
    LEVELS = 6
    LEAF = 7
    OTHER_KEY = 8
    MISMATCH = 9
    ENGINE = 10
    FAULT = 11
    ROOT = 12
    NOT_READY = 13
    REUSE = 14
    CACHE = 15
    EXPERIMENTAL = 16
    ORDER = 17
    CHANGED = 18


class Params(Structure):
    _fields_ = (
        ("lms_type", c_uint32),
        ("ots_type", c_uint32),
        ("hash", c_int),
        *((name, c_uint) for name in ("n", "h", "w", "p", "ls")),
    )

    def to_set(self) -> ParameterSet:
        return ParameterSet.from_types(self.lms_type, self.ots_type)


class LeavesJob(Structure):
    _fields_ = (
        ("params", POINTER(Params)),
        ("id", c_void_p),
        ("seed", c_void_p),
        ("first", c_uint32),
        ("count", c_uint32),
    )


class ChainsJob(Structure):
    _fields_ = (
        ("params", POINTER(Params)),
        *((name, c_void_p) for name in ("id", "seed", "values", "starts", "stops")),
        ("q", c_uint32),
    )


LeafSink = CFUNCTYPE(None, c_void_p, c_void_p, c_uint32)
LeavesFunction = CFUNCTYPE(c_int, c_void_p, POINTER(LeavesJob), LeafSink, c_void_p)
ChainsFunction = CFUNCTYPE(c_int, c_void_p, POINTER(ChainsJob), c_void_p)


class Engine(Structure):
    _fields_ = (("leaves", LeavesFunction), ("chains", ChainsFunction))


class LmsPublicKey(Structure):
    _fields_ = (("params", Params), ("id", c_void_p), ("root", c_void_p))


class LmsSignature(Structure):
    _fields_ = (
        ("params", Params),
        ("q", c_uint32),
        *((name, c_void_p) for name in ("randomizer", "y", "path")),
    )


class HssPublicKey(Structure):
    _fields_ = (("levels", c_uint), ("top", LmsPublicKey))


class HssSignature(Structure):
    _fields_ = (
        ("levels", c_uint),
        ("signatures", LmsSignature * MAX_LEVELS),
        ("children", LmsPublicKey * (MAX_LEVELS - 1)),
    )


_status = c_int
_handle = c_void_p
_bytes = c_void_p
_engine = POINTER(Engine)
_key = POINTER(HssPublicKey)
_signature = POINTER(HssSignature)

lib = load_library("merklink")

_FUNCTIONS = {
    "mkl_status_text": (c_char_p, _status),
    "mkl_experimental_params_from_types": (_status, POINTER(Params), c_uint32, c_uint32),
    "mkl_cpu_engine_new": (_status, POINTER(_engine), c_uint, c_char_p),
    "mkl_cpu_engine_free": (None, _engine),
    "mkl_cpu_backend": (c_char_p, c_int, c_uint),
    "mkl_cpu_cores": (c_uint,),
    "mkl_experimental_parse_public_key": (_status, _key, _bytes, c_size_t),
    "mkl_experimental_parse_signature": (_status, _signature, _bytes, c_size_t),
    "mkl_verifier_new": (_status, POINTER(_handle), _key, _signature),
    "mkl_verifier_update": (None, _handle, _bytes, c_size_t),
    "mkl_verifier_finish": (_status, _handle, _engine),
    "mkl_verifier_free": (None, _handle),
    "mkl_signer_new": (_status, POINTER(_handle), POINTER(Params), c_uint, _bytes, _bytes),
    "mkl_signer_free": (None, _handle),
    "mkl_signer_seek_leaves": (_status, _handle, POINTER(c_uint32)),
    "mkl_signer_backlog": (c_uint64, _handle),
    "mkl_signer_grow": (_status, _handle, _engine, c_uint64),
    "mkl_signer_root": (_status, _handle, c_uint, _bytes),
    "mkl_signer_confirmed": (c_bool, _handle, c_uint),
    "mkl_signer_confirm": (_status, _handle, _engine, c_uint, _bytes),
    "mkl_signer_recognizes": (c_bool, _handle, _signature),
    "mkl_signer_signature_size": (c_size_t, _handle),
    "mkl_sign_begin": (_status, _handle, _engine),
    "mkl_sign_update": (None, _handle, _bytes, c_size_t),
    "mkl_sign_finish": (_status, _handle, _engine, _bytes),
    "mkl_signer_cache_size": (c_size_t, _handle),
    "mkl_signer_save_cache": (None, _handle, _bytes),
    "mkl_signer_load_cache": (_status, _handle, _bytes, c_size_t),
    "mkl_signer_save_outline": (c_size_t, _handle, c_uint, _bytes),
    "mkl_signer_tally": (_bytes, _handle, c_uint),
    "mkl_signer_subtree_fits": (c_bool, _handle, c_uint),
    "mkl_signer_leaf_is_wrong": (c_bool, _handle, c_uint),
    "mkl_signer_drop_subtree": (None, _handle, c_uint),
    "mkl_signer_drop_trees": (None, _handle, c_uint),
    "mkl_signer_recount": (_status, _handle, _engine, c_uint, c_uint32, c_uint32, _bytes),
    "mkl_tally_take_leaves": (c_size_t, POINTER(Params), _bytes, _bytes),
    "mkl_signer_put_leaves": (None, _handle, c_uint, _bytes, c_size_t),
}


def declare(functions: Mapping[str, Sequence[object]]) -> None:
    """Each has its result's type, and then those of its arguments."""
    for name, (result, *arguments) in functions.items():
        getattr(lib, name).restype = result
        getattr(lib, name).argtypes = arguments


declare(_FUNCTIONS)


class CoreError(EngineError):
    """A result other than MKL_OK. Callers that know the context say it better."""

    def __init__(self, status: int) -> None:
        super().__init__(lib.mkl_status_text(status).decode())
        self.status = status


def check(status: int) -> None:
    if status != Status.OK:
        raise CoreError(status)


def accepted(status: int) -> bool:
    """The verdict on a signature. A failure that is no verdict is raised."""
    if status in (Status.MISMATCH, Status.TRUNCATED, Status.TRAILING):
        return False
    check(status)
    return True


@cache
def native_params(params: ParameterSet) -> Params:
    native = Params()
    check(lib.mkl_experimental_params_from_types(native, params.lms_type, params.ots_type))
    return native
