"""Where a repository keeps its decision records, and how it names and writes them."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from recovery.core.files import read_text
from recovery.views.markdown.decision_record import Manner
from recovery.workspace.stated.blocks import front_matter
from recovery.workspace.stated.paths import NUMBERED, is_adr

DEFAULT_FOLDER = "docs/decisions"

_TITLE = re.compile(r"^# ((?:ADR[- ]?)?)(\d+)([.:)]| [-–—]|) ", re.MULTILINE | re.IGNORECASE)
_FIELD = re.compile(r"^([-*] |)(\*\*|)(?:status|date)(:\*\*|\*\*:|:) ", re.MULTILINE | re.IGNORECASE)


class HouseStyle(NamedTuple):
    manner: Manner
    prefix: str = ""  # of a file's number
    digits: int = 0  # 0 if files are not numbered
    last: int = 0


def usual_folder(root: Path, files: Sequence[str], shared: Sequence[str]) -> str:
    """Where points were shared before, else where adr-tools or most records say."""
    named = read_text(root / ".adr-dir").strip()
    for candidates in (shared, [f"{named}/x"] if named else [], list(filter(is_adr, files))):
        if candidates:
            return Counter(str(PurePosixPath(file).parent) for file in candidates).most_common(1)[0][0]
    return DEFAULT_FOLDER


def house_style(folder: Path) -> HouseStyle:
    """That of the folder's first record, which every branch has."""
    files = sorted(path for path in folder.glob("*.md") if not re.search("(?i)readme|^index|template", path.name))
    numbered = [(path, found) for path in files if (found := NUMBERED.match(path.name))]
    if not numbered:
        return HouseStyle(_manner(read_text(files[0]))._replace(title="{title}") if files else Manner())
    first, found = numbered[0]
    return HouseStyle(_manner(read_text(first)), found[1], len(found[2]), max(int(each[2]) for _, each in numbered))


def _manner(markdown: str) -> Manner:
    markdown = markdown.replace("\r\n", "\n")

    def heading(start: str) -> str:
        found = re.search(rf"(?im)^## ({start}[\w ]*?) *$", markdown)
        return found[1] if found else ""

    manner = Manner(status_heading=bool(heading("status")), context=heading("context"))
    manner = manner._replace(decision=(heading("decision outcome") or "Decision") if manner.context else "")
    if title := _TITLE.search(markdown):
        width = f":0{len(title[2])}" if title[2].startswith("0") else ""
        manner = manner._replace(title=f"{title[1]}{{number{width}}}{title[3]} {{title}}")
    if re.search("(?im)^status:", front_matter(markdown)):
        return manner._replace(field="", status_heading=False)
    if field := _FIELD.search(markdown):
        return manner._replace(field=f"{field[1]}{field[2]}{{name}}{field[3]} {{value}}")
    return manner
