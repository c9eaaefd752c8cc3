"""`confirm`, `correct` and `dismiss` for any id: a log entry, a task, a session in the brief, or an extracted item."""

from pathlib import Path
from typing import NamedTuple, cast

from extractors.schema import Item, Kind
from recovery.continuity.boot.deaths import unstored_deaths
from recovery.core.errors import AmbiguousIdError, NotFoundError, UsageError
from recovery.memory import corrections, events, ledger, logbook, write
from recovery.memory.ledger import Task
from recovery.memory.link_log import Link
from recovery.memory.logbook import Entry
from recovery.memory.lookup import find_stated, find_stored, projects_with_entries_or_tasks
from recovery.memory.outcomes import disputing_too
from recovery.memory.projects.identity import project_key
from recovery.memory.standing import standing
from recovery.store import handoffs


class Notice(NamedTuple):
    """The brief's notice that a session died, or its latest handoff."""

    id: str  # the session's, or the handoff's if it has none
    text: str


class Found(NamedTuple):
    project: str
    target: Entry | Task | Notice | Link


Amended = Item | Entry | Task | Notice | Link


def confirm(id_or_prefix: str) -> Amended:
    """Vouch for an item, or ratify an entry. It undoes `dismiss`, and puts a superseded entry back in force."""
    found = find(id_or_prefix) or _notice(id_or_prefix)
    if found and isinstance(found.target, Notice) and found.target.id not in standing(found.project).dismissed():
        raise UsageError(f"{found.target.id} is a session or a handoff, and is not dismissed. Give the id of an item.")
    return _amend(found, "confirmed", {}) if found else corrections.confirm(id_or_prefix)


def dismiss(id_or_prefix: str) -> Amended:
    """Hide an item, an entry or a task from every view, or clear a dead session or a handoff from the brief.

    Dismissing a dispute keeps the rule against all that has been linked against it so far.
    """
    found = find(id_or_prefix) or _notice(id_or_prefix)
    if found and isinstance(found.target, Link):
        for link in _settled_with(found.target, found.project):
            _amend(Found(found.project, link), "dismissed", {})
    return _amend(found, "dismissed", {}) if found else corrections.dismiss(id_or_prefix)


def correct(id_or_prefix: str, statement: str, *, why: str | None = None, kind: str | None = None) -> Amended:
    """Restate an item, an entry or a task, and vouch for it. Its reason and kind stay unless given."""
    if not (found := find(id_or_prefix)):
        _refuse_stated(id_or_prefix)
        return corrections.correct(id_or_prefix, statement, why=why, kind=cast(Kind | None, kind))
    if isinstance(found.target, Entry):
        return _amend(found, "corrected", logbook.wording(statement, why, kind))
    if isinstance(found.target, Link):
        raise UsageError(
            f"{found.target.id} is a link, which has no wording. Dismiss it, and make another with `recover link`."
        )
    if why is not None or kind is not None:
        raise UsageError("A task has no reason or kind. Change its notes with `recover task update`.")
    return ledger.update(found.project, found.target.id, text=statement)


def find(id_or_prefix: str) -> Found | None:
    """The entry, task or link, of any project, that has this id. The dismissed count too."""
    if not (prefix := id_or_prefix.strip()):
        return None
    fits = [
        Found(project, target)
        for project in projects_with_entries_or_tasks()
        for key, target in _targets(project, prefix).items()
        if key.startswith(prefix)
    ]
    if fits and (len(fits) > 1 or (fits[0].target.id != prefix and _is_recorded(prefix))):
        raise AmbiguousIdError(f"{prefix!r} fits several ids, such as {fits[0].target.id}. Give more of it.")
    return fits[0] if fits else None


def _targets(project: str, prefix: str) -> dict[str, Entry | Task | Link]:
    memory = standing(project, thorough=False)  # listing the projects has just looked at every record
    named = {each.id: each for each in memory.every_link()} | {
        each.id: each for each in memory.every_entry_from(prefix)
    }
    return {**named, **ledger.every_task(project, fresh=False)}


def _links(project: str) -> dict[str, Link]:
    return {link.id: link for link in standing(project).every_link()}


def _settled_with(link: Link, project: str) -> list[Link]:
    memory = standing(project)
    # As a dispute, a link to a repeat of the rule has the rule itself for its earlier side.
    dispute = next((each for each in memory.disputes() if each.id == link.id), link)
    if not dispute.disputed or link.review:
        return []
    return disputing_too(dispute, memory.every_link(), {each.id: each for each in memory.every_position()})


def _refuse_stated(id_or_prefix: str) -> None:
    if find_stated(id_or_prefix) and not _is_recorded(id_or_prefix):
        raise UsageError(
            f"{id_or_prefix} is stated by the repository. Change it there, or log what holds now and use `recover link`."
        )


def _is_recorded(prefix: str) -> bool:
    try:
        return bool(find_stored(prefix))
    except NotFoundError as error:
        return isinstance(error, AmbiguousIdError)


def _notice(id_or_prefix: str) -> Found | None:
    _refuse_stated(id_or_prefix)
    try:
        record, part = corrections.find(id_or_prefix)
    except AmbiguousIdError:
        raise
    except NotFoundError:
        if not (found := _unstored_notice(id_or_prefix.strip())):
            raise
        return found
    report = record.report
    if part or not report.project:
        return None
    return Found(report.project.key, Notice(record.id, report.session.title or report.state.goal))


def _unstored_notice(prefix: str) -> Found | None:
    """What the current project's brief names, though no record has its id."""
    project = project_key(Path.cwd())
    notices = [Notice(each.id, f"{each.agent} session: {each.detail}") for each in unstored_deaths(Path.cwd(), ())]
    if saved := handoffs.recent(project).get(""):
        notices.append(Notice(handoffs.id_of(saved), saved.name))
    fits = [notice for notice in notices if prefix and notice.id.startswith(prefix)]
    if len(fits) > 1:
        raise AmbiguousIdError(f"{prefix!r} fits several ids, such as {fits[0].id}. Give more of it.")
    return Found(project, fits[0]) if fits else None


def _amend(found: Found, review: str, changes: dict[str, object]) -> Amended:
    project, target = found
    write.append(events.AMENDMENT, project, {"target": target.id, "review": review, **changes})
    if isinstance(target, Task) and review == "confirmed":
        return ledger.update(project, target.id)  # it counts as touched, and is stale no longer
    if isinstance(target, Link):
        return _links(project).get(target.id, target)
    return standing(project).every_entry_from(target.id)[0] if isinstance(target, Entry) else target
