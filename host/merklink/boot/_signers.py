"""Keys behind certificates: telling them apart, and who signed what."""

from collections.abc import Iterable, Sequence
from functools import cache
from hashlib import sha256

from merklink._pki.certificate import Certificate
from merklink._pki.chains import BrokenChain, Walk
from merklink._pki.cms_reader import MAX_CERTIFICATES
from merklink._pki.issue import key_id_of
from merklink._pki.signed_data import SignedData
from merklink.boot import _rsa
from merklink.boot._authenticode import is_hash_based

# A store holds each certificate twice: as an entry, and in its history.
parsed = cache(Certificate.from_der)


@cache
def fingerprint(certificate: Certificate) -> bytes:
    """Of the key alone, however the certificate wraps it."""
    key = certificate.key
    return sha256(key.public_bytes("der") if key else certificate.key_bits).digest()


@cache
def has_signed(issuer: Certificate, other: Certificate) -> bool:
    """Whether the issuer's key made the other's signature, whatever either says of itself."""
    return issuer.signed(other) if issuer.key else _rsa.signed(issuer, other)


def claimed_signer(signed: SignedData, known: Iterable[Certificate]) -> Certificate | None:
    """The certificate that came along, or else a known one of the key that it names."""
    return signed.signer or next((each for each in known if is_named_by(signed, each)), None)


def is_named_by(signed: SignedData, certificate: Certificate) -> bool:
    return certificate.key is not None and key_id_of(certificate.key) == signed.signer_key_id


def why_powerless(certificate: Certificate) -> str | None:
    """Why a certificate in db would vouch for nothing, if that is so."""
    if certificate.powerless:
        return certificate.powerless
    if certificate.key and is_hash_based(certificate):
        return "its key is experimental" if certificate.key.experimental else None
    return _rsa.why_unusable(certificate)


def path_to(
    anchors: Sequence[Certificate], signer: Certificate, offered: Sequence[Certificate]
) -> list[Certificate] | None:
    """The shortest chain from the signer to an anchor, which may be the signer's own key."""
    for anchor in anchors:
        if anchor.may_sign and fingerprint(anchor) == fingerprint(signer):
            return [anchor]
    walk = Walk(anchors, offered, has_signed=can_vouch, longest=MAX_CERTIFICATES)
    try:
        return walk.path_from(signer)
    except BrokenChain:
        return None


def can_vouch(issuer: Certificate, other: Certificate) -> bool:
    """`has_signed`, by a key of a kind that may stand above the other.

    RSA cannot vouch for a hash-based key, or whoever breaks RSA could make both signatures. For the
    same reason, a key of a third kind, such as ML-DSA, vouches for nothing.
    """
    is_fit = is_hash_based(issuer) or not (issuer.key or other.key)
    return is_fit and has_signed(issuer, other)
