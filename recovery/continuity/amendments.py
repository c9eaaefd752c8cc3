"""`confirm`, `correct` and `dismiss` for any id: a log entry, a task, a session that died, or an extracted item."""

from contextlib import suppress
from typing import NamedTuple, cast

from extractors.schema import Item, Kind
from recovery import corrections
from recovery.continuity import events, ledger, logbook
from recovery.continuity.ledger import Task
from recovery.continuity.logbook import Entry
from recovery.errors import AmbiguousIdError, NotFoundError, StoreError, UsageError
from recovery.store import digest, log, records


class Notice(NamedTuple):
    """The brief's notice that a session did not finish."""

    id: str  # the session's
    text: str


class Found(NamedTuple):
    project: str
    target: Entry | Task | Notice


Amended = Item | Entry | Task | Notice


def confirm(id_or_prefix: str) -> Amended:
    """Vouch for an item, or ratify an entry. It undoes `dismiss`, and puts a superseded entry back in force."""
    found = find(id_or_prefix) or _notice(id_or_prefix)
    return _amend(found, "confirmed", {}) if found else corrections.confirm(id_or_prefix)


def dismiss(id_or_prefix: str) -> Amended:
    """Hide an item, an entry or a task from every view, or clear the notice that a session died."""
    found = find(id_or_prefix) or _notice(id_or_prefix)
    return _amend(found, "dismissed", {}) if found else corrections.dismiss(id_or_prefix)


def correct(id_or_prefix: str, statement: str, *, why: str | None = None, kind: str | None = None) -> Amended:
    """Restate an item, an entry or a task, and vouch for it. Its reason and kind stay unless given."""
    if not (found := find(id_or_prefix)):
        return corrections.correct(id_or_prefix, statement, why=why, kind=cast(Kind | None, kind))
    if isinstance(found.target, Entry):
        return _amend(found, "corrected", logbook.wording(statement, why, kind))
    if why is not None or kind is not None:
        raise UsageError("A task has no reason or kind. Change its notes with `recover task update`.")
    return ledger.update(found.project, found.target.id, text=statement)


def find(id_or_prefix: str) -> Found | None:
    """The entry or task, of any project, that has this id. The dismissed count too."""
    if not (prefix := id_or_prefix.strip()):
        return None
    with suppress(StoreError):  # then the todos are those of the digest as it was left
        digest.refresh()
    fits = [
        Found(project, target)
        for project in sorted({*events.by_project(), *digest.read_state()["projects"]})
        for key, target in _targets(project).items()
        if key.startswith(prefix)
    ]
    if fits and (len(fits) > 1 or (fits[0].target.id != prefix and _is_recorded(prefix))):
        raise AmbiguousIdError(f"{prefix!r} fits several ids, such as {fits[0].target.id}. Give more of it.")
    return fits[0] if fits else None


def _targets(project: str) -> dict[str, Entry | Task]:
    return {**logbook.every_entry(project), **ledger.every_task(project, fresh=False)}


def _is_recorded(prefix: str) -> bool:
    try:
        return bool(records.find(prefix))
    except NotFoundError as error:
        return isinstance(error, AmbiguousIdError)


def _notice(id_or_prefix: str) -> Found | None:
    record, part = corrections.find(id_or_prefix)
    report = record.report
    if part or not report.project or report.session.ending == "finished":
        return None
    return Found(report.project.key, Notice(record.id, report.session.title or report.state.goal))


def _amend(found: Found, review: str, changes: dict[str, object]) -> Amended:
    project, target = found
    log.append(events.AMENDMENT, project, {"target": target.id, "review": review, **changes})
    if isinstance(target, Task) and review == "confirmed":
        return ledger.update(project, target.id)  # it counts as touched, and is stale no longer
    return logbook.every_entry(project)[target.id] if isinstance(target, Entry) else target
