"""The one job that a key may be bound to when it is made."""

from collections.abc import Sequence
from typing import Literal, get_args

from merklink._errors import InvalidInput, KeyRefused

Purpose = Literal["files", "link", "update", "attest", "boot"]
PURPOSES: tuple[Purpose, ...] = get_args(Purpose)


def checked_purpose(purpose: object) -> Purpose | None:
    if purpose is not None and purpose not in PURPOSES:
        raise InvalidInput(f"there is no purpose {purpose!r}; choose from {', '.join(PURPOSES)}")
    return purpose


def require_purpose(name: str, bound: Purpose | None, noun: str, fit: Sequence[Purpose]) -> None:
    if bound and bound not in fit:
        raise KeyRefused(
            f"{name} has the purpose `{bound}`, so it does not sign {noun}; make a key for that "
            f"with `merklink keygen NAME --purpose {fit[0]}`",
            reason="wrong-purpose",
        )
