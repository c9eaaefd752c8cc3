"""What an id names, with all that is needed to show it."""

from typing import NamedTuple

from extractors.schema import Item
from recovery.memory.ledger import Task
from recovery.memory.logbook import Entry
from recovery.search.results import SearchResult
from recovery.store.passages import Passage
from recovery.store.record import Record
from recovery.views.markdown.handoff import BUDGET
from recovery.views.results.links import ShownLink
from recovery.workspace.stated.statement import Stated


class FilesSince(NamedTuple):
    """By id, the files of a point that were since "deleted" or "rewritten"."""

    of: dict[str, dict[str, str]]
    problem: str = ""  # why that may be incomplete


NO_FILES = FilesSince({})


class InRepository(NamedTuple):
    stated: Stated
    since: FilesSince = NO_FILES


class Logged(NamedTuple):
    """A log entry or a task."""

    target: Entry | Task
    dismissed: bool
    since: FilesSince = NO_FILES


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
    since: FilesSince = NO_FILES


class Excerpt(NamedTuple):
    """An item or a passage, amid its conversation."""

    record: Record
    part: Item | Passage
    successor: str | None
    since: FilesSince = NO_FILES
    run: SearchResult | None = None  # if the passage is an error or a command


Shown = ShownLink | InRepository | Logged | Doc | Handoff | WholeSession | Excerpt
