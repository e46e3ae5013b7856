"""Why an update is not installed. The codes cross the link; the words are always our own."""

from merklink._errors import MessageRefused

# The cause, and the remedy.
REASONS = {
    "bad-envelope": (
        "it is not an envelope that the device can install",
        "make one with `merklink update create`",
    ),
    "unknown-key": (
        "no key that the device trusts has signed it",
        "`merklink update status` on the device lists the keys that it trusts",
    ),
    "bad-signature": ("its signature does not match", "get a fresh copy of the envelope"),
    "other-vendor": (
        "it is for another vendor's device",
        "create it with the --vendor that `merklink update status` shows on the device",
    ),
    "other-class": (
        "it is for another class of device",
        "create it with the --class that `merklink update status` shows on the device",
    ),
    "meant-for-another": (
        "it is addressed to a key that the device does not hold",
        "the sender's --to must be the public half of the installer's --key",
    ),
    "old-sequence": (
        "its sequence number is not above that of the last update that ran",
        "create it with a higher --sequence",
    ),
    "unusable-key": (
        "the device cannot change to the keys that it brings",
        "give --next-trust new keys of a kind that the device verifies",
    ),
    "too-large": ("it is too large for the device's disk", "free some space there"),
    "wrong-digest": (
        "an image does not have the digest that was signed",
        "get a fresh copy of the envelope, and try again",
    ),
    "self-test": ("it failed the device's self-test", "the device keeps what it had before"),
    "not-stored": ("the device could not store it", "the installer there prints the cause"),
}


class UpdateRefused(MessageRefused):
    def __init__(self, reason: str, detail: str = "", *, remedy: str = "") -> None:
        cause, usual = REASONS[reason]
        super().__init__(
            f"the update was refused: {cause}{detail and f' ({detail})'}; {remedy or usual}"
        )
        self.reason = reason
