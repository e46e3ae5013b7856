"""The manual's pages, and the fenced blocks in them."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
README = ROOT / "README.md"
PAGES = sorted(DOCS.rglob("*.md"))

FENCED = re.compile(r'^( *)```(\w*)(?: title="(.*?)")?\n(.*?)^\1```', re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Block:
    language: str
    title: str
    text: str


def blocks(page, language=None):
    found = [
        Block(kind, title, re.sub(f"(?m)^{indent}", "", text))
        for indent, kind, title, text in FENCED.findall(page.read_text())
    ]
    return [block for block in found if language in (None, block.language)]


def name(page):
    return str(page.relative_to(ROOT))
