"""A public key as C source, for a boot loader to compile in."""

import re

from merklink._errors import InvalidInput
from merklink._keys.formats import bare_lms
from merklink._keys.public import PublicKey

_BYTES_PER_LINE = 12


def source_of(key: PublicKey, prefix: str = "") -> str:
    """Without a prefix, the bare form has the names and types that MCUboot's imgtool gives it."""
    if prefix and not re.fullmatch(r"[A-Za-z_]\w*", prefix, re.ASCII):
        raise InvalidInput(
            f"{prefix!r} cannot start a name in C; use letters, digits and _, with no digit first"
        )
    raw = key.public_bytes("raw")
    source = "/* The public key, as `merklink export --format raw` writes it. */\n"
    source += _array(f"{prefix}raw_pub_key", raw)
    if bare_lms.is_one_tree(key):
        use = (
            "for mbedtls_lms_import_public_key() and MCUboot"
            if bare_lms.suits_mbed_tls(key)
            else "whose parameters Mbed TLS 4.1 would refuse"
        )
        source += f"\n/* The same key as bare LMS, {use}. */\n"
        source += _array(f"{prefix}lms_pub_key", bare_lms.bare(raw))
    return source


def is_source_of(key: PublicKey, content: bytes) -> bool:
    found = re.search(rb" ((?:[A-Za-z_]\w*)?)raw_pub_key\[", content[:512])
    return bool(found and content == source_of(key, found[1].decode()).encode())


def _array(name: str, data: bytes) -> str:
    lines = (data[at : at + _BYTES_PER_LINE] for at in range(0, len(data), _BYTES_PER_LINE))
    body = "".join(f"    {' '.join(f'0x{byte:02x},' for byte in line)}\n" for line in lines)
    return (
        f"const unsigned char {name}[] = {{\n{body}}};\n"
        f"const unsigned int {name}_len = {len(data)};\n"
    )
