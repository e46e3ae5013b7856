"""The forms that `merklink sign` writes: how each is made, and how an earlier one is known."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path

from merklink._errors import InvalidInput
from merklink._keys.formats import bare_lms
from merklink._keys.formats.kinds import MAX_FILE_BYTES
from merklink._keys.private import PrivateKey
from merklink._keys.public import PublicKey
from merklink._keys.statements import WITHIN_CMS, Statement, Use
from merklink._link_figures.defaults import MAX_LIMIT
from merklink._safeguards.secrets import refuse_secret_file
from merklink._schemes.message import Message, pieces_of
from merklink._storage.files import read_at_most

STDIN = Path("/dev/stdin")

Made = tuple[Iterable[bytes], bytes]  # the pieces of the file to write, and the raw signature in it


class Form(ABC):
    # What a file could pass for. CMS's attributes rule out most, and a message's headers all.
    lookalikes = frozenset(Statement)

    def __init__(self, key: PrivateKey) -> None:
        self._key = key

    def noun(self, file: Path) -> str:
        return "a signature"

    @abstractmethod
    def sign(self, file: Path, message: Message) -> Made: ...

    @abstractmethod
    def is_earlier(self, file: Path, output: Path) -> bool:
        """Whether this key has made `output`, so that it may be replaced."""


class Raw(Form):
    def __init__(self, key: PrivateKey, context: bytes = b"") -> None:
        super().__init__(key)
        self._context = key._params.checked_context(context)

    def sign(self, file: Path, message: Message) -> Made:
        signature = self._key.sign(message, context=self._context, name=str(file))
        return [signature], signature

    def is_earlier(self, file: Path, output: Path) -> bool:
        signature = read_at_most(output, MAX_FILE_BYTES)
        return self._key._made(signature) or self._key._made(bare_lms.as_hss_signature(signature))


class Bare(Raw):
    def __init__(self, key: PrivateKey) -> None:
        super().__init__(key)
        bare_lms.require_one_tree(key.public_key())

    def sign(self, file: Path, message: Message) -> Made:
        _, signature = super().sign(file, message)
        return [bare_lms.bare(signature)], signature


class Cms(Form):
    lookalikes = WITHIN_CMS

    def __init__(
        self, key: PrivateKey, certificates: Sequence[Path], files: Sequence[Path]
    ) -> None:
        from merklink._pki import cms_writer
        from merklink._pki.certificate import open_chain

        super().__init__(key)
        self._chain = [each for path in certificates for each in open_chain(path)]
        self._chain.sort(key=lambda each: each.key != key.public_key())  # its own comes first
        cms_writer.check_signer(key.public_key(), self._chain)
        self._given = {file.resolve() for file in files}

    def sign(self, file: Path, message: Message) -> Made:
        from merklink._pki import cms_reader, cms_writer
        from merklink.boot._overlay import Companions

        bound = Companions.among(self._given, file)  # an overlay's files, if signed together
        content = cms_writer.sign_detached(
            self._key,
            message,
            self._chain,
            use=Use(Statement.SIGNED_ATTRIBUTES, str(file)),
            attributes=bound.as_attributes() if bound.digests else None,
        )
        return [content], cms_reader.parse(content).signature

    def is_earlier(self, file: Path, output: Path) -> bool:
        from merklink._pki import cms_reader

        signed = cms_reader.parse(read_at_most(output, MAX_FILE_BYTES))
        return signed.content is None and self._key._made(signed.signature)  # none may be lost


class LinkMessage(Form):
    lookalikes = frozenset()

    def __init__(self, key: PrivateKey, to: Path | None, files: Sequence[Path]) -> None:
        from merklink.link._messages import NEEDS

        super().__init__(key)
        self._recipient = PublicKey.open(to) if to else None
        for each in filter(None, [key.public_key(), self._recipient]):
            each._require(NEEDS, "a message")
        for file in files:
            refuse_secret_file(file)
            _check_payload_size(file, file.stat().st_size)

    def noun(self, file: Path) -> str:
        return f"a message of {file.name}"

    def sign(self, file: Path, message: Message) -> Made:
        from tempfile import gettempdir

        from merklink.link._long_bytes import pieces
        from merklink.link._messages import Content
        from merklink.link._spool import spooled

        # It is read twice, to sign and to write, and only a copy is sure to stay the same.
        folder = Path(gettempdir()) if file == STDIN else file.parent
        payload = spooled(pieces_of(message), folder, MAX_LIMIT)
        _check_payload_size(file, len(payload))
        content = Content.create(self._key.public_key(), payload, file.name, self._recipient)
        signature = content.sign(self._key)
        return pieces(content.with_signature(signature)), signature

    def is_earlier(self, file: Path, output: Path) -> bool:
        from merklink._cli.message_files import open_message
        from merklink.link._messages import as_unicode, parse_message

        with open_message(output) as signed:
            content, signature = parse_message(signed)
        return content.name == as_unicode(file.name) and self._key._made(signature)


def _check_payload_size(file: Path, size: int) -> None:
    if size > MAX_LIMIT:
        raise InvalidInput(
            f"{file} is over a message's limit of {MAX_LIMIT >> 30} GiB; sign it as raw or cms",
            reason="too-large",
        )
