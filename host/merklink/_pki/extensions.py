"""What a certificate's extensions allow (RFC 5280, section 4.2)."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from asn1crypto import x509

from merklink._encoding import der

KEY_ID, KEY_USAGE, BASIC_CONSTRAINTS, AUTHORITY_KEY_ID = (f"2.5.29.{n}" for n in (14, 15, 19, 35))

# OpenSSL, and so firmware, lets these be critical. They restrict nothing for a verifier that asks
# for no purpose and no policy. Name constraints would, and are left out.
_HARMLESS = {
    "2.5.29.17",  # subjectAltName
    "2.5.29.31",  # cRLDistributionPoints
    "2.5.29.32",  # certificatePolicies
    "2.5.29.33",  # policyMappings
    "2.5.29.36",  # policyConstraints
    "2.5.29.37",  # extKeyUsage
    "2.5.29.54",  # inhibitAnyPolicy
    "1.3.6.1.5.5.7.48.1.5",  # OCSP's noCheck
    "2.16.840.1.113730.1.1",  # Netscape's certificate type
}
_UNDERSTOOD = {KEY_ID, KEY_USAGE, BASIC_CONSTRAINTS, AUTHORITY_KEY_ID, *_HARMLESS}
_NO_CONSTRAINTS = x509.BasicConstraints({"ca": False}).dump()


@dataclass(frozen=True, kw_only=True)
class Extensions:
    key_id: bytes | None = None
    authority_key_id: bytes | None = None
    is_ca: bool = False
    path_length: int | None = None  # how many CAs may follow this one
    usages: frozenset[str] | None = None  # by asn1crypto's names; None allows all
    has_unknown_critical: bool = False  # such a certificate allows nothing


def read_extensions(extensions: Iterable[Any]) -> Extensions:
    """A repeated extension is malformed too."""
    values: dict[str, bytes] = {}
    critical: set[str] = set()
    for extension in extensions:
        if (oid := der.dotted(extension["extn_id"])) in values:
            raise ValueError("a repeated extension")
        values[oid] = bytes(extension["extn_value"])
        if any(extension["critical"].contents):
            critical.add(oid)
    constraints = der.load(x509.BasicConstraints, values.get(BASIC_CONSTRAINTS, _NO_CONSTRAINTS))
    is_ca, usages = any(constraints["ca"].contents), values.get(KEY_USAGE)
    return Extensions(
        key_id=der.read_octets(values[KEY_ID]) if KEY_ID in values else None,
        authority_key_id=_authority_key_id(values.get(AUTHORITY_KEY_ID, b"")),
        is_ca=is_ca,
        path_length=constraints["path_len_constraint"].native if is_ca else None,
        usages=None if usages is None else frozenset(der.load(x509.KeyUsage, usages).native),
        has_unknown_critical=not critical <= _UNDERSTOOD,
    )


def _authority_key_id(encoded: bytes) -> bytes | None:
    """It is only a hint, so an odd one does no harm."""
    with suppress(*der.MALFORMED):
        return bytes(der.load(x509.AuthorityKeyIdentifier, encoded)["key_identifier"]) or None
    return None
