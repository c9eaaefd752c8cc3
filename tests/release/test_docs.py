"""The manual is short, the README lists all of it, and every link leads somewhere."""

import re
from collections import Counter
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.conftest import ROOT

MOST_PAGES = 20
README = ROOT / "README.md"
MANUAL = sorted(ROOT.glob("docs/*.md"))
OTHER_READMES = sorted(
    {*ROOT.glob("[!.]*/README.md"), *ROOT.glob("docs/*/README.md"), *ROOT.glob("tests/**/cassettes/README.md")}
)


def inlines(page, inside=None):
    """The runs of text in a page, or only those that a token of the type `inside` opens."""
    tokens = MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))
    return [
        token.children for before, token in pairwise(tokens) if token.type == "inline" and inside in (None, before.type)
    ]


def links(page, inside=None):
    """Each relative link, as the file that it names and its anchor."""
    urls = [urlsplit(part.attrs["href"]) for run in inlines(page, inside) for part in run if part.type == "link_open"]
    return [
        ((page.parent / unquote(url.path or page.name)).resolve(), unquote(url.fragment))
        for url in urls
        if not url.scheme
    ]


def anchors(page):
    """The anchors that GitHub gives a page's headings."""
    titles = ("".join(part.content for part in run) for run in inlines(page, "heading_open"))
    slugs = Counter(re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles)
    return {f"{slug}-{repeat}" if repeat else slug for slug, count in slugs.items() for repeat in range(count)}


def broken_links(page):
    return [
        (file.name, anchor)
        for file, anchor in links(page)
        if not file.exists() or (anchor and file.suffix == ".md" and anchor not in anchors(file))
    ]


@pytest.mark.parametrize("page", [README, *MANUAL, *OTHER_READMES], ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_and_anchors_resolve(page):
    assert broken_links(page) == []


def test_a_missing_file_or_heading_is_a_broken_link(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# `boot`, and why?\n\n## Limits\n\n## Limits\n\n```sh\n# comment\n[code](absent.md)\n```\n\n"
        "[a](#boot-and-why) [b](page.md#limits-1) [c](https://example.com/x.md) [d](gone.md) [e](#comment)\n"
    )
    assert broken_links(page) == [("gone.md", ""), ("page.md", "comment")]


def test_the_readmes_table_lists_every_page():
    listed = {file for file, _ in links(README, inside="td_open")}
    assert [page.name for page in MANUAL if page.resolve() not in listed] == []


def test_the_manual_stays_short():
    assert 0 < len(MANUAL) <= MOST_PAGES
