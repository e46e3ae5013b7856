"""The streaming HSS verifier on the Cortex-M3."""

from m3.machine import FAST, Program
from merklink import PrivateKey
from merklink._schemes.hss.native_verifier import ParsedSignature


def build(folder, hashes=("SHA256",), *, from_flash=False, through_table=False):
    flags = ["-DFROM_FLASH"] * from_flash + ["-DTHROUGH_TABLE"] * through_table
    return Program(folder, "hss.c", hashes, flags)


def head_and_tail(signature):
    """Stream order, from its description in merklink/stream.h and not by the core's own code."""
    levels = ParsedSignature(signature).levels
    head, at = signature[:4], 4
    for level, child in zip(levels, [*levels[1:], None], strict=True):
        chains, end = at + 8 + level.n, at + level.signature_bytes
        if child is None:
            return head + signature[at:chains], signature[chains:]
        after_child = end + 24 + child.n
        head += signature[at:chains] + signature[end:after_child] + signature[chains:end]
        at = after_child


def in_pieces(key, signature, message, piece_size):
    head, tail = head_and_tail(signature)
    return [key, piece_size, head, message, tail]


def signed(folder, params, hash_name, count):
    """So many (key, signature, message), always the same. A message has 33 bytes."""
    seed = bytes(24 if hash_name.endswith("192") else 32)
    path = folder / f"{hash_name}-{params.replace('/', '-')}.key"
    identifier = path.name.encode()[-16:].ljust(16)
    with PrivateKey.generate(path, params, hash_name, seed=seed, identifier=identifier) as key:
        key.reserve(count)
        messages = [number.to_bytes(33, "big") for number in range(count)]
        return [(key.public_key().public_bytes(), key.sign(each), each) for each in messages]


def runs(folder):
    """For `make bench-m3`: each row's name, program and cases."""
    for hash_name, hashes, keys in [
        ("sha256", ["SHA256"], ["10/8", "10/4", "10/8,10/8", "10/4,10/4", "5/4,5/4"]),
        ("sha256-192", ["SHA256"], ["10/8"]),
        ("shake256", ["SHAKE256"], ["10/4"]),
    ]:
        program = build(folder / hash_name, hashes)
        fast = build(folder / f"{hash_name}-fast", [*hashes, FAST])
        for params in keys:
            name, cases = f"HSS `{hash_name}` {params}", signed(folder, params, hash_name, 16)
            for each in program, fast:
                yield name, each, [in_pieces(*case, 64) for case in cases]
            if (hash_name, params) == ("sha256", "10/8,10/8"):
                yield f"{name}, from flash", build(folder / "flash", from_flash=True), cases
                program_with_table = build(folder / "table", from_flash=True, through_table=True)
                yield f"{name}, from flash, through the table", program_with_table, cases
