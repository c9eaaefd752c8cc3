"""Find the entries that `--write-back` wrote, wherever in the workspace they now are."""

import re
from collections.abc import Iterable
from pathlib import Path

from extractors.schema import Item, WorkspaceCheck
from recovery.core.files import read_text
from recovery.core.text import printable
from recovery.workspace.folder import Workspace
from recovery.workspace.sources import is_transcript

MARKDOWN = (".md", ".markdown")

_OPENING = "<!-- recover:item "
# From a marker to the next marker or heading.
_ENTRY = re.compile(rf"^{_OPENING}(\w+) -->[ \t]*\n((?:(?!#+ |{_OPENING}).*\n)*)", re.MULTILINE)
_NOT_WORDS = re.compile(r"[\W_]+")


def marker(item: Item) -> str:
    return f"{_OPENING}{item.id} -->"


def honour_markers(items: list[Item], workspace: Workspace) -> None:
    """Set as recorded each item whose marked entry still states it."""
    found = marked(items, workspace.root, workspace.files)
    for item in items:
        item.workspace = found.get(item.id, item.workspace)


def marked(items: list[Item], root: Path, files: Iterable[str]) -> dict[str, WorkspaceCheck]:
    """By id, the items that these files hold under their markers."""
    wanted = {item.id: item for item in items}
    found = {}
    for file in files:
        if file.lower().endswith(MARKDOWN) and (text := _marked_text(root / file)) and not is_transcript(file, text):
            for entry in _ENTRY.finditer(text):
                if (item := wanted.get(entry[1])) and states(entry[2], item):
                    line = text.count("\n", 0, entry.start()) + 1
                    found[item.id] = WorkspaceCheck(status="recorded", where=f"{file}:{line}", passage=entry[2].strip())
    return found


def states(text: str, item: Item) -> bool:
    """Whether the text has the item's statement and reason word for word, however they are wrapped or escaped."""
    return bool(text.strip()) and all(_letters(part) in _letters(text) for part in (item.statement, item.why))


def _letters(text: str) -> str:
    return _NOT_WORDS.sub("", printable(text)).casefold()


def _marked_text(path: Path) -> str:
    text = read_text(path)
    return f"{text}\n" if _OPENING in text else ""
