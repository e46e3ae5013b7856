"""The table of schemes, and the questions that the rest of merklink asks it."""

import re
from collections.abc import Callable, Iterable
from enum import Flag, auto
from functools import partial
from typing import TypeVar

from merklink._errors import InvalidInput
from merklink._schemes.broken import refuse_broken
from merklink._schemes.falcon import sets as falcon_sets
from merklink._schemes.falcon import verifier as falcon_verifier
from merklink._schemes.hss import levels as hss_levels
from merklink._schemes.hss import params as hss_params
from merklink._schemes.hss import verifier as hss_verifier
from merklink._schemes.ml_dsa import params as ml_dsa_params
from merklink._schemes.ml_dsa import sets as ml_dsa_sets
from merklink._schemes.ml_dsa import verifier as ml_dsa_verifier
from merklink._schemes.scheme import Algorithm, Heading, Malformed, Params, Scheme, Verifier
from merklink._schemes.slh_dsa import params as slh_params
from merklink._schemes.slh_dsa import sets as slh_sets
from merklink._schemes.slh_dsa import verifier as slh_verifier
from merklink._schemes.xmss import params as xmss_params
from merklink._schemes.xmss import sets as xmss_sets
from merklink._schemes.xmss import verifier as xmss_verifier

# The first is the default.
SCHEMES = [
    Scheme(
        name="LMS",
        algorithms=[hss_params.HSS],
        stateful=True,
        params_start=r"[0-9]",
        params_help="For an LMS key, give HEIGHT/WIDTH for each level of trees, top level first. "
        "A height is 5, 10, 15, 20 or 25, and the key makes 2^(sum of heights) signatures. "
        "A width is 1, 2, 4 or 8; a larger one gives shorter signatures but takes more hashing.",
        parse_params=hss_params.parse,
        read_key=hss_verifier.HssVerifier,
        read_signature=hss_verifier.heading_of,
        in_prover=True,
        hash_based=True,
    ),
    Scheme(
        name="SLH-DSA",
        algorithms=[*slh_sets.SLH_SETS, *slh_sets.REDUCED_SETS],
        stateful=False,
        params_start=r"SLH|SPHINCS|SPX",
        params_help="For an SLH-DSA key, which keeps no count of its signatures, give one of "
        "SLH-DSA-{SHA2,SHAKE}-{128,192,256}{s,f}.",
        parse_params=slh_params.parse,
        read_key=slh_verifier.SlhVerifier,
        hash_based=True,
    ),
    Scheme(
        name="ML-DSA",
        algorithms=ml_dsa_sets.ML_DSA_SETS,
        stateful=False,
        params_start=r"ML-?DSA|DILITHIUM",
        params_help="For an ML-DSA key, which is based on lattices and keeps no count either, "
        "give ML-DSA-44, ML-DSA-65 or ML-DSA-87.",
        parse_params=ml_dsa_params.parse,
        read_key=ml_dsa_verifier.MlDsaVerifier,
    ),
    Scheme(
        name="XMSS",
        algorithms=[xmss_sets.XMSS],
        stateful=True,
        params_start=r"XMSS(?!\^?MT)",
        params_help="For an XMSS key, which makes 2^HEIGHT signatures, give XMSS-SHA2_HEIGHT_256 "
        "with a height of 10, 16 or 20.",
        parse_params=xmss_params.parse,
        read_key=xmss_verifier.XmssVerifier,
        read_signature=xmss_verifier.heading_of,
        in_prover=True,
        hash_based=True,
    ),
    Scheme(
        name="XMSS^MT",
        algorithms=[xmss_sets.XMSS_MT],
        stateful=True,
        params_start=r"XMSS\^?MT",
        params_help="",
        parse_params=xmss_params.parse,
        read_key=xmss_verifier.XmssVerifier,
        hash_based=True,
    ),
    Scheme(
        name="Falcon",
        algorithms=falcon_sets.FALCON_SETS,
        stateful=False,
        params_start=r"FALCON|FN-?DSA",
        params_help="merklink verifies Falcon, but makes no keys of it.",
        parse_params=falcon_sets.parse,
        read_key=falcon_verifier.FalconVerifier,
    ),
]
DEFAULT_PARAMS = hss_levels.DEFAULT_PARAMS

