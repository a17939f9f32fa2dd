"""Every link between the project's own pages leads to a file, and to a heading if it names one."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

ROOT = Path(__file__).parent.parent
PAGES = sorted(
    page
    for pattern in ("*.md", "[!b.]*/**/*.md", "bench/**/*.md")  # Not the build folder's.
    for page in ROOT.glob(pattern)
    if not page.is_relative_to(ROOT / "shared")
)


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """As GitHub makes them."""
    found = set()
    for heading in re.findall(r"^#+ (.*)", prose(page), flags=re.MULTILINE):
        anchor = name = re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-")
        repeats = 0
        while anchor in found:
            repeats += 1
            anchor = f"{name}-{repeats}"
        found.add(anchor)
    return found


def dead_links(page):
    dead = []
    for link in re.findall(r"\]\(([^)\s]+)", re.sub(r"`[^`\n]*`", "", prose(page))):
        parts = urlsplit(link)
        if parts.scheme:
            continue
        target = page.parent / unquote(parts.path) if parts.path else page
        if not target.exists() or (parts.fragment and target.suffix == ".md" and parts.fragment not in anchors(target)):
            dead.append(link)
    return dead


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    assert dead_links(page) == []


def test_dead_links_are_found(tmp_path):
    (tmp_path / "b.md").write_text("# The `run` command\n```\n# comment\n```\n")
    page = tmp_path / "a.md"
    page.write_text("# Top\n[1](b.md#the-run-command) [2](b.md#comment) [3](c.md) [4](#top) [5](#end) `[6](code)`")
    assert dead_links(page) == ["b.md#comment", "c.md", "#end"]
