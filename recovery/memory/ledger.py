"""A project's tasks: those logged, and the todos that dead sessions left open. It imports next to nothing."""

from collections import Counter
from datetime import date
from os import PathLike
from typing import NamedTuple

from recovery.core.errors import UsageError
from recovery.memory import events, logbook, write
from recovery.memory.projects.identity import key_of
from recovery.memory.standing import Standing, standing
from recovery.memory.task_table import DETAILS as DETAILS
from recovery.memory.task_table import STALE_DAYS as STALE_DAYS
from recovery.memory.task_table import STATUSES as STATUSES
from recovery.memory.task_table import Task as Task

NEXT = 3


class Stats(NamedTuple):
    counts: dict[str, int]  # for every status
    total: int
    share_done: float  # from 0 to 1
    next: list[Task]


def tasks(project: str | PathLike[str], *, fresh: bool = True) -> list[Task]:
    """A project's tasks, oldest first, without the dismissed."""
    return tasks_of(standing(key_of(project), fresh=fresh))


def tasks_of(memory: Standing, *, lapsed: bool = True) -> list[Task]:
    dismissed = memory.dismissed()
    return [task for task in memory.every_task(lapsed=lapsed) if task.id not in dismissed]


def every_task(project: str | PathLike[str], *, fresh: bool = True) -> dict[str, Task]:
    """A project's tasks by id, the dismissed too."""
    return {task.id: task for task in standing(key_of(project), fresh=fresh).every_task()}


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
    fields = {name: logbook.prepared(value, "task") for name, value in details.items()}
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
