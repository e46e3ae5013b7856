from pathlib import Path

import click

from merklink._cli.boot.common import FILE
from merklink._cli.common import (
    PATH,
    Stopwatch,
    engine_option,
    force_option,
    json_option,
    printable,
    report,
)
from merklink._cli.passphrases import passphrase_option
from merklink._cli.signing_key import beside_key, sign_with_option, signatures_left, signing_key
from merklink._errors import InvalidInput
from merklink._keys.formats.kinds import MAX_FILE_BYTES
from merklink._keys.private import PrivateKey
from merklink._keys.statements import WITHIN_CMS, Statement, Use, mere_file
from merklink._pki import cms_reader, cms_writer
from merklink._pki.certificate import Certificate, open_chain
from merklink._safeguards.outputs import writable
from merklink._schemes import table
from merklink._storage.files import read_at_most
from merklink._storage.whole_files import whole_file
from merklink.boot import _authenticode
from merklink.boot._overlay import Companions, companions_of, is_overlay
from merklink.boot._pe import Image, is_image
from merklink.boot._stages import signature_of


@click.command("sign")
@click.argument("key_path", metavar="NAME.key", type=PATH)
@click.argument("image_path", metavar="IMAGE", type=FILE)
@click.option(
    "--cert",
    metavar="FILE",
    type=PATH,
    help="The key's certificate, optionally followed by its issuers' certificates.  "
    "[default: NAME.crt]",
)
@click.option(
    "-o",
    "--out",
    metavar="FILE",
    type=PATH,
    help="Where to write.  [default: IMAGE.signed for an EFI binary, or else IMAGE.p7s]",
)
@sign_with_option
@engine_option
@force_option
@passphrase_option
@json_option
def command(
    key_path: Path,
    image_path: Path,
    cert: Path | None,
    out: Path | None,
    sign_with: str | None,
    engine: str,
    force: bool,
    as_json: bool,
) -> None:
    """Sign a boot stage: an EFI binary, an overlay, or any other file, such as a kernel.

    An EFI binary gets the new signature inside it, and keeps those that it has. Keep its RSA
    signature, because today's firmware checks only that one. Any other stage gets a signature file.
    That of an overlay's .bit covers its .hwh and .dtbo too.
    """
    if not is_overlay(image_path) and is_image(image_path):
        sign, out = _sign_image, out or Path(f"{image_path}.signed")
    else:
        sign, out = _sign_detached, out or signature_of(image_path)
    with signing_key(key_path, engine, Statement.BOOT_ATTRIBUTES, sign_with=sign_with) as key:
        table.require(key._params, table.Need.HASH_BASED, "secure boot")
        cert = cert or beside_key(key_path, ".crt", "--cert")
        if not cert.exists():
            raise InvalidInput(f"there is no {cert}; `merklink certify` makes a certificate")
        chain = open_chain(cert)
        stopwatch = Stopwatch(key.engine)
        signature, outcome = sign(key, chain, image_path, out, force)
    index, remaining = key.public_key()._index_of(signature), key.remaining
    report(
        as_json,
        {**stopwatch.fields(), "image": str(out), "index": index, "remaining": remaining},
        printable(f"Wrote {out}: {outcome}") + signatures_left(key),
    )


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
