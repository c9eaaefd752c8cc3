"""A tool's result as the agent gets it: marked as recalled, and within the clients' output limits."""

from itertools import count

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


def more(cursor: int) -> str:
    """Get the next part of a result that was too long for one reply, by the cursor at its end."""
    if cursor not in _unread:
        raise NotFoundError(f"No result continues at cursor {cursor}. Repeat the call that gave it.")
    return _unread.pop(cursor)


def framed(text: str) -> str:
    """The first page, in the tag that transcript readers skip. `more` gives the rest."""
    text = defused(printable(text)).strip("\n")
    page = text.encode()[:PAGE_BYTES].decode(errors="ignore")
    if page != text:
        if (end := page.rfind("\n")) > len(page) // 2:
            page = page[:end]
        cursor = next(_cursors)
        _unread[cursor] = text[len(page) :]
        _unread.pop(cursor - _RESULTS_KEPT, None)
        page += f"\n[It continues: call `more` with cursor {cursor}.]"
    return f"<{TAG}>\n{page}\n</{TAG}>"


def unframed(page: str) -> str:
    """The text of a view that comes in the tag already."""
    return page.removeprefix(f"<{TAG}>").removesuffix(f"</{TAG}>")


def faults(error: ValidationError) -> str:
    found = error.errors()[:FAULTS_NAMED]
    return "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}".removeprefix(": ") for each in found)
