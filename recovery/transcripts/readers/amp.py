"""Amp's threads, each one JSON document."""

import shlex
from collections.abc import Iterator
from functools import partial

from recovery.transcripts.blocks import add_agent_block, add_output, blocks_of
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.jsonl import Json, Record, as_object, as_objects, as_text, first_text
from recovery.transcripts.decoding.numbered_json import line_of
from recovery.transcripts.discovery.heads import uri_folder
from recovery.transcripts.inferences import mark_cut_off
from recovery.transcripts.session import Session
from recovery.transcripts.source import Source
from recovery.transcripts.times import iso_time

AGENT = "Amp"


def detect(source: Source) -> bool:
    return any(as_text(record.get("id")).startswith("T-") and "messages" in record for record in source.head[:1])


def read(source: Source) -> Iterator[Session]:
    session = Session("amp", AGENT)
    thread = as_object(source.document(session.damage))
    session.native_id, session.title = as_text(thread.get("id")), as_text(thread.get("title"))
    session.parent_id = as_text(thread.get("mainThreadID"))
    for tree in as_objects(as_object(as_object(thread.get("env")).get("initial")).get("trees"))[:1]:
        session.cwd = uri_folder(as_text(tree.get("uri")))
    session.resume_command = shlex.join(["amp", "threads", "continue", session.native_id])
    builder = SessionBuilder(session)
    builder.time, builder.delegated = iso_time(thread.get("created")), bool(session.parent_id)
    messages = (Record(line_of(message, 1), 0, message) for message in as_objects(thread.get("messages")))
    builder.feed(messages, partial(_message, builder))
    yield session


def _message(builder: SessionBuilder, message: Json) -> None:
    builder.time = iso_time(as_object(message.get("meta")).get("sentAt")) or builder.time
    for block in blocks_of(message.get("content")):
        if block.get("type") == "tool_result":
            _result(builder, as_text(block.get("toolUseID")), as_object(block.get("run")))
        elif block.get("type") == "summary":
            builder.event("compacted")
            builder.say("summary", as_text(as_object(block.get("summary")).get("summary")))
        elif message.get("role") == "assistant":
            add_agent_block(builder, block)
        elif message.get("role") == "user":
            builder.prompt(as_text(block.get("text")))
    state = as_object(message.get("state"))
    match state.get("type"):
        case "cancelled":
            builder.event("interrupted")
        case "error":
            builder.event("api_error", as_text(as_object(state.get("error")).get("message")))
        case "streaming":
            mark_cut_off(builder)


def _result(builder: SessionBuilder, call_id: str, run: Json) -> None:
    if not (call := builder.claim(call_id)):
        return
    details = as_object(run.get("result"))
    match run.get("status"):
        case "done":
            output = first_text(details, "output", "content") or as_text(run.get("result"))
            add_output(builder, call, output, bool(details.get("exitCode")))
        case "error":
            builder.settle(call, "failed", as_text(as_object(run.get("error")).get("message")))
        case "cancelled" | "rejected-by-user":
            builder.settle(call, "rejected", "")
