"""The database's rows of what each project's repository states. Hooks import this, and it starts no program."""

import json
import sqlite3
from collections.abc import Sequence

from recovery.core.ids import digest
from recovery.workspace.stated.statement import Stated

_SHARED = Stated._fields.index("shared")
# A record's own point, which was written into the repository under its id, speaks for itself.
_NOT_HELD = """(source != 'adr' OR NOT EXISTS (SELECT 1 FROM ids WHERE instr(items, ' ' || stated.id))
               AND id NOT IN (SELECT id FROM entries WHERE entries.project = stated.project))"""


def stated_of(rows: sqlite3.Connection, project: str) -> list[Stated]:
    query = f"SELECT body FROM stated WHERE project = ? AND {_NOT_HELD} ORDER BY rowid"
    return [_stated(body) for (body,) in rows.execute(query, (project,))]


def shared_of(rows: sqlite3.Connection, project: str, *, held: bool) -> list[Stated]:
    """Those in files that `share` wrote; if asked, also those whose point is `held` in this store."""
    query = f"""SELECT body FROM stated WHERE project = ? AND source = 'adr' AND json_extract(body, '$[{_SHARED}]') != ''
                AND (? OR {_NOT_HELD}) ORDER BY rowid"""
    return [_stated(body) for (body,) in rows.execute(query, (project, held))]


def starting_with(rows: sqlite3.Connection, prefix: str) -> dict[str, str]:
    """The project of each statement whose id starts so."""
    return dict(rows.execute(f"SELECT id, project FROM stated WHERE instr(id, ?) = 1 AND {_NOT_HELD}", (prefix,)))


def commits_of(rows: sqlite3.Connection, project: str) -> list[Stated]:
    query = "SELECT body FROM stated WHERE project = ? AND source = 'commit' ORDER BY rowid"
    return [_stated(body) for (body,) in rows.execute(query, (project,))]


def replace(rows: sqlite3.Connection, project: str, stated: Sequence[Stated], *, commits: bool) -> None:
    """Put these in place of the project's `commits`, or of all its other statements."""
    scope, new = "FROM stated WHERE project = ? AND (source = 'commit') = ?", list(map(json.dumps, stated))
    if new != [body for (body,) in rows.execute(f"SELECT body {scope} ORDER BY rowid", (project, commits))]:
        rows.execute(f"DELETE {scope}", (project, commits))
        values = ((project, each.id, each.source, body) for each, body in zip(stated, new, strict=True))
        rows.executemany("REPLACE INTO stated VALUES (?, ?, ?, ?)", values)
        rows.execute("INSERT OR IGNORE INTO unlinked VALUES (?)", (project,))
        bodies = rows.execute("SELECT body FROM stated WHERE project = ? ORDER BY id", (project,)).fetchall()
        rows.execute("DELETE FROM stated_stamps WHERE project = ?", (project,))
        if bodies:
            rows.execute("INSERT INTO stated_stamps VALUES (?, ?)", (project, digest(*bodies)))


def stamps(rows: sqlite3.Connection) -> dict[str, str]:
    """For each project with statements, a value that changes when they do."""
    return dict(rows.execute("SELECT * FROM stated_stamps ORDER BY project"))


def _stated(body: str) -> Stated:
    return Stated._make(tuple(each) if type(each) is list else each for each in json.loads(body))
