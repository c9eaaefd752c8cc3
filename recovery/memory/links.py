"""Fills the tables of a project's entries and links."""

import json
import sqlite3
from collections.abc import Mapping, Sequence

from extractors.terms import terms
from recovery.memory import events, log_table, stated_table
from recovery.memory.entries import Entry, replay_entries
from recovery.memory.link_log import replay_links, reviews_in
from recovery.memory.outcomes import outcomes
from recovery.memory.points import Point
from recovery.memory.positions import Position
from recovery.memory.shared_links import shared_links
from recovery.memory.supersession import Statement, pair
from recovery.workspace.contrast import choices


def relink(rows: sqlite3.Connection, project: str) -> None:
    """Make a project's entries and links again, from its lines of the log, its points and what its repository states."""
    if not rows.execute("DELETE FROM unlinked WHERE project = ?", (project,)).rowcount:  # another process came first
        return
    lines = log_table.lines(rows, project, events.LOGGED, events.AMENDMENT, events.LINK)
    logged = replay_entries(lines)
    _store_entries(rows, project, list(logged.values()))
    entries = [entry for entry in logged.values() if entry.review != "dismissed"]
    shared = stated_table.shared_of(rows, project, held=True)
    bodies = rows.execute("SELECT body FROM points WHERE project = ? AND trusted = 1", (project,))
    points: list[Point] = [json.loads(body) for (body,) in bodies] if lines or shared else []

    in_force = [entry for entry in entries if not entry.pending]
    positions = {each.id: each for each in (*map(Position.of_point, points), *map(Position.of_entry, in_force))}
    stated = stated_table.stated_of(rows, project)
    positions |= {each.id: Position.of_stated(each) for each in stated}
    links = replay_links(lines, positions.values())
    judged = {(link.earlier, link.later) for link in links}
    retired = {old: new for old, new in _reversed_in_words(in_force, positions).items() if (old, new) not in judged}
    retired |= {entry.id: entry.superseded_by for entry in entries if entry.superseded_by}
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


def forbidden_terms(kind: str, text: str, rejected: Sequence[str] = ()) -> str:
    """The terms of a point that rules something out, as a decision does with the options that it rejected."""
    forbids = kind in ("ruled_out", "constraint") or (kind == "decision" and (rejected or any(choices(text))))
    return " ".join(terms(" ".join((text, *rejected)))) if forbids else ""


def _reversed_in_words(entries: list[Entry], positions: Mapping[str, Position]) -> dict[str, str]:
    """The sessions' points that a later entry of the user's reverses in so many words, as "Use B instead of A" does."""
    rules = [positions[entry.id] for entry in entries if not entry.superseded_by and positions[entry.id].is_users_rule]
    points = [each for each in positions.values() if each.session and not each.is_open] if rules else []
    said = (
        Statement(each.id, each.kind, each.statement, each.time, "sessions" if each.session else "log", each.rejected)
        for each in (*rules, *points)
    )
    return {old: new for old, new in pair(said).items() if positions[old].session} if points else {}


def _store_entries(rows: sqlite3.Connection, project: str, entries: list[Entry]) -> None:
    held = rows.execute("SELECT id, position, body FROM entries WHERE project = ?", (project,))
    before = {key: (position, body) for key, position, body in held}
    for position, entry in enumerate(entries):
        body = json.dumps([*entry[:-1], entry.log_file.name])
        if before.pop(entry.id, None) != (position, body):
            in_force = not entry.pending and entry.review != "dismissed"
            forbids = forbidden_terms(entry.kind, entry.text) if in_force else ""
            rows.execute("REPLACE INTO entries VALUES (?, ?, ?, ?, ?)", (project, entry.id, position, forbids, body))
    rows.executemany("DELETE FROM entries WHERE project = ? AND id = ?", ((project, key) for key in before))
