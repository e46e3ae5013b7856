import hashlib
import multiprocessing
import shutil
from itertools import count
from pathlib import Path

import pytest

from keys.support import index_of, run_sql, sign_once
from keys.test_crashes import in_two_threads
from merklink import EngineError, InvalidInput, KeyRefused, PrivateKey, PublicKey
from merklink._core.lms_params import ParameterSet
from merklink._engines.cpu import CpuEngine, backends
from merklink._keys import draft
from merklink._schemes.xmss import signer
from merklink._schemes.xmss.native import Hashing
from merklink._schemes.xmss.params import parse
from xmss.plain import Plain, digits_of

NAME = "XMSS-SHA2_10_256"
SEED, PUBLIC_SEED = bytes(range(64)), bytes(range(64, 96))
# From XMSS/xmss-reference at 171ccbd, given those seeds: the root, and the SHA-256 of its
# signatures on b"image".
ROOT = "9d898033e37af48e6a116f8b15651cc26773467007ad19375d38c23c690c3483"
SIGNATURES = {
    0: "1d157d91efb783e6f2287e281b77eb4eca22289b519cf653a182ecb3689c565b",
    1: "13240c243273d50c2d1172808bca8f113b8b6a7d68b1dd6fa150a71b23336880",
    777: "8d013bd81d84297af44a61add5958326ee658e65ca8c062187a768f9f806b213",
}


def generate(path, name=NAME, **options):
    return PrivateKey.generate(path, name, seed=SEED, identifier=PUBLIC_SEED, **options)


@pytest.fixture
def path(tmp_path):
    generate(tmp_path / "a.key").close()
    return tmp_path / "a.key"


@pytest.fixture
def leaves_made(monkeypatch):
    counts, real = [], Hashing.leaves

    def counted(self, first, count):
        counts.append(count)
        return real(self, first, count)

    monkeypatch.setattr(Hashing, "leaves", counted)
    return counts


def flipped(data):
    return bytes([data[0] ^ 1]) + data[1:]


def test_keys_and_signatures_are_the_reference_codes(path):
    with PrivateKey.open(path) as key:
        assert key.public_key().public_bytes().hex() == "00000001" + ROOT + PUBLIC_SEED.hex()
        for index, expected in SIGNATURES.items():
            if index > key.index:
                key.advance(index - key.index)
            assert hashlib.sha256(key.sign(b"image")).hexdigest() == expected


@pytest.mark.parametrize("backend", backends(ParameterSet("sha256", 5, 4)))
def test_every_back_end_agrees_with_the_plain_code(backend):
    hashing, plain = Hashing(PUBLIC_SEED, SEED[:32], backend), Plain(parse(NAME).set, PUBLIC_SEED)
    first = (1 << 20) - 32
    leaves = hashing.leaves(first, 17) + hashing.leaves(first + 17, 15)
    assert leaves == Hashing(PUBLIC_SEED, SEED[:32], "portable").leaves(first, 32)
    rows = hashing.rows(leaves, 0, first, 5)
    path = [row[-64:-32] for row in rows[:-1]]
    assert plain.climb(plain.leaf(SEED[:32], first + 31), first + 31, path) == rows[-1]

    digest = bytes.fromhex("0123456789abcdef" * 4)
    values = hashing.sign_digest(first, digest)
    ends = [
        plain.chain(values[32 * at : 32 * at + 32], first, at, digit, 15)
        for at, digit in enumerate(digits_of(digest))
    ]
    assert plain.l_tree(ends, first) == leaves[:32]


def test_the_tallest_trees_larger_subtrees_give_the_same_signature(tmp_path, monkeypatch):
    monkeypatch.setattr(signer, "_LEAST_SUBTREE_HEIGHT", 8)
    with generate(tmp_path / "a.key") as key:
        key.advance(777)
        assert hashlib.sha256(key.sign(b"image")).hexdigest() == SIGNATURES[777]


@pytest.mark.long
@pytest.mark.parametrize("height", [16, 20])
def test_the_taller_trees_sign_to_their_last_index(tmp_path, height):
    with generate(tmp_path / "a.key", f"XMSS-SHA2_{height}_256") as key:
        assert index_of(key.sign(b"first")) == 0
        key.advance(key.remaining - 1)
    assert sign_once(tmp_path / "a.key") == (1 << height) - 1


