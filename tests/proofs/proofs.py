"""The proofs. Each is the function prove_NAME of its harness, and must fail on its fault."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    file: str
    right: str
    wrong: str


@dataclass(frozen=True)
class Proof:
    name: str
    harness: str
    fault: Fault
    has_loop_contracts: bool = True
    stand_ins: tuple[str, ...] = ()  # calls of each f go to the harness's any_f


_FRAME = "esp32_bridge/core/frame.c"
_SHA256, _SHAKE256 = "device/src/hash/sha256.c", "device/src/hash/shake256.c"
_STREAM = "device/src/hss/hss_stream.c"

PROOFS = [
    Proof("unstuff", "decoder.c", Fault(_FRAME, "block > size - read", "block > size")),
    Proof(
        "decoder",
        "decoder.c",
        Fault(_FRAME, "(size < MLB_MAX_FRAME)", "(size <= MLB_MAX_FRAME)"),
        stand_ins=("unstuff",),
    ),
    Proof("encoder", "encoder.c", Fault(_FRAME, "FULL_BLOCK = 0xff", "FULL_BLOCK = 0x7f")),
    Proof(
        "link_start",
        "link.c",
        Fault("device/link/link.c", " || length > MLB_MAX_NAME", ""),
        has_loop_contracts=False,
    ),
    Proof(
        "link_frame",
        "link.c",
        Fault("device/link/reply.c", " && stop <= size_of(reply)", ""),
        has_loop_contracts=False,
    ),
    Proof(
        "link_poll",
        "link.c",
        Fault(
            "device/link/reply.c", "offset, MKL_OUR_MOST_DATA)", "offset, MKL_OUR_MOST_DATA + 1)"
        ),
        has_loop_contracts=False,
    ),
    Proof(
        "link_receive",
        "link_receive.c",
        Fault("device/link/link.c", "bytes + done, count - done", "bytes + done, count"),
    ),
    Proof(
        "sha256",
        "hash_sha256.c",
        Fault(_SHA256, "clear(hash, BLOCK_BYTES)", "clear(hash, BLOCK_BYTES + hash->pending)"),
        has_loop_contracts=False,
    ),
    Proof(
        "sha256_blocks",
        "hash_sha256.c",
        Fault(_SHA256, "blocks + 4 * t)", "blocks + 4 * t + 1)"),
        stand_ins=("all_rounds",),
    ),
    Proof(
        "shake256",
        "hash_shake256.c",
        Fault(_SHAKE256, "i < hash->n / 8", "i <= hash->n / 8"),
        has_loop_contracts=False,
    ),
    Proof(
        "shake256_blocks",
        "hash_shake256.c",
        Fault(_SHAKE256, "i < SHAKE256_RATE", "i <= SHAKE256_RATE"),
        stand_ins=("keccak_permute",),
    ),
    Proof(
        "hash_begin",
        "hash.c",
        Fault("device/src/hash/hash.c", "numbers + 4, label", "numbers + 5, label"),
        has_loop_contracts=False,
        stand_ins=("mkl_hash_update",),
    ),
    Proof(
        "hash_update",
        "hash.c",
        Fault("device/src/hash/hash.c", "pending < block_bytes", "pending <= block_bytes"),
    ),
    Proof(
        "hss_digits",
        "hss_digits.c",
        Fault("device/src/hss/lmots.c", "digest + params->n,", "digest + params->n + 1,"),
    ),
    Proof(
        "hss_begin",
        "hss.c",
        Fault(_STREAM, "length < 4 + ID_AT", "length < ID_AT"),
        has_loop_contracts=False,
    ),
    Proof("hss_field", "hss.c", Fault(_STREAM, "chain < params->p", "chain <= params->p")),
    Proof(
        "hss_pieces",
        "hss.c",
        Fault(_STREAM, "filled == field_length", "filled > field_length"),
        stand_ins=("mkl_hss_stream_advance",),
    ),
    Proof(
        "hss_read",
        "hss.c",
        Fault(
            "device/src/hss/hss_stream_read.c", "*at > source->length", "offset > source->length"
        ),
        stand_ins=("mkl_hss_stream_advance",),
    ),
]
