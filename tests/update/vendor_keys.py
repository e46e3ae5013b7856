"""A vendor's key of any set. Falcon's are PQClean's, which signs through --sign-with."""

import importlib
import shlex
import sys
from pathlib import Path

from merklink import PrivateKey

_SIGN = """
import sys
from {module} import sign
sys.stdout.buffer.write(sign(open(sys.argv[1], "rb").read(), sys.stdin.buffer.read()))
"""


def make_key(name, params):
    """Writes NAME.pub. Returns the options with which it signs, and those that let it be trusted."""
    if not params.startswith("Falcon"):
        with PrivateKey.generate(f"{name}.key", params) as key:
            Path(f"{name}.pub").write_bytes(key.public_key().public_bytes())
        return ["--key", f"{name}.key"], []
    module = "pqcrypto.sign." + params.lower().replace("-", "_")
    public, secret = importlib.import_module(module).generate_keypair()
    Path(f"{name}.pub").write_bytes(public)
    Path(f"{name}.secret").write_bytes(secret)
    command = shlex.join([sys.executable, "-c", _SIGN.format(module=module), f"{name}.secret"])
    return ["--key", f"{name}.pub", "--sign-with", command, "--experimental"], ["--experimental"]
