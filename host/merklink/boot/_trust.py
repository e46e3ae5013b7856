"""What a store's variables mean: who is trusted, and what each revocation takes down with it."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from merklink._pki.certificate import Certificate
from merklink._pki.signed_data import SignedData
from merklink.boot._lineage import Lineage
from merklink.boot._lists import Entry, EntryType
from merklink.boot._signers import claimed_signer, fingerprint, is_named_by, parsed

Keys = Mapping[bytes, Certificate]  # by fingerprint: a key is the same under any certificate


class Variable(str, Enum):
    PK = "PK"
    KEK = "KEK"
    DB = "db"
    DBX = "dbx"


@dataclass(frozen=True)
class Enrolled:
    """An entry, and the fingerprint of the key whose update brought it."""

    entry: Entry
    by: bytes

    @cached_property
    def certificate(self) -> Certificate | None:
        return parsed(self.entry.data) if self.entry.type is EntryType.X509 else None


class Listing:
    """Entries, to be looked up by what they hold."""

    def __init__(self, content: Iterable[Enrolled]) -> None:
        self._certificates: list[Certificate] = []
        self._hashes: dict[EntryType, dict[bytes, list[Enrolled]]] = {}
        for each in content:
            if each.certificate:
                self._certificates.append(each.certificate)
            else:
                of_type = self._hashes.setdefault(each.entry.type, {})
                of_type.setdefault(each.entry.digest, []).append(each)

    def of_stage(self, digests_by: Callable[[str], Iterable[bytes]]) -> list[Enrolled]:
        """The entries that hold one of a stage's digests, by any algorithm."""
        return [
            each
            for type, entries in self._hashes.items()
            if type.is_of_a_stage
            for digest in digests_by(type.algorithm)
            for each in entries.get(digest, ())
        ]

    def has(self, entry: Entry) -> bool:
        return entry.digest in self._hashes.get(entry.type, {})

    def certificates(self, known: Iterable[Certificate]) -> list[Certificate]:
        """Those that it holds, and those of `known` whose hash it holds."""
        return [*self._certificates, *filter(self.has_hash_of, known)]

    def has_hash_of(self, certificate: Certificate) -> bool:
        return any(
            hashlib.new(type.algorithm, certificate.tbs).digest() in entries
            for type, entries in self._hashes.items()
            if not type.is_of_a_stage
        )


