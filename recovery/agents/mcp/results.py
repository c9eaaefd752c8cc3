"""A tool's result as the agent gets it: marked as recalled, and within the clients' output limits."""

from itertools import count
from typing import NamedTuple

from pydantic import ValidationError

from recovery.core.errors import NotFoundError
from recovery.core.text import printable
from recovery.views.markdown.handoff import TAG, defused

# Claude Code warns at 10,000 tokens. Bytes follow tokens more closely than characters do, whatever the script.
PAGE_BYTES = 24_000
FAULTS_NAMED = 3
_RESULTS_KEPT = 8

_unread: dict[int, str] = {}
_cursors = count(1)


class Paged(NamedTuple):
    """A result of which a tool can give any page again, for a reader that does not have `more`."""

    text: str
    page: int = 1
    again: str = ""  # the call that gives it


def more(cursor: int) -> str:
    """Get the next part of a result that was too long for one reply, by the cursor at its end."""
    if cursor not in _unread:
        raise NotFoundError(f"No result continues at cursor {cursor}. Repeat the call that gave it.")
    return _unread.pop(cursor)


def framed(result: str | Paged) -> str:
    """One page, in the tag that transcript readers skip. `more` gives the rest."""
    text, number, again = result if isinstance(result, Paged) else Paged(result)
    page, rest = "", defused(printable(text)).strip("\n")
    for passed in range(number):
        if passed and not rest:
            raise NotFoundError(f"There is no page {number}. Call {again} and page 1.")
        page = rest.encode()[:PAGE_BYTES].decode(errors="ignore")
        if page != rest and (end := page.rfind("\n")) > len(page) // 2:
            page = page[:end]
        rest = rest[len(page) :]
    if rest:
        cursor = next(_cursors)
        _unread[cursor] = rest
        _unread.pop(cursor - _RESULTS_KEPT, None)
        page += f"\n[It continues: call {again and f'{again} and page {number + 1}, or '}`more` with cursor {cursor}.]"
    return f"<{TAG}>\n{page}\n</{TAG}>"


def unframed(page: str) -> str:
    """The text of a view that comes in the tag already."""
    return page.removeprefix(f"<{TAG}>").removesuffix(f"</{TAG}>")


def faults(error: ValidationError) -> str:
    found = error.errors()[:FAULTS_NAMED]
    return "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}".removeprefix(": ") for each in found)
