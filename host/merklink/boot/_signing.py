"""Signing a stage: inside it if it is an EFI binary, and otherwise beside it."""

from dataclasses import dataclass
from pathlib import Path

from merklink._errors import InvalidInput
from merklink._keys.formats.kinds import MAX_FILE_BYTES
from merklink._keys.private import PrivateKey
from merklink._keys.statements import WITHIN_CMS, Statement, Use, mere_file
from merklink._pki import cms_reader, cms_writer
from merklink._pki.certificate import Certificate, open_chain
from merklink._safeguards.outputs import writable
from merklink._schemes import table
from merklink._storage.files import StrPath, read_at_most
from merklink._storage.whole_files import whole_file
from merklink.boot import _authenticode
from merklink.boot._overlay import Companions, companions_of, is_overlay
from merklink.boot._pe import Image, is_image
from merklink.boot._stages import signature_of


@dataclass(frozen=True, kw_only=True)
class SignedStage:
    """What `sign_stage` has written."""

    path: Path
    """The signed EFI binary, or the signature file of any other stage."""
    index: int | None
    """The number of the one-time key that signed, or `None` for an SLH-DSA key."""
    description: str
    """Who signed what, for people."""


def sign_stage(
    key: PrivateKey,
    stage: StrPath,
    *,
    certificate: StrPath,
    out: StrPath | None = None,
    force: bool = False,
) -> SignedStage:
    """Sign the file `stage` with a hash-based key, as `merklink boot sign` does.

    `certificate` is a file with the key's certificate, which its issuers' may follow. An EFI binary
    is written to `STAGE.signed` with one more signature inside it. Any other stage gets the
    signature file `STAGE.p7s`, and that of an overlay's `.bit` covers its `.hwh` and `.dtbo` too.
    `out` names another file to write. Without `force`, that may replace only this key's own work.

    It raises `InvalidInput` if a file cannot be used, and `KeyRefused` if the key will not sign.
    """
    path = Path(stage)
    table.require(key._params, table.Need.HASH_BASED, "secure boot")
    if not Path(certificate).exists():
        raise InvalidInput(f"there is no {certificate}; `merklink certify` makes a certificate")
    if not is_overlay(path) and is_image(path):
        sign, written = _sign_image, Path(out or f"{path}.signed")
    else:
        sign, written = _sign_detached, Path(out or signature_of(path))
    signature, description = sign(key, open_chain(certificate), path, written, force)
    index = key.public_key()._index_of(signature)
    return SignedStage(path=written, index=index, description=description)


def _sign_image(
    key: PrivateKey, chain: list[Certificate], path: Path, out: Path, force: bool
) -> tuple[bytes, str]:
    def is_own(old: Path) -> bool:
        return old.samefile(path) or _authenticode.has_signature_by(key, Image.read(old))

    image = Image.read(path)
    place = writable(out, key._own("an EFI binary that this key has signed"), is_own, force=force)
    signature = _authenticode.sign(key, chain, image, place)
    return signature, f"{chain[0].subject} added signature number {len(image.entries) + 1}"


def _sign_detached(
    key: PrivateKey, chain: list[Certificate], path: Path, out: Path, force: bool
) -> tuple[bytes, str]:
    def is_own(old: Path) -> bool:
        return key._made(cms_reader.parse(read_at_most(old, MAX_FILE_BYTES)).signature)

    companions = Companions.read(companions_of(path)) if is_overlay(path) else None
    place = writable(out, key._own("a signature by this key"), is_own, force=force)
    with path.open("rb") as stage, whole_file(place, replace=True) as file:
        signed = cms_writer.sign_detached(
            key,
            mere_file(stage, path, InvalidInput, WITHIN_CMS),
            chain,
            use=Use(Statement.BOOT_ATTRIBUTES, str(path)),
            attributes=companions.as_attributes() if companions else None,
        )
        file.write(signed)
    outcome = f"{chain[0].subject} signed {path.name}"
    if companions:
        others = " and ".join(each.name for each in companions.digests) or "no .hwh or .dtbo"
        outcome += f" together with {others}"
    return cms_reader.parse(signed).signature, outcome
