"""The sdist, and the wheel that is built from it. Nothing here needs a package index."""

import os
import site
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
NOTEBOOKS = {path.name: path.read_bytes() for path in ROOT.glob("notebooks/*.ipynb")}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.long
def test_the_sdist_builds_a_whole_wheel_that_works_elsewhere(tmp_path, monkeypatch):
    # One test, so that one worker builds; unoptimised, which takes a fraction of the time.
    build = [sys.executable, "-m", "build", "--no-isolation", "-Ccmake.build-type=Debug"]
    subprocess.run([*build, "--outdir", tmp_path, ROOT], check=True)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as sdist:
        sources = {name.split("/", 1)[1] for name in sdist.getnames()}
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        packed = {name.removeprefix("merklink/") for name in wheel.namelist()}

    assert {"LICENSE", "Makefile", "overlays/overlays.mk", "docs/start/real-board.md"} <= sources
    junk = (".venv", ".tools", "build/", "dist/", "_cache/", "__pycache__", "_checkpoints")
    assert not [name for name in sources | packed if any(part in name for part in junk)]
    assert not [name for name in sources if name.endswith((".key", ".so", ".bit"))]
    for source, target in {"host/merklink/": "", "hw/rtl/": "_hw/rtl/"}.items():
        wanted = {name.replace(source, target) for name in sources if name.startswith(source)}
        assert wanted and wanted <= packed

    # -S keeps the checkout's own install out of sight, and leaves the other packages.
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(["site", *site.getsitepackages()]))

    def run(*arguments):
        subprocess.run([sys.executable, "-S", *arguments], check=True)

    run("-m", "merklink", "keygen", "alice", "--params", "5/1", "--engine", "hls-sim")
    run("-m", "merklink", "sign", "alice.key", "alice.pub")
    run("-m", "merklink", "verify", "alice.pub", "alice.pub")
    run("-m", "merklink", "notebooks", "ours")
    assert NOTEBOOKS and contents(tmp_path / "ours") == NOTEBOOKS
    if sys.version_info >= (3, 12):
        pytest.skip("all but pynq's delivery passed: it needs distutils")
    get_notebooks = Path(sys.executable).with_name("pynq-get-notebooks")
    run(get_notebooks, "merklink", "--ignore-overlays", "--path", "theirs")
    assert contents(tmp_path / "theirs/merklink") == NOTEBOOKS


def test_notebooks_keeps_the_users_edits(cli, tmp_path):
    cli("notebooks")
    edited = tmp_path / "merklink-notebooks" / min(NOTEBOOKS)
    edited.write_text("mine")
    assert cli("notebooks").out.count("kept") == len(NOTEBOOKS)
    assert edited.read_text() == "mine"
    assert "is a file" in cli("notebooks", edited, status=2).err
