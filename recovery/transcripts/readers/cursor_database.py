"""Cursor's `state.vscdb`: one row a conversation and one a message. A turn's line is its row's ordinal."""

import sqlite3
from collections.abc import Iterator
from functools import partial

from extractors.turns import Outcome
from recovery.core.encoding import decode
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.jsonl import Json, Record, as_object, as_objects, as_text, first_text
from recovery.transcripts.session import Damage, Session
from recovery.transcripts.source import Source
from recovery.transcripts.times import iso_time
from recovery.transcripts.tools import todo_list

AGENT = "Cursor"

_USER = 1
_OUTCOMES: dict[str, Outcome] = {"completed": "ok", "error": "failed", "cancelled": "rejected"}


def detect(source: Source) -> bool:
    return "cursorDiskKV" in source.tables


def read(source: Source) -> Iterator[Session]:
    with source.database() as database:
        rows = _Rows(database)
        keys = sorted((key for key in rows.places if key.startswith("composerData:")), key=rows.last_change)
        found = False
        for session in map(partial(_conversation, rows), keys):
            if session.turns:  # every tab that was opened leaves an empty conversation
                found = True
                yield session
        if not found:
            yield Session("cursor", AGENT)


class _Rows:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        listed = database.execute("SELECT key, rowid FROM cursorDiskKV ORDER BY rowid")
        self.places = {str(key): (ordinal, rowid) for ordinal, (key, rowid) in enumerate(listed, 1)}

    def get(self, key: str) -> Record | None:
        if key not in self.places:
            return None
        ordinal, rowid = self.places[key]
        query = "SELECT CAST(value AS BLOB) FROM cursorDiskKV WHERE rowid = ?"
        row = self._database.execute(query, (rowid,)).fetchone()
        data = as_object(decode(row[0])) if row and row[0] else {}
        return Record(ordinal, 0, data) if data else None

    def last_change(self, key: str) -> str:
        header = self.get(key)
        return iso_time(header.data.get("lastUpdatedAt") or header.data.get("createdAt")) if header else ""


def _conversation(rows: _Rows, key: str) -> Session:
    session = Session("cursor", AGENT, key.partition(":")[2])
    if (header := rows.get(key)) is None:
        return session
    composer = header.data
    session.title = as_text(composer.get("name"))
    session.cwd = as_text(as_object(as_object(composer.get("workspaceIdentifier")).get("uri")).get("fsPath"))
    builder = SessionBuilder(session)
    builder.time = iso_time(composer.get("createdAt"))
    builder.feed(_bubbles(rows, header, session), partial(_add_bubble, builder))
    session.todos = todo_list(composer, header.line) or session.todos
    if session.turns and composer.get("status") == "aborted":
        builder.event("interrupted")
    return session


def _bubbles(rows: _Rows, header: Record, session: Session) -> Iterator[Record]:
    entries = as_objects(header.data.get("fullConversationHeadersOnly"))
    for entry in entries:
        if bubble := rows.get(f"bubbleId:{session.native_id}:{entry.get('bubbleId')}"):
            yield bubble
        else:
            session.damage.append(Damage(header.line, "a message's row is missing or unreadable"))
    if not entries:  # older versions keep the messages in the conversation's row
        yield from (Record(header.line, 0, inline) for inline in as_objects(header.data.get("conversation")))


def _add_bubble(builder: SessionBuilder, bubble: Json) -> None:
    builder.time = iso_time(bubble.get("createdAt")) or builder.time
    if bubble.get("type") == _USER:
        builder.prompt(as_text(bubble.get("text")))
        return
    builder.say("thinking", as_text(as_object(bubble.get("thinking")).get("text")))
    builder.say("agent", as_text(bubble.get("text")))
    if (tool := as_object(bubble.get("toolFormerData"))).get("name"):
        _add_call(builder, tool)
    if error := as_object(bubble.get("errorDetails")):
        builder.event("api_error", as_text(error.get("message")))


def _add_call(builder: SessionBuilder, tool: Json) -> None:
    fields = as_object(tool.get("params")) | as_object(tool.get("rawArgs"))
    path = first_text(fields, "target_file", "targetFile", "relativeWorkspacePath")
    call = builder.call("", as_text(tool["name"]), {"path": path, **fields} if fields else tool.get("rawArgs"))
    result = as_object(tool.get("result"))
    outcome = _OUTCOMES.get(as_text(tool.get("status")))
    if tool.get("userDecision") == "rejected" or result.get("rejected"):
        outcome = "rejected"
    elif outcome == "ok" and (result.get("exitCode") or result.get("exitCodeV2")):
        outcome = "failed"
    if outcome:
        error = first_text(as_object(tool.get("error")), "modelVisibleErrorMessage") or as_text(tool.get("error"))
        builder.settle(call, outcome, error or as_text(result.get("output") if result else tool.get("result")))
