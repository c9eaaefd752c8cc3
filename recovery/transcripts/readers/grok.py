"""The Grok CLI's `chat_history.jsonl`, which has no times. `summary.json` beside it names the session."""

import re
import shlex
from collections.abc import Iterator
from functools import partial

from recovery.transcripts.answers import answers_in
from recovery.transcripts.blocks import add_output, texts_of
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.jsonl import Json, as_object, as_objects, as_text, first_text
from recovery.transcripts.discovery.heads import grok_summary
from recovery.transcripts.inferences import id_without_times
from recovery.transcripts.session import Session
from recovery.transcripts.source import Source
from recovery.transcripts.tools import questions

AGENT = "Grok CLI"

_QUERY = re.compile(r"^<user_query>(.*?)(?:</user_query>|\Z)", re.DOTALL | re.MULTILINE)
_INTERJECTION = "The user sent a message while you were working:"
_SUMMARY = "This session is being continued"
_REFUSED = ("User rejected the execution", "User cancelled the execution", "Tool execution was cancelled by the user")
_FAILED = re.compile(r"exit: (?:-?[1-9]|killed)")


def detect(source: Source) -> bool:
    return any(
        "content" in record
        and "role" not in record
        and (
            (record.get("type") == "user" and ("prompt_index" in record or "synthetic_reason" in record))
            or (record.get("type") == "assistant" and "model_id" in record)
            or (record.get("type") == "system" and as_text(record["content"]).startswith("You are Grok"))
        )
        for record in source.head
    )


def read(source: Source) -> Iterator[Session]:
    summary = grok_summary(source.path)
    info = as_object(summary.get("info"))
    session = Session("grok", AGENT, as_text(info.get("id")), cwd=as_text(info.get("cwd")))
    session.title, session.branch = as_text(summary.get("generated_title")), as_text(summary.get("head_branch"))
    builder = SessionBuilder(session)
    builder.time = as_text(summary.get("created_at"))
    builder.delegated = as_text(summary.get("session_kind")).startswith("subagent")
    builder.feed(source.records(session.damage), partial(_item, builder, []))
    if session.native_id:
        session.resume_command = shlex.join(["grok", "--resume", session.native_id])
    session.native_id = session.native_id or id_without_times(session)
    yield session


def _item(builder: SessionBuilder, asked: list[str], item: Json) -> None:
    match item.get("type"):
        case "user":
            for text in texts_of(item.get("content")):
                _prompt(builder, text, as_text(item.get("synthetic_reason")))
        case "reasoning":
            for text in texts_of(item.get("summary")):
                builder.say("thinking", text)
        case "assistant":
            builder.say("agent", as_text(item.get("content")))
            for call in as_objects(item.get("tool_calls")):
                fields = as_object(call.get("arguments"))
                asked += questions(fields).values()
                arguments = {"path": first_text(fields, "target_file"), **fields}
                builder.call(as_text(call.get("id")), as_text(call.get("name")), arguments)
        case "tool_result":
            _result(builder, asked, as_text(item.get("tool_call_id")), as_text(item.get("content")))
        case "system" | "backend_tool_call":
            pass
        case other:
            builder.unknown(other)


def _prompt(builder: SessionBuilder, text: str, synthetic: str) -> None:
    builder.skip(text)
    if text.startswith(_SUMMARY):
        builder.event("compacted")
        builder.say("summary", text)
    elif synthetic == "agent_message":
        builder.say("report", text)
    elif synthetic in ("", "interjection"):
        bare = [] if text.startswith("<user_info>") else [text.removeprefix(_INTERJECTION)]
        for words in _QUERY.findall(text) or bare:
            builder.prompt(words, "queued" if synthetic else "typed")


def _result(builder: SessionBuilder, asked: list[str], call_id: str, output: str) -> None:
    if not (call := builder.claim(call_id)):
        return
    if output.startswith(_REFUSED):
        builder.settle(call, "rejected", "")
        return
    add_output(builder, call, output, call.action == "shell" and bool(_FAILED.match(output)))
    if call.action == "ask" and output.startswith("User has answered your questions:"):
        for question, answer in answers_in(output.partition(":")[2], asked):
            builder.say("user", answer, "answer", question)
