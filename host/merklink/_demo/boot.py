"""A boot chain under one trust store: a good boot, a changed kernel, revocations and a rollover."""

from collections.abc import Sequence
from pathlib import Path

from merklink._demo.stage import Stage
from merklink._errors import InvalidSignature
from merklink._keys.private import PrivateKey
from merklink._pki.issue import issue
from merklink.boot import Change, StageRefused, TrustStore, Verdict, sign_stage

_PARAMS = "5/2"
_KEYS = ("PK", "KEK", "signer", "new signer", "new PK")
_STAGES = ("loader.bin", "overlay.bit", "kernel")
_FILES = (*_STAGES, "overlay.hwh")


class _World:
    """The vendor, V, has the keys. The board, B, has the store and the stages."""

    def __init__(self, stage: Stage) -> None:
        self._stage, self._folder = stage, stage.folder
        for name in _KEYS:
            path = self._folder / f"{name}.key"
            with PrivateKey.generate(path, _PARAMS, purpose="boot", engine=stage.engine) as key:
                self._certificate(name).write_bytes(issue(key, name).pem())
        pk, kek, db = map(self._certificate, ("PK", "KEK", "signer"))
        self._store = TrustStore.create(stage.folder / "store", pk=pk, kek=kek, db=db)

    def release(self, signer: str) -> None:
        with self._key(signer) as key:
            for name in _FILES:
                (self._folder / name).write_bytes(f"The {name}. ".encode() * 1000)
            for name in _STAGES:
                certificate = self._certificate(signer)
                sign_stage(key, self._folder / name, certificate=certificate, force=True)

    def boot(self, step: str, expected: str) -> None:
        stages = [self._folder / name for name in _STAGES]
        try:
            verdicts: Sequence[Verdict] = self._store.verify(stages)
        except StageRefused as refusal:
            verdicts = refusal.verdicts
        for verdict in verdicts:
            verb = "accepts" if verdict.valid else "refuses"
            self._stage.tell("B", f"{verb} {Path(verdict.file).name}: {verdict.explanation}")
        got = "boots" if verdict.valid else f"{Path(verdict.stage).name}: {verdict.reason}"
        self._stage.check(step, expected, got)

    def update(self, variable: str, holder: str, *, by: str) -> bytes:
        with self._key(by) as key:
            return Change(variable, self._certificate(holder)).sign(key)

    def apply(self, step: str, update: bytes, expected: str = "applied") -> None:
        try:
            applied = self._store.apply(update)
            got, story = "applied", f"applies it: the store is at version {applied.version}"
        except InvalidSignature as refusal:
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
    world.apply("revocation", world.update("dbx", "signer", by="KEK"))
    world.boot("revoked signer", "loader.bin: revoked-signer")

    stage.scene("V", "replaces the PK with a new one")
    rollover = world.update("PK", "new PK", by="PK")
    world.apply("rollover", rollover)
    stage.tell("B", "is sent that update again")
    world.apply("replayed update", rollover, "replayed")
    stage.tell("V", "enrols a new signer with the old PK")
    world.apply("rolled-over key", world.update("db", "new signer", by="PK"), "retired-key")
    stage.tell("V", "enrols it with the new PK, and signs each stage again")
    world.apply("new PK", world.update("db", "new signer", by="new PK"))
    world.release("new signer")
    world.boot("new signer", "boots")
