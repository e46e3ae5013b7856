"""Options that name keys. Each command says in its own words what the key is for."""

from functools import partial

import click

from merklink._cli.common import PATH

key_option = partial(click.option, "--key", "key_path", metavar="NAME.key", type=PATH)
trust_option = partial(click.option, "--trust", metavar="NAME.pub", type=PATH, multiple=True)
