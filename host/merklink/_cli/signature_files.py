"""The forms of a file's signature, and their names."""

from pathlib import Path

SUFFIXES = {"raw": ".sig", "cms": ".p7s"}
MESSAGE, _MESSAGE_SUFFIX = "message", ".cose"  # it holds a file, and is never a signature on one
BARE = "lms"  # a raw signature less its first four bytes, which `verify` takes as one
FORMATS = [*SUFFIXES, MESSAGE, BARE]
_CMS_SUFFIXES = (".p7s", ".p7m", ".p7", ".cms")


def beside(file: Path, format: str) -> Path:
    suffixes = {**SUFFIXES, MESSAGE: _MESSAGE_SUFFIX, BARE: SUFFIXES["raw"]}
    return Path(f"{file}{suffixes[format]}")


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
