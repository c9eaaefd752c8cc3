"""Which session made a change. Hashes do not outlive a rebase or a squash, so it goes by the edits' text and times."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from extractors.turns import Turn
from recovery.continuity.why.blame import Change
from recovery.continuity.why.results import Basis
from recovery.core.errors import StoreError
from recovery.memory.points import SessionFacts
from recovery.memory.positions import in_utc
from recovery.store import records
from recovery.store.record import Record
from recovery.transcripts.paths import relative
from recovery.transcripts.tools import edit_text

MAX_SESSIONS = 40
SLACK = 120  # seconds by which two clocks, or a call and its result, may differ
DISTINCT = 12  # letters and digits; a shorter line could be anybody's
MANY = 3  # lines

_COMMITS = re.compile(r"\bgit\b.*\bcommit\b")


class Made(NamedTuple):
    record: Record
    basis: Basis
    turns: list[int]  # the edits that may have made it, or else the commit; by their place in the record


class _Edit(NamedTuple):
    turn: int
    time: float  # 0 if the transcript has none
    added: int | None  # how many of the change's lines, if the nearest is one; None if its text is not known


def made_by(change: Change, sessions: list[SessionFacts], problems: list[str]) -> Made | None:
    """`sessions` are newest first. A record that cannot be read is added to the `problems`."""
    if change.cut_off:
        return None
    likely = [facts for facts in sessions if _may_have_made(change, facts)]
    likely.sort(key=lambda facts: _seconds(facts["started"]) > change.authored + SLACK)
    claims = []
    for facts in likely[:MAX_SESSIONS]:
        try:
            record = records.load(facts["id"])
        except StoreError as error:
            problems.append(str(error))
            continue
        if record and (claim := _claim(change, record)):
            claims.append(claim)
    return max(claims, key=lambda claim: claim[0])[1] if claims else None


def is_among(path: str, names: tuple[str, ...]) -> bool:
    """A session may have run in a subfolder, or have edited another worktree."""
    path = path.replace("\\", "/").removeprefix("./")
    is_absolute = path.startswith("/") or path[1:3] == ":/"
    return any(path.endswith(f"/{name}") if is_absolute else f"/{name}".endswith(f"/{path}") for name in names)


def _may_have_made(change: Change, facts: SessionFacts) -> bool:
    if _seconds(facts["started"]) > change.committed + SLACK:
        return False
    was_running = _seconds(facts["started"]) - SLACK <= change.authored <= _seconds(facts["ended"]) + SLACK
    return was_running or any(is_among(path, change.names) for path in facts["files_touched"])


def _claim(change: Change, record: Record) -> tuple[tuple[float, ...], Made] | None:
    """How strong the session's claim is, and to what."""
    commit = _commit_in(change, record.turns)
    committed, edits = commit is not None, list(_edits(change, record))

    def is_timely(edit: _Edit) -> bool:
        return change.since - SLACK <= edit.time <= change.committed + SLACK

    # Before the file's previous commit, as on a branch, a line or two in common is not enough.
    wrote = [edit for edit in edits if edit.added and (is_timely(edit) or committed or edit.added >= MANY)]
    if wrote:
        best = max(wrote, key=lambda edit: (is_timely(edit), edit.added, -edit.time))
        strength: tuple[float, ...] = (3, is_timely(best), best.added or 0, committed, -best.time)
        return strength, Made(record, "wrote", [best.turn])
    if unseen := [edit for edit in edits if edit.added is None and edit.time and is_timely(edit)]:
        if not change.lines:  # the first of them made the file
            return (2, -unseen[0].time), Made(record, "edited", [unseen[0].turn])
        strength = (2, committed, unseen[-1].time <= change.authored + SLACK, unseen[-1].time)
        return strength, Made(record, "edited", [edit.turn for edit in unseen])
    return None if commit is None else ((1,), Made(record, "committed", [commit]))


def _commit_in(change: Change, turns: list[Turn]) -> int | None:
    """The call that made the commit. A rebase keeps its subject and its time, and a squash lists its subject."""
    if not (commit := change.commit):
        return None
    listed = [subject for subject in re.findall(r"^\* (.+)", commit.body, re.MULTILINE) if len(subject) > 2 * DISTINCT]
    for number, turn in enumerate(turns):
        if not (call := turn.tool) or turn.inherited or call.outcome != "ok" or not _COMMITS.search(call.target):
            continue
        said = f"{call.target}\n{call.output}"
        is_then = -SLACK <= change.authored - _seconds(turn.time) <= 5 * SLACK
        if (
            re.search(rf" {commit.hash[:7]}\w*\]", call.output)
            or (is_then and commit.subject[:60] in said)
            or any(f"] {subject}" in call.output for subject in listed)
        ):
            return number
    return None


def _edits(change: Change, record: Record) -> Iterator[_Edit]:
    session = record.report.session
    calls = [
        (number, turn, turn.tool)
        for number, turn in enumerate(record.turns)
        if turn.tool and turn.tool.action == "edit" and turn.tool.outcome in ("ok", "unknown") and not turn.inherited
        if any(is_among(relative(path, session.cwd), change.names) for path in turn.tool.files)
        if _seconds(turn.time) <= change.committed + SLACK
    ]
    lines = [squeezed for line in change.lines if len(squeezed := _squeezed(line)) >= DISTINCT]
    lines = lines or list(filter(None, map(_squeezed, change.lines)))
    raw = _raw_lines(session.transcript, [turn for _, turn, _ in calls]) if lines else {}
    for number, turn, call in calls:
        added = None if call.after or not call.before else 0  # it only deleted
        if text := edit_text(raw.get((turn.file, turn.line)), call):
            old, new = map(_squeezed, text)
            gained = [new.count(line) > old.count(line) for line in lines]
            added = gained[0] * sum(gained)
        yield _Edit(number, _seconds(turn.time), added)


def _raw_lines(transcript: str, turns: list[Turn]) -> dict[tuple[str, int], str]:
    """A record keeps no edit's text, so it is read from the transcript, for as long as that is there."""
    found: dict[tuple[str, int], str] = {}
    for file in {turn.file for turn in turns}:
        wanted = {turn.line for turn in turns if turn.file == file}
        path = Path(transcript).parent / file if file else Path(transcript)
        with suppress(OSError, ValueError):
            if path.is_file():
                with path.open("rb") as stream:
                    numbered = zip(range(1, max(wanted) + 1), stream, strict=False)
                    found |= {(file, n): line.decode(errors="replace") for n, line in numbered if n in wanted}
    return found


def _squeezed(text: str) -> str:
    """The same after a formatter has changed the spaces, quotes and line breaks."""
    return re.sub(r"\W+", "", text)


def _seconds(time: str) -> float:
    return datetime.fromisoformat(moment).timestamp() if (moment := in_utc(time)) else 0
