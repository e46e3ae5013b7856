"""An ML-DSA public key: rho and t1."""

from hashlib import shake_256

from merklink._engines.base import Engine
from merklink._errors import InvalidSignature
from merklink._schemes.message import Message, pieces_of
from merklink._schemes.ml_dsa import native
from merklink._schemes.ml_dsa.params import MlDsaParams, parse
from merklink._schemes.scheme import Algorithm, Verifier


class MlDsaVerifier(Verifier):
    params: MlDsaParams

    def __init__(self, algorithm: Algorithm, key: bytes) -> None:
        self.params = parse(algorithm.name)
        self.raw = key
        self.identifier = shake_256(key).digest(16)  # the start of FIPS 204's tr

    def verify(
        self, signature: bytes, message: Message, engine: str | Engine, opted_in: bool
    ) -> None:
        self.params.judge(engine)  # refuses all but the processor
        pieces = pieces_of(message)
        if not native.verify(self.params.algorithm, self.raw, pieces, signature, self.context):
            raise InvalidSignature("invalid signature: it does not match this message and key")
