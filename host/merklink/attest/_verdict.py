"""What the verifier concludes, and what it knows."""

from dataclasses import dataclass, fields
from datetime import datetime

from merklink._presentation.described import Described, Facts

TRUSTED, LATE = "trusted", "late"
FIRMWARE_CHANGED, WRONG_DEVICE, NO_ANSWER = "firmware-changed", "wrong-device", "no-answer"
_ONE_TIME_SCHEMES = {f"wots{w}": f"WOTS+ with w = {w}" for w in (4, 16, 256)}


@dataclass(frozen=True, kw_only=True)
class Verdict(Described):
    """The result of one challenge. In an `if`, it counts as true only if the device is trusted."""

    name: str
    """The name of the device that was challenged."""
    outcome: str
    """One of `trusted`, `late`, `firmware-changed`, `wrong-device` and `no-answer`."""
    explanation: str
    """Why the verifier came to this outcome, in words for a person."""
    index: int | None = None
    """The number of the challenge, counted from 0 for each device, or `None` if no reply came."""
    measurement: bytes | None = None
    """The SHA-256 of the firmware that the device reported, or `None` if it reported none."""
    proven: bool = False
    """Whether the answer had a valid signature. If not, an attacker may have made up the reply."""

    def __bool__(self) -> bool:
        return self.outcome == TRUSTED

    def _facts(self) -> Facts:
        return f"{self.name}: {self.outcome}", {
            "Why": self.explanation,
            "Index asked for": self.index,
            "Firmware's SHA-256": self.measurement.hex() if self.measurement else None,
            "Proven by a signature": "yes" if self.proven else "no",
        }


@dataclass(frozen=True, kw_only=True)
class Status(Described):
    """What the verifier's records say about one enrolled device."""

    name: str
    """The device's name."""
    scheme: str
    """The one-time signature scheme with which the device signs, such as `wots16`."""
    index: int
    """The number of the next challenge, which is also how many valid answers have come."""
    unanswered: bool
    """Whether the request for `index` has been made already, and awaits a valid answer."""
    firmware: bytes
    """The SHA-256 of the last approved firmware that the device proved, or was provisioned with."""
    next_firmware: bytes
    """The SHA-256 of the newest announced update. It equals `firmware` if there is none."""
    update: str
    """One of `none`, `announced`, and `ready`, which means that the update may be installed."""
    last_outcome: str | None
    """The outcome of the last challenge, or `None` if there has been none."""
    last_trusted: datetime | None
    """When the device was last trusted, in UTC, or `None` if it never was."""

    def _facts(self) -> Facts:
        update = f"{self.update}, with the SHA-256 {self.next_firmware.hex()}"
        trusted_at = self.last_trusted
        return f"Device {self.name}", {
            "One-time signatures": _ONE_TIME_SCHEMES.get(self.scheme, self.scheme.upper()),
            "Next index": f"{self.index}{', asked for already' if self.unanswered else ''}",
            "Firmware's SHA-256": self.firmware.hex(),
            "Update": None if self.update == "none" else update,
            "Last verdict": self.last_outcome,
            "Last trusted": f"{trusted_at:%Y-%m-%d %H:%M:%S} UTC" if trusted_at else "never",
        }


def as_plain(result: Verdict | Status) -> dict[str, object]:
    """As JSON can hold it."""

    def plain(value: object) -> object:
        if isinstance(value, datetime):
            return value.isoformat(timespec="seconds")
        return value.hex() if isinstance(value, bytes) else value

    return {field.name: plain(getattr(result, field.name)) for field in fields(result)}
