"""Turns a record into its rows. The work is for that session alone."""

import json
import sqlite3
from contextlib import suppress
from typing import NamedTuple

from recovery.core.encoding import encodable
from recovery.core.errors import StoreError
from recovery.memory import term_table
from recovery.memory.backlog import unread_part
from recovery.memory.corrections import corrected
from recovery.memory.forgetting import ask_for_purge
from recovery.memory.places import places_of_point
from recovery.memory.points import Point, role_of
from recovery.memory.positions import Position
from recovery.memory.runs import history
from recovery.memory.runs import table as run_table
from recovery.memory.state.joined import with_state
from recovery.memory.summary import summarise
from recovery.store import records, tombstones
from recovery.store.passages import passages
from recovery.store.record import Record
from recovery.transcripts.fingerprint import last_turn


class Rows(NamedTuple):
    """What the database holds of one record."""

    id: str
    columns: dict[str, object]
    items: str = ""
    passages: str = ""
    points: tuple[Point, ...] = ()
    runs: run_table.RunRows = run_table.RunRows()


def read(session: str) -> Rows:
    """The rows of a stored record. One that cannot be read has only its problem, which `doctor` and search name."""
    try:
        record = records.load(session)
    except StoreError as error:
        return Rows(session, {"problem": str(error), "damaged_in": _project_of(session)})
    forgotten = tombstones.in_force()
    kept = forgotten.erased(record) if record and not forgotten.covers(record.report) else None
    if kept != record:
        ask_for_purge()
    return rows_of(kept)._replace(id=session) if kept else Rows(session, {})


def _project_of(session: str) -> str:
    with suppress(StoreError):
        if (report := records.load_report(session)) and report.project:
            return report.project.key
    return ""


def rows_of(record: Record) -> Rows:
    report, project = record.report, record.report.project
    columns: dict[str, object] = {"native_id": report.session.native_id, "project": project.key if project else ""}
    columns |= {"root": project.root, "head": project.head} if project else {}
    items = "".join(f" {item.id}" for item in report.points)
    prose = "".join(f" {passage.id}" for passage in passages(record.id, record.turns))
    if report.doc:
        return Rows(record.id, columns, items, prose)
    reviewed = corrected(record)
    facts, points = summarise(with_state(reviewed))
    columns["unread_tokens"], columns["unread_risk"] = unread_part(reviewed)
    columns |= {
        "cwd": report.session.cwd,
        "ended": facts["ended"],
        "at_risk": any(item.at_risk for item in report.items),
        "has_todos": bool(facts["todos"] or facts["done"]),
        "last_turn": last_turn(record.turns),
        "facts": json.dumps(facts),
    }
    runs = history.runs_in(record.id, record.turns)
    prose += "".join(f" {passage.id}" for passage in history.passages_of(runs))
    return Rows(record.id, columns, items, prose, tuple(points), run_table.rows_of(runs))


def insert(database: sqlite3.Connection, rows: Rows, stamp: str) -> None:
    """Add the rows of a session that the database does not hold."""
    columns = {name: _storable(value) for name, value in rows.columns.items()} | {"id": rows.id, "stamp": stamp}
    database.execute(f"INSERT INTO sessions ({', '.join(columns)}) VALUES (:{', :'.join(columns)})", columns)
    database.execute("INSERT INTO ids VALUES (?, ?, ?)", (rows.id, rows.items, rows.passages))
    run_table.insert(database, rows.id, rows.runs)
    project = columns.get("project")
    for point in rows.points:
        row = (
            point["id"],
            rows.id,
            project,
            columns["ended"],
            point["trusted"],
            point["settled"],
            role_of(point),
            bool(point["review"]),
            json.dumps(point),
        )
        number = database.execute("INSERT INTO points VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
        places = ((number, project, _storable(place), weight) for place, weight in places_of_point(point).items())
        database.executemany("INSERT OR IGNORE INTO places VALUES (?, ?, ?, ?)", places)
        if point["trusted"]:
            term_table.insert(database, str(project), Position.of_point(point), number)


def _storable(value: object) -> object:
    # Half of a surrogate pair, which a cut-off emoji leaves behind, has no UTF-8 form.
    return encodable(value) if isinstance(value, str) else value
