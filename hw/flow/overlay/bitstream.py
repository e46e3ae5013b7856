"""Makes the .bit of a routed design, and reads it back."""

import json
import struct
from pathlib import Path

from flow.overlay import frames, omissions
from flow.programs import FlowError, Runner, xray_database
from flow.route import Request

_NAME_AT = 14  # in a .bit: the length of the design's name, and then the name


def write(path: Path, fasm: Path, request: Request, part: str, runner: Runner) -> None:
    """The router's netlist and places are beside its FASM."""
    folder = xray_database() / part
    database = frames.Database(folder.parent, request.chip)
    features = fasm.read_text().splitlines()
    cells = json.loads(fasm.with_name("netlist.json").read_text())["modules"]["zynq_top"]["cells"]
    places = json.loads(fasm.with_name("places.json").read_text())
    added = [
        *omissions.required(folder),
        *omissions.floating_pins(folder, features),
        *omissions.odd_ram_widths(cells, places, database.tiles),
    ]
    (runner.folder / "added.fasm").write_text("".join(f"{line}\n" for line in added))
    bits = frames.assemble([*features, *added], database)

    frames_file = runner.folder / "frames.txt"
    frames_file.write_text(frames.as_text(bits))
    runner.run(
        "xc7frames2bit",
        *("--part_file", folder / "part.yaml", "--part_name", part),
        *("--frm_file", frames_file, "--output_file", path),
    )
    path.write_bytes(_renamed(path.read_bytes(), f"merklink_{request.design}"))
    require_bits(path, bits, part, runner)


def read(path: Path, part: str, runner: Runner) -> set[frames.Bit]:
    """Return the bits that bitread finds set, less the frames' checksums."""
    listing = runner.folder / "bitread.txt"
    listing.unlink(missing_ok=True)
    runner.run(
        "bitread", "--part_file", xray_database() / part / "part.yaml", "-y", "-o", listing, path
    )
    fields = (name.split("_") for name in listing.read_text().split())
    return {(int(frame, 16), 32 * int(word) + int(bit)) for _, frame, word, bit in fields}


def require_bits(path: Path, bits: set[frames.Bit], part: str, runner: Runner) -> None:
    found = read(path, part, runner)
    if found != bits:
        raise FlowError(
            f"bitread finds that {path} lacks {len(bits - found):,} of the design's bits and has "
            f"{len(found - bits):,} others; these versions of Project X-Ray's tools and database "
            "do not work together, so take them off PATH and let the build unpack its own"
        )


def _renamed(bit_file: bytes, name: str) -> bytes:
    """xc7frames2bit names a design by its input's path, which pynq refuses unless it is ASCII."""
    (length,) = struct.unpack_from(">H", bit_file, _NAME_AT)
    field = struct.pack(">H", len(name) + 1) + name.encode() + b"\0"
    return bit_file[:_NAME_AT] + field + bit_file[_NAME_AT + 2 + length :]
