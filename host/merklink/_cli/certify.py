from functools import partial
from pathlib import Path

import click

from merklink._cli.common import OUTPUT, PATH, engine_option, force_option, json_option, report
from merklink._cli.passphrases import passphrase_option
from merklink._cli.signing_key import beside_key, sign_with_option, signing_key
from merklink._errors import InvalidInput
from merklink._keys.private import PrivateKey
from merklink._keys.public import PublicKey
from merklink._keys.statements import Statement
from merklink._pki.certificate import Certificate, open_chain
from merklink._pki.issue import DEFAULT_DAYS, issue
from merklink._pki.names import escape
from merklink._safeguards.outputs import writable
from merklink._storage.whole_files import whole_file


@click.command("certify")
@click.argument("key_path", metavar="NAME.key", type=PATH)
@click.argument("other", metavar="[OTHER.pub]", type=PATH, required=False)
@click.option(
    "--subject",
    help="The name of the key's owner, either plain or in parts, as in "
    "'CN=Boot CA,O=Example,C=DE'.  [default: NAME or OTHER]",
)
@click.option(
    "--ca",
    is_flag=True,
    help="Make the certified key a certificate authority (CA), which may certify other keys.",
)
@click.option(
    "--days",
    default=DEFAULT_DAYS,
    show_default=True,
    help="How many days the certificate is valid, from now.",
)
@click.option(
    "--cert",
    metavar="FILE",
    type=PATH,
    help="NAME's own CA certificate, which is needed to certify OTHER.pub.  [default: NAME.crt]",
)
@click.option(
    "-o",
    "--out",
    metavar="FILE",
    type=OUTPUT,
    help="The certificate file to write.  [default: NAME.crt or OTHER.crt]",
)
@sign_with_option
@engine_option
@force_option
@passphrase_option
@json_option
def command(
    key_path: Path,
    other: Path | None,
    subject: str | None,
    ca: bool,
    days: int,
    cert: Path | None,
    out: Path | None,
    sign_with: str | None,
    engine: str,
    force: bool,
    as_json: bool,
) -> None:
    """Make an X.509 certificate, a signed statement that ties a name to a public key.

    NAME.key signs it. The certificate is for OTHER.pub if you give that, and otherwise for NAME's
    own public key. It is written as PEM text, and replaces an existing file only if that is an
    earlier certificate by NAME for the same key. For example:

    \b
      merklink certify root.key --ca           writes root.crt
      merklink certify root.key release.pub    writes release.crt
    """
    if cert and not other:
        raise click.UsageError(
            "--cert is only for certifying another key; give OTHER.pub, or leave out --cert."
        )
    with signing_key(key_path, engine, Statement.CERTIFICATE, sign_with=sign_with) as key:
        public_key = PublicKey.open(other) if other else None
        issuer = Certificate.open(cert or _own_certificate(key_path)) if other else None
        if subject is None:
            subject = _common_name(other or beside_key(key_path, ".pub", "--subject"))
        out = out or (other.with_suffix(".crt") if other else beside_key(key_path, ".crt", "-o"))
        is_own = partial(_is_earlier, key, public_key or key.public_key())
        kind = key._own(f"a certificate of this key by {key_path}")
        place = writable(out, kind, is_own, force=force)
        with whole_file(place, replace=True) as file:
            made = issue(key, subject, public_key=public_key, issuer=issuer, ca=ca, days=days)
            file.write(made.pem())
    index = key.public_key()._index_of(made.signature)
    signed = f"issued by {made.issuer}" if issuer else "self-signed"
    numbered = "" if index is None else f" with index {index}"
    report(
        as_json,
        {"certificate": str(out), "index": index, "remaining": key.remaining},
        f"Wrote {out}: {made.subject}, {signed}{numbered}",
    )


def _is_earlier(issuer: PrivateKey, subject: PublicKey, path: Path) -> bool:
    earlier, *rest_of_chain = open_chain(path)
    return not rest_of_chain and earlier.key == subject and issuer._made(earlier.signature)


def _own_certificate(key_path: Path) -> Path:
    path = beside_key(key_path, ".crt", "--cert")
    if not path.exists():
        raise InvalidInput(
            f"there is no {path}; name the issuer's certificate with --cert, "
            f"or make it with `merklink certify {key_path} --ca`"
        )
    return path


def _common_name(path: Path) -> str:
    return f"CN={escape(path.stem)}"
