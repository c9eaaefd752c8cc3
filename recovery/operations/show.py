"""Open any id: a session, an item, a passage, a doc, a log entry, a task or what the repository states."""

from collections.abc import Iterable

from extractors.schema import Item
from recovery.core.errors import AmbiguousIdError, NotFoundError
from recovery.memory import corrections
from recovery.memory.ledger import Task
from recovery.memory.link_log import Link
from recovery.memory.logbook import Entry
from recovery.memory.lookup import find_stated
from recovery.memory.runs.history import RunPassage
from recovery.memory.standing import standing, successors
from recovery.operations import review
from recovery.operations.linking import with_sides
from recovery.search.runs import account
from recovery.views.markdown.handoff import BUDGET
from recovery.views.results.show import Doc, Excerpt, FilesSince, Handoff, InRepository, Logged, Shown, WholeSession


def show(id_or_prefix: str, *, session_as_handoff: bool = False) -> Shown:
    """Find what has this id. With `session_as_handoff`, a session's own id gives its handoff, not all its items.

    Raises NotFoundError if nothing has it, and AmbiguousIdError if several things do.
    """
    if (logged := review.find(id_or_prefix)) and isinstance(logged.target, Entry | Task):
        target = logged.target
        named = [(target.id, target.time, target.files)] if isinstance(target, Entry) else []
        return Logged(target, target.id in standing(logged.project).dismissed(), _since(logged.project, named))
    if logged and isinstance(logged.target, Link):
        return with_sides(logged.target)
    try:
        record, part = corrections.find(id_or_prefix)
    except NotFoundError:
        if stated := _in_repository(id_or_prefix):
            return stated
        raise
    if record.report.doc:
        return Doc(record)
    if session_as_handoff and not part:
        return Handoff(record)
    if isinstance(part, RunPassage):
        return Excerpt(record, part, None, run=account.of_id(record, part.id))
    links = successors(project.key) if (project := record.report.project) else {}
    items = [item for item in ([part] if part else record.report.items) if isinstance(item, Item) and item.trusted]
    since = _since(project.key if project else "", [(item.id, item.date, item.files) for item in items])
    return Excerpt(record, part, links.get(part.id), since) if part else WholeSession(record, links, since)


def _in_repository(id_or_prefix: str) -> InRepository | None:
    if not (found := find_stated(id_or_prefix)):
        return None
    if len(found) > 1:
        raise AmbiguousIdError(f"{id_or_prefix!r} fits {len(found)} ids. Give more of the one that you mean.")
    key, memory = found[0][0], standing(found[0][1])
    for stated in (each for each in memory.every_stated() if each.id == key):
        files = memory.files_since([(key, stated.time, stated.files)])
        return InRepository(stated, FilesSince(files, memory.behind))
    return None


def _since(project: str, points: Iterable[tuple[str, str, Iterable[str]]]) -> FilesSince:
    if not project or not (points := [point for point in points if point[2]]):
        return FilesSince({})
    memory = standing(project)
    return FilesSince(memory.files_since(points), memory.behind)


def handoff(id_or_prefix: str, budget: int = BUDGET, goal: str = "") -> Handoff | Doc:
    """Find the session that has this id, or that holds the item or passage with it. A doc is its own handoff."""
    record, _ = corrections.find(id_or_prefix)
    return Doc(record) if record.report.doc else Handoff(record, budget, goal)
