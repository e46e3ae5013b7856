"""What a scheme without state does with a private key, which is bytes in a PKCS #8 file."""

from abc import ABC, abstractmethod

from merklink._schemes.message import Message
from merklink._schemes.scheme import Params


class StatelessParams(Params, ABC):
    @abstractmethod
    def generate(self, seed: bytes | None, identifier: bytes | None) -> bytes:
        """A private key as PKCS #8 is to hold it. It is random unless a test gives a seed."""

    @abstractmethod
    def load(self, stored: bytes) -> bytes:
        """Check what PKCS #8 holds. Another layout is InvalidInput, and damage KeyRefused."""

    @abstractmethod
    def public_key(self, key: bytes) -> bytes: ...

    @abstractmethod
    def sign(self, key: bytes, message: Message, context: bytes) -> bytes:
        """The context has been checked, and is empty unless the algorithm takes one."""

    @abstractmethod
    def recognizes(self, key: bytes, signature: bytes) -> bool:
        """Whether a signature looks like this key's, without its message."""
