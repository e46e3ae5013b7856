"""Which updates a store accepts, and what it is afterwards."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from merklink._pki.certificate import Certificate
from merklink._safeguards.clock import EARLIEST
from merklink.boot._lists import Entry
from merklink.boot._refusals import Refused
from merklink.boot._signers import fingerprint, parsed
from merklink.boot._trust import Enrolled, Listing, Trust, Variable
from merklink.boot._update import Update, check_entries


@dataclass(frozen=True)
class Applied:
    """What is remembered of an update, for ever."""

    digest: bytes
    by: bytes
    variable: Variable
    append: bool
    time: str  # ISO 8601, which sorts


@dataclass(frozen=True)
class State:
    trust: Trust
    applied: Sequence[Applied] = ()

    @classmethod
    def first(cls, content: Mapping[Variable, Sequence[Entry]]) -> "State":
        """UEFI's setup mode: nothing is signed, and all counts as the PK's doing."""
        for variable, entries in content.items():
            check_entries(variable, entries)
        pk = fingerprint(parsed(content[Variable.PK][0].data))
        trust = Trust(dict.fromkeys(Variable, ()), dict.fromkeys(Variable, ()))
        for variable, entries in content.items():
            trust = trust.with_variable(variable, (Enrolled(entry, pk) for entry in entries))
        return cls(trust)

    @property
    def version(self) -> int:
        return 1 + len(self.applied)

    def with_revocations_dated(self, applied_by: datetime) -> "State":
        """A revocation signed under a wrong clock must not look older than what came before it."""
        earliest, latest = (
            each.replace(tzinfo=None, microsecond=0).isoformat()
            for each in (EARLIEST, max(EARLIEST, applied_by))
        )
        applied = [
            replace(each, time=latest)
            if each.variable is Variable.DBX and each.append and each.time < earliest
            else each
            for each in self.applied
        ]
        return State(self.trust, applied)

    def after(self, update: Update, signer: Certificate) -> "State":
        """Raise Refused, unless `signer`, whose signature is good, may make this update now."""
        trust, variable, key = self.trust, update.variable, fingerprint(signer)
        applied = Applied(update.digest, key, variable, update.append, update.time.isoformat())
        self._check_fresh(applied)
        _check_signer(trust, update, signer)
        new = [Enrolled(entry, key) for entry in update.entries()]
        _check_content(trust, variable, new, signer)
        if update.append:
            kept = trust.variables[variable]
        else:  # a KEK replaces only what it brought
            by_kek = key != fingerprint(trust.pk)
            kept = [each for each in trust.variables[variable] if by_kek and each.by != key]
        return State(trust.with_variable(variable, [*kept, *new]), [*self.applied, applied])

    def _check_fresh(self, new: Applied) -> None:
        """Times are compared within one signer and variable, so no clock locks the PK out."""
        for old in self.applied:
            if (old.by, old.digest) == (new.by, new.digest):
                raise Refused("replayed", "it has been applied before; sign a new one")
        if new.variable is Variable.DBX and new.append:
            return  # a revocation is never too late
        for old in self.applied:
            rivals = (old.by, old.variable) == (new.by, new.variable)
            if rivals and old.time > new.time and not (old.append and new.append):
                raise Refused(
                    "stale", f"its signer made a later update, dated {old.time}; sign a new one"
                )
            # A KEK with a wrong clock can hold this up, but only until the PK revokes or drops it.
            both_of_dbx = old.variable is new.variable is Variable.DBX
            if both_of_dbx and old.time > new.time and old.by in self.trust.standing_keks:
                raise Refused(
                    "stale",
                    f"it would undo a KEK's later revocation, dated {old.time}; sign a new one",
                )


def _check_signer(trust: Trust, update: Update, signer: Certificate) -> None:
    key, who = fingerprint(signer), f"its signer, {signer.subject},"
    if key == fingerprint(trust.pk):
        return
    if trust.is_retired(key):
        raise Refused("retired-key", f"{who} is a PK that was replaced; sign with the new PK")
    if key in trust.revoked_keks:
        raise Refused("revoked-signer", f"{who} is a revoked KEK; sign with another KEK or the PK")
    if key not in trust.standing_keks:
        raise Refused(
            "unknown-signer", f"{who} is neither the PK nor a KEK; `merklink boot show` lists those"
        )
    if update.variable in (Variable.PK, Variable.KEK):
        raise Refused("not-allowed", f"only the PK may change {update.variable.value}")
    if update.variable is Variable.DBX and not update.append:
        raise Refused(
            "not-allowed", "only the PK may replace dbx, since that can undo a revocation"
        )


def _check_content(
    trust: Trust, variable: Variable, new: Sequence[Enrolled], signer: Certificate
) -> None:
    """A revocation that would not count is refused, lest its signer believe that it did."""
    for certificate in Listing(new).certificates(trust.known):
        key, who = fingerprint(certificate), certificate.subject
        if variable is Variable.DBX:
            if key in trust.platform_keys:
                raise Refused(
                    "not-allowed",
                    f"{who} is or was the PK, which cannot be revoked; "
                    "`merklink boot update PK` replaces a PK",
                )
            if key in trust.authorities and fingerprint(signer) != fingerprint(trust.pk):
                raise Refused("not-allowed", f"{who} is or was a KEK, which only the PK may revoke")
        elif trust.is_retired(key):
            raise Refused("retired-key", f"{who} is a PK that was replaced; use a new key")
        elif variable is not Variable.DB and trust.is_revoked_by_pk(certificate):
            raise Refused(
                "revoked-signer",
                f"{who} is revoked, or was certified by a revoked key; use a new key",
            )
        elif variable is Variable.PK and key in trust.authorities.keys() - trust.platform_keys:
            # Whatever it wrote as a KEK would gain the PK's power.
            raise Refused("not-allowed", f"{who} is or was a KEK; the PK needs a key of its own")
