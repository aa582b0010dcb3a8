import re
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from tools.reference import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def select(page, selector):
    return LexborHTMLParser(MarkdownIt().enable("table").render(page.read_text("utf-8"))).css(selector)


def anchors(page):
    """The headings' anchors, as GitHub makes them."""
    headings = select(page, "h1, h2, h3, h4, h5, h6")
    return {re.sub(r"[^\w -]", "", heading.text().lower()).replace(" ", "-") for heading in headings}


def relative_links(page):
    """Each as written, with the file and the anchor that it names."""
    for node in select(page, "a[href], img[src]"):
        link = node.attributes.get("href") or node.attributes["src"]
        parts = urlsplit(link)
        if not parts.scheme:
            target = page.parent / unquote(parts.path) if parts.path else page
            yield link, target.resolve(), unquote(parts.fragment)


def broken_links(page):
    return [
        link
        for link, target, anchor in relative_links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_relative_link_and_anchor_resolves(page):
    assert broken_links(page) == []


def test_a_missing_file_picture_or_heading_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# The `--first` one\n\n```sh\n# comment\n```\n\n"
        "[a](#the---first-one) [b](page.md) [c](gone.md) [d](#comment) <img src='gone.png'> [e](https://example.org)"
    )
    assert broken_links(page) == ["gone.md", "#comment", "gone.png"]


def test_the_readme_links_to_every_page():
    linked = {target for _, target, _ in relative_links(ROOT / "README.md")}
    assert {page.resolve() for page in PAGES[1:]} <= linked
