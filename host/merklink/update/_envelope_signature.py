"""The authentication wrapper: the manifest's digest, and signatures on that digest."""

from collections.abc import Iterable
from dataclasses import dataclass

import cbor2

from merklink._encoding import cose
from merklink._errors import InvalidInput, InvalidSignature
from merklink._keys.public import PublicKey
from merklink._schemes.table import Need
from merklink.update._envelope import AUTHENTICATION, MANIFEST, Envelope
from merklink.update._manifest import Manifest
from merklink.update._manifest_reader import read_manifest
from merklink.update._manifest_terms import (
    BadEnvelope,
    digest_of_member,
    expect,
    malformed,
    read_digest,
    unwrap,
)

_MAX_SIGNATURES = 8


class UnknownSigner(InvalidSignature):
    """No signature of an envelope claims to be from a trusted key."""


@dataclass(frozen=True)
class Wrapper:
    digest: bytes  # an encoded SUIT_Digest: the detached payload of each block
    blocks: tuple[bytes, ...]

    def __bytes__(self) -> bytes:
        return cbor2.dumps([self.digest, *self.blocks])

    @classmethod
    def of(cls, envelope: Envelope) -> "Wrapper":
        """Refuses a digest that is not the manifest's."""
        what = "the authentication wrapper"
        items = unwrap(list, envelope.members[AUTHENTICATION], what)
        if not items:
            raise malformed(f"{what} is empty")
        if len(items) > 1 + _MAX_SIGNATURES:
            raise BadEnvelope(f"a device takes at most {_MAX_SIGNATURES} signatures on an update")
        digest, *blocks = (expect(bytes, item, f"an item of {what}") for item in items)
        what = "the manifest's digest"
        claimed = read_digest(unwrap(list, digest, what), what)
        if claimed != digest_of_member(envelope.members[MANIFEST]):
            raise InvalidSignature("the manifest was changed: its digest does not match")
        return cls(digest, tuple(blocks))


def check_vendor_key(key: PublicKey, opted_in: bool) -> None:
    """An experimental key must not pass under the COSE number of a standard."""
    key._require(Need.COSE, "an update")
    if key.experimental and not key._cose.is_private:
        raise InvalidInput(
            "an update cannot use a key with an experimental hash; use a standard key"
        )
    key._params.check_opt_in(opted_in)


def verify_manifest(signed: bytes, trusted: Iterable[PublicKey]) -> Manifest:
    """Read a manifest, once a trusted key proves to have signed it, or raise InvalidSignature."""
    envelope = Envelope.from_bytes(signed)
    authenticate(envelope, trusted)
    return read_manifest(envelope.members[MANIFEST], envelope.severed)


def unverified_manifest(signed: bytes) -> Manifest:
    """Read a manifest that has the digest which its envelope gives, whoever signed that."""
    envelope = Envelope.from_bytes(signed)
    Wrapper.of(envelope)
    return read_manifest(envelope.members[MANIFEST], envelope.severed)


def authenticate(envelope: Envelope, trusted: Iterable[PublicKey]) -> PublicKey:
    """Return the trusted key that signed. One good signature is enough.

    Whoever trusts an experimental key has opted in to it, in `check_vendor_key`.
    """
    wrapper, keys = Wrapper.of(envelope), list(trusted)
    for key in keys:
        key._require(Need.COSE, "an update")
    refusal: InvalidSignature = UnknownSigner("no trusted key has signed the update")
    for block in wrapper.blocks:
        try:
            sign1 = cose.Sign1.parse(block, detached=wrapper.digest)
            headers = sign1.headers([key._cose.algorithm for key in keys])
        except InvalidSignature:
            continue  # of another kind, for other recipients
        # Messages and acknowledgements each sign a header of their own.
        if headers.keys() - {cose.ALG, cose.KID}:
            refusal = InvalidSignature("the update's signature was made for another purpose")
            continue
        signed = cose.to_be_signed(sign1.protected, sign1.payload)
        for key in keys:
            is_named = headers.get(cose.KID, key.identifier) == key.identifier
            if is_named and headers[cose.ALG] == key._cose.algorithm:
                try:
                    key.verify(
                        sign1.signature, signed, engine="cpu", experimental=key._cose.is_private
                    )
                except InvalidSignature as error:
                    refusal = error
                else:
                    return key
    raise refusal
