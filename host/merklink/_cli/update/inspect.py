from pathlib import Path

import click

from merklink._cli.common import PATH, experimental_option, json_option, printable, report
from merklink._cli.key_options import trust_option
from merklink._cli.update.common import manifest_fields
from merklink._keys.public import PublicKey
from merklink.update._envelope import Envelope
from merklink.update._envelope_signature import authenticate, check_vendor_key
from merklink.update._explanation import explain
from merklink.update._manifest_terms import BadEnvelope


@click.command("inspect")
@click.argument("path", metavar="ENVELOPE", type=PATH)
@trust_option(
    help="Exit 1 unless this key signed the envelope and merklink can install it. Repeat the "
    "option to accept any of several keys."
)
@experimental_option
@json_option
def command(path: Path, trust: tuple[Path, ...], experimental: bool, as_json: bool) -> None:
    """Show what an envelope holds, and with --trust verify it.

    An envelope is an update in the SUIT format, made by `merklink update create` or by another
    program. Without --trust its signature is not checked, so anyone could have written it.
    """
    keys = list(map(PublicKey.open, trust))
    for key in keys:
        check_vendor_key(key, experimental)
    with Envelope.open(path) as envelope:
        signer = trust[keys.index(authenticate(envelope, keys))] if trust else None
        found = explain(envelope)
    manifest, obstacle = found.manifest, found.obstacle
    if signer and obstacle:
        raise BadEnvelope(f"{path} is signed by {signer}, but {obstacle}")

    signatures = [claim.words for claim in found.claims]
    rows = [("sequence", str(found.sequence))]
    if manifest:
        rows += ("vendor", str(manifest.vendor_id)), ("class", str(manifest.class_id))
        rows += (("image", f"{each.name}, {each.size:,} bytes") for each in manifest.components)
    rows += (("signature", words) for words in signatures or ["none"])
    if signer:
        rows += ("verified", f"yes, with {signer}"), ("installable", "yes; every digest matches")
    else:
        rows.append(("verified", "no; give --trust NAME.pub"))
        rows.append(("obstacle", obstacle or "none found, but anyone could have written it"))
    fields = {
        **(manifest_fields(manifest) if manifest else {"sequence": found.sequence}),
        "signatures": signatures,
        "indexes": [claim.index for claim in found.claims],
        "verified": signer is not None,
        "obstacle": obstacle,
        "commands": found.lines,
    }
    lines = [*(f"{name:<13}{value}" for name, value in rows), "", *found.lines]
    report(as_json, fields, "\n".join(map(printable, lines)))
