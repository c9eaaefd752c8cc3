"""Codex rollouts. Two streams repeat each other: response items are the base, and events fill the gaps."""

import re
import shlex
from collections.abc import Iterator

from extractors.turns import Role, ToolCall, Turn, Via
from recovery.transcripts.blocks import texts_of
from recovery.transcripts.builder import FAILURE_CHARS, SessionBuilder
from recovery.transcripts.clipping import clip_middle
from recovery.transcripts.decoding.jsonl import Json, as_object, as_text, first_text
from recovery.transcripts.readers import codex_scripts
from recovery.transcripts.session import Session
from recovery.transcripts.source import Source
from recovery.transcripts.tools import questions

AGENT = "Codex"

_ENVELOPES = ("session_meta", "response_item", "event_msg", "turn_context")
_BOOKKEEPING = (
    *("message", "ghost_snapshot", "compaction", "world_state", "inter_agent_communication_metadata"),
    *("tool_search_call", "tool_search_output", "image_generation_call", "additional_tools", "token_usage_record"),
)
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\d+)", re.MULTILINE)
_FAILED = re.compile(r"[\w ]{1,40} failed\b|failed to |execution error")
_REJECTED = re.compile(r"aborted by user|aborted$|[\w ]{1,20} rejected by user")
_CWD = re.compile(r"<environment_context>(?>.*?<cwd>)(.*?)</cwd>", re.DOTALL)
_NOTIFICATION = re.compile(r"<subagent_notification>\s*+(.*)</subagent_notification>", re.DOTALL)
_ELEMENT = re.compile(r"<([\w -]{1,60})(?:\s[^<>]*)?>.*</\1>", re.DOTALL)
_PLAN = re.compile(r"<proposed_plan>((?:(?!<proposed_plan>).)*?)</proposed_plan>", re.DOTALL)
_TIME_ORDERED_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7")


def detect(source: Source) -> bool:
    return any((record.get("type") in _ENVELOPES and "payload" in record) or _is_old(record) for record in source.head)


def _is_old(record: Json) -> bool:
    """The header or a filler of the format without envelopes."""
    return record.get("record_type") == "state" or {"id", "timestamp", "instructions"} <= record.keys()


def read(source: Source) -> Iterator[Session]:
    rollout = _Rollout()
    session = rollout.session
    rollout.builder.feed(source.records(session.damage), rollout.record)
    rollout.drop_context()
    if session.native_id:
        session.resume_command = shlex.join(["codex", "resume", session.native_id])
    yield session


