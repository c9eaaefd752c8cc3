"""List a project's tasks."""

from collections.abc import Mapping
from typing import NamedTuple

from recovery.memory import ledger


class TaskList(NamedTuple):
    shown: list[ledger.Task]
    hidden: int  # completed or lapsed
    stats: ledger.Stats  # of both


def list_tasks(project: str, wanted: Mapping[str, str], *, everything: bool = False) -> TaskList:
    """The tasks whose fields are as `wanted`. The completed and lapsed are hidden, unless a status is asked for."""
    tasks = [task for task in ledger.tasks(project) if wanted.items() <= task._asdict().items()]
    everything = everything or "status" in wanted
    shown = [task for task in tasks if everything or not (task.status == "completed" or task.lapsed)]
    return TaskList(shown, len(tasks) - len(shown), ledger.stats(tasks))
