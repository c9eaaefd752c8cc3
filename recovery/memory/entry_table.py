"""The database's rows of the logged entries. A new line of the log is replayed with only the lines that it is tied to."""

import json
import sqlite3
import zlib
from collections.abc import Set
from functools import cache
from typing import NamedTuple

from recovery.core.encoding import encodable
from recovery.core.home import home_path
from recovery.memory import events, log_table
from recovery.memory.entries import KINDS, Entry, replay_entries
from recovery.memory.positions import Position

PENDING = "pending"
SHELVES = (*KINDS, "user's constraint", "user's decision", PENDING)
_AMONG = "IN (SELECT value FROM json_each(?2))"
_TIED = """WITH RECURSIVE tied(id) AS (
    SELECT value FROM json_each(?2)
    UNION SELECT named FROM tied CROSS JOIN mentions ON project = ?1 AND mentions.id = tied.id
    UNION SELECT mentions.id FROM tied CROSS JOIN mentions ON project = ?1 AND named = tied.id)
    SELECT id FROM tied"""


class Replayed(NamedTuple):
    changed: list[Entry]  # or new
    bears_on_links: bool  # False if nothing but new entries came, which name nothing and are named by nothing


def replay(rows: sqlite3.Connection, project: str, ids: Set[str]) -> Replayed:
    """Follow up the lines with these ids, which have come or gone."""
    tied = _tied(rows, project, ids)  # as they were, for the lines that are gone
    rows.execute(f"DELETE FROM mentions WHERE project = ?1 AND id {_AMONG}", (project, json.dumps(list(ids))))
    lines = log_table.placed_lines(rows, project, ids)
    mentions = [(project, line.id, encodable(named)) for _, line in lines for named in events.named_by(line)]
    rows.executemany("INSERT OR IGNORE INTO mentions VALUES (?, ?, ?)", mentions)
    tied = _tied(rows, project, tied)
    lines = lines if tied == ids else log_table.placed_lines(rows, project, tied)

    query = f"SELECT id, place, body FROM entries WHERE project = ?1 AND id {_AMONG}"
    before = {key: (place, body) for key, place, body in rows.execute(query, (project, json.dumps(list(tied))))}
    is_plain = not (before or mentions) and tied == ids
    places, changed = {line.id: place for place, line in lines}, []
    for entry in replay_entries([line for _, line in lines]).values():
        body = json.dumps([*entry[:-1], entry.log_file.name])
        if before.pop(entry.id, None) != (places[entry.id], body):
            _put(rows, project, entry, places[entry.id], body)
            changed.append(entry)
    rows.executemany("DELETE FROM entries WHERE project = ? AND id = ?", ((project, key) for key in before))
    return Replayed(changed, not is_plain)


def read(
    rows: sqlite3.Connection, project: str, condition: str, *values: object, latest: int | None = None
) -> list[Entry]:
    """The entries that meet a condition, oldest first; or so many of the `latest`, newest first, and -1 is all."""
    order = "place" if latest is None else f"place DESC LIMIT {latest:d}"
    query = f"""SELECT body, new FROM entries LEFT JOIN links ON links.project = entries.project AND old = id
                WHERE entries.project = ?1 AND {condition} ORDER BY {order}"""
    in_log = cache((home_path() / "log").joinpath)
    entries = []
    for body, new in rows.execute(query, (project, *values)):
        *fields, file = (tuple(each) if type(each) is list else each for each in json.loads(body))
        entry = Entry._make([*fields, in_log(file)])
        entries.append(entry._replace(superseded_by=new) if new else entry)
    return entries


def stamps(rows: sqlite3.Connection) -> dict[tuple[str, str], str]:
    """For each project and each file of the log that holds entries of it, a value that changes when those do."""
    query = "SELECT project, file, count(*) || '-' || sum(checksum) FROM entries GROUP BY 1, 2"
    return {(project, file): stamp for project, file, stamp in rows.execute(query)}


def _tied(rows: sqlite3.Connection, project: str, ids: Set[str]) -> set[str]:
    return {key for (key,) in rows.execute(_TIED, (project, json.dumps(list(ids))))}


def _put(rows: sqlite3.Connection, project: str, entry: Entry, place: str, body: str) -> None:
    from recovery.memory import term_table

    rows.execute("DELETE FROM entries WHERE project = ? AND id = ?", (project, entry.id))
    row = {
        "project": project,
        "id": entry.id,
        "place": place,
        "time": entry.time,
        "file": entry.log_file.name,
        "checksum": zlib.crc32(f"{place} {body}".encode()),
        "shelf": _shelf(entry),
        "users_rule": entry.is_users_rule and not entry.pending,
        "replaced_by": entry.superseded_by,
        "files": json.dumps(entry.files) if entry.files else None,
        "body": body,
    }
    number = rows.execute(f"INSERT INTO entries ({', '.join(row)}) VALUES (:{', :'.join(row)})", row).lastrowid
    if entry.review != "dismissed":
        term_table.insert(rows, project, Position.of_entry(entry), number, pending=entry.pending)


def _shelf(entry: Entry) -> str | None:
    """The entries of one shelf are listed together in the brief."""
    if entry.review == "dismissed":
        return None
    if entry.pending:
        return PENDING
    return f"user's {entry.kind}" if entry.is_users_rule and entry.kind != "ruled_out" else entry.kind
