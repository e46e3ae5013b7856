"""A pytest plug-in that notes each envelope and manifest that Python reads in a test."""

import os
import pickle
from pathlib import Path

import pytest

from merklink import PublicKey
from merklink.update import _manifest_reader
from merklink.update._envelope import Envelope

_MOST_BYTES = 1 << 19


@pytest.fixture(autouse=True)
def record(monkeypatch):
    envelopes, manifests, keys = set(), set(), set()

    def before(owner, name, note):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: (note(*given), real(*given))[1])

    def note_envelope(envelope):
        file = envelope._file
        if envelope._size <= _MOST_BYTES:
            at = file.tell()
            file.seek(0)
            envelopes.add(file.read())
            file.seek(at)

    before(Envelope, "_read_members", note_envelope)
    before(_manifest_reader, "_members_of", lambda encoded, _: manifests.add(encoded))
    before(PublicKey, "_require", lambda key, *_: keys.add(key.public_bytes()))
    yield
    with Path(os.environ["MERKLINK_RECORD"]).open("ab") as file:
        pickle.dump((envelopes, manifests, keys), file)
