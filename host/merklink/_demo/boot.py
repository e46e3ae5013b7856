"""A boot chain under one trust store: a good boot, a changed kernel, revocations and a rollover."""

from pathlib import Path

from merklink._demo.stage import Stage
from merklink._keys.private import PrivateKey
from merklink._pki.cms_writer import sign_detached
from merklink._pki.issue import issue
from merklink._safeguards.clock import signing_time
from merklink.boot._chain import walk
from merklink.boot._entries import entries_for
from merklink.boot._lists import encode_lists
from merklink.boot._overlay import Companions, companions_of
from merklink.boot._refusals import Refused
from merklink.boot._rules import State
from merklink.boot._stages import signature_of
from merklink.boot._store import Store
from merklink.boot._trust import Variable
from merklink.boot._update import Update

_PARAMS = "5/2"
_KEYS = ("PK", "KEK", "signer", "new signer", "new PK")
_STAGES = ("loader.bin", "overlay.bit", "kernel")
_FILES = (*_STAGES, "overlay.hwh")


class _World:
    """The vendor, V, has the keys. The board, B, has the store and the stages."""

    def __init__(self, stage: Stage) -> None:
        self._stage, self._folder = stage, stage.folder
        self._store = Store(stage.folder / "store")
        for name in _KEYS:
            path = self._folder / f"{name}.key"
            with PrivateKey.generate(path, _PARAMS, engine=stage.engine) as key:
                self._certificate(name).write_bytes(issue(key, name).pem())
        first = dict(zip(Variable, (["PK"], ["KEK"], ["signer"], []), strict=True))
        self._store.create(
            State.first({v: list(entries_for(v, map(self._certificate, first[v]))) for v in first})
        )

    def release(self, signer: str) -> None:
        with self._key(signer) as key:
            for name in _FILES:
                (self._folder / name).write_bytes(f"The {name}. ".encode() * 1000)
            for path in (self._folder / name for name in _STAGES):
                companions = companions_of(path)
                bound = Companions.read(companions).as_attributes() if companions else None
                signature = sign_detached(key, path.read_bytes(), attributes=bound)
                signature_of(path).write_bytes(signature)

    def boot(self, step: str, expected: str) -> None:
        stages = [self._folder / name for name in _STAGES]
        for verdict in walk(self._store.read().trust, stages, "hash-based"):
            verb = "accepts" if verdict.valid else "refuses"
            self._stage.tell("B", f"{verb} {Path(verdict.file).name}: {verdict.explanation}")
        got = "boots" if verdict.valid else f"{Path(verdict.stage).name}: {verdict.reason}"
        self._stage.check(step, expected, got)

    def update(self, variable: Variable, holder: str, *, by: str) -> bytes:
        lists = encode_lists(entries_for(variable, [self._certificate(holder)]))
        now = signing_time(self._folder / f"{by}.key")
        with self._key(by) as key:
            return Update(variable, variable is not Variable.PK, now, lists).signed_by(key)

    def apply(self, step: str, update: bytes, expected: str = "applied") -> None:
        try:
            _, _, state = self._store.apply(update)
            got, story = "applied", f"applies it: the store is at version {state.version}"
        except Refused as refusal:
            got, story = refusal.reason, f"refuses it: {refusal}"
        self._stage.tell("B", story)
        self._stage.check(step, expected, got)

    def _key(self, name: str) -> PrivateKey:
        return PrivateKey.open(self._folder / f"{name}.key", engine=self._stage.engine)

    def _certificate(self, name: str) -> Path:
        return self._folder / f"{name}.crt"


def run(stage: Stage) -> None:
    stage.say("Stages: stand-ins, which the vendor V signs and the board B checks but never runs")
    stage.say("Keys:   a signer signs the stages; the KEK (key exchange key) adds and revokes")
    stage.say("        signers; the PK (platform key) stands above both")
    world = _World(stage)
    stage.scene("V", "ships a trust store with a PK, a KEK and a signer, and signs each stage")
    world.release("signer")
    world.boot("good boot", "boots")

    stage.scene("B", "has one byte of its kernel changed")
    kernel = stage.folder / "kernel"
    kernel.write_bytes(b"?" + kernel.read_bytes()[1:])
    world.boot("changed kernel", "kernel: bad-signature")

    stage.scene("V", "learns that the signer's key has leaked, and revokes it with the KEK")
    world.release("signer")
    world.apply("revocation", world.update(Variable.DBX, "signer", by="KEK"))
    world.boot("revoked signer", "loader.bin: revoked-signer")

    stage.scene("V", "replaces the PK with a new one")
    rollover = world.update(Variable.PK, "new PK", by="PK")
    world.apply("rollover", rollover)
    stage.tell("B", "is sent that update again")
    world.apply("replayed update", rollover, "replayed")
    stage.tell("V", "enrols a new signer with the old PK")
    world.apply("rolled-over key", world.update(Variable.DB, "new signer", by="PK"), "retired-key")
    stage.tell("V", "enrols it with the new PK, and signs each stage again")
    world.apply("new PK", world.update(Variable.DB, "new signer", by="new PK"))
    world.release("new signer")
    world.boot("new signer", "boots")
