"""Works out what replaced or answered what in a project: among its sessions, in its log, and between the two."""

import json
import sqlite3
from collections.abc import Sequence

from extractors.terms import terms
from recovery.memory import events, log_table
from recovery.memory.entries import RULES, Entry, replay_entries
from recovery.memory.points import Point
from recovery.memory.supersession import Statement, pair
from recovery.workspace.contrast import choices


def relink(rows: sqlite3.Connection, project: str) -> None:
    """Make a project's entries and links again, from its lines of the log and its points."""
    changes = rows.execute("SELECT sessions_changed FROM unlinked WHERE project = ?", (project,)).fetchall()
    if not changes:  # another process came first
        return
    sessions_changed = (1,) in changes
    logged = replay_entries(log_table.lines(rows, project, events.LOGGED, events.AMENDMENT))
    _store_entries(rows, project, list(logged.values()))
    entries = [entry for entry in logged.values() if entry.review != "dismissed"]
    bodies = rows.execute("SELECT body FROM points WHERE project = ?", (project,))
    points: list[Point] = [json.loads(body) for (body,) in bodies] if entries or sessions_changed else []

    rows.execute("DELETE FROM links WHERE project = ? AND (? OR NOT among_sessions)", (project, sessions_changed))
    if sessions_changed and project:  # sessions with no project have nothing to do with each other
        _store_links(rows, project, pair(map(Statement.of, points)), among_sessions=True)
    retired = {old for (old,) in rows.execute("SELECT old FROM links WHERE project = ?", (project,))}
    across = _across(
        [entry for entry in entries if not entry.superseded_by and not entry.pending],
        [point for point in points if point["id"] not in retired],
    )
    in_log = {entry.id: entry.superseded_by for entry in entries if entry.superseded_by}
    _store_links(rows, project, across | in_log, among_sessions=False)
    rows.execute("DELETE FROM unlinked WHERE project = ?", (project,))


def forbidden_terms(kind: str, text: str, rejected: Sequence[str] = ()) -> str:
    """The terms of a point that rules something out, as a decision does with the options that it rejected."""
    forbids = kind in ("ruled_out", "constraint") or (kind == "decision" and (rejected or any(choices(text))))
    return " ".join(terms(" ".join((text, *rejected)))) if forbids else ""


def _across(entries: list[Entry], points: list[Point]) -> dict[str, str]:
    """What the log reverses or answers in the sessions, and they in it."""
    logged = [Statement(each.id, each.kind, each.text, each.time, "log") for each in entries]
    logged = [each for each in logged if each.kind in (*RULES, "open_question")]
    said = [
        Statement.of(point)._replace(source="sessions")
        for point in points
        if point["trusted"] or point["kind"] == "open_question"
    ]
    if not logged or not said:
        return {}
    # Only the user undoes a logged rule, and a logged dead end stays until it is dismissed or replaced in the log.
    rules = {each.id: each.kind for each in logged if each.kind in RULES}
    users = {point["id"] for point in points if point["by"] == "user"}
    links = pair([*logged, *said]).items()
    return {old: new for old, new in links if old not in rules or (new in users and rules[old] != "ruled_out")}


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


def _store_links(rows: sqlite3.Connection, project: str, links: dict[str, str], *, among_sessions: bool) -> None:
    found = ((project, old, new, among_sessions) for old, new in links.items())
    rows.executemany("INSERT OR IGNORE INTO links VALUES (?, ?, ?, ?)", found)
