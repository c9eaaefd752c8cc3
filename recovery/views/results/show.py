"""What an id names, with all that is needed to show it."""

from typing import NamedTuple

from extractors.schema import Item
from recovery.memory.ledger import Task
from recovery.memory.logbook import Entry
from recovery.store.passages import Passage
from recovery.store.record import Record
from recovery.views.markdown.handoff import BUDGET
from recovery.views.results.links import ShownLink


class Logged(NamedTuple):
    """A log entry or a task."""

    target: Entry | Task
    dismissed: bool


class Doc(NamedTuple):
    record: Record


class Handoff(NamedTuple):
    """A session, for a fresh agent."""

    record: Record
    budget: int = BUDGET
    goal: str = ""  # what that agent is to do next


class WholeSession(NamedTuple):
    record: Record
    successors: dict[str, str]  # for each superseded item, the id of what replaced it


class Excerpt(NamedTuple):
    """An item or a passage, amid its conversation."""

    record: Record
    part: Item | Passage
    successor: str | None


Shown = ShownLink | Logged | Doc | Handoff | WholeSession | Excerpt
