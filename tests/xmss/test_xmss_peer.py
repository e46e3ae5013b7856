"""XMSS and XMSS^MT against BouncyCastle, both ways. `make test-interop` provides it."""

import os
import subprocess
from pathlib import Path
from random import Random

import pytest

from m3 import xmss as m3
from m3.machine import FAST
from merklink import PrivateKey
from merklink._core.library import Status
from merklink._engines.cpu import CpuEngine
from merklink._schemes.xmss.params import parse
from merklink._schemes.xmss.sets import SETS
from xmss import plain
from xmss.test_xmss_verifier import verifies

# With n = 24, BouncyCastle 1.87 starts each hash with 24 bytes where the vectors have 4.
PEER_KNOWS = [each for each in SETS.values() if each.n != 24]
# Every family, in trees that BouncyCastle builds in seconds.
PEER_SIGNS = [
    "XMSS-SHA2_10_256",
    "XMSSMT-SHA2_60/12_256",
    *(each.name for each in PEER_KNOWS if (each.height, each.layers) == (20, 4)),
]


class Peer:
    def __init__(self, process):
        self._process = process

    def ask(self, verb, name, *fields):
        words = verb, name, *(each.hex() for each in fields)
        print(*words, sep="\t", file=self._process.stdin, flush=True)
        answer = self._process.stdout.readline().strip()
        assert answer, "BouncyCastle has ended"
        return answer

    def verifies(self, *case):
        """It refuses some malformed keys and signatures by an exception."""
        return self.ask("verify", *case) == "true"

    def signed(self, name, random, count):
        number = parse(name).set.number.to_bytes(4, "big")
        key = bytes.fromhex(self.ask("generate", name, number, random.randbytes(16)))
        for _ in range(count):
            skipped = random.randrange(1, 40).to_bytes(4, "big")
            message = random.randbytes(random.randrange(8, 400))
            yield key, bytes.fromhex(self.ask("sign", name, skipped, message)), message


@pytest.fixture(scope="module")
def peer():
    jars = os.environ.get("MERKLINK_BOUNCY_CASTLE") or pytest.skip("left to `make test-interop`")
    command = ["java", "-cp", ":".join(jars.split()), Path(__file__).with_name("XmssPeer.java")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        yield Peer(run)


@pytest.fixture(scope="module")
def judged(peer):
    """For each set, its seeded signatures and their mutations, with BouncyCastle's verdicts."""
    cases = {}
    for of in PEER_KNOWS:
        random = Random(f"{of.name} for a peer")
        message = random.randbytes(random.randrange(8, 400))
        genuine = [(*plain.signed(of, message, random), message)]
        if of.name in PEER_SIGNS:
            genuine += peer.signed(of.name, random, 4)
        altered = [each for one in genuine for each in plain.mutations(*one, random, 20)]
        cases[of.name] = [
            ((of.name, *each), peer.verifies(of.name, *each)) for each in (*genuine, *altered)
        ]
        assert all(verdict for _, verdict in cases[of.name][: len(genuine)]), of.name
    return cases


def test_the_host_gives_its_verdicts(judged):
    cases = [each for some in judged.values() for each in some]
    assert len(cases) == 21 * (len(PEER_KNOWS) + 4 * len(PEER_SIGNS))
    assert [
        (case[0], at) for at, (case, valid) in enumerate(cases) if verifies(*case) != valid
    ] == []


@pytest.mark.parametrize("speed", [(), (FAST,)], ids=["small", "fast"])
def test_the_cortex_m3_gives_its_verdicts(judged, tmp_path, speed):
    # The genuine signatures come first. Every set has its first, and some mutations.
    cases = [
        each for name, some in judged.items() for each in some[: 15 if name in PEER_SIGNS else 3]
    ]
    program = m3.build(tmp_path, ("SHA256", "SHA512", "SHAKE256", *speed))
    results = program.run(m3.case(*case) for case, _ in cases)
    assert [each["status"] == Status.OK for each in results] == [valid for _, valid in cases]


@pytest.mark.parametrize(
    "height", [10, *(pytest.param(each, marks=pytest.mark.long) for each in (16, 20))]
)
def test_it_accepts_what_we_sign(peer, tmp_path, height):
    name, random = f"XMSS-SHA2_{height}_256", Random(height)
    last = (1 << height) - 1
    with PrivateKey.generate(tmp_path / "a.key", name, engine=CpuEngine(1)) as key:
        public = key.public_key().public_bytes()
        for index in 0, 1, *sorted(random.sample(range(2, last), 5)), last:
            if index > key.index:
                key.advance(index - key.index)
            message = random.randbytes(100)
            signature = key.sign(message)
            assert parse(name).set.index_of(signature) == index
            assert peer.verifies(name, public, signature, message)
            assert not peer.verifies(name, public, signature, message[1:])
