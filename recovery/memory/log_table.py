"""Keeps the database's copy of the log level with the files, and reads lines from it."""

import json
import sqlite3
from collections.abc import Iterable
from functools import cache
from typing import Any

from recovery.core.encoding import encodable
from recovery.core.home import home_path
from recovery.memory import damage, events, forgetting
from recovery.store import log

_COLUMNS = "id, time, machine, type, project, fields, file, turn, line"
# A session can be placed in another project after it was linked. Its links, their reviews and its "no"s go with it.
_FOLLOWING = f"""WITH own AS (SELECT id FROM sessions WHERE project = :project),
    followed AS (SELECT rowid AS number, id FROM log
                 WHERE type IN ('{events.LINK}', '{events.COMPARED}') AND project != :project
                 AND type IN (SELECT value FROM json_each(:types))
                 AND coalesce(json_extract(fields, '$.later.session'), json_extract(fields, '$.session')) IN own)
    SELECT rowid FROM log WHERE project = :project AND type IN (SELECT value FROM json_each(:types))
    UNION SELECT number FROM followed UNION
    SELECT rowid FROM log WHERE type = '{events.AMENDMENT}' AND json_extract(fields, '$.target') IN (SELECT id FROM followed)"""


def changed_files(rows: sqlite3.Connection) -> dict[str, str]:
    """The stamp of each file that is not as the table has it. That of a file that is gone is empty."""
    known = dict(rows.execute("SELECT name, stamp FROM stamps WHERE name GLOB '*.jsonl'"))
    now = dict.fromkeys(known, "") | log.stamps()
    return {name: value for name, value in now.items() if known.get(name) != value}


def take_in(rows: sqlite3.Connection) -> None:
    """Read the files that changed, and mark the projects and sessions that their new or lost lines concern."""
    changed, folder = changed_files(rows), home_path() / "log"
    moves, stones = lines(rows, None, log.MOVED), {line.id for line in lines(rows, None, log.FORGET)}
    had_files = rows.execute("SELECT 1 FROM stamps WHERE name GLOB '*.jsonl'").fetchone()
    read = {name: log.read(folder / name) if value else [] for name, value in changed.items()}
    moves_now = [move for move in moves if move.file.name not in read]
    moves_now += [entry for entries in read.values() for entry in entries if entry.type == log.MOVED]
    if {move.id for move in moves} != {move.id for move in moves_now}:  # any line may now be another project's
        read |= {path.name: log.read(path) for path in log.files() if path.name not in read}
    undone = _undone(rows, read)
    for name, entries in read.items():
        replayed = (entry._replace(type=log.UNDONE) if entry.id in undone else entry for entry in entries)
        _replace(rows, name, log.under_current_keys(replayed, moves_now))
        damage.take_in(rows, folder / name, entries, is_there=changed.get(name) != "")
    damage.take_in_losses(rows, [folder / name for name in changed] if had_files else None)
    rows.executemany("REPLACE INTO stamps VALUES (?, ?)", changed.items())
    rows.execute("DELETE FROM stamps WHERE stamp = ''")
    forgetting.withhold(rows, lines(rows, None, log.FORGET, log.ALLOW), stones)


def lines(rows: sqlite3.Connection, project: str | None, *types: str) -> list[log.Entry]:
    """The lines of these types, of one project or of all, as `log.entries` gives them."""
    scope = "" if project is None else "project = :project AND"
    if scope and {events.LINK, events.COMPARED} & set(types):
        scope = f"rowid IN ({_FOLLOWING}) AND"
    query = f"""SELECT {_COLUMNS} FROM log WHERE {scope} type IN (SELECT value FROM json_each(:types))
                ORDER BY +turn, file, line"""  # the plus keeps it from walking the whole project in that order
    return [line for _, line in _read(rows.execute(query, {"project": project, "types": json.dumps(types)}))]


def placed_lines(rows: sqlite3.Connection, project: str, ids: Iterable[str]) -> list[tuple[str, log.Entry]]:
    """A project's lines with these ids, in order, each after a text that sorts as they do."""
    query = f"""SELECT {_COLUMNS} FROM log WHERE id IN (SELECT value FROM json_each(?)) AND +project = ?
                ORDER BY +turn, file, line"""
    return _read(rows.execute(query, (json.dumps(list(ids)), project)))


def _undone(rows: sqlite3.Connection, read: dict[str, list[log.Entry]]) -> set[str]:
    """The ids of the lines that are taken back. The other files in which that changes a line are added to `read`."""
    known = lines(rows, None, log.UNDO)
    undone = log.taken_back(line for line in known if line.file.name not in read)
    undone |= log.taken_back(entry for entries in read.values() for entry in entries)
    query = "SELECT DISTINCT file FROM log WHERE id IN (SELECT value FROM json_each(?))"
    holders = rows.execute(query, (json.dumps(list(undone ^ log.taken_back(known))),))
    read |= {name: log.read(home_path() / "log" / name) for (name,) in holders if name not in read}
    return undone


def _read(selected: sqlite3.Cursor) -> list[tuple[str, log.Entry]]:
    in_log, found = cache((home_path() / "log").joinpath), dict[str, tuple[str, log.Entry]]()
    for key, time, machine, kind, owner, fields, file, turn, number in selected:
        if key not in found:  # file sync leaves "conflicted copies"
            line = log.Entry(key, time, machine, kind, owner, json.loads(fields), in_log(file))
            found[key] = f"{turn} {file} {number:09}", line
    return list(found.values())


def _replace(rows: sqlite3.Connection, name: str, entries: Iterable[log.Entry]) -> None:
    new: set[tuple[Any, ...]] = set()
    turn = ""
    for number, entry in enumerate(entries):
        turn = max(turn, entry.time)
        words = map(encodable, (turn, *entry[:5]))
        new.add((name, number, *words, json.dumps(entry.fields)))
    old = set(rows.execute("SELECT * FROM log WHERE file = ?", (name,)))
    rows.executemany("DELETE FROM log WHERE file = ? AND line = ?", (row[:2] for row in old - new))
    rows.executemany("INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", new - old)
    named = {json.dumps(json.loads(row[-1]).get("session")) for row in old ^ new}
    rows.executemany("UPDATE sessions SET stamp = '' WHERE id = json_extract(?, '$')", ((each,) for each in named))
