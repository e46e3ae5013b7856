"""An SLH-DSA public key: PK.seed and PK.root."""

from merklink._engines.base import Engine
from merklink._errors import InvalidSignature
from merklink._schemes.message import Message, span_of
from merklink._schemes.scheme import Algorithm, Verifier
from merklink._schemes.slh_dsa import native
from merklink._schemes.slh_dsa.params import SlhParams, parse


class SlhVerifier(Verifier):
    params: SlhParams

    def __init__(self, algorithm: Algorithm, key: bytes) -> None:
        self.params = parse(algorithm.name)
        self.raw = key
        self.identifier = key[: self.params.algorithm.n]

    def verify(
        self, signature: bytes, message: Message, engine: str | Engine, opted_in: bool
    ) -> None:
        self.params.judge(engine)  # refuses all but the processor
        with span_of(message) as span:
            valid = native.verify(self.params.algorithm, self.raw, span, signature, self.context)
        if not valid:
            raise InvalidSignature("invalid signature: it does not match this message and key")