@dataclass(frozen=True)
class Trust:
    variables: Mapping[Variable, Sequence[Enrolled]]
    # Each certificate that a variable has ever held, so that no removal frees a key of its past.
    history: Mapping[Variable, Sequence[Certificate]]

    def with_variable(self, variable: Variable, content: Iterable[Enrolled]) -> "Trust":
        # The owner is only a label, so it makes no entry a new one.
        unique: dict[object, Enrolled] = {}
        for each in content:
            unique.setdefault((each.entry.type, each.entry.data, each.by), each)
        held = [*self.history[variable], *certificates_of(unique.values())]
        return Trust(
            {**self.variables, variable: list(unique.values())},
            {**self.history, variable: list({each.der: each for each in held}.values())},
        )

    @cached_property
    def pk(self) -> Certificate:
        return certificates_of(self.variables[Variable.PK])[0]

    @cached_property
    def platform_keys(self) -> Keys:
        """The PK, and those before it."""
        return _keys(self.history[Variable.PK])

    @cached_property
    def authorities(self) -> Keys:
        """Every key that is or was a PK or a KEK."""
        return {**_keys(self.history[Variable.KEK]), **self.platform_keys}

    @cached_property
    def known(self) -> list[Certificate]:
        return [each for held in self.history.values() for each in held]

    def is_retired(self, key: bytes) -> bool:
        return key in self.platform_keys and key != fingerprint(self.pk)

    @cached_property
    def revoked_keks(self) -> Keys:
        return _keys(filter(self.is_revoked_by_pk, self.history[Variable.KEK]))

    @cached_property
    def standing_keks(self) -> Keys:
        return _keys(_without(self.revoked_keks, certificates_of(self.variables[Variable.KEK])))

    @cached_property
    def allowed(self) -> Listing:
        return Listing(self.variables[Variable.DB])

    @cached_property
    def forbidden(self) -> Listing:
        return Listing(self.variables[Variable.DBX])

    @cached_property
    def anchors(self) -> list[Certificate]:
        """The certificates of db, but for those that fell with the KEK that brought them."""
        return certificates_of(e for e in self.variables[Variable.DB] if not self.is_void(e))

    def signer_of(self, signed: SignedData) -> Certificate | None:
        """Of a key's several certificates, one that stands in db comes first."""
        own = (each for each in self.anchors if is_named_by(signed, each))
        good = (each for each in own if not self.revocation([each]))
        return signed.signer or next(good, None) or claimed_signer(signed, self.known)

    def is_revoked_by_pk(self, certificate: Certificate) -> bool:
        """All that counts against a KEK, whatever its rivals wrote, and however early."""
        if fingerprint(certificate) in self.platform_keys:
            return False
        by_pk, lineage = self._revoked_by_pk
        return by_pk.has_hash_of(certificate) or bool(lineage.revoked_above([certificate]))

    def is_void(self, enrolled: Enrolled) -> bool:
        """Whether an entry of db fell with the KEK that brought it."""
        return enrolled.by in self.revoked_keks

    def revocation(
        self, path: Sequence[Certificate], offered: Sequence[Certificate] = ()
    ) -> Certificate | None:
        """The revoked certificate, if any, that is in a signer's chain or stands above it."""
        offered = _without(self.authorities, offered)
        unseen = list(filter(self.forbidden.has_hash_of, offered))
        lineage = self._lineage_with(unseen) if unseen else self._lineage
        return lineage.revoked_above(path, offered)

    def is_revoked(self, variable: Variable, enrolled: Enrolled) -> bool:
        """Whether an entry of KEK or db has ceased to count, for any reason."""
        if variable in (Variable.PK, Variable.DBX):
            return False
        if not (certificate := enrolled.certificate):
            return self.is_void(enrolled) or self.forbidden.has(enrolled.entry)
        key = fingerprint(certificate)
        if self.is_retired(key) or key in self.revoked_keks:
            return True
        return variable is Variable.DB and bool(
            self.is_void(enrolled) or self._lineage.revoked_above([certificate], exhaustive=False)
        )

    @cached_property
    def _revoked_by_pk(self) -> tuple[Listing, Lineage]:
        def by_pk(variable: Variable) -> list[Enrolled]:
            return [each for each in self.variables[variable] if each.by in self.platform_keys]

        listing = Listing(by_pk(Variable.DBX))
        revoked = _without(self.platform_keys, listing.certificates(self.known))
        issuers = [*self.history[Variable.KEK], *certificates_of(by_pk(Variable.DB))]
        return listing, Lineage(revoked, _without(self.platform_keys, issuers), self.known)

    @cached_property
    def _lineage(self) -> Lineage:
        return self._lineage_with([])

    def _lineage_with(self, further: Sequence[Certificate]) -> Lineage:
        in_dbx = _without(self.authorities, self.forbidden.certificates(self.known))
        revoked = [*self.revoked_keks.values(), *in_dbx, *further]
        # Nothing falls through a KEK in good standing, so that no rival can put itself above one.
        return Lineage(revoked, _without(self.authorities, self.anchors), self.known)


def certificates_of(content: Iterable[Enrolled]) -> list[Certificate]:
    return [each.certificate for each in content if each.certificate]


def _keys(certificates: Iterable[Certificate]) -> Keys:
    return {fingerprint(each): each for each in certificates}


def _without(keys: Keys, certificates: Iterable[Certificate]) -> list[Certificate]:
    return [each for each in certificates if fingerprint(each) not in keys]
