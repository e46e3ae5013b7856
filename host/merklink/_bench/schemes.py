"""Our signature schemes beside other libraries', as the signatures of firmware updates."""

import hashlib
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from itertools import cycle, islice

from merklink._bench import peers, transfers
from merklink._bench.peers import KeyPair
from merklink._bench.setting import Setting, Turn, seconds_of
from merklink._bench.slh_dsa import OurKey
from merklink._bench.table import Column, Row, Table
from merklink._core.lms_params import IDENTIFIER_BYTES
from merklink._engines.cpu import CpuEngine
from merklink._errors import InvalidSignature, install_extra
from merklink._keys.private import PrivateKey
from merklink._schemes import table
from merklink._schemes.falcon.sets import falcon_named
from merklink._schemes.falcon.verifier import FalconVerifier
from merklink._schemes.hss.native_verifier import ParsedPublicKey, ParsedSignature, verify
from merklink._schemes.ml_dsa import native as ml_dsa
from merklink._schemes.ml_dsa.sets import ml_dsa_named
from merklink._schemes.slh_dsa.sets import slh_named
from merklink.update._envelope_writer import encode_front
from merklink.update._manifest import Component, Manifest, identify

IMAGE_NAME, IMAGE_BYTES = "firmware.bin", 50_000
# The streaming verifiers and their small hashes on a Cortex-M3. tests/m3 holds each within 3%.
HSS_CODE_BYTES, SLH_DSA_CODE_BYTES = 2426, 3431
ML_DSA_CODE_BYTES, FALCON_CODE_BYTES = 8015, 7170

_VERIFICATIONS = 32
_COLUMNS = (
    Column("scheme", "scheme"),
    Column("private_key_bytes", "private key, bytes", "{:,}"),
    Column("public_key_bytes", "public key, bytes", "{:,}"),
    Column("signature_bytes", "signature, bytes", "{:,}"),
    Column("manifest_bytes", "manifest, bytes", "{:,}"),
    Column("verify_microseconds", "time to verify", "{:,.0f} us"),
    Column("library", "library"),
    Column("peer_microseconds", "another library's time", "{:,.0f} us"),
    Column("peer_library", "that library"),
)
_NOTES = (
    "the manifest is the signed description of an update: the update's file without its image",
    "a private key is the secret alone; an LMS key file also holds an index and some tree nodes",
    "verifying is timed on one core, in processor time, with the key already loaded; it includes "
    "the call from Python",
    "merklink's ML-DSA and Falcon are the verifiers that it has for microcontrollers, which read "
    "the key anew each time; its Falcon is round 3's, and the other library's is FN-DSA",
)


@dataclass(frozen=True)
class _Scheme:
    name: str
    generate: Callable[[], KeyPair]
    code_bytes: int | None = None
    code_source: str | None = None
    post_quantum: bool = True
    # The time to verify a hash-based signature depends on its digest.
    signatures: int = 16
    peer: Callable[[], KeyPair] | None = None


_CLASSICAL = (
    _Scheme("Ed25519", peers.ed25519, 5106, "published", post_quantum=False),
    _Scheme("ECDSA P-256", peers.ecdsa_p256, 6498, "published", post_quantum=False),
    _Scheme("RSA-2048", partial(peers.rsa, 2048), post_quantum=False),
)
# The first has the size of the paper's LMS signature.
_HSS = {"HSS 5/4,5/4": "5/4,5/4", "LMS 10/8": "10/8", "HSS 10/8,10/8": "10/8,10/8"}
_SLH_DSA = ("SLH-DSA-SHA2-128s", "SLH-DSA-SHA2-128f")


def measure(setting: Setting) -> Iterator[Table]:
    rows: dict[str, Row] = {}
    turns: dict[str, Turn] = {}
    left_out = []
    with ExitStack() as open_keys:
        for scheme in setting.counted([*_CLASSICAL, *_lattices(), *_ours(setting, open_keys)]):
            try:
                # The peer first: it also finds out whether `cryptography` has ML-DSA at all.
                peer = scheme.peer() if scheme.peer else None
                key = scheme.generate()
            except ImportError:
                left_out.append(scheme.name)
                continue
            row, turns[scheme.name] = _contestant(scheme, key)
            rows[scheme.name] = {**row, "peer_library": peer.library if peer else None}
            if peer:
                _, turns[_by_peer(scheme.name)] = _contestant(scheme, peer)
    times = {name: seconds * 1e6 for name, seconds in setting.take_turns(turns).items()}
    timed = [
        {**row, "verify_microseconds": times[name], "peer_microseconds": times.get(_by_peer(name))}
        for name, row in rows.items()
    ]
    notes = list(_NOTES)
    if left_out:
        names = ", ".join(left_out)
        notes.append(f"left out because a library is missing: {names}; {install_extra('compare')}")
    title = "Signature schemes for an update (measured)"
    yield Table("schemes", title, _COLUMNS, timed, notes, "schemes")
    yield from transfers.tables(timed)


