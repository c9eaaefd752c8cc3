"""OpenCode sessions, from `opencode export` or from its database. Both hold messages made of parts."""

import re
import shlex
from collections.abc import Iterable, Iterator

from extractors.turns import ToolCall
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.jsonl import Json, Record, as_object, as_objects, as_text, first_text
from recovery.transcripts.decoding.numbered_json import cut_from, line_of
from recovery.transcripts.inferences import mark_cut_off
from recovery.transcripts.readers import opencode_database
from recovery.transcripts.session import Damage, Session
from recovery.transcripts.source import Source
from recovery.transcripts.times import iso_time
from recovery.transcripts.tools import questions

AGENT = "OpenCode"

_REJECTED = ("The user rejected permission", "The user dismissed this question")
_FEEDBACK = "with the following feedback:"
_TASK_RESULT = re.compile(r"\A(?>.*?<task_result>)(.*)</task_result>", re.DOTALL)


def detect(source: Source) -> bool:
    if source.is_sqlite:
        with source.database() as database:
            return {"session", "message", "part"} <= opencode_database.tables(database)
    return any(
        {"id", "directory"} <= as_object(record.get("info")).keys()
        or any({"info", "parts"} <= message.keys() for message in as_objects(record.get("messages")))
        for record in source.head[:1]
    )


def read(source: Source) -> Iterator[Session]:
    if source.is_sqlite:
        with source.database() as database:
            for session, records in opencode_database.sessions(database, AGENT):
                yield _converse(session, records)
        return
    damage: list[Damage] = []
    export = as_object(source.document(damage))
    info = as_object(export.get("info"))
    session = Session("opencode", AGENT, as_text(info.get("id")), damage=damage)
    session.title, session.cwd = as_text(info.get("title")), as_text(info.get("directory"))
    session.parent_id = as_text(info.get("parentID"))
    yield _converse(session, _exported_records(export))


def _exported_records(export: Json) -> Iterator[Record]:
    for message in as_objects(export.get("messages")):
        for data in (as_object(message.get("info")), *as_objects(message.get("parts"))):
            yield Record(line_of(data, 1), 0, data)


def _converse(session: Session, records: Iterable[Record]) -> Session:
    """`records` holds each message, followed by its parts."""
    conversation = _Conversation(session)
    conversation.builder.feed(records, conversation.record)
    conversation.close_message()
    if session.native_id:
        session.resume_command = shlex.join(["opencode", "--session", session.native_id])
    return session


class _Conversation:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.builder = SessionBuilder(session)
        self.builder.delegated = bool(session.parent_id)
        self.message: Json = {}
        self.last_line = 0

    def record(self, data: Json) -> None:
        line = self.builder.line
        if "type" in data:
            self.part(data)
        else:
            self.builder.line = self.last_line
            self.close_message()
            self.message = data
            self.builder.time = iso_time(as_object(data.get("time")).get("created"))
            self.session.cwd = self.session.cwd or as_text(as_object(data.get("path")).get("cwd"))
        self.last_line = line

    def close_message(self) -> None:
        message = self.message
        if message.get("role") != "assistant" or message.get("summary") is True:
            return
        error = as_object(message.get("error"))
        if error.get("name") == "MessageAbortedError":
            self.builder.event("interrupted")
        elif error:
            detail = as_text(as_object(error.get("data")).get("message"))
            self.builder.event("api_error", detail or as_text(error.get("name")))
        elif message.get("finish") == "stop":
            self.builder.event("turn_ended")
        elif message.get("finish") == "length" or "completed" not in as_object(message.get("time")):
            mark_cut_off(self.builder)

    def part(self, part: Json) -> None:
        text = as_text(part.get("text"))
        match part["type"]:
            case "text" if part.get("synthetic") or part.get("ignored"):
                pass
            case "text" if self.message.get("role") == "user":
                self.builder.prompt(text)
            case "text":
                self.builder.say("summary" if self.message.get("summary") is True else "agent", text)
            case "reasoning" if self.message.get("summary") is not True:
                self.builder.say("thinking", text)
            case "compaction":
                self.builder.event("compacted")
            case "tool":
                state = as_object(part.get("state"))
                self.result(self.builder.call("", as_text(part.get("tool")), state.get("input")), state)

    def result(self, call: ToolCall, state: Json) -> None:
        output, metadata = first_text(state, "error", "output"), as_object(state.get("metadata"))
        if state.get("status") not in ("completed", "error") or output == "Tool execution aborted":
            return
        if state["status"] == "error" and any(words in output[:80] for words in _REJECTED):
            self.builder.settle(call, "rejected", "")
            self.builder.prompt(cut_from(output, output.partition(_FEEDBACK)[2]), "rejection")
        elif state["status"] == "error" or metadata.get("exit"):
            self.builder.settle(call, "failed", output)
        elif call.action == "delegate":
            self.builder.settle(call, "ok", "")
            report = _TASK_RESULT.search(output)
            self.builder.say(
                "report", cut_from(output, report[1] if report else output.partition("<task_metadata>")[0])
            )
        else:
            self.builder.settle(call, "ok", output)
            asked = questions(as_object(state.get("input"))).values()
            for question, answers in zip(asked, metadata.get("answers", []), strict=False):
                for answer in answers:
                    self.builder.say("user", as_text(answer), "answer", question)
