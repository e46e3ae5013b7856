"""Builds fuzz_suit.c in the folder that is given, with its device and its first inputs."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from cbor2 import dumps

from device_update import rig
from device_update.releases import Vendor
from merklink.link import _wire
from merklink.update._envelope import MANIFEST, Envelope
from merklink.update._manifest import identify
from merklink.update._manifest_terms import digest_of_member
from update.test_envelope import ECDSA, INSTALL, SHARED, digest_of, envelope_of, manifest_of


def main(folder):
    with TemporaryDirectory() as scratch:
        os.environ["XDG_STATE_HOME"] = scratch
        vendor = Vendor(Path(scratch))
        with vendor.key:
            old, new = vendor.release(1, 100), vendor.release(2, 300)
    piece = rig.PIECE + _wire.encode({"image": 0, "offset": 0}, new.image)
    push = rig.OFFER + new.signed, piece, rig.FINISH
    severed = manifest_of(members={20: digest_of(dumps(INSTALL))})
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for name, content in {
        "ids": b"".join(each.bytes for each in identify()),
        "key": vendor.public.public_bytes(),
        "slot": rig.stored(old.signed).ljust(2048) + old.image,
        "digest": digest_of_member(Envelope.from_bytes(new.signed).members[MANIFEST]),
        "corpus/push": b"\0" + b"".join(len(each).to_bytes(2, "big") + each for each in push),
        "corpus/envelope": b"\1" + new.signed,
        "corpus/severed": b"\1" + envelope_of(severed, ECDSA, members={20: dumps(INSTALL)}),
        "corpus/manifest": b"\2" + dumps(manifest_of([12, [0], *SHARED], members={4: "uri"})),
    }.items():
        (folder / name).write_bytes(content)
    sanitizers = "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"
    clang = ["clang-14", "-g", "-O1", *sanitizers]
    zcbor = [f"-I{rig.ZCBOR / 'include'}", *rig.ZCBOR_SOURCES]
    subprocess.run([*clang, "-c", *zcbor], cwd=folder, check=True)
    files = [*rig.SOURCES, rig.HERE / "fuzz_suit.c", *folder.glob("zcbor_*.o")]
    subprocess.run([*clang, *rig.FLAGS, *files, "-o", folder / "fuzz_suit"], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
