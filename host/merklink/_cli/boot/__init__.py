import click

from merklink._cli import LazyGroup

_COMMANDS = {
    "init": "Make a trust store.",
    "update": "Sign a change to a trust store, such as a revocation.",
    "apply": "Apply a signed change to the trust store.",
    "show": "Show the trust store.",
    "export": "Write the trust store as EFI signature lists.",
    "sign": "Sign a boot stage, such as an EFI binary, an overlay or a kernel.",
    "verify": "Check each STAGE in order, and name the first that fails.",
}


@click.group("boot", cls=LazyGroup, package=__name__, summaries=_COMMANDS)
def command() -> None:
    """Keep a trust store, and check a boot chain against it.

    A boot chain is the files that a machine loads in turn as it starts, and each of them is a
    stage. The trust store says which stages may boot. As in UEFI Secure Boot, it has four lists,
    which are called variables:

    \b
      db   the allowed signers, and the hashes of allowed stages
      dbx  the revoked signers and stages; it overrides db
      KEK  the key exchange keys, which may change db and dbx
      PK   the one platform key, which may change all four lists

    These commands only check files. They boot nothing, and no firmware reads the store.
    """
