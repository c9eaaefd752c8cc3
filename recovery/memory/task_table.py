"""Replays a project's tasks from the log and from its sessions' todos, and keeps them as rows. Hooks import this."""

import json
import sqlite3
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from recovery.core import ids
from recovery.core.encoding import encodable
from recovery.memory import events, log_table
from recovery.memory.points import SessionFacts
from recovery.store import log

STATUSES = ("in_progress", "pending", "blocked", "completed")
DETAILS = ("text", "status", "blocked_on", "feature", "phase", "next_action", "due", "notes")
STALE_DAYS = 10


class Task(NamedTuple):
    id: str
    text: str
    status: str = "pending"
    blocked_on: str = ""
    feature: str = ""
    phase: str = ""
    next_action: str = ""
    due: str = ""  # as 2026-03-04
    notes: str = ""  # where the work stopped
    created: str = ""  # ISO 8601 in UTC, as is `touched`
    touched: str = ""
    session: str = ""  # the session that died with this among its todos
    stale: bool = False  # open, and untouched for STALE_DAYS
    logged: bool = False  # someone added or changed it

    @property
    def lapsed(self) -> bool:
        """A dead session's todo that nobody took up in time. It leaves the brief and the stats."""
        return self.stale and not self.logged


def replay(rows: sqlite3.Connection, project: str) -> None:
    """Make the project's tasks again, and its list of what was dismissed."""
    known = log_table.lines(rows, project, events.TASK, events.AMENDMENT, log.MOVED)
    query = "SELECT facts FROM sessions WHERE project = ? AND has_todos ORDER BY ended, id"
    tasks = _replayed(project, known, (json.loads(facts) for (facts,) in rows.execute(query, (project,))))
    made = ((project, None if it.logged or it.status == "completed" else it.touched, json.dumps(it)) for it in tasks)
    reviews = {events.text(it, "target"): events.text(it, "review") for it in known if it.type == events.AMENDMENT}
    dismissed = ((project, encodable(key)) for key, review in reviews.items() if review == "dismissed")
    for table in ("tasks", "dismissed"):
        rows.execute(f"DELETE FROM {table} WHERE project = ?", (project,))
    rows.executemany("INSERT INTO tasks VALUES (?, ?, ?)", made)
    rows.executemany("INSERT OR IGNORE INTO dismissed VALUES (?, ?)", dismissed)


def read(rows: sqlite3.Connection, project: str, *, lapsed: bool) -> list[Task]:
    """Oldest first, the dismissed too, and if asked the `lapsed`."""
    limit = (datetime.now(UTC) - timedelta(days=STALE_DAYS)).isoformat()
    query = "SELECT body FROM tasks WHERE project = ? AND (? OR lapses IS NULL OR lapses > ?) ORDER BY rowid"
    tasks = (Task(*json.loads(body)) for (body,) in rows.execute(query, (project, lapsed, limit)))
    return [
        task._replace(stale=True) if task.status != "completed" and task.touched <= limit else task for task in tasks
    ]


def _replayed(project: str, known: list[log.Entry], sessions: Iterable[SessionFacts]) -> Iterable[Task]:
    ledger, lines = _Ledger(project, known), [line for line in known if line.type == events.TASK]
    # A change comes after its task, though a slow clock may have dated it earlier.
    added = {line.id: line.time for line in lines}
    steps: list[tuple[str, log.Entry | SessionFacts]] = [
        (max(line.time, added.get(events.text(line, "target"), "")), line)
        for line in sorted(lines, key=lambda line: "target" in line.fields)
    ]
    steps += [(_moment(each["ended"]), each) for each in sessions]
    for time, step in sorted(steps, key=lambda pair: pair[0]):
        if isinstance(step, log.Entry):
            ledger.take_line(step)
        else:
            ledger.take_session(step, time)
    return ledger.tasks.values()


class _Ledger:
    """Takes the log's lines and the sessions in order of time."""

    def __init__(self, project: str, lines: list[log.Entry]) -> None:
        self._keys = [*(key for line in lines for key in events.texts(line, "former")), project]
        self._targets = {events.text(line, "target") for line in lines}
        self.tasks: dict[str, Task] = {}
        self._named: dict[str, str] = {}  # a task's id for each wording, so that a todo enters once

    def take_line(self, line: log.Entry) -> None:
        key = events.text(line, "target") or line.id
        changes = {name: value for name in DETAILS if isinstance(value := line.fields.get(name), str)}
        before = self.tasks.get(key) or Task(key, "", created=line.time, session=events.text(line, "session"))
        task = before._replace(**changes, touched=line.time, logged=True)  # type: ignore[arg-type]
        if task.text and task.status in STATUSES:
            self._keep(task)

    def take_session(self, session: SessionFacts, ended: str) -> None:
        still_open = {_wording(todo["text"]): todo for todo in session["todos"]}
        for wording in map(_wording, session["done"] if self._named else ()):
            if wording not in still_open and (task := self._task(wording)) and task.status != "completed":
                self._keep(task._replace(status="completed", touched=ended))
        for wording, todo in still_open.items() if session["ending"] == "interrupted" else ():
            if not (task := self._task(wording)):
                key = self._todo_id(wording)
                task = Task(key, todo["text"], todo["status"], created=ended, session=session["id"])
            elif task.status == "completed" and _moment(session["started"]) <= task.touched:
                continue  # the same list, carried on from before the task was finished
            elif task.status == "completed" or not task.logged:
                task = task._replace(status=todo["status"], session=task.session and session["id"])
            if wording:
                self._keep(task._replace(touched=ended))

    def _todo_id(self, wording: str) -> str:
        """One that was changed or dismissed under an earlier key of the project keeps that id."""
        names = [ids.digest("todo", key, wording) for key in self._keys]
        return next((name for name in names if name in self._targets), names[-1])

    def _task(self, wording: str) -> Task | None:
        return self.tasks.get(self._named.get(wording, ""))

    def _keep(self, task: Task) -> None:
        self.tasks[task.id] = task._replace(blocked_on="") if task.blocked_on and task.status != "blocked" else task
        self._named[_wording(task.text)] = task.id


def _wording(text: str) -> str:
    return " ".join(text.casefold().replace("`", "").split()).rstrip(".")


def _moment(time: str) -> str:
    """In the log's format, which sorts as text. Empty if the transcript has no times."""
    try:
        return datetime.fromisoformat(time).astimezone(UTC).isoformat(timespec="microseconds")
    except (ValueError, OverflowError, OSError):
        return ""
