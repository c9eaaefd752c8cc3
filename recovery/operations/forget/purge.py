"""Bring the disk into line with the tombstones. Every step can be repeated, so the next run finishes a broken one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from pydantic import ValidationError

from recovery.core.errors import StoreError
from recovery.core.files import delete, write_atomically
from recovery.core.home import cache_folder, purge_due, unfinished_forget
from recovery.core.locks import locked
from recovery.memory import database, write
from recovery.memory.sync import forgetting_is_due
from recovery.stages.model.answers import CHECKS, JOURNAL, LINKS, forget_answers
from recovery.store import handoffs, log, records, reviews, tombstones
from recovery.store.erasing import Eraser
from recovery.store.tombstones import BOOKKEEPING, Forgotten


@contextmanager
def purging() -> Iterator[None]:
    """Log tombstones inside this. When it ends, what they name is off the disk."""
    with locked("indexer", timeout=600):  # a run under way holds rows in memory, and a second index
        write_atomically(unfinished_forget(), b"")
        yield
        _purge(tombstones.in_force())
        delete(purge_due())
        delete(unfinished_forget())


def finish_forgetting() -> None:
    """Finish a forget that was interrupted, or that file sync has brought or undone."""
    if forgetting_is_due():
        with purging():
            pass


def surviving(entry: log.Entry, forgotten: Forgotten, eraser_of: Callable[[str], Eraser | None]) -> log.Entry | None:
    """As much of a log entry as may be kept."""
    if forgotten.covers_entry(entry):
        return None
    if entry.type == log.SIGNS and entry.time <= forgotten.projects.get(entry.project, ""):
        return entry._replace(fields=entry.fields | {"path": ""})  # the rest are digests, which keep it forgotten
    if any(_is_erased(side, eraser_of(side["session"])) for side in tombstones.sides_of(entry)):
        return None
    if entry.type in BOOKKEEPING or not (eraser := eraser_of(str(entry.fields.get("session")))):
        return entry
    with suppress(ValidationError):
        if entry.type == reviews.ENTRY_TYPE and eraser.touches(reviews.Review.model_validate(entry.fields).item):
            return None
    return entry._replace(fields=eraser.json(entry.fields))


def _is_erased(side: dict[str, Any], eraser: Eraser | None) -> bool:
    """Whether a link's side is a point that is gone, or quotes words that are."""
    return eraser is not None and (side["id"] in eraser.lost() or eraser.json(side) != side)


def _purge(forgotten: Forgotten) -> None:
    doomed = forgotten.sessions | _sessions_of_projects(forgotten)
    erasers = {
        session: Eraser(record, cuts)
        for session, cuts in forgotten.cuts.items()
        if session not in doomed and (record := _readable(session))
    }
    # The log first: only the records can tell which words to look for in it.
    log.rewrite(
        lambda entry: surviving(entry, forgotten, erasers.get),
        [*doomed, *forgotten.cuts, *forgotten.entries, *forgotten.projects],
    )
    for session in doomed:
        forget_answers(session)
        handoffs.forget_resumed(session)
        records.revise(session, None)
    for session, eraser in erasers.items():
        if eraser.record() != records.load(session):  # answers bought since an earlier erasure never saw the words
            forget_answers(session)
    for session in forgotten.cuts.keys() - doomed:
        for copy in (path for path, record in records.copies(session).items() if not record):
            delete(copy)  # it cannot be told what a damaged one holds
        records.revise(session, forgotten.erased)
    for entry, stone in forgotten.stones:
        handoffs.forget(entry.id, entry.project, {*stone.sessions, *(cut.session for cut in stone.cuts)})
    for project in forgotten.projects:
        handoffs.forget_project(project)
    _drop_caches()
    _scrub_index(doomed | forgotten.cuts.keys())


def _readable(session: str) -> records.Record | None:
    try:
        return records.load(session)
    except StoreError as error:
        raise StoreError(f"{error} Or forget all of it: recover forget {session}") from error


def _sessions_of_projects(forgotten: Forgotten) -> set[str]:
    found = set()
    for session in records.session_ids() if forgotten.projects else ():
        with suppress(StoreError):  # `forget --project` has named the records that it could not read
            if (report := records.load_report(session)) and forgotten.covers(report):
                found.add(session)
    return found


def _drop_caches() -> None:
    """All but the answers that were paid for, and the database and search index, which are scrubbed."""
    forget_answers(JOURNAL)  # a narrative may retell what is being forgotten
    forget_answers(LINKS)
    forget_answers(CHECKS)
    answers = cache_folder("answers")
    for cache in list(answers.parent.iterdir()):
        if (
            cache != answers
            and "index-" not in cache.name
            and cache.name.removesuffix("-journal") != database.path().name
        ):
            delete(cache)
    write.clear_traces()


def _scrub_index(sessions: set[str]) -> None:
    from recovery.search.index import log_rows
    from recovery.search.index.updating import Index

    # Every project's log rows: erasing words from an entry does not change its stamp.
    Index().scrub(sessions | log_rows.stamps().keys())
