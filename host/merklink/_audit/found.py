"""A raw signature, once it is out of its container."""

from functools import lru_cache
from typing import NamedTuple

from merklink._audit.uses import Use, lms_uses, xmss_uses
from merklink._errors import InvalidInput
from merklink._schemes import table

_algorithm_of = lru_cache(table.by_oid)


class Found(NamedTuple):
    signature: bytes
    signed: bytes | None = None  # if the container has it, and it is short
    oid: str | None = None  # of its algorithm, if the container says
    is_bare: bool = False  # it had no container, so what it signs may be beside it

    def uses(self) -> list[Use]:
        """None at all for a scheme without one-time keys."""
        algorithm = _algorithm_of(self.oid) if self.oid else None
        if self.oid and not (algorithm and table.scheme_of(algorithm).stateful):
            return []
        uses = lms_uses(self.signature) or xmss_uses(self.signature)
        if algorithm and not uses:
            raise InvalidInput(f"its {algorithm} signature is malformed")
        return uses or []
