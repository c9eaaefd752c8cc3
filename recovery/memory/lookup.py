"""Finds what an id, or the start of one, names in the records."""

import json
from collections.abc import Iterable

from extractors.schema import Item
from recovery.core.encoding import encodable
from recovery.core.errors import AmbiguousIdError, NotFoundError
from recovery.memory import database, stated_table
from recovery.memory.runs.history import passages_of, runs_in
from recovery.memory.sync import sync
from recovery.store import records
from recovery.store.passages import Passage, passages
from recovery.store.records import Record

_CANDIDATES_SHOWN = 5


def find_stored(id_or_prefix: str) -> tuple[Record, Item | Passage | None]:
    """Resolve a session, native, item or passage id, or the start of one. Corrections are not applied.

    A prefix is tried on sessions, then items, then passages: the many passages never make a session's ambiguous.
    """
    wanted = encodable(id_or_prefix.strip())
    if not wanted:
        raise NotFoundError("The id is empty. Give one that `recover search` prints.")
    if record := records.load(wanted):
        return record, None
    session, entry = _resolve(wanted)
    if not (record := records.load(session)):
        raise NotFoundError(f"The record that held {wanted!r} has just been removed.")
    if entry == session:
        return record, None
    entries: list[Item | Passage] = [*record.report.points, *passages(session, record.turns)]
    entries += passages_of(runs_in(session, record.turns))
    return record, next((each for each in entries if each.id == entry), None)


def projects_with_entries_or_tasks() -> list[str]:
    sync()
    with database.reading() as rows:
        query = """SELECT project FROM log UNION SELECT project FROM every_link
                   UNION SELECT project FROM sessions WHERE has_todos"""
        return [key for (key,) in rows.execute(query)]


def projects_of(sessions: Iterable[str]) -> list[str]:
    sync()
    with database.reading() as rows:
        query = "SELECT DISTINCT project FROM sessions WHERE project != '' AND id IN (SELECT value FROM json_each(?))"
        return sorted(key for (key,) in rows.execute(query, (json.dumps(list(sessions)),)))


def find_stated(id_or_prefix: str) -> list[tuple[str, str]]:
    """The whole id and the project of each repository's statement that fits, as of the last look."""
    with database.reading() as rows:
        fits = stated_table.starting_with(rows, encodable(id_or_prefix.strip())) if id_or_prefix.strip() else {}
    return list(fits.items())


def project_of_link(link: str) -> str:
    with database.reading() as rows:
        return str(rows.execute("SELECT max(project) FROM every_link WHERE id = ?", (link,)).fetchone()[0])


def _resolve(prefix: str) -> tuple[str, str]:
    """The session that holds the one id that fits, and that id."""
    sync()
    with database.reading() as rows:

        def sessions(test: str) -> dict[str, str]:
            return dict(rows.execute(f"SELECT id, id FROM sessions WHERE {test}", (prefix,)))

        def parts(column: str) -> dict[str, str]:
            holders = rows.execute(f"SELECT session, {column} FROM ids WHERE instr({column}, ?)", (f" {prefix}",))
            return {key: session for session, ids in holders for key in ids.split() if key.startswith(prefix)}

        # Each maps a full id to its session.
        fits = (
            sessions("native_id = ?")
            or sessions("instr(id, ?1) = 1 OR instr(native_id, ?1) = 1")
            or parts("items")
            or parts("passages")
        )
        problem = None if fits else rows.execute("SELECT max(problem) FROM sessions").fetchone()[0]
    if not fits:
        unreadable = f" One record could not be searched: {problem}" if problem else ""
        raise NotFoundError(f"Nothing stored has the id {prefix!r}. Find it with `recover search --all`.{unreadable}")
    if len(fits) > 1:
        shown = ", ".join(sorted(fits)[:_CANDIDATES_SHOWN]) + (", …" if len(fits) > _CANDIDATES_SHOWN else "")
        raise AmbiguousIdError(f"{prefix!r} fits {len(fits)} ids ({shown}). Give more of the one that you mean.")
    entry, session = fits.popitem()
    return session, entry


def dismissed_items() -> set[str]:
    """The ids of the sessions' items that the user dismissed."""
    from recovery.store import reviews

    last = {review.item.id: review.item.review for own in reviews.by_session().values() for review in own}
    return {key for key, review in last.items() if review == "dismissed"}
