"""Plots and widgets need packages that a base install lacks."""

from collections.abc import Iterator
from contextlib import contextmanager

from merklink._errors import InvalidInput, install_extra


@contextmanager
def needing_notebooks(what: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise InvalidInput(
            f"{what} needs the package {error.name}; {install_extra('notebooks')}"
        ) from error