def test_the_commands(cli):
    Path("image").write_bytes(b"image")
    assert "1,024 signatures" in cli("keygen", "a", "--params", NAME.lower(), "--threads", 1).out
    cli("sign", "a.key", "image")
    cli("verify", "a.pub", "image")
    assert cli("info", "image.sig", "--json").json["index"] == 0
    cli("split", "a.key", "b", "--count", 1)
    cli("sign", "b.key", "image")
    cli("verify", "a.pub", "image", "--scheme", NAME)
    assert cli("info", "image.sig", "--json").json["index"] == 1023
    cli("sign", "b.key", "image", status=3)
    facts = cli("info", "a.key", "--json").json
    assert (facts["params"], facts["index"], facts["remaining"]) == (NAME, 1, 1022)
    cli("certify", "a.key")
    cli("sign", "a.key", "image", "--format", "cms", "--cert", "a.crt")
    cli("verify", "a.crt", "image", "--sig", "image.p7s")
    assert PublicKey.open("a.crt") == PublicKey.open("a.pub")
    Path("image").write_bytes(b"other")
    cli("verify", "a.pub", "image", "--sig", "image.sig", status=1)
    cli("keygen", "c", "--params", NAME, "--engine", "rtl-sim", status=4)


@pytest.mark.parametrize("name", ["XMSS-SHAKE_10_256", "XMSSMT-SHA2_20/2_256", "XMSS-SHA2_12_256"])
def test_no_other_set_makes_a_key(tmp_path, name):
    with pytest.raises(InvalidInput):
        PrivateKey.generate(tmp_path / "a.key", name)
    assert not list(tmp_path.iterdir())


def test_a_restored_backup_is_refused(path):
    backup = shutil.copy(path, path.with_name("backup"))
    sign_once(path)
    shutil.copy(backup, path)
    with pytest.raises(KeyRefused):
        sign_once(path)


def test_processes_with_threads_take_turns(path):
    with multiprocessing.get_context("fork").Pool(4) as pool:
        results = pool.map(in_two_threads, [path] * 4, chunksize=1)
    assert sorted(index for some in results for index in some) == list(range(4 * 2 * 6))


def test_the_cache_spares_all_but_one_subtree_and_is_rebuilt_if_damaged(path, leaves_made, caplog):
    assert (sign_once(path), sum(leaves_made)) == (0, 16)
    run_sql(path, "UPDATE cache SET body = zeroblob(length(body))")
    assert (sign_once(path), sum(leaves_made)) == (1, 16 + 1024 + 16)
    assert "damaged; rebuilding" in caplog.text
    assert (sign_once(path), sum(leaves_made)) == (2, 16 + 1024 + 16 + 16)


def test_an_interrupted_keygen_goes_on_where_it_stopped(tmp_path, leaves_made, monkeypatch):
    monkeypatch.setattr(draft, "_WORTH_KEEPING_SECONDS", 0)

    def interrupt(done, total):
        if done >= total / 2:
            raise KeyboardInterrupt

    engine = CpuEngine(1)
    engine.steps_per_slice = 1
    with pytest.raises(KeyboardInterrupt):
        generate(tmp_path / "a.key", engine=engine, progress=interrupt)
    assert sum(leaves_made) == 512
    with generate(tmp_path / "a.key") as key:
        assert key.public_key().public_bytes()[4:36].hex() == ROOT
    assert sum(leaves_made) == 1024 + 16


def test_a_faulty_signature_is_withheld_and_its_index_is_spent(path, monkeypatch):
    real = Hashing.sign_digest
    with monkeypatch.context() as patch:
        patch.setattr(Hashing, "sign_digest", lambda *given: flipped(real(*given)))
        with pytest.raises(EngineError, match="withheld"):
            sign_once(path)
    assert sign_once(path) == 1


def test_a_subtree_that_was_built_wrongly_is_skipped(tmp_path, monkeypatch, caplog):
    real = signer.XmssSigner._share
    with monkeypatch.context() as patch:
        patch.setattr(signer.XmssSigner, "_share", lambda *given: flipped(real(*given)))
        generate(tmp_path / "a.key").close()
    assert sign_once(tmp_path / "a.key") == 16
    assert "skips indexes 0 to 15" in caplog.text


def test_a_passing_fault_costs_no_index(path, monkeypatch):
    real, calls = Hashing.leaves, count()
    monkeypatch.setattr(
        Hashing, "leaves", lambda *given: real(*given) if next(calls) else flipped(real(*given))
    )
    assert sign_once(path) == 0
    run_sql(path, "UPDATE cache SET body = zeroblob(length(body))")
    calls = count()
    with pytest.raises(EngineError, match="does not lead to its public key"):
        sign_once(path)
    assert sign_once(path) == 1
