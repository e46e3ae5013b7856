"""The names of the algorithms that one may meet in a key, a certificate or a signature."""

from merklink._schemes import table

_NIST = "2.16.840.1.101.3.4"
_NAMES = {
    **{f"1.2.840.113549.1.1.{arc}": "RSA" for arc in (1, 4, 5, 11, 12, 13, 14)},
    "1.2.840.113549.1.1.10": "RSA-PSS",
    "1.2.840.113549.1.3.1": "Diffie-Hellman",
    "1.2.840.10046.2.1": "Diffie-Hellman",
    "1.2.840.10040.4.1": "DSA",
    "1.2.840.10045.2.1": "ECDSA",
    **{f"1.2.840.10045.4.3.{arc}": "ECDSA" for arc in range(1, 5)},
    "1.3.101.110": "X25519",
    "1.3.101.111": "X448",
    "1.3.101.112": "Ed25519",
    "1.3.101.113": "Ed448",
    **{f"1.3.6.1.5.5.7.6.{arc}": "composite ML-DSA" for arc in range(37, 55)},
    **{f"{_NIST}.3.{arc}": "HashML-DSA" for arc in range(32, 35)},
    **{f"{_NIST}.3.{arc}": "HashSLH-DSA" for arc in range(35, 47)},
    **{f"{_NIST}.4.{arc}": "ML-KEM" for arc in range(1, 4)},
    "1.2.840.113549.2.5": "MD5",
    "1.3.14.3.2.26": "SHA-1",
    f"{_NIST}.2.4": "SHA-224",
    f"{_NIST}.2.5": "SHA-512/224",
    f"{_NIST}.2.7": "SHA3-224",
}


def name_of(oid: str) -> str:
    return str(table.by_oid(oid) or _NAMES.get(oid, oid[:60]))
