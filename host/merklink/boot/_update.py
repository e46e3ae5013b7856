"""An update of one variable: an EFI_VARIABLE_AUTHENTICATION_2, and then signature lists."""

import struct
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from itertools import product
from uuid import UUID

from merklink._errors import InvalidInput, InvalidSignature
from merklink._keys.private import PrivateKey
from merklink._keys.statements import GLOBAL_VARIABLE, IMAGE_SECURITY_DATABASE, Statement, Use
from merklink._pki import cms_reader, cms_writer
from merklink._pki.certificate import Certificate
from merklink._pki.envelope import bare
from merklink._pki.signed_data import SignedData
from merklink._schemes import table
from merklink.boot._authenticode import is_hash_based
from merklink.boot._lists import Entry, EntryType, decode_lists
from merklink.boot._refusals import Refused
from merklink.boot._signers import claimed_signer, parsed
from merklink.boot._trust import Variable

MAX_LISTS_BYTES = 1 << 20
MAX_UPDATE_BYTES = 2 * MAX_LISTS_BYTES

# NON_VOLATILE, BOOTSERVICE_ACCESS, RUNTIME_ACCESS, TIME_BASED_AUTHENTICATED_WRITE_ACCESS
_ATTRIBUTES = 0x27
_APPEND_WRITE = 0x40
_TIME = struct.Struct("<HBBBBB9x")  # EFI_TIME; all after the second must be zero
_WIN_CERTIFICATE = struct.Struct("<IHH16s")  # dwLength, wRevision, wCertificateType, CertType
_PKCS7 = (0x0200, 0x0EF1, UUID("4aafd29d-68df-49ee-8aa9-347d375665a7").bytes_le)
_HOLDS = {
    Variable.PK: {EntryType.X509},
    Variable.KEK: {EntryType.X509},
    Variable.DB: {EntryType.X509, EntryType.SHA256, EntryType.SHA384, EntryType.SHA512},
    Variable.DBX: set(EntryType),
}


@dataclass(frozen=True)
class Update:
    variable: Variable
    append: bool
    time: datetime  # UTC; only whole seconds are sent
    lists: bytes

    def entries(self) -> list[Entry]:
        """Raise InvalidInput unless the variable can hold them."""
        if len(self.lists) > MAX_LISTS_BYTES:
            raise InvalidInput(f"an update holds at most {MAX_LISTS_BYTES >> 20} MiB of lists")
        if self.append and self.variable is Variable.PK:
            raise InvalidInput("there is one PK, so it is replaced and never appended to")
        entries = list(decode_lists(self.lists))
        check_entries(self.variable, entries)
        return entries

    @property
    def digest(self) -> bytes:
        """Its identity, which no other wrapping or signature changes."""
        return sha256(self.to_be_signed()).digest()

    def to_be_signed(self) -> bytes:
        is_key = self.variable in (Variable.PK, Variable.KEK)
        vendor = GLOBAL_VARIABLE if is_key else IMAGE_SECURITY_DATABASE
        attributes = struct.pack("<I", _ATTRIBUTES | _APPEND_WRITE * self.append)
        name = self.variable.value.encode("utf-16-le")
        return name + vendor.bytes_le + attributes + self._timestamp() + self.lists

    def signed_by(self, key: PrivateKey) -> bytes:
        table.require(key._params, table.Need.HASH_BASED, "secure boot")
        self.entries()  # before an index is spent
        body = Statement.TRUST_STORE_UPDATE.checked(self.to_be_signed())
        use = Use(Statement.BOOT_ATTRIBUTES, f"update of {self.variable.value}")
        signed_data = bare(cms_writer.sign_detached(key, body, use=use))  # as efitools writes it
        header = _WIN_CERTIFICATE.pack(_WIN_CERTIFICATE.size + len(signed_data), *_PKCS7)
        return self._timestamp() + header + signed_data + self.lists

    def _timestamp(self) -> bytes:
        return _TIME.pack(*self.time.timetuple()[:6])


def check_entries(variable: Variable, entries: Sequence[Entry]) -> None:
    if variable is Variable.PK and len(entries) != 1:
        raise InvalidInput(f"PK holds one certificate, not {len(entries)}")
    for entry in entries:
        if entry.type not in _HOLDS[variable]:
            raise InvalidInput(f"{variable.value} cannot hold {entry.type} entries")
        if entry.type is EntryType.X509:
            certificate = parsed(entry.data)
            if variable in (Variable.PK, Variable.KEK) and not is_hash_based(certificate):
                taken = table.names(table.algorithms(table.Need.HASH_BASED))
                kind = f"one of {certificate.key.params}" if certificate.key else "another kind"
                raise InvalidInput(
                    f"{variable.value} takes {taken} keys, and "
                    f"{certificate.subject} has {kind}; make one with `merklink keygen`"
                )


def authenticate(encoded: bytes, known: Sequence[Certificate]) -> tuple[Update, Certificate]:
    """Return the update and whose signature it bears, which is not yet to say that they may.

    The variable and the kind of write are signed but not sent, so each is tried.
    """
    time, signed, lists = _parse(encoded)
    signer = claimed_signer(signed, known)
    if not (signer and signer.key and is_hash_based(signer)):
        raise Refused(
            "unknown-signer",
            "its signer is neither the PK nor a KEK; `merklink boot show` lists those",
        )
    for variable, append in product(Variable, (True, False)):
        update = Update(variable, append, time, lists)
        with suppress(InvalidSignature):
            signed.verify(update.to_be_signed(), key=signer.key)
            return update, signer
    raise Refused("bad-signature", "its signature does not match; get a fresh copy of the update")


def is_update(head: bytes) -> bool:
    """By its first bytes."""
    header = head.ljust(_TIME.size + _WIN_CERTIFICATE.size)
    return _WIN_CERTIFICATE.unpack_from(header, _TIME.size)[1:] == _PKCS7


def lists_in(encoded: bytes) -> bytes:
    """Of anyone's update, whose signature goes unchecked."""
    return encoded[signature_span(encoded, len(encoded)).stop :]


def signature_span(head: bytes, size: int) -> slice:
    start = _TIME.size + _WIN_CERTIFICATE.size
    end = _TIME.size + _WIN_CERTIFICATE.unpack_from(head, _TIME.size)[0]
    if not start < end <= size:
        raise InvalidInput("it is truncated")
    return slice(start, end)


def _parse(encoded: bytes) -> tuple[datetime, SignedData, bytes]:
    if len(encoded) > MAX_UPDATE_BYTES:
        raise InvalidInput(f"it is over an update's limit of {MAX_UPDATE_BYTES >> 20} MiB")
    if not is_update(encoded):
        raise InvalidInput("it is not a signed update; `merklink boot update` makes one")
    moment = _TIME.unpack_from(encoded)
    try:
        span = signature_span(encoded, len(encoded))
        if not encoded.startswith(_TIME.pack(*moment)):
            raise InvalidSignature("its time has a fraction or a zone")
        return datetime(*moment), cms_reader.parse(encoded[span]), encoded[span.stop :]
    except (InvalidSignature, ValueError) as error:
        raise Refused("malformed", str(error)) from None
