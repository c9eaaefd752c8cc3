"""Antigravity's `transcript.jsonl` and `transcript_full.jsonl`: steps, where a result follows its call with no id."""

import re
from collections.abc import Iterator
from functools import partial

from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.jsonl import Json, as_object, as_objects, as_text
from recovery.transcripts.discovery.heads import antigravity
from recovery.transcripts.discovery.peek import parse
from recovery.transcripts.session import Session
from recovery.transcripts.source import Source

AGENT = "Antigravity"

_REQUEST = re.compile(r"<USER_REQUEST>(.*?)(?:</USER_REQUEST>|\Z)", re.DOTALL)
_FAILED = re.compile(r"The command failed with exit code")
_ANSWER = re.compile(r"^A\d+: (.+)", re.MULTILINE)
_ARGUMENTS = {
    "CommandLine": "command",
    "TargetFile": "path",
    "AbsolutePath": "path",
    "DirectoryPath": "path",
    "CodeContent": "content",
    "TargetContent": "old_string",
    "ReplacementContent": "new_string",
    "Query": "query",
}


def detect(source: Source) -> bool:
    return any("step_index" in record and "source" in record and "type" in record for record in source.head)


def read(source: Source) -> Iterator[Session]:
    head = next(antigravity(source.path))
    session = Session("antigravity", AGENT, head.native_id, cwd=head.cwd)
    builder = SessionBuilder(session)
    builder.feed(source.records(session.damage), partial(_step, builder))
    yield session


def _step(builder: SessionBuilder, step: Json) -> None:
    builder.time = as_text(step.get("created_at"))
    text = as_text(step.get("content"))
    match step.get("source"), step.get("type"):
        case "USER_EXPLICIT", "USER_INPUT":
            builder.skip(text)
            request = _REQUEST.search(text)
            builder.prompt(request[1] if request else text.partition("<ADDITIONAL_METADATA>")[0])
        case _, "PLANNER_RESPONSE":
            while builder.claim(""):  # a call with no result must not take the next one's
                pass
            builder.say("thinking", as_text(step.get("thinking")))
            builder.say("agent", text)
            for call in as_objects(step.get("tool_calls")):
                fields = {_ARGUMENTS.get(key, key): _plain(value) for key, value in as_object(call.get("args")).items()}
                builder.call("", as_text(call.get("name")), fields)
                builder.session.cwd = builder.session.cwd or as_text(fields.get("Cwd"))
        case _, "CHECKPOINT":
            builder.say("summary", text)
        case _, "ERROR_MESSAGE":
            builder.event("api_error", as_text(step.get("error")) or text)
        case "MODEL", _:
            builder.skip(text)
            _result(builder, step, text)
        case "SYSTEM" | "USER_EXPLICIT" | "USER_IMPLICIT", _:  # notices, and what the user did in the editor
            builder.skip_record()
        case _, other:
            builder.unknown(other)


def _result(builder: SessionBuilder, step: Json, output: str) -> None:
    if not (call := builder.claim("")) or step.get("status") == "RUNNING":
        return
    failed = step.get("status") == "ERROR" or (call.action == "shell" and _FAILED.search(output[:300]))
    builder.settle(call, "rejected" if step.get("status") == "CANCELED" else "failed" if failed else "ok", output)
    for answer in _ANSWER.findall(output) if step.get("type") == "ASK_QUESTION" else ():
        if not answer.startswith("User Skipped"):
            builder.say("user", answer, "answer", call.target)


def _plain(value: object) -> object:
    """The shorter transcript writes each argument as JSON once more."""
    return (parse(str(value)) or value) if isinstance(value, str) and value.startswith(('"', "[{")) else value
