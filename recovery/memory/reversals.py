"""Finds what an entry reverses in so many words, as "Use B instead of A" does, without reading all that came before."""

import json
import sqlite3
from bisect import bisect_left
from collections.abc import Collection
from functools import cache

from recovery.memory.supersession import Earlier, Reading, Statement, reversed_by
from recovery.memory.term_table import CLAIM, HOLDING, STANDS

_SESSIONS_POINTS = "statements.project = ?1 AND point IS NOT NULL AND NOT open AND time != ''"


def entries_reversed(rows: sqlite3.Connection, project: str, new: Statement, kinds: Collection[str]) -> list[str]:
    """The ids of the standing entries of these kinds that a new one replaces or answers."""
    among = "statements.project = ?1 AND entry IS NOT NULL AND kind IN (SELECT value FROM json_each(?2))"
    values = project, json.dumps(list(kinds))
    query = f"""SELECT (SELECT count(*) FROM statements INDEXED BY statements_logged WHERE {among})
                - (SELECT count(*) FROM links CROSS JOIN statements INDEXED BY statements_by_id ON id = old
                   WHERE links.project = ?1 AND {among})"""
    (count,) = rows.execute(query, values).fetchone()
    return reversed_by(new, _Statements(rows, f"{among} AND {STANDS}", values).before(new.time, count))


def compare_rules(rows: sqlite3.Connection, project: str, ids: Collection[str], since: str | None) -> bool:
    """Note which sessions' points these rules of the user's reverse, and those logged `since`. Returns whether any do.

    A rule is held against the points before it and nothing else, so no later write changes the answer.
    """
    query = """SELECT number, id, time, body FROM entries WHERE users_rule AND shelf IS NOT NULL AND number IN
               (SELECT number FROM entries WHERE project = ?1 AND id IN (SELECT value FROM json_each(?2))
                UNION SELECT number FROM entries WHERE project = ?1 AND time > ?3) ORDER BY time"""
    points, count, counted_to, found = _Statements(rows, _SESSIONS_POINTS, (project,)), 0, "", False
    between = f"SELECT count(*) FROM statements WHERE {_SESSIONS_POINTS} AND time >= ?2 AND time < ?3"
    for number, key, time, body in rows.execute(query, (project, json.dumps(list(ids)), since)).fetchall():
        count, counted_to = count + rows.execute(between, (project, counted_to, time)).fetchone()[0], time
        olds = reversed_by(_of_entry(key, time, body), points.before(time, count)) if count else []
        rows.execute("DELETE FROM reversals WHERE rule = ?", (number,))
        rows.executemany("INSERT OR IGNORE INTO reversals VALUES (?, ?)", ((number, old) for old in olds))
        found |= bool(olds)
    return found


def reversed_points(rows: sqlite3.Connection, project: str) -> dict[str, str]:
    """For each point, the first standing rule that reverses it."""
    query = """SELECT point, id FROM reversals CROSS JOIN entries ON number = rule
               WHERE project = ? AND replaced_by IS NULL ORDER BY time DESC, id DESC"""
    return dict(rows.execute(query, (project,)))


class _Statements:
    """Those that meet a condition. Each term's holders, and each statement, is read when it is first needed."""

    def __init__(self, rows: sqlite3.Connection, condition: str, values: tuple[str, ...]) -> None:
        self._rows, self._condition, self._values = rows, condition, values
        self._holders, self._reading = cache(self._find), cache(self._read)

    def before(self, time: str, count: int) -> Earlier:
        def holders(term: str) -> list[int]:
            times, numbers = self._holders(term)
            return numbers[: bisect_left(times, time)]

        return Earlier(count, cache(holders), self._reading)

    def _find(self, term: str) -> tuple[list[str], list[int]]:
        query = f"""SELECT time, number FROM {HOLDING} WHERE {self._condition} AND term = ? AND parts & {CLAIM}
                    ORDER BY time, id"""
        found = self._rows.execute(query, (*self._values, term)).fetchall()
        return [time for time, _ in found], [number for _, number in found]

    def _read(self, number: int) -> Reading:
        query = """SELECT id, time, (SELECT body FROM entries WHERE number = entry),
                   (SELECT body FROM points WHERE number = point) FROM statements WHERE number = ?"""
        key, time, entry, body = self._rows.execute(query, (number,)).fetchone()
        if entry:
            return Reading(_of_entry(key, time, entry))
        point = json.loads(body)
        rejected = tuple(each["option"] for each in point["rejected"])
        return Reading(Statement(key, point["kind"], point["statement"], time, rejected))


def _of_entry(key: str, time: str, body: str) -> Statement:
    _, _, kind, text, *_ = json.loads(body)
    return Statement(key, kind, text, time)
