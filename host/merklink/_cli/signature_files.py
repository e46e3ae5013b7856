"""The forms of a file's signature, and their names."""

from pathlib import Path

SUFFIXES = {"raw": ".sig", "cms": ".p7s"}
MESSAGE, _MESSAGE_SUFFIX = "message", ".cose"  # it holds a file, and is never a signature on one
FORMATS = [*SUFFIXES, MESSAGE]
_CMS_SUFFIXES = (".p7s", ".p7m", ".p7", ".cms")


def beside(file: Path, format: str) -> Path:
    return Path(f"{file}{_MESSAGE_SUFFIX if format == MESSAGE else SUFFIXES[format]}")


def found_beside(file: Path) -> list[Path]:
    return [path for format in SUFFIXES if (path := beside(file, format)).exists()]


def is_named_as_cms(file: Path) -> bool:
    """Only such a file vouches for itself unasked.

    Otherwise CMS in the place of `firmware` would pass for it, with unsigned bytes of any kind.
    """
    return file.suffix.lower() in _CMS_SUFFIXES


def is_named_as_message(file: Path) -> bool:
    """As for CMS: a message in the place of `firmware` must not pass for it."""
    return file.suffix.lower() == _MESSAGE_SUFFIX
