"""The rows of OpenCode's database. A part's "line" is its ordinal in its session."""

import sqlite3
from collections.abc import Iterator

from recovery.core.encoding import decode
from recovery.core.errors import TranscriptError
from recovery.transcripts.decoding.jsonl import Record, as_object, as_text
from recovery.transcripts.session import Damage, Session

# `session.time_updated` can lag behind the messages.
_SESSIONS = """
    SELECT id, parent_id, directory, title,
           CAST(coalesce((SELECT max(time_created) FROM message WHERE session_id = session.id), 0) AS INTEGER)
    FROM session ORDER BY time_created DESC, id
"""
_MESSAGES = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
_PARTS = "SELECT data FROM part WHERE message_id = ? ORDER BY id"


def tables(database: sqlite3.Connection) -> set[str]:
    return {row[0] for row in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def sessions(database: sqlite3.Connection, agent: str) -> Iterator[tuple[Session, Iterator[Record]]]:
    """Least recently used first. A parent follows its children, so that the last session is the user's own."""
    rows = database.execute(_SESSIONS).fetchall()
    if not rows:
        raise TranscriptError("This OpenCode database holds no sessions. Check `git status` for what was changed.")
    parents = {row[0]: row[1] for row in rows}
    used = {row[0]: row[4] for row in rows}
    for row in rows:  # newest first, so children come before their parents
        if (parent := parents[row[0]]) in used:
            used[parent] = max(used[parent], used[row[0]])
    for row in sorted(rows, key=lambda row: used[row[0]]):
        native_id, parent_id, cwd, title = map(as_text, row[:4])
        session = Session("opencode", agent, native_id, title=title, cwd=cwd, parent_id=parent_id)
        yield session, _records(database, session)


def _records(database: sqlite3.Connection, session: Session) -> Iterator[Record]:
    ordinal = 0
    try:
        messages = database.execute(_MESSAGES, [session.native_id]).fetchall()
        for message_id, message in messages:
            parts = (row[0] for row in database.execute(_PARTS, [message_id]))
            yield _record(message, ordinal + 1, session)
            for part in parts:
                ordinal += 1
                if (record := _record(part, ordinal, session)).data:
                    yield record
        if not messages and _has_newer_rows(database, session):
            session.missing = "its messages are in a newer table; `opencode export` writes a file that recover reads"
    except sqlite3.DatabaseError as error:
        session.missing = f"the database is damaged after row {ordinal} ({error})"


def _record(data: object, ordinal: int, session: Session) -> Record:
    fields = as_object(decode(data) if isinstance(data, bytes) else data)
    if not fields:
        session.damage.append(Damage(ordinal, "row that is not JSON"))
    return Record(ordinal, 0, fields)


def _has_newer_rows(database: sqlite3.Connection, session: Session) -> bool:
    query = "SELECT 1 FROM session_message WHERE session_id = ? LIMIT 1"
    return "session_message" in tables(database) and bool(database.execute(query, [session.native_id]).fetchone())
