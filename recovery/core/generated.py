"""The mark on a page that `recover` wrote, so that it is never taken for new input."""

import re

from recovery.core.ids import digest

_HEADER = re.compile(r"^\ufeff?<!-- recover:generated \w+ -->", re.MULTILINE)
_HEAD_CHARS = 2000  # room for front matter or a licence that someone put above the header


def header(body: str) -> str:
    """A page's first line. It tells, on any machine, whether the rest is still as it was written."""
    return f"<!-- recover:generated {digest(body)} -->"


def is_generated(text: str) -> bool:
    """Whether `recover` wrote this page, even if someone has edited it since."""
    return bool(_HEADER.search(text, 0, _HEAD_CHARS))
