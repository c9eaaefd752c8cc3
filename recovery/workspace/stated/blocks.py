"""Cut Markdown into its paragraphs and list items, each with what it stands under. Code and tables are left out."""

import re
from typing import NamedTuple

from markdown_it import MarkdownIt

from recovery.core.text import prose

_FRONT_MATTER = re.compile(r"\A\ufeff?---\n(.*?\n)---\n", re.DOTALL)
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()\s]*\)")
_ESCAPE = re.compile(r"(`[^`]+`)|\\([\\`<\[#>=+*_.)-])")


class Block(NamedTuple):
    text: str  # on one line, without bold marks and the targets of links
    line: int
    lines: tuple[str, ...]  # as the file has them
    headings: tuple[str, ...]  # outermost first
    lead: str  # for an item, the item that it is nested in, or else the words with a colon before its list
    depth: int  # of lists


def front_matter(markdown: str) -> str:
    return found[1] if (found := _FRONT_MATTER.match(markdown)) else ""


def blocks(markdown: str) -> list[Block]:
    markdown = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), markdown).removeprefix("\ufeff")
    lines, found = markdown.split("\n"), list[Block]()
    headings: dict[str, str] = {}
    leads: list[str] = []
    last, before = "", None
    for token in MarkdownIt("commonmark").enable("table").disable("inline").parse(markdown):
        if token.type.endswith("_list_open"):
            leads.append(last if leads or last.endswith(":") else "")
        elif token.type.endswith("_list_close"):
            last = leads.pop()
            last = last if leads else ""
        elif token.type == "inline" and before and token.map:
            last = _ESCAPE.sub(lambda escape: escape[1] or escape[2], prose(_LINK.sub(r"\1", token.content)))
            if before.type == "heading_open":
                headings = {tag: text for tag, text in headings.items() if tag < before.tag} | {before.tag: last}
                last = ""
            elif before.type == "paragraph_open" and last:
                start, end = token.map
                lead = leads[-1] if leads else ""
                found.append(Block(last, start + 1, tuple(lines[start:end]), (*headings.values(),), lead, len(leads)))
        elif token.type == "fence" and not leads:
            last = ""
        before = token
    return found