def _by_peer(name: str) -> str:
    return f"{name} by another library"


def _contestant(scheme: _Scheme, key: KeyPair) -> tuple[Row, Turn]:
    signed: list[tuple[bytes, bytes]] = []

    def sign(message: bytes) -> bytes:
        signed.append((key.sign(message), message))
        return signed[-1][0]

    def work() -> None:
        for signature, message in islice(cycle(signed), _VERIFICATIONS):
            key.verify(signature, message)

    image = Component(IMAGE_NAME, IMAGE_BYTES, hashlib.sha256().digest(), f"#{IMAGE_NAME}")
    number = table.cose_numbers()[0]  # ours for every scheme, so that only the signatures differ
    manifests = [
        encode_front(
            Manifest(sequence, *identify(), (image,)), number, bytes(IDENTIFIER_BYTES), sign
        )
        for sequence in range(scheme.signatures)
    ]
    row = {
        "scheme": scheme.name,
        "post_quantum": scheme.post_quantum,
        "library": key.library,
        "private_key_bytes": key.private_bytes,
        "public_key_bytes": key.public_bytes,
        "signature_bytes": len(signed[0][0]),
        "manifest_bytes": len(manifests[0]),
        "code_bytes": scheme.code_bytes,
        "code_source": scheme.code_source,
    }
    return row, lambda: seconds_of(work) / _VERIFICATIONS


def _lattices() -> Iterator[_Scheme]:
    yield _Scheme("ML-DSA-44", _ml_dsa_44, ML_DSA_CODE_BYTES, "built", peer=peers.ml_dsa_44)
    yield _Scheme("Falcon-512", _falcon_512, FALCON_CODE_BYTES, "built", peer=peers.falcon_512)


def _ml_dsa_44() -> KeyPair:
    """`cryptography` signs, and our verifier is timed."""
    from cryptography.hazmat.primitives.asymmetric.mldsa import MLDSA44PrivateKey

    key, named = MLDSA44PrivateKey.generate(), ml_dsa_named("ML-DSA-44")
    public = key.public_key().public_bytes_raw()

    def check(signature: bytes, message: bytes) -> None:
        if not ml_dsa.verify(named, public, [message], signature, b""):
            raise InvalidSignature("invalid ML-DSA signature")

    return KeyPair("merklink", len(key.private_bytes_raw()), len(public), key.sign, check)


def _falcon_512() -> KeyPair:
    """PQClean signs, and our verifier is timed. A signature is padded to the paper's size."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "the Falcon cryptosystem may be protected")
        pqclean = import_module("pqc.sign.falcon_512")  # it has no types
    named, cpu = falcon_named("Falcon-512"), CpuEngine(1)
    public, private = pqclean.keypair()

    def sign(message: bytes) -> bytes:
        return bytes(pqclean.sign(message, private)).ljust(named.padded_bytes, b"\0")

    check = partial(FalconVerifier(named, public).verify, engine=cpu, opted_in=True)
    return KeyPair("merklink", len(private), len(public), sign, check)


def _ours(setting: Setting, open_keys: ExitStack) -> Iterator[_Scheme]:
    for name, params in _HSS.items():
        yield _Scheme(name, partial(_hss, params, setting, open_keys), HSS_CODE_BYTES, "built")
    for name in _SLH_DSA:
        yield _Scheme(name, partial(_slh_dsa, name), SLH_DSA_CODE_BYTES, "built", signatures=2)


def _hss(params: str, setting: Setting, open_keys: ExitStack) -> KeyPair:
    """It verifies by the core's own calls, as thin a wrapping as the peers have."""
    path = setting.folder / f"scheme-{params.replace('/', '-')}.key"
    key = open_keys.enter_context(PrivateKey.generate(path, params, engine="cpu"))
    key.reserve(_Scheme.signatures)
    public, cpu = ParsedPublicKey(key.public_key().public_bytes()), CpuEngine(1)

    def check(signature: bytes, message: bytes) -> None:
        verify(cpu.native, public, ParsedSignature(signature), [message])

    secret_bytes = public.top.n + IDENTIFIER_BYTES
    return KeyPair("merklink", secret_bytes, len(public.encoded), key.sign, check)


def _slh_dsa(name: str) -> KeyPair:
    return OurKey(slh_named(name)).pair()
