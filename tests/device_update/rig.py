"""device/update, built for this machine, on the flash model."""

import ctypes
import struct
import subprocess
import zlib
from ctypes import POINTER, c_bool, c_size_t, c_uint8, c_uint32, c_uint64, c_void_p
from importlib.util import find_spec
from pathlib import Path
from random import Random

from merklink.link import _wire
from merklink.update._envelope import Envelope
from merklink.update._manifest import identify
from merklink.update._push import Push

HERE = Path(__file__).parent
DEVICE = HERE.parents[1] / "device"
ZCBOR = Path(find_spec("zcbor").submodule_search_locations[0])
FLAGS = [
    *("-std=c11", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Wvla", "-Werror"),
    *("-DMKL_HASHES=MKL_WITH_SHA256", "-DMKL_SCHEMES=MKL_WITH_HSS"),
    *(f"-I{DEVICE / each}" for each in ("include", "src", "update")),
    f"-isystem{ZCBOR / 'include'}",
]
ZCBOR_SOURCES = [ZCBOR / f"src/zcbor_{each}.c" for each in ("common", "decode", "encode")]
SOURCES = [
    *sorted(DEVICE.glob("update/*.c")),
    *sorted(DEVICE.glob("src/hss/*.c")),
    *(DEVICE / "src" / each for each in ("any_stream.c", "hash/hash.c", "hash/sha256.c")),
    *(HERE / each for each in ("flash_model.c", "rig.c")),
]
VERDICTS = {
    **dict(enumerate(["bad-envelope", "unknown-key", "bad-signature", "other-vendor"], 1)),
    **dict(enumerate(["other-class", "old-sequence", "too-large", "wrong-digest"], 5)),
    9: "not-stored",
    10: "unusable-key",
    0x5A: "accepted",
}
OFFER, PIECE, FINISH = b"\x10", b"\x11", b"\x12"


def build(folder):
    def gcc(*arguments):
        subprocess.run(["gcc", "-fPIC", *arguments], cwd=folder, check=True)

    gcc("-c", f"-I{ZCBOR / 'include'}", *ZCBOR_SOURCES)
    gcc("-c", "-O1", *FLAGS, *SOURCES, HERE / "power_cuts.c")
    gcc("-shared", "-Wl,--wrap=mkl_stream_read,-Bsymbolic", *folder.glob("*.o"), "-o", "rig.so")
    library = ctypes.CDLL(str(folder / "rig.so"))
    for result, names in [
        (c_void_p, ["rig_update", "rig_cells"]),
        (POINTER(c_uint32), ["rig_layout"]),
        (c_bool, ["mkl_update_wants_restart", "mkl_update_on_trial"]),
        (c_uint64, ["mkl_update_sequence", "mkl_update_floor"]),
    ]:
        for name in names:
            getattr(library, name).restype = result
    return library


def stored(signed):
    """The start of a slot, from its description in merklink/boot.h."""
    return b"MKS\x01" + len(signed).to_bytes(4, "big") + signed


def journal_entry(serial, floor, phase=0, progress=0, sectors=0, version=1, handovers=0):
    """From its description in the manual."""
    fields = struct.pack(
        "<IIQIIHBB", 0x4D4B4A00 + version, serial, floor, 0, progress, sectors, phase, handovers
    )
    return fields + zlib.crc32(fields).to_bytes(4, "little")


class CManifest(ctypes.Structure):
    _fields_ = (
        ("sequence", c_uint64),
        ("size", c_uint64),
        ("sha256", c_uint8 * 32),
        ("digest", c_uint8 * 32),
        ("next_keys", c_uint32 * 2),
    )


class Microcontroller:
    """It also stands for the link's endpoint, so the real `Push` can ask it."""

    def __init__(self, library, keys, sector=256, envelope_bytes=2048, image_bytes=4096, ids=None):
        self.library = library
        self.sector, self.envelope_bytes, self.image_bytes = sector, envelope_bytes, image_bytes
        self.memory = (c_uint64 * (c_size_t.in_dll(library, "rig_bytes").value // 8 + 1))()
        ids = b"".join(each.bytes for each in ids or identify())
        library.model_begin(self.memory, sector, envelope_bytes, image_bytes, ids)
        for key in keys:
            library.model_trust(self.memory, key.public_bytes(), c_size_t(len(key.public_bytes())))
        self.layout = library.rig_layout(self.memory)
        self.running_at, self.spare_at, self.offer_at, self.journal_at = self.layout[:4]
        self.handovers_at = self.journal_at + 2 * sector
        self.update = c_void_p(library.rig_update(self.memory))
        self.passes_trial = True
        self._chance = Random(1)

    def read(self, at, length):
        return ctypes.string_at(self.library.rig_cells(self.memory) + at, length)

    def put(self, at, data):
        self.library.model_put(self.memory, at, data, c_size_t(len(data)))

    def flip(self, at):
        self.put(at, bytes([self.read(at, 1)[0] ^ 1]))

    def manufacture(self, release):
        self.put(self.running_at, stored(release.signed))
        self.put(self.running_at + self.envelope_bytes, release.image)
        return self.reset()

    def reset(self):
        verdict = VERDICTS[self.library.rig_reset(self.memory)]
        assert self.library.rig_misuses(self.memory) == 0
        return verdict

    def runs(self, release):
        image = self.read(self.running_at + self.envelope_bytes, len(release.image))
        return (self.sequence, image) == (release.sequence, release.image)

    def request(self, request, given=None):
        """The reply's fields; or None, if only `given` bytes arrive."""
        reply = self._request(request, len(request) if given is None else given)
        return _wire.decode(reply)[0] if reply else None

    def _request(self, request, given):
        reply = ctypes.create_string_buffer(64)
        sizes = len(request), given, self._chance.choice([1, 7, 32, 244, 5000])
        length = self.library.rig_ask(self.memory, request, *map(c_size_t, sizes), reply)
        assert self.library.rig_misuses(self.memory) == 0
        return reply.raw[:length]

    def ask(self, request, timeout=None, progress=None):
        """As the application does: it restarts when asked to, and ends its trial a little later."""
        reply = self._request(request, len(request))
        is_kept = not self.on_trial or (self.passes_trial and self.confirm())
        if self.wants_restart or not is_kept:
            assert self.reset() == "accepted" or self.reset() == "accepted"  # if the flash failed
        return reply

    def push(self, release, to=None):
        return Push(Envelope.from_bytes(release.envelope), to).run(self)

    def confirm(self):
        return self.library.mkl_update_confirm(self.update) == 0

    def recall(self, signed):
        """What the reader makes of a manifest, whoever signed it."""
        self.put(self.offer_at, stored(signed))
        manifest = CManifest()
        verdict = VERDICTS[self.library.rig_recall(self.memory, ctypes.byref(manifest))]
        assert self.library.rig_misuses(self.memory) == 0
        if verdict == "accepted":
            return manifest.sequence, manifest.size, bytes(manifest.sha256)
        return verdict

    @property
    def operations(self):
        return self.library.rig_operations(self.memory)

    @property
    def wants_restart(self):
        return self.library.mkl_update_wants_restart(self.update)

    @property
    def on_trial(self):
        return self.library.mkl_update_on_trial(self.update)

    @property
    def sequence(self):
        return self.library.mkl_update_sequence(self.update)

    @property
    def floor(self):
        return self.library.mkl_update_floor(self.update)
