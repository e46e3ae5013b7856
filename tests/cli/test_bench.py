"""The benchmark runs and reports. Its figures are not judged here."""

import os
from pathlib import Path

import pytest

from merklink import EngineError, open_engine
from merklink._bench import paper, scale, trees


@pytest.fixture(autouse=True)
def brief_paper(monkeypatch):
    monkeypatch.setattr(paper, "open_accelerator", lambda: open_engine("hls-sim"))
    monkeypatch.setitem(trees.SIMULATED_LEAVES, "sha256", 8)


def test_every_path_stands_beside_openssl_and_nothing_is_left_behind(cli, tmp_path):
    outcome = cli("bench", "--turns", 1, "--json")
    results = outcome.json
    for hash_name in ("sha256", "shake256"):
        rows = [r for r in results["keygen"] if (r["hash"], r["width"]) == (hash_name, 8)]
        assert [row["path"] for row in (rows[0], *rows[-2:])] == ["OpenSSL", "scalar", "portable"]
        assert rows[1]["vs_openssl"] == pytest.approx(rows[0]["seconds"] / rows[1]["seconds"])
        assert rows[1]["share_of_bare_loop"] > 0 and rows[1]["vs_hash_sigs"] is None
    assert results["threads"][-1]["threads"] == len(os.sched_getaffinity(0))
    assert [row["what"] for row in results["verify"]] == ["OpenSSL", "merklink"]
    assert [row["what"] for row in results["sign"][:3]] == ["OpenSSL", "merklink", "with the check"]
    check_figure_3(results["paper"])
    assert "merklink:" not in outcome.err
    assert [*tmp_path.iterdir(), *Path(os.environ["XDG_STATE_HOME"]).iterdir()] == []


def check_figure_3(rows):
    assert [(row["implementation"], row["function"], row["published_seconds"]) for row in rows] == [
        ("Desktop (SHA-256)", "key generation", 300),
        ("Desktop (SHA-256)", "signing", None),
        ("Desktop (SHA-256)", "verifying", None),
        ("PYNQ-Z1 (SHA-256)", "key generation", 10800),
        ("PYNQ-Z1 (SHA-256)", "signing", 60),
        ("PYNQ-Z1 (SHA-256)", "verifying", None),
        ("Desktop (SHA-3)", "key generation", 420),
        ("Desktop (SHA-3)", "signing", 3),
        ("Desktop (SHA-3)", "verifying", None),
    ]
    assert all(row["seconds"] > 0 for row in rows)
    assert [(row["engine"], row["hash"], row["kind"]) for row in rows[1::3]] == [
        ("cpu", "sha256", "measured"),
        ("hls-sim", "sha256", "projected"),
        ("cpu", "shake256", "measured"),
    ]
    assert rows[7]["vs_published"] == pytest.approx(3 / rows[7]["seconds"])
    assert [at for at, row in enumerate(rows) if row["vs_published"]] == [0, 3, 6, 7]


def test_the_papers_rows_stay_where_no_fabric_can_be_simulated(cli, monkeypatch):
    def missing():
        raise EngineError("there is no C++ compiler")

    monkeypatch.setattr(paper, "open_accelerator", missing)
    text = cli("bench", "paper", "--turns", 1).out
    assert text.count("PYNQ-Z1 (SHA-256)") == 3 and "there is no C++ compiler" in text


@pytest.mark.long
def test_memory_does_not_grow_with_the_tree_or_the_message(cli, monkeypatch):
    # Else only a command that lasts long enough for a progress bar pays for this import.
    monkeypatch.setattr(scale, "RUN_AND_TELL_PEAK", f"import tqdm.auto{scale.RUN_AND_TELL_PEAK}")
    monkeypatch.setattr(scale, "KEYS", ("5/2", "15/2"))
    monkeypatch.setattr(scale, "LARGE_MESSAGE_BYTES", 100 << 20)
    peaks = [
        row["peak_megabytes"] for row in cli("bench", "scale", "--turns", 1, "--json").json["scale"]
    ]
    assert len(peaks) == 6 and max(peaks) - min(peaks) < 8


@pytest.mark.parametrize("name", ["missing", "a-folder", "text", "another-program"])
def test_a_wrong_hash_sigs_is_named_at_once(cli, tmp_path, name):
    (tmp_path / "a-folder").mkdir()
    (tmp_path / "text").write_text("hello")
    (tmp_path / "another-program").write_text("#!/bin/sh\n")
    (tmp_path / "another-program").chmod(0o700)
    outcome = cli("bench", "--hash-sigs", name, status=2)
    assert name in outcome.err and "`demo` program" in outcome.err and outcome.out == ""
