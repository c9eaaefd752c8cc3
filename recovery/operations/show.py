"""Open any id: a session, an item, a passage, a doc, a log entry or a task."""

from recovery.memory import corrections
from recovery.memory.ledger import Task
from recovery.memory.link_log import Link
from recovery.memory.logbook import Entry
from recovery.memory.standing import standing, successors
from recovery.operations import review
from recovery.operations.linking import with_sides
from recovery.views.markdown.handoff import BUDGET
from recovery.views.results.show import Doc, Excerpt, Handoff, Logged, Shown, WholeSession


def show(id_or_prefix: str, *, session_as_handoff: bool = False) -> Shown:
    """Find what has this id. With `session_as_handoff`, a session's own id gives its handoff, not all its items.

    Raises NotFoundError if nothing has it, and AmbiguousIdError if several things do.
    """
    if (logged := review.find(id_or_prefix)) and isinstance(logged.target, Entry | Task):
        return Logged(logged.target, logged.target.id in standing(logged.project).dismissed())
    if logged and isinstance(logged.target, Link):
        return with_sides(logged.target)
    record, part = corrections.find(id_or_prefix)
    if record.report.doc:
        return Doc(record)
    if session_as_handoff and not part:
        return Handoff(record)
    links = successors(project.key) if (project := record.report.project) else {}
    return Excerpt(record, part, links.get(part.id)) if part else WholeSession(record, links)


def handoff(id_or_prefix: str, budget: int = BUDGET, goal: str = "") -> Handoff | Doc:
    """Find the session that has this id, or that holds the item or passage with it. A doc is its own handoff."""
    record, _ = corrections.find(id_or_prefix)
    return Doc(record) if record.report.doc else Handoff(record, budget, goal)
