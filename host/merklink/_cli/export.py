import sys
from functools import partial
from pathlib import Path
from typing import cast

import click

from merklink._cli.common import OUTPUT, PATH, force_option, require_stdout, say, tell
from merklink._cli.passphrases import passphrase_option
from merklink._cli.signing_key import open_key
from merklink._encoding import pem
from merklink._errors import InvalidInput, InvalidSignature
from merklink._keys.agent.names import socket_named_by
from merklink._keys.formats import bare_lms, c_array
from merklink._keys.formats.kinds import (
    KEY_FILES,
    MAX_CMS_BYTES,
    MAX_FILE_BYTES,
    Kind,
    kind_at,
    kind_of,
    unspelt,
)
from merklink._keys.public import FORMATS, Format, PublicKey, open_as_any_set, open_as_set
from merklink._safeguards.outputs import writable
from merklink._schemes import table
from merklink._storage.files import read_at_most
from merklink._storage.whole_files import write_whole


@click.command("export")
@click.argument("key_path", metavar="KEY", type=PATH)
@click.option(
    "--format",
    type=click.Choice([*FORMATS, "lms", "c"]),
    default="pem",
    show_default=True,
    help="pem (text) and der (binary) are the X.509 forms that most tools read. cose is a COSE "
    "key, in CBOR. raw is the key's bytes alone, as in an LMS .pub file. lms is the bare form "
    "that Mbed TLS takes, of an LMS key with one tree. c is C source, with the array raw_pub_key "
    "and, for a key that has a bare form, lms_pub_key.",
)
@click.option(
    "--prefix",
    metavar="TEXT",
    default="",
    help="With --format c, start each name with this, so that one program can hold several keys.",
)
@click.option(
    "--params",
    metavar="SET",
    help="The parameter set of a raw SLH-DSA key, such as SLH-DSA-SHA2-128s. "
    "Such a key does not record its own.",
)
@click.option(
    "-o", "--out", metavar="FILE", type=OUTPUT, help="The file to write.  [default: stdout]"
)
@passphrase_option
@force_option
def command(
    key_path: Path, format: str, prefix: str, params: str | None, out: Path | None, force: bool
) -> None:
    """Write a public key in another format, such as PEM.

    KEY is the file to take the public key from: a private key (NAME.key), a public key, a
    certificate, or a CMS signature (FILE.p7s) that carries its signer's certificate. Nothing secret
    is written. For example, this restores a lost public key file:

    \b
      merklink export alice.key --format raw -o alice.pub
    """
    if prefix and format != "c":
        raise click.UsageError("--prefix goes with --format c.")
    key = _public_key(key_path, params, format)
    encoded = _encoded(key, format, prefix)
    if format == "raw" and key._file_format != "raw":
        remedy = (
            "give `verify` its name with --scheme, and `export` with --params"
            if key._algorithm.raw_key_misleads
            else "`verify` tries each parameter set, but `export` will need to be told it with "
            "--params"
        )
        scheme = table.names([key._algorithm])
        tell(f"warning: a raw {scheme} key does not name its set; {remedy}")
    if out and out != Path("-"):
        if format == "c":  # nothing reads that back, so it must not displace a usable key
            place = writable(out, "this key's C source", partial(_is_source_of, key), force=force)
        else:
            place = writable(out, "this public key", partial(_holds_only, key), force=force)
        write_whole(place, encoded, replace=True)
        say(f"Wrote {out}")
    elif format not in ("pem", "c") and sys.stdout.isatty():
        raise InvalidInput(f"--format {format} is binary; give -o FILE, or redirect the output")
    else:
        require_stdout()
        click.echo(encoded, nl=False)


def _encoded(key: PublicKey, format: str, prefix: str) -> bytes:
    if format == "lms":
        bare_lms.require_one_tree(key)
        return bare_lms.bare(key.public_bytes("raw"))
    if format == "c":
        return c_array.source_of(key, prefix).encode()
    return key.public_bytes(cast(Format, format))


def _public_key(path: Path, params: str | None, format: str) -> PublicKey:
    if (kind := kind_at(path)) is Kind.CMS:
        keys = [_signers_key(path)]
    elif kind in KEY_FILES or socket_named_by(path):
        with open_key(path) as key:
            keys = [key.public_key()]
    else:
        keys = [open_as_set(path, params, "--params")] if params else open_as_any_set(path)
    if params:
        name = table.parse_params(params).name
        if not (keys := [key for key in keys if key.params == name]):
            raise InvalidInput(f"{path} is not a key of {name}; correct --params, or leave it out")
    if len(keys) > 1 and format != "raw":
        schemes = table.names(key._algorithm for key in keys)
        raise InvalidInput(
            f"{path} has the size of a raw {schemes} key, which does not name its set; "
            f"give that, as in --params {keys[0].params}"
        )
    return keys[0]


def _signers_key(path: Path) -> PublicKey:
    from merklink._pki import cms_reader

    try:
        signers = cms_reader.parse_signers(read_at_most(path, MAX_CMS_BYTES))
    except InvalidSignature as error:
        raise InvalidInput(f"{path}: {error}") from None
    keys = {each.signer.key for each in signers if each.signer and each.signer.key}
    keys = {each for each in keys if table.is_hash_based(each._algorithm)} or keys
    if len(keys) != 1:
        raise InvalidInput(
            f"{path} is a CMS signature with the keys of {len(keys)} signers, and "
            "`export` needs exactly one; ask the signer for a public key or a certificate"
        )
    tell(f"warning: whoever made {path} chose this key, so it does not prove who the signer is")
    return keys.pop()


def _is_source_of(key: PublicKey, path: Path) -> bool:
    return c_array.is_source_of(key, read_at_most(path, MAX_FILE_BYTES))


def _holds_only(key: PublicKey, path: Path) -> bool:
    """A certificate or a bundle has the key too, and more that would be lost."""
    content = read_at_most(path, MAX_FILE_BYTES)
    kind = kind_of(content)
    if c_array.is_source_of(key, content):
        return True
    if kind is Kind.DER:
        return unspelt(content) == key.public_bytes("der")
    if kind is Kind.PEM and pem.labels(unspelt(content)) != [pem.PUBLIC_KEY]:
        return False
    return content == key.public_bytes("raw") or PublicKey.from_public_bytes(content) == key
