"""Goose's `sessions.db`, its JSON export, and the JSON Lines files from before the database.

In the database, a turn's line is its message's ordinal in the session.
"""

import shlex
from collections.abc import Iterable, Iterator
from functools import partial

from recovery.transcripts.blocks import add_agent_block, add_output, texts_of
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.jsonl import Json, Record, as_object, as_objects, as_text, first_text
from recovery.transcripts.decoding.numbered_json import line_of
from recovery.transcripts.discovery.peek import parse
from recovery.transcripts.session import Damage, Session
from recovery.transcripts.source import Source
from recovery.transcripts.times import iso_time

AGENT = "Goose"

_DECLINED = "The user has declined to run this tool"


def detect(source: Source) -> bool:
    if {"sessions", "messages"} <= source.tables:
        with source.database() as database:
            return any(column[1] == "content_json" for column in database.execute("PRAGMA table_info(messages)"))
    return any(
        ("working_dir" in record and ("conversation" in record or "message_count" in record))
        or any({"role", "created", "content"} <= each.keys() for each in as_objects(record.get("conversation"))[:2])
        for record in source.head[:1]
    )


def read(source: Source) -> Iterator[Session]:
    damage: list[Damage] = []
    if source.is_sqlite:
        yield from _database(source)
    elif "conversation" in source.head[0]:
        export = as_object(source.document(damage))
        messages = [Record(line_of(message, 1), 0, message) for message in as_objects(export.get("conversation"))]
        yield _session(export, messages, damage)
    else:
        yield _session({"id": source.path.stem, **source.head[0]}, source.records(damage), damage)


def _database(source: Source) -> Iterator[Session]:
    with source.database() as database:
        database.row_factory = lambda cursor, row: {key[0]: row[index] for index, key in enumerate(cursor.description)}
        headers = database.execute("SELECT * FROM sessions ORDER BY updated_at").fetchall()
        for header in headers or [{}]:
            records, damage = [], []
            rows = database.execute("SELECT * FROM messages WHERE session_id = ? ORDER BY id", [header.get("id")])
            for line, row in enumerate(rows, 1):
                if (content := parse(as_text(row["content_json"]))) is None:
                    damage.append(Damage(line, "row that is not JSON"))
                fields = {
                    "content": content,
                    "created": row.get("created_timestamp"),
                    "metadata": row.get("metadata_json"),
                }
                records.append(Record(line, 0, {"role": row.get("role"), **fields}))
            yield _session(header, records, damage)


def _session(header: Json, records: Iterable[Record], damage: list[Damage]) -> Session:
    session = Session("goose", AGENT, as_text(header.get("id")), cwd=as_text(header.get("working_dir")), damage=damage)
    session.title = first_text(header, "name", "description")
    builder = SessionBuilder(session)
    builder.delegated = header.get("session_type") in ("sub_agent", "scheduled", "hidden")
    builder.feed(records, partial(_message, builder))
    if session.native_id:
        session.resume_command = shlex.join(["goose", "session", "--resume", "--session-id", session.native_id])
    return session


def _message(builder: SessionBuilder, message: Json) -> None:
    builder.time = iso_time(message.get("created")) or builder.time
    if as_object(message.get("metadata")).get("userVisible") is False:
        builder.skip_record()  # context for the model, or compaction's retelling of messages that are still here
        return
    for block in as_objects(message.get("content")):
        if block.get("type") in ("toolRequest", "frontendToolRequest"):
            _call(builder, as_text(block.get("id")), as_object(as_object(block.get("toolCall")).get("value")))
        elif block.get("type") == "toolResponse":
            _result(builder, as_text(block.get("id")), as_object(block.get("toolResult")))
        elif block.get("type") == "error":
            builder.event("api_error", as_text(block.get("message")))
        elif message.get("role") == "assistant":
            add_agent_block(builder, block)
        elif message.get("role") == "user":
            builder.prompt(as_text(block.get("text")))


def _call(builder: SessionBuilder, call_id: str, request: Json) -> None:
    name, arguments = as_text(request.get("name")).removeprefix("developer__"), as_object(request.get("arguments"))
    if name == "text_editor":
        name = "view" if arguments.get("command") == "view" else "edit"
    builder.call(call_id, name, arguments)


def _result(builder: SessionBuilder, call_id: str, result: Json) -> None:
    if not (call := builder.claim(call_id)):
        return
    value = as_object(result.get("value"))
    texts = texts_of(value.get("content") if value else result.get("value"))
    output = texts[0] if texts else as_text(result.get("error"))
    if output.startswith(_DECLINED):
        builder.settle(call, "rejected", "")
    else:
        exit_code = as_object(value.get("structuredContent")).get("exit_code")
        add_output(builder, call, output, result.get("status") == "error" or bool(value.get("isError") or exit_code))
