"""Kampanakis et al.'s table of signatures for secure boot, measured again beside theirs."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle, islice
from typing import TypeVar

from merklink._bench import boot_published, peers
from merklink._bench.boot_keys import HssKeys
from merklink._bench.peers import KeyPair
from merklink._bench.setting import Setting, seconds_of
from merklink._bench.slh_dsa import OurKey
from merklink._bench.table import Column, Row, Table
from merklink._errors import install_extra
from merklink._schemes.hss.levels import parse_levels
from merklink._schemes.slh_dsa.sets import REDUCED_SETS

_Key = TypeVar("_Key")

_LONG_HEIGHT = 20
_MESSAGE = bytes(32)
_BATCH = 32  # calls in a turn; MAX_TURNS of them fit in the smallest key, of 2^15


def _milliseconds(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


_SIZE_COLUMNS = (
    Column("set", "set"),
    Column("private_key_bytes", "private key", "{:,}"),
    Column("published_private_key_bytes", "published", "{:,}"),
    Column("public_key_bytes", "public key", "{:,}"),
    Column("published_public_key_bytes", "published", "{:,}"),
    Column("signature_bytes", "signature", "{:,}"),
)
_COST_COLUMNS = [Column("set", "set")] + [
    column
    for step, heading in (("keygen", "key"), ("sign", "signing"), ("verify", "verifying"))
    for column in (
        Column(f"{step}_ms", heading, _milliseconds),
        Column(f"published_{step}_ms", "published", _milliseconds),
    )
]
_SIZE_NOTES = (
    "an LMS private key is counted as its seed and its identifier; RSA's keys are in PKCS #1",
)
_COST_NOTES = (
    boot_published.NOTE,
    "the published key times of the four LMS sets cannot be right: each is 2.2 times the figure "
    "printed for signing, and an H20 tree is 32 times the work of an H15",
    "the time to make an HSS key is the time to build the first tree of every level",
    "our signing includes a check of the signature, and for LMS a share of building the next "
    "trees; it leaves out writing the key file, which `merklink bench signatures` times",
)


@dataclass
class _Contestant:
    key: KeyPair
    keygen_seconds: float
    batch: int = _BATCH  # the signatures in a turn
    signatures: list[bytes] = field(default_factory=list)

    def sign(self) -> float:
        signed = (self.key.sign(_MESSAGE) for _ in range(self.batch))
        return seconds_of(lambda: self.signatures.extend(signed)) / self.batch

    def verify(self) -> float:
        """The time depends on the digest, so each turn takes the same mix of signatures."""

        def work() -> None:
            for signature in islice(cycle(self.signatures), _BATCH):
                self.key.verify(signature, _MESSAGE)

        return seconds_of(work) / _BATCH


def measure(setting: Setting) -> Iterator[Table]:
    with HssKeys() as keys:
        entered, left_out = _contestants(setting, keys)
        signing = setting.take_turns({name: each.sign for name, each in entered.items()})
        verifying = setting.take_turns({name: each.verify for name, each in entered.items()})
    rows = [_row(name, each, signing[name], verifying[name]) for name, each in entered.items()]
    missing = [f"left out: {', '.join(names)}; {remedy}" for remedy, names in left_out.items()]
    yield Table(
        "boot_sizes",
        "Keys and signatures for secure boot, in bytes (measured, and published)",
        _SIZE_COLUMNS,
        [{column.field: row[column.field] for column in _SIZE_COLUMNS} for row in rows],
        _SIZE_NOTES,
    )
    yield Table(
        "boot_costs",
        "Their costs on one core, in milliseconds (measured in processor time, and published)",
        _COST_COLUMNS,
        [{column.field: row[column.field] for column in _COST_COLUMNS} for row in rows],
        [*_COST_NOTES, *missing],
    )


def _contestants(
    setting: Setting, keys: HssKeys
) -> tuple[dict[str, _Contestant], dict[str, list[str]]]:
    """Also the sets that are left out, by what would bring them in."""
    entered = {}
    left_out = defaultdict(list)
    for name, spelling in setting.counted(boot_published.LEVELS.items()):
        levels = parse_levels(spelling, "sha256")
        if setting.long or all(level.height < _LONG_HEIGHT for level in levels):
            entered[name] = _Contestant(*keys.generate(levels))
        else:
            left_out["give --long, and allow some minutes"].append(name)
    for params in setting.counted(REDUCED_SETS):
        if setting.experimental:
            key, seconds = _stateless_key(partial(OurKey, params), setting.turns)
            entered[params.name] = _Contestant(key.pair(), seconds, batch=1)
        else:
            left_out["give --experimental"].append(params.name)
    for name, bits in boot_published.RSA_BITS.items():
        try:
            entered[name] = _Contestant(*_stateless_key(partial(peers.rsa, bits), setting.turns))
        except ImportError:
            left_out[install_extra("compare")].append(name)
    return entered, left_out


def _stateless_key(generate: Callable[[], _Key], count: int) -> tuple[_Key, float]:
    """Its time is a mean: RSA's best would only be its luckiest search for primes."""
    keys: list[_Key] = []
    seconds = seconds_of(lambda: keys.extend(generate() for _ in range(count)))
    return keys[0], seconds / count


def _row(name: str, ours: _Contestant, sign_seconds: float, verify_seconds: float) -> Row:
    published = boot_published.COSTS[name]
    ms_per_megacycle = 1e9 / boot_published.HERTZ
    return {
        "set": name,
        "private_key_bytes": ours.key.private_bytes,
        "public_key_bytes": ours.key.public_bytes,
        "signature_bytes": len(ours.signatures[0]),
        "keygen_ms": 1000 * ours.keygen_seconds,
        "sign_ms": 1000 * sign_seconds,
        "verify_ms": 1000 * verify_seconds,
        "published_private_key_bytes": published.private_bytes,
        "published_public_key_bytes": published.public_bytes,
        "published_keygen_ms": published.keygen_seconds and 1000 * published.keygen_seconds,
        "published_sign_ms": published.sign_megacycles * ms_per_megacycle,
        "published_verify_ms": published.verify_megacycles * ms_per_megacycle,
    }
