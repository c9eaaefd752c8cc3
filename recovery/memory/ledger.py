"""A project's tasks: those logged, and the todos that dead sessions left open. It imports next to nothing."""

from collections import Counter
from datetime import UTC, date, datetime, timedelta
from os import PathLike
from typing import NamedTuple

from recovery.core import ids
from recovery.core.errors import UsageError
from recovery.memory import events, logbook, write
from recovery.memory.points import SessionFacts
from recovery.memory.projects.identity import key_of
from recovery.memory.standing import Standing, standing
from recovery.store import log

STATUSES = ("in_progress", "pending", "blocked", "completed")
DETAILS = ("text", "status", "blocked_on", "feature", "phase", "next_action", "due", "notes")
STALE_DAYS = 10
NEXT = 3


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


class Stats(NamedTuple):
    counts: dict[str, int]  # for every status
    total: int
    share_done: float  # from 0 to 1
    next: list[Task]


def tasks(project: str | PathLike[str], *, fresh: bool = True) -> list[Task]:
    """A project's tasks, oldest first, without the dismissed."""
    return tasks_of(standing(key_of(project), fresh=fresh))


def tasks_of(memory: Standing) -> list[Task]:
    dismissed = memory.dismissed()
    return [task for task in _replay(memory).values() if task.id not in dismissed]


def every_task(project: str | PathLike[str], *, fresh: bool = True) -> dict[str, Task]:
    """A project's tasks by id, the dismissed too."""
    return _replay(standing(key_of(project), fresh=fresh))


def _replay(memory: Standing) -> dict[str, Task]:
    known = memory.lines(events.TASK, events.AMENDMENT, log.MOVED)
    ledger, lines = _Ledger(memory.project, known), [line for line in known if line.type == events.TASK]
    steps: list[tuple[str, log.Entry | SessionFacts]] = [(line.time, line) for line in lines]
    steps += [(_moment(each["ended"]), each) for each in reversed(memory.sessions(with_todos=True))]
    for time, step in sorted(steps, key=lambda pair: pair[0]):
        if isinstance(step, log.Entry):
            ledger.take_line(step)
        else:
            ledger.take_session(step, time)
    limit = (datetime.now(UTC) - timedelta(days=STALE_DAYS)).isoformat()
    return {
        key: task._replace(stale=True) if task.status != "completed" and task.touched <= limit else task
        for key, task in ledger.tasks.items()
    }


def stats(tasks: list[Task]) -> Stats:
    live = [task for task in tasks if not task.lapsed]
    counted = Counter(task.status for task in live)
    ready = in_order([task for task in live if task.status in ("in_progress", "pending")])
    share = counted["completed"] / len(live) if live else 0.0
    return Stats({status: counted[status] for status in STATUSES}, len(live), share, ready[:NEXT])


def in_order(tasks: list[Task]) -> list[Task]:
    """Work under way first, then what is due soonest, then the oldest that is not stale."""
    return sorted(tasks, key=lambda task: (STATUSES.index(task.status), not task.due, task.due, task.stale))


def add(project: str | PathLike[str], text: str, **details: str) -> Task:
    """Add a task to a project, given as its folder or its key.

    `details` are among `DETAILS`; any other, or an empty text, raises `UsageError`.
    """
    line = write.append(events.TASK, key_of(project), _checked({"text": text, **details}))
    return every_task(line.project)[line.id]


def update(project: str | PathLike[str], id_or_prefix: str, **details: str) -> Task:
    """Change the details that are given; an empty one is cleared."""
    known = {task.id: task for task in tasks(project)}
    task = known[events.whole_id(id_or_prefix, known, "task", "recover task list --all")]
    changes = _checked(details)
    if task.session:
        # Named, so that forgetting the session takes this line too. The rest outlives a resumed session's todos.
        changes = {"session": task.session, "text": task.text, "status": task.status} | changes
    line = write.append(events.TASK, key_of(project), {"target": task.id, **changes})
    return every_task(line.project)[task.id]


def _checked(details: dict[str, str]) -> dict[str, str]:
    from recovery.memory.dates import parse

    if unknown := details.keys() - DETAILS:
        raise UsageError(f"A task has no {min(unknown)!r}. Use one of {', '.join(DETAILS)}.")
    fields = {name: logbook.prepared(value) for name, value in details.items()}
    if fields.get("text") == "":
        raise UsageError("The task is empty. Say what is to be done.")
    if fields.get("blocked_on"):
        fields.setdefault("status", "blocked")
    if fields.get("status", "pending") not in STATUSES:
        raise UsageError(f"There is no status {fields['status']!r}. Use one of {', '.join(STATUSES)}.")
    if fields.get("status") == "blocked" and not fields.get("blocked_on"):
        raise UsageError('A blocked task waits for something. Say what: recover task block ID "the API key"')
    if fields.get("due"):
        fields["due"] = parse(details["due"], date.today())
    return fields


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
