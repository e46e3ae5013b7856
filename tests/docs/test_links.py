"""Every link and every mention of a page leads somewhere, and the site builds."""

import json
import re
import subprocess
import sys

import pytest

from docs.pages import DOCS, FENCED, PAGES, README, ROOT, name
from released.surface import public_modules


def prose(page):
    return FENCED.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", [README, ROOT / "CHANGELOG.md", *PAGES], ids=name)
def test_links_lead_somewhere(page):
    """This checks the pages as a repository's browser shows them. MkDocs checks the site."""
    broken = []
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        path = page.parent / target if target else page
        if not path.exists() or (anchor and anchor not in anchors(path)):
            broken.append(f"{target}#{anchor}")
    assert broken == []


def test_the_code_names_only_pages_that_exist():
    folders = "device", "esp32_bridge", "host", "hw", "notebooks", "overlays", "tests", "tools"
    found = subprocess.check_output(["grep", "-rIoE", r"docs/[a-z0-9/-]+\.md", *folders], cwd=ROOT)
    mentions = found.decode().splitlines()
    assert [each for each in mentions if not (ROOT / each.split(":")[1]).exists()] == []


def test_the_index_lists_every_page():
    index = DOCS / "index.md"
    listed = index.read_text() + (DOCS / "reference/python/index.md").read_text()
    assert [name(page) for page in PAGES if page != index and page.name not in listed] == []


def test_the_site_builds_and_its_search_finds_every_public_name(tmp_path):
    build = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    done = subprocess.run(build, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    entries = json.loads((tmp_path / "search/search_index.json").read_text())["docs"]
    described = {entry["location"].partition("#")[2] for entry in entries if entry["text"]}
    names = {f"{module.__name__}.{each}" for module in public_modules() for each in module.__all__}
    assert names - described == set()
