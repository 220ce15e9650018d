"""Links between the pages, and mentions of a page in the source."""

import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def links_of(page):
    """The relative ones, pictures included, each as a path and an anchor."""
    children = [child for token in tokens_of(page) for child in token.children or ()]
    targets = [child.attrGet("href") or child.attrGet("src") for child in children]
    parts = [target.partition("#") for target in targets if target and "://" not in target]
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in parts]


def anchors_of(page):
    """As GitHub makes them."""
    tokens = tokens_of(page)
    titles = [tokens[index + 1].content for index, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    anchors = {path: anchors_of(path) for path in {path for path, _ in links_of(page)} if path in PAGES}
    broken = [link for link in links_of(page) if not link[0].exists() or (link[1] and link[1] not in anchors[link[0]])]
    assert broken == []


def test_every_page_and_picture_is_linked_to():
    linked = {path for page in PAGES for path, _ in links_of(page) if path != page}
    assert {path for path in ROOT.glob("docs/**/*") if path.suffix in (".md", ".webp")} <= linked


def test_the_pages_that_the_source_mentions_exist():
    patterns = ("annotator/**/*.py", "calibration/**/*.py", "frontend/src/**/*.ts*", "tests/benchmarks/*.py")
    sources = [path.read_text() for pattern in patterns for path in ROOT.glob(pattern)]
    mentioned = {name for source in sources for name in re.findall(r"docs/[\w/-]+\.md", source)}
    assert mentioned
    assert [name for name in mentioned if not (ROOT / name).exists()] == []
