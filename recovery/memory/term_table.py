"""The points and entries by their terms, so that nothing reads them all to find a few. Hooks import this."""

import json
import sqlite3
from collections.abc import Iterable, Set

from extractors.terms import terms
from recovery.memory.positions import Position

# Where a term is, as bits: the statement less its reason; all of it, and what it rejected; what was before; the rest.
CLAIM, WORDING, BEFORE, REST = 1, 2, 4, 8

STANDS = "NOT EXISTS (SELECT 1 FROM links WHERE links.project = statements.project AND old = statements.id)"
HOLDING = "terms CROSS JOIN statements ON statements.number = statement"


def insert(
    rows: sqlite3.Connection, project: str, position: Position, number: int | None, *, pending: bool = False
) -> None:
    """`number` is that of its row among the points, or with no session, among the entries."""
    from recovery.memory.supersession import claim_of

    texts = {
        CLAIM: [claim_of(position.statement)],
        WORDING: [position.statement, *position.rejected],
        BEFORE: [position.before],
        REST: [position.why, *position.questions, *position.files],
    }
    parts: dict[str, int] = {}
    for part, held in texts.items():
        for term in terms(" ".join(held)):
            parts[term] = parts.get(term, 0) | part
    forbids = not (pending or position.settled) and _forbids(position)
    row = {
        "point" if position.session else "entry": number,
        "project": project,
        "id": position.id,
        "kind": position.kind,
        "time": position.time,
        "pending": pending,
        "open": position.is_open,
        "forbids": sum(bool(part & WORDING) for part in parts.values()) if forbids else 0,
    }
    statement = rows.execute(f"INSERT INTO statements ({', '.join(row)}) VALUES (:{', :'.join(row)})", row).lastrowid
    rows.executemany("INSERT INTO terms VALUES (?, ?, ?)", ((statement, *each) for each in parts.items()))


def forbidding(rows: sqlite3.Connection, project: str, asked: Set[str]) -> Iterable[tuple[float, str]]:
    """The id of each that stands and rules something out, after how much it shares with these terms."""
    query = f"""SELECT shared, forbids, id FROM
                (SELECT statement, count(*) AS shared FROM terms
                 WHERE term IN (SELECT value FROM json_each(?)) AND parts & {WORDING} GROUP BY 1)
                CROSS JOIN statements ON number = statement WHERE project = ? AND forbids AND {STANDS}"""
    return ((shared / own**0.5, key) for shared, own, key in rows.execute(query, (json.dumps(list(asked)), project)))


def holding(rows: sqlite3.Connection, project: str, asked: Set[str]) -> list[tuple[str, bool, set[str]]]:
    """Each that has any of these terms anywhere: its id, whether it is pending, and which it has.

    First the entries, oldest first, and then the points, the latest session's first.
    """
    query = """SELECT statements.id, pending, held FROM
               (SELECT statement, group_concat(term, ' ') AS held FROM terms
                WHERE term IN (SELECT value FROM json_each(?)) GROUP BY 1)
               CROSS JOIN statements ON statements.number = statement
               LEFT JOIN entries ON entries.number = entry LEFT JOIN points ON points.number = point
               WHERE statements.project = ? ORDER BY place NULLS LAST, ended DESC, session DESC, point"""
    found = rows.execute(query, (json.dumps(list(asked)), project))
    return [(key, bool(pending), set(held.split())) for key, pending, held in found]


def _forbids(position: Position) -> bool:
    """Whether it rules something out, as a decision does with the options that it rejected."""
    from recovery.workspace.contrast import choices

    if position.kind == "decision":
        return bool(position.rejected) or any(choices(position.statement))
    return position.kind in ("ruled_out", "constraint")
