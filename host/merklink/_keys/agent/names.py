"""`agent:PATH`, which stands for a key. This alone is on the path of commands that use no agent."""

import os
from pathlib import Path

from merklink._errors import InvalidInput
from merklink._storage.files import StrPath

_PREFIX = "agent:"


def socket_named_by(key: StrPath) -> Path | None:
    """A file that really has such a name stays a file."""
    name = os.fsdecode(key)
    if not name.startswith(_PREFIX) or os.path.lexists(name):
        return None
    if name == _PREFIX:
        raise InvalidInput(f"{_PREFIX} must be followed by the path of an agent's socket")
    # A shell leaves a tilde alone in the middle of a word.
    return Path(os.path.expanduser(name.removeprefix(_PREFIX)))  # noqa: PTH111
