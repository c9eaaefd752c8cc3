"""Parting a model's reply in aider into prose and the edits that it holds."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from extractors.turns import Outcome
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.readers.text_lines import Fence, Line, add_prose, joined

_SEARCH = re.compile(r"<{5,9} (?:SEARCH|ORIGINAL|HEAD)\s*$")
_DIVIDER = re.compile(r"^={5,9} *$\n?", re.MULTILINE)
_REPLACE = re.compile(r">{5,9} (?:REPLACE|UPDATED|updated)\s*$")
_APPLIED = re.compile(r"^Applied edit to (.+)", re.MULTILINE)
_MISMATCHED = re.compile(r"failed to exactly match lines in (.+)")
_DIFF_PATH = re.compile(r"^\+\+\+ (?:b/)?(.+)", re.MULTILINE)
_FILE_NAME = re.compile(r"[\w./\\:@+\[\]()-]*\w")
_MALFORMED = "The LLM did not conform to the edit format"


class _Edit(NamedTuple):
    start: int  # indexes into the reply's lines
    end: int
    path: str
    old: str = ""
    new: str = ""


def add_reply(builder: SessionBuilder, lines: list[Line], output: list[Line]) -> bool:
    """Add the reply, and say whether aider's `output` after it tells what became of every edit."""
    report = joined(output)
    applied = [path.replace("\\", "/") for path in _APPLIED.findall(report)]
    edits = list(_search_blocks(lines)) or list(_fenced_files(lines, applied))
    shown = {edit.path for edit in edits}
    edits += [_Edit(len(lines), len(lines), path) for path in applied if path not in shown]
    position, settled = 0, True
    for edit in edits:
        add_prose(builder, "agent", lines[position : edit.start])
        position = edit.end
        builder.line = lines[edit.start][0] if edit.start < len(lines) else output[0][0]
        call = builder.call("", "edit", {"path": edit.path, "old_string": edit.old, "new_string": edit.new})
        builder.claim("")
        if not output or (outcome := _outcome(edit.path, applied, report)) == "unknown":
            settled = False
        else:
            builder.line = output[0][0]
            builder.settle(call, outcome, report if outcome == "failed" else "")
    add_prose(builder, "agent", lines[position:])
    return settled


def _outcome(path: str, applied: list[str], report: str) -> Outcome:
    if path in applied:
        return "ok"
    if _MALFORMED in report:
        mismatched = [name.replace("\\", "/") for name in _MISMATCHED.findall(report)]
        return "ok" if "applied successfully" in report and path not in mismatched else "failed"
    if re.search(r"^Skipping edits to |^[^?\n]*+\?.* n$", report, re.MULTILINE):
        return "rejected"
    return "ok" if applied else "unknown"


def _file_name(text: str) -> str:
    name = text.strip("#*`: ")
    return name.replace("\\", "/") if _FILE_NAME.fullmatch(name) else ""


def _search_blocks(lines: list[Line]) -> Iterator[_Edit]:
    index = floor = 0
    path = ""
    while index < len(lines):
        if not _SEARCH.match(lines[index][1]):
            index += 1
            continue
        close = next((at for at in range(index, len(lines)) if _REPLACE.match(lines[at][1])), len(lines))
        # The file's name and the opening fence come just before, in either order.
        start = index
        while start > max(floor, index - 2):
            text = lines[start - 1][1]
            if not text.startswith("```"):
                if not _file_name(text):
                    break
                path = _file_name(text)
            start -= 1
        old, *new = _DIVIDER.split(joined(lines[index + 1 : close]), maxsplit=1)
        index = floor = close + 1 + joined(lines[close + 1 : close + 2]).startswith("```")
        yield _Edit(start, index, path, old.strip("\n"), "".join(new).strip("\n"))


def _fenced_files(lines: list[Line], applied: list[str]) -> Iterator[_Edit]:
    """Whole files and unified diffs. Only aider's receipt tells them from examples."""
    fence, opened = Fence(), 0
    for index, (_, text) in enumerate(lines):
        inside = bool(fence.marker)
        if fence.covers(text) and not inside:
            opened = index
        elif inside and not fence.marker:
            body = joined(lines[opened + 1 : index])
            if opened and (path := _file_name(lines[opened - 1][1])) in applied:
                yield _Edit(opened - 1, index + 1, path, new=body)
            elif (diff := _DIFF_PATH.search(body)) and diff[1] in applied:
                yield _Edit(opened, index + 1, diff[1], new=body)
