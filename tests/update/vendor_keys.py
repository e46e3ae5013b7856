"""A vendor's key of any set. Falcon's are PQClean's, which signs through --sign-with."""

import shlex
import subprocess
import sys
from pathlib import Path

from merklink import PrivateKey

_FALCON = """
import sys
from pathlib import Path
from pqc.sign import {module} as falcon
public, secret = Path("{name}.pub"), Path("{name}.secret")
if sys.argv[1] == "keygen":
    for path, key in zip((public, secret), falcon.keypair()):
        path.write_bytes(key)
else:
    sys.stdout.buffer.write(falcon.sign(sys.stdin.buffer.read(), secret.read_bytes()))
"""


def make_key(name, params):
    """Writes NAME.pub. Returns the options with which it signs, and those for trusting it."""
    if not params.startswith("Falcon"):
        with PrivateKey.generate(f"{name}.key", params) as key:
            Path(f"{name}.pub").write_bytes(key.public_key().public_bytes())
        return ["--key", f"{name}.key"], []
    module = params.lower().replace("-", "_")
    program = [sys.executable, "-c", _FALCON.format(module=module, name=name)]
    subprocess.run([*program, "keygen"], check=True)
    command = shlex.join([*program, "sign"])
    return ["--key", f"{name}.pub", "--sign-with", command, "--experimental"], ["--experimental"]
