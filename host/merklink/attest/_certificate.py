"""The manufacturer's word on a device's first one-time key: a COSE_Sign1."""

from dataclasses import asdict, dataclass, fields

import cbor2

from merklink._encoding import cose
from merklink._errors import InvalidInput, InvalidSignature
from merklink._keys.formats import labels
from merklink._keys.private import PrivateKey
from merklink._keys.public import PublicKey
from merklink._keys.statements import Statement, Use, sign_for
from merklink._schemes import table

MAX_BYTES = 128 * 1024

# Being signed, this header keeps the key's other COSE objects from passing as certificates.
_FORMAT_LABEL, _FORMAT = labels.DEVICE_CERTIFICATE, 1


@dataclass(frozen=True)
class Certificate:
    name: str
    device: bytes
    scheme: str
    verifier: bytes
    measurement: bytes
    first_key: bytes

    def signed_by(self, manufacturer: PrivateKey) -> bytes:
        key = manufacturer.public_key()
        protected = cose.protect(
            key._cose.algorithm, {cose.KID: key.identifier, _FORMAT_LABEL: _FORMAT}
        )
        payload = cbor2.dumps(asdict(self))
        body = cose.to_be_signed(protected, payload)
        signature = sign_for(manufacturer, Use(Statement.DEVICE_CERTIFICATE, self.name), body)
        return bytes(cose.Sign1(protected, {}, payload, signature))

    @classmethod
    def verified(cls, signed: bytes, manufacturer: PublicKey) -> "Certificate":
        try:
            sign1 = cose.Sign1.parse(signed)
            version = sign1.headers(table.cose_numbers()).get(_FORMAT_LABEL)
        except InvalidSignature:
            version = None
        if version != _FORMAT:
            raise InvalidInput(
                "not a device's certificate, or one from a newer merklink; "
                "give the certificate.cose that `merklink attest provision` made"
            )
        body = cose.to_be_signed(sign1.protected, sign1.payload)
        try:
            manufacturer.verify(sign1.signature, body, engine="cpu")
        except InvalidSignature:
            raise InvalidSignature(
                "this manufacturer did not sign the certificate; "
                "check that you gave the public key of whoever provisioned the device"
            ) from None
        values = cose.parse_map(sign1.payload)
        if {name: type(value) for name, value in values.items()} != {
            field.name: field.type for field in fields(cls)
        }:
            raise InvalidInput(
                "the certificate is signed, but does not describe a device; "
                "ask the manufacturer for a new one"
            )
        return cls(**values)  # type: ignore[arg-type]
