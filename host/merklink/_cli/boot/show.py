import click

from merklink._cli.boot.common import store_option
from merklink._cli.common import json_option, printable, report
from merklink.boot._signers import fingerprint
from merklink.boot._store import Store
from merklink.boot._trust import Enrolled, Trust, Variable


@click.command("show")
@store_option
@json_option
def command(store: Store, as_json: bool) -> None:
    """Show each entry of the trust store, which key added it, and whether it is revoked."""
    state = store.read()
    variables = {
        variable.value: [_fields(state.trust, variable, each) for each in content]
        for variable, content in state.trust.variables.items()
    }
    lines = [
        f"{store.folder}, version {state.version}",
        f"{'List':5}{'SHA-256 or hash':18}Entry, and who enrolled it",
    ]
    for name, entries in variables.items():
        lines += [f"{name:5}{text}" for text in list(map(_describe, entries)) or ["empty"]]
    fields = {"store": str(store.folder), "version": state.version, **variables}
    report(as_json, fields, "\n".join(map(printable, lines)))


def _fields(trust: Trust, variable: Variable, enrolled: Enrolled) -> dict[str, object]:
    certificate = enrolled.certificate
    digest = fingerprint(certificate) if certificate else enrolled.entry.digest
    return {
        "type": str(enrolled.entry.type),
        "subject": certificate and certificate.subject,
        "sha256": digest.hex(),
        "enrolled_by": trust.authorities[enrolled.by].subject,
        "enrolled_by_sha256": enrolled.by.hex(),
        "revoked": trust.is_revoked(variable, enrolled),
    }


def _describe(fields: dict[str, object]) -> str:
    what = f"{str(fields['sha256'])[:16]}  {fields['subject'] or fields['type']}"
    return f"{what}, by {fields['enrolled_by']}{' (revoked)' if fields['revoked'] else ''}"
