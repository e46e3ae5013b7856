"""A public key as C source, for a boot loader to compile in."""

import re

from merklink._keys.public import PublicKey

_BYTES_PER_LINE = 12


def source_of(key: PublicKey, name: str) -> str:
    """`name` becomes part of the array's, as far as C allows."""
    raw = key.public_bytes("raw")
    name = re.sub(r"^(?![A-Za-z])", "key_", re.sub(r"\W", "_", name, flags=re.ASCII))
    lines = (raw[at : at + _BYTES_PER_LINE] for at in range(0, len(raw), _BYTES_PER_LINE))
    body = "".join(f"    {' '.join(f'0x{byte:02x},' for byte in line)}\n" for line in lines)
    return (
        "/* A raw public key, as `merklink export --format raw` writes it. */\n"
        f"const unsigned char {name}_pub_key[] = {{\n{body}}};\n"
        f"const unsigned int {name}_pub_key_len = {len(raw)};\n"
    )


def is_source_of(key: PublicKey, content: bytes) -> bool:
    found = re.search(rb"(\w+)_pub_key_len", content[-512:])
    return bool(found and content == source_of(key, found[1].decode()).encode())
