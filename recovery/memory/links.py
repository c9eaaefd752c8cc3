"""Follows up what has changed in a project: its entries, its tasks and its links. The work is for the changes alone."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence

from recovery.memory import entry_table, events, log_table, reversals, stated_table, task_table
from recovery.memory.link_log import replay_links, reviews_in
from recovery.memory.outcomes import outcomes
from recovery.memory.positions import Position
from recovery.memory.shared_links import shared_links
from recovery.store import log

_AMONG = "IN (SELECT value FROM json_each(?))"


def relink(rows: sqlite3.Connection, project: str) -> None:
    """Do what is due for a project, if another process has not come first."""
    due = defaultdict(set)
    for what, key in rows.execute("SELECT what, key FROM due WHERE project = ?", (project,)):
        due[what].add(key)
    replayed = entry_table.replay(rows, project, due["line"])
    rules = [entry.id for entry in replayed.changed if entry.is_users_rule]
    reverses = reversals.compare_rules(rows, project, rules, min(due["point"], default=None))
    if due["tasks"]:
        task_table.replay(rows, project)
    rows.execute("DELETE FROM due WHERE project = ?", (project,))
    unlinked = rows.execute("DELETE FROM unlinked WHERE project = ?", (project,)).rowcount
    shared = stated_table.shared_of(rows, project, held=True) if replayed.changed else []
    is_shared = not due["line"].isdisjoint(key for each in shared for key in (each.id, each.shared, each.superseded_by))
    if unlinked or due["point"] or reverses or replayed.bears_on_links or is_shared:
        _link(rows, project)


def entries_due(rows: sqlite3.Connection, project: str) -> int:
    """About how many `relink` has to replay, or to compare again."""
    query = """SELECT (SELECT count(*) FROM due WHERE project = ?1 AND what = 'line')
                    + (SELECT count(*) FROM entries WHERE project = ?1 AND users_rule
                       AND time > (SELECT min(key) FROM due WHERE project = ?1 AND what = 'point'))"""
    return int(rows.execute(query, (project,)).fetchone()[0])


def positions_of(rows: sqlite3.Connection, project: str, ids: Iterable[str]) -> dict[str, Position]:
    """Those of the points, and of the entries that are not pending, that have these ids."""
    chosen = json.dumps(list(ids))
    numbers = f"FROM statements WHERE project = ? AND id {_AMONG} AND NOT pending"
    points = rows.execute(f"SELECT body FROM points WHERE number IN (SELECT point {numbers})", (project, chosen))
    entries = entry_table.read(rows, project, f"id IN (SELECT id {numbers})", project, chosen)
    found = (*(Position.of_point(json.loads(body)) for (body,) in points), *map(Position.of_entry, entries))
    return {each.id: each for each in found}


def _link(rows: sqlite3.Connection, project: str) -> None:
    lines = log_table.lines(rows, project, events.AMENDMENT, events.LINK)
    shared, stated = stated_table.shared_of(rows, project, held=True), stated_table.stated_of(rows, project)
    named = {key for line in lines if line.type == events.LINK for key in events.named_by(line)}
    named |= {key for each in shared for key in (each.id, each.shared, each.superseded_by)}
    positions = positions_of(rows, project, named) | {each.id: Position.of_stated(each) for each in stated}
    positions = _read_again(rows, project, lines, positions.keys()) | positions
    links = replay_links(lines, positions.values())
    judged = {(link.earlier, link.later) for link in links}
    retired = {old: new for old, new in reversals.reversed_points(rows, project).items() if (old, new) not in judged}
    query = """SELECT id, replaced_by FROM entries INDEXED BY entries_replaced
               WHERE project = ? AND replaced_by IS NOT NULL AND shelf IS NOT NULL"""
    retired |= dict(rows.execute(query, (project,)))
    retired |= {each.id: each.superseded_by for each in stated if each.superseded_by}
    theirs = shared_links(shared, positions, reviews_in(lines))
    links += [link for link in theirs if (link.earlier, link.later) not in judged and link.earlier not in retired]
    gives_way, disputes = outcomes(links, positions, retired)

    for table in ("every_link", "links", "disputes"):
        rows.execute(f"DELETE FROM {table} WHERE project = ?", (project,))
    rows.executemany(
        "INSERT INTO every_link VALUES (?, ?, ?)", ((project, link.id, json.dumps(link)) for link in links)
    )
    rows.executemany("INSERT INTO links VALUES (?, ?, ?, ?)", ((project, old, *new) for old, new in gives_way.items()))
    rows.executemany("INSERT INTO disputes VALUES (?, ?, ?)", ((project, *pair) for pair in disputes.items()))
    _count_standing(rows, project)


def _count_standing(rows: sqlite3.Connection, project: str) -> None:
    query = """REPLACE INTO standing_points SELECT ?1,
               (SELECT count(*) FROM points WHERE project = ?1 AND trusted = 1)
               - (SELECT count(*) FROM links CROSS JOIN statements ON statements.project = ?1 AND id = old
                  WHERE links.project = ?1 AND point IS NOT NULL)"""
    rows.execute(query, (project,))


def _read_again(
    rows: sqlite3.Connection, project: str, lines: Sequence[log.Entry], known: Iterable[str]
) -> dict[str, Position]:
    """The points of each session in which a link names one that is not `known`: a new extraction gave it another id."""
    known = set(known)
    sessions = [
        side.get("session") for line in lines for side in events.sides(line) if str(side.get("id")) not in known
    ]
    query = f"SELECT body FROM points WHERE +project = ? AND trusted = 1 AND session {_AMONG} ORDER BY number"
    bodies = rows.execute(query, (project, json.dumps([each for each in sessions if isinstance(each, str)])))
    return {each.id: each for each in (Position.of_point(json.loads(body)) for (body,) in bodies)}
