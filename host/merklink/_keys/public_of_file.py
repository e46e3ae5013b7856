"""The public key of a private key's file, for code that has no passphrase to give."""

from pathlib import Path

from merklink._keys.private import PrivateKey
from merklink._keys.public import PublicKey
from merklink._keys.status import status_while_locked


def public_key_of_file(path: Path) -> PublicKey:
    """A locked stateful key's is unchecked, so it only serves to recognise the file."""
    if status := status_while_locked(path):
        return status.public_key
    with PrivateKey.open(path, engine="cpu") as key:
        return key.public_key()
