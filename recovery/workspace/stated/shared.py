"""The files that `share` writes, as people have since edited or deleted them."""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from recovery.core import git
from recovery.core.ids import digest
from recovery.workspace.stated.adrs import Adr, dated, field, states_in
from recovery.workspace.stated.blocks import Block, blocks
from recovery.workspace.stated.statement import Stated

MAX_CHARS = 2000

_OPENING = "<!-- recover:shared"
_MARKER = re.compile(
    rf"^[ \t]*{_OPENING} ([0-9a-f]{{12}}) (decision|constraint|ruled_out|open_question) (\w+)\.(\w+) -->", re.MULTILINE
)
_STATEMENT = re.compile(r"(?:decision|constraint|ruled out|question)\b", re.IGNORECASE)
_REASON = re.compile(r"(?:why|context|rationale|reason)", re.IGNORECASE)
_REJECTED = re.compile(r"rejected", re.IGNORECASE)


class Shared(NamedTuple):
    point: str  # its id
    adr: Adr | None  # None if its statement was taken out
    edited: bool


def with_marker(markdown: str, point: str, kind: str) -> str:
    """The marker ties the file to its point, and tells later whether the statement, or anything else, was edited."""
    seals = _seal(_text(_under(_STATEMENT, blocks(markdown)))), _seal(markdown)
    return f"{markdown}\n{_OPENING} {point} {kind} {'.'.join(seals)} -->\n"


def is_untouched(markdown: str) -> bool:
    marker = _MARKER.search(markdown)
    return bool(marker and marker[4] == _seal(_MARKER.sub("", markdown)))


def same_point(one: str, other: str) -> bool:
    """Whether both were written from the same words."""
    return _MARKER.findall(one) == _MARKER.findall(other)


def shared_in(file: str, markdown: str, written: Callable[[Sequence[str]], str] = lambda _: "") -> Shared | None:
    """None for a file that `share` did not write. `written` gives the time at which some lines were."""
    if not (marker := _MARKER.search(markdown)):
        return None
    point, kind, seal, _ = marker.groups()
    found = blocks(markdown)
    if not (said := _under(_STATEMENT, found)):
        return Shared(point, None, True)
    statement, status = _text(said), field("status", markdown)
    states, time = states_in(status), written([line for block in said for line in block.lines])
    now = _kind_by_status(kind, states)
    edited = now != kind or _seal(statement) != seal
    stated = Stated(
        digest(point, statement, *([now] if now != kind else [])) if edited else point,
        "adr",
        now,
        statement,
        _text(_under(_REASON, found)),
        time if edited and time else dated(markdown, time),
        file,
        said[0].line,
        statement,
        files=tuple(re.findall("`([^`]+)`", field("files", markdown))),
        rejected=tuple(block.text for block in _under(_REJECTED, found) if block.depth == 1),
        shared=point,
        from_developer="developer" in field("from", markdown),
    )
    is_over = "over" in states or ("ruled_out" in states and kind != "ruled_out")
    return Shared(point, Adr(stated, status if is_over else ""), edited)


def withdrawal(point: str, file: str, how: str, time: str) -> Stated:
    """It has none of the point's words: those may have been deleted for a reason."""
    said = f"The decision record {file} was {how}."
    key = digest("withdrawn", point)
    return Stated(key, "adr", "decision", said, "", time, file, 1, said, shared=point, withdrawn=True)


def deleted(root: Path, folders: Collection[str]) -> dict[str, str]:
    """By point, the files that this branch or the working tree has deleted from these folders. Raises `GitError`."""
    if not folders or not git.head(root):
        return {}
    options = ["-p", "--diff-filter=D", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color", "--no-prefix"]
    paths = ["--", *(f":(literal){folder}" for folder in folders)]
    patches = git.git(root, "log", "--full-history", "--format=", *options, *paths)
    patches += git.git(root, "diff", "HEAD", *options, *paths)
    found, file = {}, ""
    for before, line in pairwise(patches.split("\n")):
        if line == "+++ /dev/null":
            file = before.removeprefix("--- ").strip('"\t')
        elif line.startswith("-") and (marker := _MARKER.match(line[1:])):
            found[marker[1]] = file
    return found


def _kind_by_status(kind: str, states: list[str]) -> str:
    """A question that was accepted is a decision. What was set back to proposed binds nobody."""
    if "decision" in states:
        return "decision" if kind == "open_question" else kind
    return "open_question" if states == ["open_question"] else kind


def _under(heading: re.Pattern[str], found: list[Block]) -> list[Block]:
    return [block for block in found if len(block.headings) > 1 and heading.match(block.headings[1])]


def _text(found: list[Block]) -> str:
    return " ".join(block.text for block in found)[:MAX_CHARS]


def _seal(text: str) -> str:
    """A formatter's wrapping, emphasis and escapes are no edit."""
    return digest(re.sub(r"[\s*_\\]+", "", text))[:6]
