"""The verifier's key, of which there must be one file in the world, with its records beside it."""

from pathlib import Path

from merklink._engines.base import Engine
from merklink._errors import InvalidInput, KeyRefused
from merklink._keys.passphrases import Passphrase
from merklink._keys.private import AgentKey, PrivateKey, StatefulPrivateKey
from merklink._keys.public_of_file import public_key_of_file
from merklink._keys.statements import Statement, Use, sign_for
from merklink._schemes.table import Need
from merklink._storage.files import StrPath


class VerifierKey:
    def __init__(self, name: StrPath, engine: str | Engine, passphrase: Passphrase | None) -> None:
        key = self._key = PrivateKey.open(name, engine=engine, passphrase=passphrase)
        key.public_key()._require(Need.INDEXES | Need.PROVER, "attestation")
        key._require(Statement.ATTESTATION_REQUEST)
        if (used := key._status().used) is not None and used.start:
            raise KeyRefused(
                f"{name} was split off from another key, and two verifiers that share a key could "
                "make a device sign twice with a one-time key; use the original key"
            )
        self.path = _file_behind(key) if isinstance(key, AgentKey) else Path(name).resolve()
        self.public_bytes = key.public_key().public_bytes()
        self.require_adopted, self.close = key._require_adopted, key.close

    @property
    def index(self) -> int:
        return self._key.index or 0

    def advance(self, count: int) -> None:
        if isinstance(self._key, AgentKey):
            for _ in range(count):
                self._key._agent.skip_one()
        else:
            StatefulPrivateKey._narrowed(self._key).advance(count)

    def sign_request(self, device: str, request: bytes) -> bytes:
        return bytes(sign_for(self._key, Use(Statement.ATTESTATION_REQUEST, device), request))


def _file_behind(key: AgentKey) -> Path:
    path = key._agent.key_path
    if path.is_file() and public_key_of_file(path) == key.public_key():
        return path
    raise InvalidInput(
        f"{key._name} runs on another machine, and a verifier's records must stay beside its key; "
        "run this command there"
    )
