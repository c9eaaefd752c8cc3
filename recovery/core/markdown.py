"""Escape stored text for Markdown, so that it opens no heading, tag, link or image."""

import re

from recovery.core.text import one_line

# Code spans stay as they are. Outside them, these could open a tag, comment, link, image or code span.
_CODE_OR_SPECIAL = re.compile(r"((?<!`)`[^`]+`(?!`))|[\\`<\[]")

_BLOCK_OPENING = re.compile(r"^(?=[#>=+-]|[*_][*_ ]|~~~)|(?<=\d)(?=[.)](?: |$))")


def inline(text: str) -> str:
    """Stored text, for the middle of a line."""
    return _CODE_OR_SPECIAL.sub(lambda found: found[1] or f"\\{found[0]}", one_line(text))


def paragraph(text: str) -> str:
    """Stored text, for the start of a line or of a list item."""
    text = inline(text)
    found = _BLOCK_OPENING.search(text)
    if found and (not found.start() or text[: found.start()].isdigit()):
        return f"{text[: found.start()]}\\{text[found.start() :]}"
    return text
