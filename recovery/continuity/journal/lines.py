"""A project's items, log entries, tasks and sessions, in the one shape that the journal needs."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from recovery.continuity.boot.brief import narrates
from recovery.memory import digest, ledger, logbook
from recovery.memory.digest_file import Point
from recovery.memory.reversals import reversed_across
from recovery.memory.supersession import Statement, pair

# An offline score is from 0 to 1, so these come before any item that nobody vouched for.
_VOUCHED = 2.0


class Line(NamedTuple):
    id: str
    time: str  # ISO 8601 in UTC, so that every machine files it under the same day
    kind: str  # an item's or a log entry's, or task, done or session
    text: str
    why: str = ""  # never a guess
    rejected: tuple[str, ...] = ()
    tradeoff: str = ""
    trusted: bool = True
    pending: bool = False  # an agent's decision that awaits `confirm`
    deferred: bool = False
    routine: bool = False  # an account of a change, with no reason: the commits already tell it
    weight: float = _VOUCHED
    touched: str = ""  # when a task last changed
    ended_by: str = ""  # the id of what answered, finished or replaced it
    replaced: bool = False

    @property
    def day(self) -> str:
        return self.time[:10]

    @property
    def raises(self) -> bool:
        """It leaves something open."""
        return self.deferred or self.kind in ("open_question", "task")


def gather(project: str) -> list[Line]:
    """Oldest first, without what was dismissed or has no date."""
    book = logbook.replay(project)
    items = [item for item in digest.items(project) if item["id"] not in book.dismissed]
    standing = [entry for entry in reversed(book.entries) if not entry.superseded_by]  # as boot has them: one cache
    undone = reversed_across(project, standing, [item for item in items if item["trusted"]])
    lines = [*map(_of_item, items), *map(_of_entry, book.entries), *_tasks(project), *_sessions(project)]
    lines = sorted((line for line in lines if line.time and line.text), key=lambda line: (line.time, line.id))
    answers = _answers_across(lines, {entry.id for entry in book.entries})
    lines = [line._replace(ended_by=line.ended_by or answers.get(line.id, "")) for line in lines]
    return [line._replace(replaced=bool(line.ended_by) or line.id in undone) for line in lines]


def _answers_across(lines: list[Line], logged: set[str]) -> dict[str, str]:
    """The sessions' questions that the log answers, and the other way round."""
    questions = {line.id for line in lines if line.kind == "open_question"}
    if not logged or not questions:
        return {}
    links = pair(
        Statement(line.id, line.kind, line.text, line.time, "log" if line.id in logged else "sessions")
        for line in lines
        if line.id in questions or (line.kind == "decision" and line.trusted and not line.pending)
    )
    return {old: new for old, new in links.items() if old in questions}


def _of_item(item: Point) -> Line:
    options = (f"{each['option']} ({each['why']})" if each["why"] else each["option"] for each in item["rejected"])
    why = "" if item["why_is_guess"] else item["why"]
    return Line(
        item["id"],
        _in_utc(item["time"]) or _in_utc(item["date"]),
        item["kind"],
        item["statement"],
        why=why,
        rejected=tuple(options),
        tradeoff=item["tradeoff"],
        trusted=item["trusted"],
        deferred=item["deferred"],
        routine=narrates(item) and not (why or item["tradeoff"] or item["deferred"] or item["review"]),
        weight=_VOUCHED if item["review"] else item["score"],
        ended_by=item["superseded_by"] or "",
    )


def _of_entry(entry: logbook.Entry) -> Line:
    line = Line(entry.id, _in_utc(entry.time), entry.kind, entry.text, entry.why)
    return line._replace(pending=entry.pending, ended_by=entry.superseded_by or "")


def _tasks(project: str) -> Iterator[Line]:
    for task in ledger.tasks(project, fresh=False):
        touched, done = _in_utc(task.touched), task.status == "completed"
        line = Line(task.id, _in_utc(task.created), "task", task.text, trusted=not task.session, touched=touched)
        yield line._replace(ended_by=task.id if done else "")
        if done:
            yield Line(task.id, touched, "done", task.text)


def _sessions(project: str) -> Iterator[Line]:
    for session in digest.sessions(project, fresh=False):
        yield Line(session["id"], _in_utc(session["started"]), "session", session["goal"] or session["title"])


def _in_utc(time: str) -> str:
    try:
        moment = datetime.fromisoformat(time)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).isoformat(timespec="microseconds")
    except (ValueError, OverflowError):  # some transcripts have no times
        return ""