class _Rollout:
    def __init__(self) -> None:
        self.session = Session("codex", AGENT)
        self.builder = SessionBuilder(self.session)
        self.unechoed: dict[tuple[Role, int], tuple[str, list[Turn]]] = {}  # so far seen in one stream only
        self.prompts: list[Turn] = []  # the first turn of each message that a rollback can undo
        self.running: dict[str, ToolCall] = {}  # commands that outlived their call, by process
        self.asked: dict[str, str] = {}
        self.typed: list[str] = []  # the prompts that events announce
        self.marked_up: list[Turn] = []  # from user items that are one tagged block

    def record(self, record: Json) -> None:
        self.builder.time = as_text(record.get("timestamp"))
        kind, payload = record.get("type"), as_object(record.get("payload"))
        if kind == "session_meta" or (kind is None and "id" in record):
            self.header(payload or record)
            return
        if kind == "turn_context" or payload.get("type") == "task_started":
            self.builder.inherited = self.predates_fork(as_text(payload.get("turn_id")))
        if self.builder.inherited and self.builder.delegated:
            self.builder.skip_record()  # every subagent carries its own copy of the parent
            return
        if kind == "event_msg":
            self.event(payload)
        elif kind == "compacted":
            self.builder.event("compacted")
            self.builder.say("summary", as_text(payload.get("message")))
        elif kind == "turn_context":
            self.session.cwd = self.session.cwd or as_text(payload.get("cwd"))
        elif record.get("record_type") != "state":
            self.item(payload if kind == "response_item" else record)  # the old format has no envelope

    def header(self, meta: Json) -> None:
        session = self.session
        if session.native_id:
            return
        session.native_id = as_text(meta.get("id"))
        session.parent_id = first_text(meta, "forked_from_id", "parent_thread_id")
        session.cwd = as_text(meta.get("cwd"))
        session.branch = as_text(as_object(meta.get("git")).get("branch"))
        self.builder.delegated = "subagent" in as_object(meta.get("source"))

    def predates_fork(self, turn_id: str) -> bool:
        """Copied turns get new timestamps but keep their ids, which begin with the time they were made."""
        own_id = self.session.native_id
        if not (self.session.parent_id and _TIME_ORDERED_ID.match(turn_id) and _TIME_ORDERED_ID.match(own_id)):
            return False
        return turn_id[:13] < own_id[:13]

    def item(self, item: Json) -> None:
        call_id = as_text(item.get("call_id"))
        match item.get("type"):
            case "message" if item.get("role") in ("user", "assistant"):
                self.message("user" if item["role"] == "user" else "agent", texts_of(item["content"]), "item")
            case "reasoning":
                self.message("thinking", texts_of(item.get("summary")) + texts_of(item.get("content")), "item")
            case "agent_message":
                for text in texts_of(item.get("content")):
                    self.builder.say("report", text)
            case "function_call" | "custom_tool_call":
                self.call(call_id, item["name"], item.get("arguments") or item.get("input"))
            case "local_shell_call":
                self.call(call_id, "shell", item.get("action"))
            case "web_search_call":
                self.builder.settle(self.builder.call(call_id, "web_search", item.get("action")), "ok", "")
            case "function_call_output" | "custom_tool_call_output":
                if call := self.builder.claim(call_id):
                    self.output(call, "\n".join(texts_of(item.get("output"))))
            case kind if kind not in _BOOKKEEPING:
                self.builder.unknown(kind)

    def event(self, event: Json) -> None:
        match event.get("type"):
            case "user_message":
                self.message("user", texts_of(event.get("message")), "event")
            case "agent_message":
                self.message("agent", texts_of(event.get("message")), "event")
            case "agent_reasoning":
                self.message("thinking", texts_of(event.get("text")), "event")
            case "item_completed":
                item = as_object(event.get("item"))
                if item.get("type") in ("UserMessage", "AgentMessage"):
                    role: Role = "user" if item["type"] == "UserMessage" else "agent"
                    self.message(role, texts_of(item.get("content")), "event")
                elif item.get("type") == "Plan":
                    self.builder.say("plan", as_text(item.get("text")))
                elif item.get("type") in ("CommandExecution", "FileChange") and as_text(item.get("id")).startswith(
                    "exec-"
                ):
                    codex_scripts.add_step(self.builder, item)  # a direct call's event only repeats its response item
            case "task_complete" if event.get("error"):
                self.builder.event("api_error", as_text(as_object(event["error"]).get("message")))
            case "task_complete":
                self.builder.event("turn_ended")
                self.unechoed.clear()
            case "turn_aborted":
                self.builder.event("interrupted")
            case "error":
                self.builder.event("api_error", as_text(event.get("message")))
            case "thread_rolled_back":
                self.roll_back(int(event["num_turns"]))
            case "thread_name_updated":
                self.session.title = as_text(event.get("thread_name"))

    def message(self, role: Role, texts: list[str], stream: str) -> None:
        start = len(self.session.turns)
        for text in texts:
            if notification := _NOTIFICATION.match(text):
                self.report(as_object(notification[1]).get("status"))
            elif environment := _CWD.match(text):
                self.session.cwd = self.session.cwd or environment[1]
            else:
                self.say_once(role, text, stream)
        if role == "user":
            added = [turn for turn in self.session.turns[start:] if turn.role != "report"]
            self.prompts += added[:1]
            if stream == "event":
                self.typed += texts
            else:
                self.marked_up += [turn for turn in added if turn.role == "user" and _ELEMENT.fullmatch(turn.text)]

    def drop_context(self) -> None:
        """Codex announces what the person sends with an event. A tagged block that has none is the client's."""
        if self.typed:
            typed = "\0".join(dict.fromkeys(self.typed))
            unannounced = {text for text in {turn.text for turn in self.marked_up} if text not in typed}
            context = {id(turn) for turn in self.marked_up if turn.text in unannounced}
            self.session.turns = [turn for turn in self.session.turns if id(turn) not in context]

    def say_once(self, role: Role, text: str, stream: str) -> None:
        """Whichever stream has the text first supplies it; the response item's line is the one cited."""
        key = (role, hash(text.strip()))
        first_stream, turns = self.unechoed.pop(key, (stream, []))
        if first_stream != stream:
            for turn in turns if stream == "item" else []:
                turn.line = self.builder.line_for(text)
            return
        start = len(self.session.turns)
        if role == "user":
            self.builder.prompt(text)
        else:
            for index, part in enumerate(_PLAN.split(text)):
                self.builder.say("plan" if index % 2 else role, part)
        self.unechoed[key] = (stream, self.session.turns[start:])

    def call(self, call_id: str, name: str, arguments: object) -> None:
        fields = as_object(arguments)
        if name == "write_stdin" and (command := self.running.get(str(fields.get("session_id")))):
            self.builder.expect(call_id, command)
            return
        call = self.builder.call(call_id, name, fields or arguments)
        if call.action == "ask":
            self.asked = questions(fields)
        elif name == codex_scripts.NAME and not fields:
            codex_scripts.begin(call, as_text(arguments))

    def output(self, call: ToolCall, text: str) -> None:
        fields = as_object(text)
        if call.name == codex_scripts.NAME:
            codex_scripts.end(call)
        elif call.action == "ask":
            for key, answer in as_object(fields.get("answers")).items():
                for words in as_object(answer).get("answers", []):
                    self.say_nested(
                        "user", as_text(words).removeprefix("user_note: "), "answer", self.asked.get(key, "")
                    )
        elif call.action == "delegate" and fields:
            for status in as_object(fields.get("status")).values():
                self.report(status)
            text = ""
        header, separator, body = text.partition("\nOutput:\n")
        if "metadata" in fields and "output" in fields:
            failed, text = bool(as_object(fields["metadata"]).get("exit_code")), as_text(fields["output"])
        elif code := _EXIT_CODE.search(header, 0, 300):
            failed, text = code[1] != "0", f"{call.output}\n{body if separator else text}"
        elif process := _RUNNING.search(header, 0, 300):
            self.running[process[1]] = call
            call.output, call.output_line = clip_middle(f"{call.output}\n{body}", FAILURE_CHARS), self.builder.line
            return
        elif _REJECTED.match(text) or "\naborted by user" in header[:100]:
            self.builder.settle(call, "rejected", "")
            return
        else:
            failed = bool(_FAILED.match(text))
        self.builder.settle(call, "failed" if failed else "ok", text)

    def report(self, status: object) -> None:
        text = as_text(as_object(status).get("completed"))
        if self.builder.is_new(f"report {text}"):
            self.say_nested("report", text)

    def say_nested(self, role: Role, text: str, via: Via = "typed", asked: str = "") -> None:
        """Text from JSON inside a string. Its newlines are escapes in the transcript, so no turn may span one."""
        for line in text.split("\n"):
            self.builder.say(role, line, via, asked)

    def roll_back(self, count: int) -> None:
        if count < 1 or not self.prompts:
            return
        first = self.prompts[-count:][0]
        del self.prompts[-count:]
        for turn in reversed(self.session.turns):
            turn.abandoned = True
            if turn is first:
                break
