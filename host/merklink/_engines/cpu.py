"""The engine in host/core: the best vector path that this processor has, on all cores."""

import ctypes
import itertools
import sys
import weakref
from collections.abc import Iterator

from merklink._core import library
from merklink._core.library import Status, check, lib, native_params
from merklink._core.lms_params import IDENTIFIER_BYTES, ParameterSet
from merklink._engines.base import ChainsJob, Engine, LeavesJob
from merklink._errors import EngineError, InvalidInput

MAX_THREADS = 256
# A tenth of a second on a desktop core; a board's 32-bit core is some fifty times slower.
_SLICE_STEPS_PER_THREAD = 1 << (22 if sys.maxsize > 1 << 32 else 19)


def backends(params: ParameterSet) -> list[str]:
    """The paths that this processor can run for a hash, portable C last."""
    names = (lib.mkl_cpu_backend(native_params(params).hash, at) for at in itertools.count())
    return [name.decode() for name in itertools.takewhile(bool, names)]


def _address(data: bytes | None, length: int) -> int | None:
    if data is not None and len(data) != length:
        raise EngineError(f"a job holds {len(data)} bytes where {length} belong")
    return ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p).value


class CpuEngine(Engine):
    name = "cpu"

    def __init__(self, threads: int | None = None, backend: str | None = None) -> None:
        if threads is not None and not 1 <= threads <= MAX_THREADS:
            raise InvalidInput(f"threads must be 1 to {MAX_THREADS}, not {threads}")
        self.threads: int = threads or lib.mkl_cpu_cores()
        self.backend = backend
        self.steps_per_slice = self.threads * _SLICE_STEPS_PER_THREAD
        pointer = ctypes.POINTER(library.Engine)()
        status = lib.mkl_cpu_engine_new(pointer, self.threads, backend and backend.encode())
        if status == Status.ARGUMENT:
            raise EngineError(f"this processor has no back end {backend!r}")
        check(status)
        self.native = pointer.contents
        # Not at exit, when keys that close last may still need it.
        weakref.finalize(self.native, lib.mkl_cpu_engine_free, pointer).atexit = False

    def serves(self, params: ParameterSet) -> bool:
        return True

    def leaves(self, job: LeavesJob) -> Iterator[bytes]:
        n = job.params.n
        native_job = library.LeavesJob(
            ctypes.pointer(native_params(job.params)),
            _address(job.identifier, IDENTIFIER_BYTES),
            _address(job.seed, n),
            job.first,
            job.count,
        )
        batches: list[bytes] = []
        sink = library.LeafSink(
            lambda _, at, count: batches.append(ctypes.string_at(at, count * n))
        )
        check(self.native.leaves(ctypes.byref(self.native), native_job, sink, None))
        return iter(batches)

    def chains(self, job: ChainsJob) -> bytes:
        n, p = job.params.n, job.params.p
        native_job = library.ChainsJob(
            ctypes.pointer(native_params(job.params)),
            _address(job.identifier, IDENTIFIER_BYTES),
            _address(job.seed, n),
            _address(job.values, p * n),
            _address(job.starts, p),
            _address(job.stops, p),
            job.q,
        )
        ends = ctypes.create_string_buffer(p * n)
        check(self.native.chains(ctypes.byref(self.native), native_job, ends))
        return ends.raw
