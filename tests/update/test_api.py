"""The public names of merklink.update, beyond what the commands already run."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from merklink import InvalidInput, PrivateKey, update
from merklink.link import Simulator
from update.devices import Vendor


def test_keys_alone_are_pushed_and_confirmed_once(tmp_path):
    old, new, own = (Vendor(tmp_path, name) for name in ("old", "new", "own"))
    device, path = update.Device.init(tmp_path / "board", [old.public]), tmp_path / "1.suit"
    with PrivateKey.open(old.key_path) as key:
        manifest = update.create(path, key, 1, next_trust=[new.public])
    assert update.inspect(path, [old.public]).manifest == manifest
    with ThreadPoolExecutor(1) as pool, Simulator() as link, PrivateKey.open(own.key_path) as key:
        for is_first in True, False:
            received = pool.submit(device.receive, link.b, key=key)
            pushed = update.push(path, link.a, to=own.public)
            assert (pushed.authenticated, pushed.fresh) == (True, is_first)
            assert received.result().already != is_first
        assert key.index == 1
    assert device.status().trust == [new.public]


def test_a_device_keeps_the_names_that_were_typed(cli, tmp_path):
    trust = [Vendor(tmp_path).public]
    update.Device.init("board", trust, vendor="example.com", class_="camera")
    update.Device.init("board", trust, force=True)
    shown = cli("update", "status", "--device", "board").out
    assert "Vendor:    example.com (cfbff0d1-" in shown and "Class:     camera (" in shown


def test_wrong_calls_are_explained(tmp_path):
    with pytest.raises(TypeError, match="give a list"):
        update.Device.init(tmp_path, "vendor.pub")
    with pytest.raises(InvalidInput, match="trusts no key"):
        update.Device.init(tmp_path, [])


def test_a_wrong_call_spends_no_index(tmp_path):
    vendor, path = Vendor(tmp_path), tmp_path / "1.suit"
    with pytest.raises(TypeError, match="has opened"):
        update.create(path, str(vendor.key_path), 1, next_trust=[vendor.public])
    with PrivateKey.open(vendor.key_path) as key:
        with pytest.raises(TypeError, match="integer"):
            update.create(path, key, 1.5, next_trust=[vendor.public])
        assert key.index == 0


def test_the_guard_of_overlays_loads_none_of_it():
    code = "import merklink.update._overlay_guard, sys; sys.exit('cbor2' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
