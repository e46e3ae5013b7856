import ctypes
import hashlib
from dataclasses import replace

import pytest

from attest.ots import SYMBOLS, chain_starts, native
from m3 import prover
from m3.machine import WIPED_BYTES
from merklink.attest import _prover, _wire, modelled_sram
from merklink.attest._wire import Outcome

QUICK = ("wots16", "sds-ots")
SCHEMES = [pytest.param(s, marks=[] if s in QUICK else pytest.mark.long) for s in SYMBOLS]


@pytest.fixture(scope="module", params=SCHEMES)
def scheme(request):
    return request.param


@pytest.fixture(scope="module")
def program(scheme, tmp_path_factory):
    return prover.build(tmp_path_factory.mktemp("prover"), scheme)


@pytest.fixture
def device(scheme, tmp_path):
    device = prover.Enrolled(tmp_path, scheme, "5/2,5/2")
    with device.verifier:
        yield device


@pytest.fixture
def call(device, tmp_path):
    """With an update announced, which is the longest way through the prover."""
    (tmp_path / "update").write_bytes(b"another firmware")
    device.verifier.expect("pump", tmp_path / "update")
    return device.challenge()[1]


def test_its_answer_is_the_hosts_and_is_trusted(program, device):
    def answer(call):
        (result,) = program.run([call.case("inspect")])
        reply = _wire.reply(Outcome(result["outcome"]), result["answer"])
        assert reply == device.on_host.answer(_wire.CHALLENGE + call.request + call.signature)
        return reply

    assert [device.challenge(answer)[0].outcome for _ in range(2)] == ["trusted"] * 2


def test_a_bad_request_and_a_clone_get_nothing(program, call):
    refusals = {
        Outcome.NOT_OUR_VERIFIER: replace(call, request=call.request[:-32] + bytes(32)),
        Outcome.ANOTHER_DEVICE: replace(call, helper=call.helper[::-1]),
        Outcome.NO_SEED: replace(call, sram=modelled_sram(2)()),
    }
    results = program.run([each.case("inspect") for each in refusals.values()])
    assert [each["outcome"] for each in results] == list(refusals)
    assert not any(any(each["answer"]) for each in results)


def secrets_of(scheme, call):
    """By the derivation in docs/reference/attestation.md."""
    device, measurement = (hashlib.sha256(each).digest() for each in (call.helper, call.firmware))

    def derive(purpose, source, rest):
        return hashlib.sha256(bytes([purpose, native(scheme).id]) + source + device + rest).digest()

    seed = ctypes.create_string_buffer(32)
    assert not _prover.lib.mkl_puf_recover(
        ctypes.byref(_prover.source(call.sram)), call.helper, seed
    )
    root = derive(1, seed.raw, call.verifier_key)
    secrets = {seed.raw: "PUF's seed", root: "root"}
    for index, firmware in [(0, measurement), (1, measurement), (1, call.request[-32:])]:
        place = index.to_bytes(4, "big") + firmware
        key_seed, name = derive(2, root, place), derive(3, device, place)
        secrets[key_seed] = "one-time seed"
        secrets |= dict.fromkeys(chain_starts(scheme, key_seed, name), "chain's start")
    return secrets


def pieces_of(secret):
    """Each eight bytes, as they are and as SHA-256's and SHA-384's words hold them."""
    for at in range(0, len(secret), 8):
        piece = secret[at : at + 8]
        yield from (piece, piece[3::-1] + piece[:3:-1], piece[::-1])


def test_no_secret_is_left_in_ram_unless_the_wipe_is_skipped(scheme, program, call):
    secrets = secrets_of(scheme, call)

    def left(**options):
        (result,) = program.run([call.case("inspect", **options)])
        assert result["outcome"] == Outcome.ANSWERED
        return {
            kind
            for secret, kind in secrets.items()
            if any(piece in result["ram"] for piece in pieces_of(secret))
            and not (kind == "chain's start" and secret in result["answer"])  # a digit of 0
        }

    assert left() == set()
    assert left(skip_wipe=True) >= {"root", "one-time seed"}


def test_the_wipe_reaches_just_past_the_deepest_call(program, call):
    cases = [call.case("whole", skip_wipe=True), call.case("whole")]
    used, wiped = (each["stack"] for each in program.run(cases))
    assert used <= WIPED_BYTES <= wiped < 1.35 * used
    assert program.sizes()["static"] == 0
