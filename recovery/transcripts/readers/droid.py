"""Factory Droid's sessions, and the output of `droid exec --output-format stream-json`."""

import re
import shlex
from collections.abc import Iterator

from extractors.turns import ToolCall
from recovery.transcripts.blocks import add_agent_block, add_output, blocks_of, texts_of
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.jsonl import Json, as_object, as_text, first_text
from recovery.transcripts.decoding.numbered_json import cut_from
from recovery.transcripts.session import Session, Todo
from recovery.transcripts.source import Source
from recovery.transcripts.times import iso_time
from recovery.transcripts.tools import DROPPED, todo_status

AGENT = "Droid"

_STOPPED = re.compile(r"(?:Error: )?(?:Request|Tool execution) (?:was )?(?:cancelled|interrupted) by (?:the )?user\.?")
_FAILED = re.compile(r"\[Process exited with code -?[1-9]\d*\]\s*\Z")
_SUMMARY = "A previous instance of Droid has summarized"
_TODO = re.compile(r"^(?:\d+\. )?\[(\w+)\] (.+)", re.MULTILINE)
_QUESTION = re.compile(r"^(?:\d+\. )?\[question\] (.+)", re.MULTILINE)


def detect(source: Source) -> bool:
    return any(
        (record.get("type") == "session_start" and "id" in record and ("title" in record or "cwd" in record))
        or (record.get("type") == "message" and _is_own_message(record))
        for record in source.head
    )


def _is_own_message(record: Json) -> bool:
    streamed = "text" in record and "role" in record and ("session_id" in record or "sessionId" in record)
    blocks = blocks_of(as_object(record.get("message")).get("content"))
    return streamed or ("id" in record and any(block.get("type") in ("tool_use", "tool_result") for block in blocks))


def read(source: Source) -> Iterator[Session]:
    chat = _Chat()
    session = chat.session
    chat.builder.feed(source.records(session.damage), chat.record)
    if session.native_id and not chat.builder.delegated:
        session.resume_command = shlex.join(["droid", "--resume", session.native_id])
    yield session


class _Chat:
    def __init__(self) -> None:
        self.session = Session("droid", AGENT)
        self.builder = SessionBuilder(self.session)

    def record(self, record: Json) -> None:
        builder = self.builder
        builder.time = iso_time(record.get("timestamp")) or builder.time
        match record.get("type"):
            case "session_start":
                self.header(record, as_text(record.get("id")))
            case "system":
                self.header(record, first_text(record, "session_id", "sessionId"))
            case "message":
                self.message(as_object(record.get("message")) or record)
            case "compaction_state":
                builder.event("compacted")
                builder.say("summary", as_text(record.get("summaryText")))
            case "agent_turn_outcome":
                self.end_turn(as_text(record.get("reason")))
            case "todo_state":
                pass  # repeats the call that set the list
            case _:
                self.streamed(record)

    def header(self, record: Json, native_id: str) -> None:
        session = self.session
        session.native_id, session.cwd = session.native_id or native_id, session.cwd or as_text(record.get("cwd"))
        session.title = first_text(record, "sessionTitle", "title") or session.title
        session.parent_id = first_text(record, "callingSessionId", "parent") or session.parent_id
        self.builder.delegated |= bool(record.get("callingSessionId"))

    def message(self, message: Json) -> None:
        blocks = blocks_of(message.get("content", message.get("text")))
        results = [block for block in blocks if block.get("type") == "tool_result"]
        for block in results:
            output = texts_of(block.get("content"))
            self.result(as_text(block.get("tool_use_id")), output[0] if output else "", bool(block.get("is_error")))
        # What only one side sees is the client's: context for the model, or a notice for the person.
        spoken = message.get("visibility") not in ("llm_only", "user_only") and not message.get("hookEventName")
        for block in blocks:
            text = as_text(block.get("text"))
            if _STOPPED.fullmatch(text):
                self.builder.skip(text)
                self.builder.event("interrupted")
            elif block.get("type") == "tool_use":
                self.call(as_text(block.get("id")), as_text(block.get("name")), block.get("input"))
            elif text.startswith(_SUMMARY):
                self.builder.say("summary", text)
            elif spoken and message.get("role") == "assistant":
                add_agent_block(self.builder, block)
            elif spoken and message.get("role") == "user" and not results:
                self.builder.prompt(text)
            elif not spoken or results:
                self.builder.skip(text)

    def streamed(self, record: Json) -> None:
        call_id = first_text(record, "toolCallId", "id")
        match record.get("type"):
            case "reasoning":
                self.builder.say("thinking", as_text(record.get("text")))
            case "tool_call":
                self.call(call_id, as_text(record.get("toolName")), record.get("parameters"))
            case "tool_result":
                details = as_object(record.get("value"))
                output = as_text(record.get("value")) or first_text(details, "stderr", "stdout")
                self.result(call_id, output, bool(record.get("isError") or details.get("exitCode")))
            case "completion":
                text = as_text(record.get("finalText"))
                if not any(turn.text == text.strip() for turn in self.session.turns[-1:]):
                    self.builder.say("agent", text)
                self.builder.event("turn_ended")
            case "error":
                self.builder.event("api_error", as_text(record.get("message")))
            case other:
                self.builder.unknown(other)

    def call(self, call_id: str, name: str, arguments: object) -> None:
        fields = as_object(arguments)
        asked = [{"question": text} for text in _QUESTION.findall(as_text(fields.get("questionnaire")))]
        self.builder.call(call_id, name, {"questions": asked} if asked else arguments)
        if name == "TodoWrite" and (listed := _TODO.findall(as_text(fields.get("todos")))):
            line = self.builder.line
            self.session.todos = [
                Todo(text, todo_status(state), line) for state, text in listed if state not in DROPPED
            ]

    def result(self, call_id: str, output: str, is_error: bool) -> None:
        if not (call := self.builder.claim(call_id)):
            return
        if _STOPPED.match(output):
            self.builder.settle(call, "rejected", "")
        elif is_error or (call.action == "shell" and _FAILED.search(output[-100:])):
            self.builder.settle(call, "failed", output)
        else:
            self.succeeded(call, output)

    def succeeded(self, call: ToolCall, output: str) -> None:
        add_output(self.builder, call, output, failed=False)
        if call.action == "ask":
            pieces = _QUESTION.split(output)
            for question, rest in zip(pieces[1::2], pieces[2::2], strict=True):
                self.builder.say("user", cut_from(output, rest.partition("[answer]")[2]), "answer", question)

    def end_turn(self, reason: str) -> None:
        if reason in ("completed", "spec_handoff"):
            self.builder.event("turn_ended")
        elif reason not in ("cancelled", "permission_rejected", "process_exit"):
            self.builder.event("api_error", reason.replace("_", " "))
        elif not any(turn.event == "interrupted" for turn in self.session.turns[-1:]):
            self.builder.event("interrupted")
