"""What a notebook shows for keys, signatures and messages."""

import copy
import hashlib
import html
import pickle
import re
import subprocess
import sys

import cbor2
import pytest
from IPython.core.formatters import DisplayFormatter

from merklink import PrivateKey, SignatureInfo
from merklink.attest import Status, Verdict
from merklink.link import Message, Receipt, Refusal

MARKUP = "<img src=x> $a$ &lt;"


def shown(value):
    """The text of the HTML that IPython picks."""
    page = DisplayFormatter().format(value)[0]["text/html"]
    assert "<img" not in page
    return html.unescape(re.sub(r"(<[^>]*>)+", "|", page))


def test_a_private_key_shows_its_state_and_no_secret(tmp_path):
    seed, path = bytes(range(100, 132)), tmp_path / f"{MARKUP}.key"
    key = PrivateKey.generate(path, "5/2", seed=seed, identifier=bytes(16))
    key.sign(b"")
    assert "|Next index|1|Signatures left|31|" in shown(key)
    assert MARKUP in shown(key)
    assert seed.hex()[:8] not in shown(key)
    key.advance(31)
    key.close()
    assert shown(key).startswith("|Private key, spent, closed|")
    assert "Next index" not in shown(key)
    path.unlink()
    assert shown(key).startswith("|Private key, unreadable, closed|")


def test_a_fingerprint_is_the_sha256sum_of_the_pub_file(key_path):
    public = PrivateKey.open(key_path).public_key()
    assert hashlib.sha256(public.public_bytes()).hexdigest() in shown(public).replace(" ", "")


def test_a_signature_is_described_and_is_still_bytes(key_path):
    signature = PrivateKey.open(key_path).sign(b"")
    plain = bytes(signature)
    assert f"|5/2,5/2 with sha256|Index|0|Size|{len(plain):,} bytes|" in shown(signature)
    assert "|Index|0|" in shown(SignatureInfo.parse(signature))
    assert DisplayFormatter().format(signature)[0]["text/plain"] == "<signature 0, 8,980 bytes>"
    assert (signature, hash(signature), repr(signature)) == (plain, hash(plain), repr(plain))
    assert cbor2.dumps([signature], canonical=True) == cbor2.dumps([plain])
    for twin in pickle.loads(pickle.dumps(signature)), copy.deepcopy(signature):
        assert (type(twin), twin) == (bytes, plain)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (Message(MARKUP.encode(), MARKUP, b"\1", 0, None), f"|{MARKUP}|Payload|{MARKUP}|"),
        (Message("é\u202e\n".encode() + b"\xff", "", b"\1", None, None), r"|é\u202e\n\xff|"),
        (Message("👩\u200d🔧".encode(), "\udcff", b"", 0, None), "|\\udcff|Payload|👩\u200d🔧|"),
        (Message(bytes(1 << 24), "", b"\1", 0, None), " ...|Size|16,777,216 bytes|"),
        (Receipt(0, False, authenticated=True), "|Index|0|Acknowledged by|the recipient's key|"),
        (
            Receipt(None, True),
            "|Message taken, unconfirmed, on an earlier try|Acknowledged by|any listener|",
        ),
        (Refusal("not-stored", MARKUP, b"\1", 7), f"|not-stored: {MARKUP}|From key|01|Index|7|"),
    ],
    ids=range(7),
)
def test_what_the_link_returns_is_shown_as_short_text(value, expected):
    assert expected in shown(value)
    assert len(shown(value)) < 2000


def test_a_verdict_and_a_device_are_described_in_words():
    verdict = Verdict(name=MARKUP, outcome="late", explanation="slow", index=3, proven=True)
    assert shown(verdict) == (
        f"|{MARKUP}: late|Why|slow|Index asked for|3|Proven by a signature|yes|"
    )
    firmware = {"firmware": b"\1", "next_firmware": b"\2", "update": "ready"}
    history = {"index": 3, "unanswered": True, "last_outcome": None, "last_trusted": None}
    status = Status(name="pump", scheme="wots16", **firmware, **history)
    assert shown(status) == (
        "|Device pump|One-time signatures|WOTS+ with w = 16|Next index|3, asked for already"
        "|Firmware's SHA-256|01|Update|ready, with the SHA-256 02|Last trusted|never|"
    )


def test_a_simulator_left_open_lets_python_exit():
    code = "from merklink.link import Simulator; kept = Simulator()"
    ended = subprocess.run([sys.executable, "-c", code], timeout=60, capture_output=True)
    assert (ended.returncode, ended.stderr) == (0, b"")
