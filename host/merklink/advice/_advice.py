"""Which keys are worth considering, and which of them to take."""

import math
from collections.abc import Iterator, Sequence

from merklink._core.lms_params import DEFAULT_HASH, HASHES, HEIGHTS, MAX_LEVELS, ParameterSet
from merklink._engines import engine_for
from merklink._engines.base import Engine
from merklink._errors import InvalidInput
from merklink._presentation.duration import duration
from merklink._schemes.hss.levels import parse_levels
from merklink.advice._choice import estimate
from merklink.advice._table import Advice

_STEP, _TALLEST = HEIGHTS[0], HEIGHTS[-1]
_QUICK_HEIGHT = 10
# W1 is left out: W2 is both shorter and quicker.
_WIDTHS = (8, 4, 2)
DEFAULT_SIGNATURES = 1_000_000
CNSA_HASH = "sha256-192"
_CNSA_NOTE = (
    "CNSA 2.0 allows one tree only, and prefers SHA-256/192. It also requires a validated "
    "hardware module to sign, which merklink is not."
)


def advise(
    signatures: float,
    *,
    hash: str | None = None,
    cnsa: bool = False,
    max_key_seconds: float = 300,
    engine: str | Engine = "auto",
) -> Advice:
    """Return an `Advice` that lists LMS keys which make at least `signatures` signatures.

    It recommends the key with the smallest signature among those that `engine` generates within
    `max_key_seconds`, or the quickest if there is none. `engine` is an `Engine` or the name of one,
    and is timed briefly.

    `hash` is `sha256` by default. With `cnsa=True`, only keys of one tree are listed, as the NSA's
    CNSA 2.0 suite requires, and the default hash is `sha256-192`.

    It raises `InvalidInput` if no key makes that many signatures, or if the hash is not a standard
    one.
    """
    most_levels = 1 if cnsa else MAX_LEVELS
    if not 1 <= signatures <= 1 << _TALLEST * most_levels:
        kind = "CNSA 2.0 allows one tree, which" if cnsa else "a key"
        raise InvalidInput(f"{kind} makes 1 to 2^{_TALLEST * most_levels} signatures")
    hash = hash or (CNSA_HASH if cnsa else DEFAULT_HASH)
    keys = [
        [ParameterSet(hash, height, width) for height in heights]
        for heights in _shapes(math.ceil(signatures), most_levels)
        for width in _WIDTHS
    ]
    return _weigh(keys, max_key_seconds, engine, [_CNSA_NOTE] if cnsa else [])


def compare(
    *params: str,
    hash: str = DEFAULT_HASH,
    max_key_seconds: float = 300,
    engine: str | Engine = "auto",
) -> Advice:
    """Return an `Advice` on the keys that you name, as in `compare("20/8", "10/8,10/8")`.

    Each of `params` lists one key's trees as height/width, top tree first. The other arguments are
    as for `advise`. It raises `InvalidInput` for parameters that LMS does not have.
    """
    if not params or not all(isinstance(each, str) for each in params):
        raise InvalidInput('give each key as an argument of its own: compare("20/8", "10/8,10/8")')
    return _weigh([parse_levels(each, hash) for each in params], max_key_seconds, engine, [])


def _shapes(signatures: int, most_levels: int) -> Iterator[list[int]]:
    """For each number of levels, the most even heights, which are the quickest to generate."""
    steps = max(1, -(-(signatures - 1).bit_length() // _STEP))
    for count in range(-(-steps * _STEP // _TALLEST), most_levels + 1):
        each, taller = divmod(steps, count)
        heights = [_STEP * (each + (level < taller)) for level in range(count)]
        yield heights
        if heights[0] <= _QUICK_HEIGHT:
            return


def _weigh(
    keys: Sequence[Sequence[ParameterSet]],
    max_key_seconds: float,
    engine: str | Engine,
    notes: Sequence[str],
) -> Advice:
    if not max_key_seconds > 0:
        raise InvalidInput(
            f"the time allowed for generating a key must be above 0 seconds, not {max_key_seconds}"
        )
    if keys[0][0].experimental:
        raise InvalidInput(f"{keys[0][0].hash} is experimental; choose from {', '.join(HASHES)}")
    engine = engine_for(engine, [level for key in keys for level in key])
    choices = estimate(engine, keys)
    limit = duration(max_key_seconds)
    if in_time := [each for each in choices if each.key_seconds <= max_key_seconds]:
        best = min(in_time, key=lambda each: each.signature_bytes)
        why = f"{best.params} has the smallest signature of those generated within {limit}."
    else:
        best = min(choices, key=lambda each: each.key_seconds)
        why = f"None is generated within {limit}; {best.params} is the quickest."
    return Advice(choices=choices, recommended=best, engine=engine.name, notes=(why, *notes))
