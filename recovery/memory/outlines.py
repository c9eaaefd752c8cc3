"""Just enough of each point, entry and statement to filter and order all of a project's, before a few are read whole."""

import json
import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from recovery.memory.positions import Position, in_utc

_FIELDS = ("kind", "by", "time", "date", "files", "rejected", "statement", "why", "evidence[0].quote")


class Outline(NamedTuple):
    id: str
    session: str  # empty for a logged entry, and for the repository
    kind: str
    by: str
    time: str  # as in `Position`
    files: Sequence[str]
    text: str  # its statement, reason, quote and rejected options


def of_position(it: Position) -> Outline:
    text = "\n".join((it.statement, it.why, it.quote, *it.rejected))
    return Outline(it.id, it.session, it.kind, it.by, it.time, it.files, text)


def of_points(rows: sqlite3.Connection, project: str) -> list[Outline]:
    paths = ", ".join(f"'$.{field}'" for field in _FIELDS)
    query = f"SELECT id, session, json_extract(body, {paths}) FROM points WHERE project = ? AND trusted = 1"
    found = []
    for key, session, fields in rows.execute(query, (project,)):
        kind, by, time, date, files, rejected, *said = json.loads(fields)
        text = "\n".join((*said, *(each["option"] for each in rejected)))
        found.append(Outline(key, session, kind, by, in_utc(time) or in_utc(date), files, text))
    return found
