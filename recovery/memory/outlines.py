"""Just enough of each point, entry and statement to filter and order all of a project's, before a few are read whole."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from recovery.memory.entries import Entry
from recovery.memory.positions import Position

_MOST_SIFTED = 8


class Outline(NamedTuple):
    id: str
    session: str  # empty for a logged entry, and for the repository
    kind: str
    by: str
    time: str  # as in `Position`
    files: Sequence[str]


def has_words(words: Sequence[str], *texts: str) -> bool:
    """Whether every word is somewhere in the texts, in any case. Part of a word counts, as it may be half typed."""
    text = "\n".join(texts).casefold() if words else ""
    return all(word.casefold() in text for word in words)


def holding(rows: sqlite3.Connection, project: str, stated: Iterable[Position], words: Sequence[str]) -> list[Outline]:
    """The points, entries and `stated` that have the words in their id, statement, reason, quote, options or files."""
    found = [
        Outline(it.id, "", it.kind, it.by, it.time, it.files)
        for it in stated
        if has_words(words, it.id, it.statement, it.why, it.quote, *it.rejected, *it.files)
    ]
    # SQLite sifts first, which spares reading most rows. A body is JSON, where only these words look as they were typed.
    plain = [f"%{word[:100]}%" for word in words if json.dumps(word) == f'"{word}"'][:_MOST_SIFTED]
    of_points = [f"$.{name}" for name in ("by", "files", "statement", "why", "evidence[0].quote", "rejected")]
    of_entries = [f"$[{Entry._fields.index(name)}]" for name in ("by", "files", "text", "why")]
    for table, column, session, paths in (
        ("points", "point", "session", of_points),
        ("entries", "entry", "''", of_entries),
    ):
        paths = paths if words else paths[:2]
        query = f"""SELECT own.id, {session}, statements.kind, statements.time, json_extract(body{", ?" * len(paths)})
                    FROM {table} AS own CROSS JOIN statements ON {column} = own.number
                    WHERE own.project = ? AND NOT pending {" AND body LIKE ?" * len(plain)}"""
        selected = rows.execute(query, (*paths, project, *plain)).fetchall()
        bodies = json.loads(f"[{','.join(row[-1] for row in selected)}]")  # one call is far quicker than one a row
        for (key, place, kind, time, _), (by, files, *said) in zip(selected, bodies, strict=True):
            if not words or has_words(words, key, *files, *map(_as_text, said)):
                found.append(Outline(key, place, kind, by, time, files))
    return found


def _as_text(field: str | list[dict[str, str]]) -> str:
    return field if isinstance(field, str) else "\n".join(each["option"] for each in field)
