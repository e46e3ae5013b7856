"""Why an update is not applied, or a stage not booted."""

from pathlib import Path

from merklink._errors import InvalidSignature


class Refused(InvalidSignature):
    """`reason` is a code from docs/reference/boot.md. `file` is a stage's companion."""

    def __init__(self, reason: str, explanation: str, *, file: Path | None = None) -> None:
        super().__init__(explanation, reason=reason)
        self.file = file
