"""Kiro's sessions: the CLI's log and its `/chat save` export, the editor's `messages.jsonl`, and the classic CLI's."""

import re
import shlex
from collections.abc import Iterator
from functools import partial

from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.jsonl import Json, Record, as_object, as_objects, as_text, first_text
from recovery.transcripts.decoding.numbered_json import line_of
from recovery.transcripts.discovery.heads import kiro_metadata
from recovery.transcripts.readers import kiro_classic
from recovery.transcripts.readers.kiro_classic import add_call, add_prompt, add_reply, add_result
from recovery.transcripts.session import Session
from recovery.transcripts.source import Source
from recovery.transcripts.times import iso_time

AGENT = kiro_classic.AGENT

_EXIT_CODE = re.compile(r"Exit Code: -?[1-9]\d*\s*\Z")
_BOOKKEEPING = {
    *("turn_start", "session_start", "session_metadata", "session_event", "usage_summary", "steering_inclusion"),
    *("pending_interaction", "interaction_resolved", "sub_agent_start"),
}


def detect(source: Source) -> bool:
    return kiro_classic.detect(source) or any(
        "log_entries" in record or _is_export(record) or _is_entry(record) or _is_event(record)
        for record in source.head
    )


def _is_export(record: Json) -> bool:
    return as_text(record.get("format")).startswith("kiro-session-export")


def _is_entry(record: Json) -> bool:
    return record.get("kind") in ("Prompt", "AssistantMessage") and "content" in as_object(record.get("data"))


def _is_event(record: Json) -> bool:
    payload = as_object(record.get("payload"))
    return "type" not in record and payload.get("type") in ("user", "assistant") and "content" in payload


def read(source: Source) -> Iterator[Session]:
    if kiro_classic.detect(source):
        yield from kiro_classic.read(source)
        return
    session = Session("kiro", AGENT)
    builder = SessionBuilder(session)
    if any(_is_export(record) or "log_entries" in record for record in source.head[:1]):
        export = as_object(source.document(session.damage))
        metadata = as_object(export.get("metadata"))
        records = iter([Record(line_of(entry, 1), 0, entry) for entry in as_objects(export.get("log_entries"))])
    else:
        metadata, records = kiro_metadata(source.path), source.records(session.damage)
    session.native_id, session.cwd = as_text(metadata.get("session_id")), as_text(metadata.get("cwd"))
    session.title, session.parent_id = as_text(metadata.get("title")), as_text(metadata.get("parent_session_id"))
    builder.time, builder.delegated = as_text(metadata.get("created_at")), bool(session.parent_id)
    builder.feed(records, partial(_record, builder))
    if session.native_id and not any(map(_is_event, source.head)):
        session.resume_command = shlex.join(["kiro-cli", "chat", "--resume-id", session.native_id])
    yield session


def _record(builder: SessionBuilder, record: Json) -> None:
    if "payload" in record:
        builder.time = iso_time(record.get("timestamp")) or builder.time
        _event(builder, record["payload"])
        return
    data = as_object(record.get("data"))
    builder.time = iso_time(as_object(data.get("meta")).get("timestamp")) or builder.time
    match kind := record.get("kind"):
        case "Prompt" | "AssistantMessage" | "ToolResults":
            for block in as_objects(data.get("content")):
                _block(builder, kind, block)
        case "Compaction":
            builder.event("compacted")
            builder.say("summary", as_text(data.get("summary")))
            builder.skip_record()
        case "CancelledPrompt":
            builder.event("interrupted")
        case "Clear":
            pass
        case _:
            builder.unknown(kind)


def _block(builder: SessionBuilder, speaker: object, block: Json) -> None:
    data = as_object(block.get("data"))
    match block.get("kind"):
        case "text" if speaker == "Prompt":
            add_prompt(builder, as_text(block.get("data")))
        case "text" if speaker == "AssistantMessage":
            add_reply(builder, as_text(block.get("data")))
        case "thinking":
            builder.say("thinking", as_text(data.get("text")))
        case "toolUse":
            add_call(builder, as_text(data.get("toolUseId")), as_text(data.get("name")), data.get("input"))
        case "toolResult":
            outputs = [part.get("data") for part in as_objects(data.get("content"))]
            add_result(builder, as_text(data.get("toolUseId")), outputs, data.get("status") == "error")


def _event(builder: SessionBuilder, event: Json) -> None:
    text = as_text(event.get("content"))
    match kind := as_text(event.get("type")):
        case "user":
            builder.skip(text)
            if not as_object(as_object(event.get("_meta")).get("kiro")).get("syntheticUserMessageReason"):
                add_prompt(builder, text)
        case "assistant" if event.get("operationType") == "Reasoning":
            builder.say("thinking", text)
        case "assistant" if event.get("operationType") == "Summary":
            builder.event("compacted")
            builder.say("summary", text)
        case "assistant" if first_text(event, "subExecutionId", "parentExecutionId"):
            builder.say("report", text)
        case "assistant":
            add_reply(builder, text)
        case "tool_call":
            add_call(builder, as_text(event.get("toolCallId")), as_text(event.get("toolName")), event.get("args"))
        case "tool_result":
            failed = event.get("success") is False or bool(_EXIT_CODE.search(text[-40:]))
            add_result(builder, as_text(event.get("toolCallId")), [text], failed)
        case "sub_agent_complete":
            builder.say("report", first_text(event, "response", "content"))
        case "turn_end" if event.get("stopReason") == "error":
            builder.event("api_error")
        case "turn_end":
            builder.event("interrupted" if event.get("stopReason") == "cancelled" else "turn_ended")
        case _ if kind in _BOOKKEEPING:
            builder.skip_record()
        case _:
            builder.unknown(kind)
