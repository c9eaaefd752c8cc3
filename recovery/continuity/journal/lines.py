"""A project's items, log entries, tasks and sessions, in the one shape that the journal needs."""

from collections.abc import Iterator
from typing import NamedTuple

from recovery.continuity.changes import Changes, changes
from recovery.memory import ledger, logbook
from recovery.memory.points import Point, narrates
from recovery.memory.positions import in_utc
from recovery.memory.standing import Standing, standing

# An offline score is from 0 to 1, so these come before any item that nobody vouched for.
_VOUCHED = 2.0


class JournalLine(NamedTuple):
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
    said: tuple[tuple[str, str, str], ...] = ()  # an excerpt's speakers, their words, and the place of later ones
    was: str = ""  # what it replaced
    replaced_on: str = ""  # the day on which `ended_by` took its place

    @property
    def replaced(self) -> bool:
        return bool(self.ended_by)

    @property
    def day(self) -> str:
        return self.time[:10]

    @property
    def raises(self) -> bool:
        """It leaves something open."""
        return not self.said and (self.deferred or self.kind in ("open_question", "task"))


def gather(project: str) -> list[JournalLine]:
    """Oldest first, without what was dismissed or has no date."""
    memory = standing(project)
    changed = changes(memory)
    points = filter(changed.tell_of, memory.every_point(settled=True))
    lines = [
        *(_as_change(_of_item(item), changed) for item in [*points, *memory.every_excerpt()]),
        *(_as_change(_of_entry(entry), changed) for entry in memory.every_entry()),
        *_tasks(memory),
        *_sessions(memory),
    ]
    return sorted((line for line in lines if line.time and line.text), key=lambda line: (line.time, line.id))


def _as_change(line: JournalLine, changed: Changes) -> JournalLine:
    if new := changed.replaced_by.get(line.id):
        line = line._replace(replaced_on=new.time[:10])
    olds = [old for old in changed.replaces.get(line.id, ()) if changed.replaced_by[old.id].id == line.id]
    return line._replace(was=olds[-1].statement, routine=False) if olds else line


def _of_item(item: Point) -> JournalLine:
    options = (f"{each['option']} ({each['why']})" if each["why"] else each["option"] for each in item["rejected"])
    why = "" if item["why_is_guess"] else item["why"]
    return JournalLine(
        item["id"],
        in_utc(item["time"]) or in_utc(item["date"]),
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
        said=tuple((each["speaker"], each["text"], each["later"]) for each in item["said"]),
    )


def _of_entry(entry: logbook.Entry) -> JournalLine:
    line = JournalLine(entry.id, in_utc(entry.time), entry.kind, entry.text, entry.why)
    return line._replace(pending=entry.pending, ended_by=entry.superseded_by or "")


def _tasks(memory: Standing) -> Iterator[JournalLine]:
    for task in ledger.tasks_of(memory):
        touched, done = in_utc(task.touched), task.status == "completed"
        line = JournalLine(task.id, in_utc(task.created), "task", task.text, trusted=not task.session, touched=touched)
        yield line._replace(ended_by=task.id if done else "")
        if done:
            yield JournalLine(task.id, touched, "done", task.text)


def _sessions(memory: Standing) -> Iterator[JournalLine]:
    for session in memory.sessions():
        yield JournalLine(session["id"], in_utc(session["started"]), "session", session["goal"] or session["title"])
