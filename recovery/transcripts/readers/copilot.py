"""Copilot CLI's event log."""

import re
import shlex
from collections.abc import Iterator

from extractors.turns import ToolCall
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.jsonl import Json, as_object, as_objects, as_text, first_text
from recovery.transcripts.decoding.numbered_json import cut_from
from recovery.transcripts.inferences import mark_cut_off
from recovery.transcripts.session import Session, Todo
from recovery.transcripts.source import Source

AGENT = "Copilot CLI"

_EVENTS = ("session.start", "user.message", "assistant.message")
_EXIT_CODE = re.compile(r"<(?:exited|shellId: \S+ completed) with exit code -?[1-9]\d*>\s*$")
_REJECTED = re.compile(r"The user rejected this tool call\.?(?: User feedback:(.*))?", re.DOTALL)
_ANSWER = re.compile(r"User (?:selected|responded):(.*)", re.DOTALL)
_CHECKBOX = re.compile(r"^[ \t]*[-*] \[([ xX])\] (.+)", re.MULTILINE)


def detect(source: Source) -> bool:
    return any(record.get("type") in _EVENTS and "data" in record for record in source.head)


def read(source: Source) -> Iterator[Session]:
    log = _Log()
    session = log.session
    log.builder.feed(source.records(session.damage), log.record)
    if log.in_step:
        mark_cut_off(log.builder)
    if session.native_id:
        session.resume_command = shlex.join(["copilot", f"--resume={session.native_id}"])
    yield session


class _Log:
    def __init__(self) -> None:
        self.session = Session("copilot", AGENT)
        self.builder = SessionBuilder(self.session)
        self.requested: set[str] = set()  # calls that a message announced, and that have not yet started
        self.in_step = False
        self.last_thought = ""

    def record(self, record: Json) -> None:
        self.builder.time = as_text(record.get("timestamp"))
        kind, data = as_text(record.get("type")), as_object(record.get("data"))
        call_id = as_text(data.get("toolCallId"))
        if kind == "tool.execution_start":
            if call_id not in self.requested:
                self.call(call_id, data["toolName"], data.get("arguments"))
            self.requested.discard(call_id)
        elif kind == "tool.execution_complete":
            if call := self.builder.claim(call_id):
                self.result(call, data)
        elif not (record.get("agentId") or data.get("parentToolCallId")):
            self.event(kind, data)
        elif kind == "assistant.message":
            self.builder.say("report", as_text(data.get("content")))

    def event(self, kind: str, data: Json) -> None:
        session, content = self.session, as_text(data.get("content"))
        match kind:
            case "session.start" | "session.resume" | "session.context_changed":
                context = as_object(data.get("context")) or data
                session.native_id = session.native_id or as_text(data.get("sessionId"))
                session.cwd = session.cwd or as_text(context.get("cwd"))
                session.branch = as_text(context.get("branch")) or session.branch
            case "session.title_changed":
                session.title = as_text(data.get("title"))
            case "user.message" if _is_typed(data):
                self.builder.prompt(content)
            case "assistant.reasoning":
                self.think(content)
            case "assistant.message":
                self.think(as_text(data.get("reasoningText")))
                self.builder.say("agent", content)
                for request in as_objects(data.get("toolRequests")):
                    self.requested.add(call_id := as_text(request.get("toolCallId")))
                    self.call(call_id, request["name"], request.get("arguments"))
            case "assistant.turn_start":
                self.in_step = True
            case "assistant.turn_end":
                # Written after every model call, so after a tool it does not mean that the agent is done.
                self.in_step = False
                if session.turns and session.turns[-1].role == "agent":
                    self.builder.event("turn_ended")
            case "session.task_complete":
                self.builder.say("agent", as_text(data.get("summary")))
                self.builder.event("turn_ended")
            case "session.compaction_complete":
                self.builder.event("compacted")
                self.builder.say("summary", as_text(data.get("summaryContent")))
            case "abort":
                self.builder.event("interrupted")
            case "session.error":
                self.builder.event("api_error", as_text(data.get("message")))

    def think(self, text: str) -> None:
        """Reasoning comes in its own event, in the message, or in both."""
        if text and text != self.last_thought:
            self.last_thought = text
            self.builder.say("thinking", text)

    def call(self, call_id: str, name: str, arguments: object) -> None:
        if name == "report_intent":
            return  # sets the status line
        fields = as_object(arguments)
        if name == "str_replace_editor":
            name = as_text(fields.get("command")) or name
        self.builder.call(call_id, name, arguments)
        if boxes := _CHECKBOX.findall(as_text(fields.get("todos"))):
            line = self.builder.line
            self.session.todos = [Todo(text, "pending" if mark == " " else "completed", line) for mark, text in boxes]

    def result(self, call: ToolCall, data: Json) -> None:
        result = as_object(data.get("result"))
        error = as_text(as_object(data.get("error")).get("message"))
        output = error or first_text(result, "content", "text_result_for_llm") or as_text(data.get("result"))
        failed = data.get("success") is False or result.get("result_type", "success") != "success"
        add_result(self.builder, call, output, failed)


def add_result(builder: SessionBuilder, call: ToolCall, output: str, failed: bool) -> None:
    """Settle a call, and keep any answer, refusal or report in its result."""
    if failed and (rejection := _REJECTED.match(output)):
        builder.settle(call, "rejected", "")
        builder.prompt(cut_from(output, rejection[1] or ""), "rejection")
    elif failed or (call.action == "shell" and _EXIT_CODE.search(output[-200:])):
        builder.settle(call, "failed", output)
    elif call.action == "delegate":
        builder.settle(call, "ok", "")
        builder.say("report", output)
    else:
        builder.settle(call, "ok", output)
        if call.action == "ask" and (answer := _ANSWER.match(output)):
            builder.say("user", cut_from(output, answer[1]), "answer", call.target)


def _is_typed(message: Json) -> bool:
    sent_by_client = as_text(message.get("source")).startswith(("skill-", "agent-", "system"))
    return not (sent_by_client or message.get("isAutopilotContinuation"))