_Read = TypeVar("_Read")


class Need(Flag):
    """What a protocol may ask of a key."""

    INDEXES = auto()  # which its signatures tell
    COSE = auto()
    PROVER = auto()
    HASH_BASED = auto()


def algorithms(needs: Need | None = None) -> list[Algorithm]:
    return [each for row in SCHEMES for each in row.algorithms if _meets(row, each, needs)]


def by_oid(oid: str) -> Algorithm | None:
    return next((each for each in algorithms() if each.oid == oid), None)


def by_cose(number: object) -> Algorithm | None:
    return next(
        (each for each in algorithms() if each.cose and each.cose.algorithm == number), None
    )


def cose_numbers(needs: Need = Need.COSE) -> list[int]:
    return [each.cose.algorithm for each in algorithms(needs) if each.cose]


def by_key_size(size: int) -> list[Algorithm]:
    return [each for each in algorithms() if each.key_bytes == size]


def by_signature_size(size: int) -> list[Algorithm]:
    return [each for each in algorithms() if each.signature_bytes == size]


def scheme_of(algorithm: Algorithm) -> Scheme:
    return next(row for row in SCHEMES if any(each is algorithm for each in row.algorithms))


def is_hash_based(algorithm: Algorithm | None) -> bool:
    return algorithm is not None and scheme_of(algorithm).hash_based


def names(of: Iterable[Algorithm]) -> str:
    """Their schemes, as in "LMS, SLH-DSA or ML-DSA"."""
    *others, last = dict.fromkeys(scheme_of(each).name for each in of)
    return f"{', '.join(others)} or {last}" if others else last


def require(params: Params, needs: Need, user: str) -> None:
    if not _meets(scheme_of(params.algorithm), params.algorithm, needs):
        raise InvalidInput(f"{user} takes only {names(algorithms(needs))} keys, not {params}")


def parse_params(text: str, hash_name: str | None = None) -> Params:
    """What no scheme claims goes to the first, which says how it is to be written."""
    refuse_broken(text)
    claiming = (row for row in SCHEMES if re.match(row.params_start, text.lstrip(), re.IGNORECASE))
    params = next(claiming, SCHEMES[0]).parse_params(text, hash_name)
    if hash_name not in (None, params.hash):
        raise InvalidInput(f"{params} names its own hash; leave out --hash (in Python, `hash`)")
    return params


def read_key(algorithm: Algorithm, raw: bytes) -> Verifier:
    if algorithm.key_bytes not in (None, len(raw)):
        raise Malformed(
            f"its key has {len(raw)} bytes, but {algorithm} takes {algorithm.key_bytes}"
        )
    return scheme_of(algorithm).read_key(algorithm, raw)


def read_raw_key(raw: bytes) -> Verifier:
    """Of any scheme whose keys name their set."""
    naming = (each for each in algorithms() if each.key_bytes is None)
    return _first_to_read([partial(read_key, each) for each in naming], raw)


def read_signature(raw: bytes) -> Heading:
    """Of any scheme whose signatures name their set."""
    return _first_to_read([row.read_signature for row in SCHEMES if row.read_signature], raw)


def _first_to_read(readers: list[Callable[[bytes], _Read]], raw: bytes) -> _Read:
    # Not the errors themselves: their frames would keep a dropped key from closing at once.
    causes = []
    for read in readers:
        try:
            return read(raw)
        except Malformed as refusal:
            causes.append((refusal.is_foreign, str(refusal)))
    is_foreign, cause = min(causes, key=lambda each: each[0])  # of equals, the first row's
    raise Malformed(cause, is_foreign=is_foreign)


def _meets(row: Scheme, algorithm: Algorithm, needs: Need | None) -> bool:
    offers = {
        Need.INDEXES: row.stateful and row.read_signature,
        Need.COSE: algorithm.cose,
        Need.PROVER: row.in_prover,
        Need.HASH_BASED: row.hash_based,
    }
    return needs is None or all(is_met for need, is_met in offers.items() if need in needs)
