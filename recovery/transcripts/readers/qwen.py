"""Qwen Code's sessions: Claude Code's envelope around Gemini's message parts."""

import re
import shlex
from collections.abc import Iterator

from extractors.turns import ToolCall, Via
from recovery.transcripts.blocks import add_output, texts_of
from recovery.transcripts.branches import Branches
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.jsonl import Json, as_object, as_objects, as_text, first_text
from recovery.transcripts.decoding.numbered_json import cut_from
from recovery.transcripts.injected import split_prompt
from recovery.transcripts.readers.claude_folder import attach_subagent_files
from recovery.transcripts.readers.gemini import ATTACHMENTS, EXIT_CODE
from recovery.transcripts.session import Session
from recovery.transcripts.source import Source

AGENT = "Qwen Code"

_FROM_A_PERSON: dict[str, Via] = {"": "typed", "realtime_message": "typed", "mid_turn_user_message": "queued"}
_MID_TURN = "[User message received during tool execution]:"
_ANSWERED = "User has provided the following answers:"
_ANSWER = re.compile(r"^\*\*([^*\n]+)\*\*: ", re.MULTILINE)
_ROOT = "root"


def detect(source: Source) -> bool:
    return any(
        "sessionId" in record
        and "parentUuid" in record
        and ("parts" in as_object(record.get("message")) or "systemPayload" in record)
        for record in source.head
    )


def read(source: Source) -> Iterator[Session]:
    session = _read_chat(source)
    attach_subagent_files(session, source.path.parent.parent.glob("subagents/*/agent-*.jsonl"), _read_chat)
    yield session


def _read_chat(source: Source) -> Session:
    chat = _Chat()
    session = chat.session
    chat.builder.feed(source.records(session.damage), chat.record)
    chat.branches.mark_abandoned()
    if session.native_id and not chat.builder.delegated:
        session.resume_command = shlex.join(["qwen", "--resume", session.native_id])
    return session


class _Chat:
    def __init__(self) -> None:
        self.session = Session("qwen", AGENT)
        self.builder = SessionBuilder(self.session)
        self.branches = Branches()
        self.branches.add(_ROOT, "", [])
        self.last_key = ""
        self.expanding = False  # the next prompt is a command's template
        self.questions: dict[str, str] = {}  # by their headers

    def record(self, record: Json) -> None:
        self.envelope(record)
        start, subtype = len(self.session.turns), as_text(record.get("subtype"))
        parts = as_objects(as_object(record.get("message")).get("parts"))
        match record.get("type"):
            case "user":
                self.user(record, subtype, texts_of(parts))
            case "assistant":
                self.reply(parts)
            case "tool_result":
                self.results(parts, as_object(record.get("toolCallResult")))
            case "system":
                self.system(subtype, as_object(record.get("systemPayload")))
            case other:
                self.builder.unknown(other)
        key = as_text(record.get("uuid"))
        parent = as_text(record.get("parentUuid")) or (_ROOT if subtype == "rewind" else "")
        # One message may be written in several records.
        self.branches.add(key, key if key == self.last_key else parent, self.session.turns[start:])
        self.last_key = key

    def envelope(self, record: Json) -> None:
        session, builder = self.session, self.builder
        builder.time = as_text(record.get("timestamp"))
        builder.inherited = "forkedFrom" in record
        if not session.native_id:
            session.native_id = as_text(record.get("sessionId"))
            session.parent_id = as_text(as_object(record.get("forkedFrom")).get("sessionId"))
            if record.get("isSidechain"):
                builder.delegated = True
                session.parent_id, session.native_id = session.native_id, as_text(record.get("agentId"))
        session.cwd = session.cwd or as_text(record.get("cwd"))
        session.branch = as_text(record.get("gitBranch")) or session.branch

    def user(self, record: Json, subtype: str, texts: list[str]) -> None:
        self.builder.skip(*texts)  # all that is not picked below is the client's
        expanded, self.expanding = self.expanding, False
        via = _FROM_A_PERSON.get(subtype)
        if via and record.get("provenance", "real_user") == "real_user":
            shown = as_object(record.get("systemPayload")).get("displayText")
            for text in [] if expanded else [shown] if isinstance(shown, str) else texts:
                words = text.partition(ATTACHMENTS)[0].lstrip().removeprefix(_MID_TURN)
                if not words.startswith("<qwen:"):
                    self.builder.prompt(cut_from(text, words), via)
                if ATTACHMENTS in text:
                    break
        else:
            from_agent = subtype == "agent_message" or record.get("teammateTurn")
            for text in texts:
                for piece in split_prompt(text):
                    if from_agent or piece.role == "report":
                        self.builder.say("report", cut_from(text, piece.text))

    def reply(self, parts: list[Json]) -> None:
        self.expanding = False
        for part in parts:
            if call := as_object(part.get("functionCall")):
                self.builder.call(first_text(call, "id", "name"), as_text(call.get("name")), call.get("args"))
                for asked in as_objects(as_object(call.get("args")).get("questions")):
                    self.questions[as_text(asked.get("header"))] = as_text(asked.get("question"))
            else:
                self.builder.say("thinking" if part.get("thought") else "agent", as_text(part.get("text")))

    def results(self, parts: list[Json], details: Json) -> None:
        for result in (as_object(part.get("functionResponse")) for part in parts):
            if result and (call := self.builder.claim(first_text(result, "id", "name"))):
                response = as_object(result.get("response"))
                output = first_text(response, "output", "error")
                if details.get("status") == "cancelled" or output.startswith("[Operation Cancelled]"):
                    self.builder.settle(call, "rejected", "")
                elif "error" in response or (call.action == "shell" and EXIT_CODE.search(output)):
                    self.builder.settle(call, "failed", output)
                else:
                    self.succeeded(call, output)

    def succeeded(self, call: ToolCall, output: str) -> None:
        add_output(self.builder, call, output, failed=False)
        if call.action == "ask" and output.startswith(_ANSWERED):
            pieces = _ANSWER.split(output)
            for header, answer in zip(pieces[1::2], pieces[2::2], strict=True):
                self.builder.say("user", cut_from(output, answer), "answer", self.questions.get(header, header))

    def system(self, subtype: str, payload: Json) -> None:
        if subtype == "custom_title":
            self.session.title = as_text(payload.get("customTitle"))
        elif subtype == "parent_session":
            self.builder.delegated, self.session.parent_id = True, as_text(payload.get("parentSessionId"))
        elif subtype == "chat_compression":
            self.builder.event("compacted")
            for content in as_objects(payload.get("compressedHistory"))[:1]:
                for text in texts_of(content.get("parts"))[:1]:
                    self.builder.say("summary", text)
        elif subtype == "slash_command" and payload.get("phase") == "invocation":
            command = as_text(payload.get("rawCommand"))
            self.expanding = bool(payload.get("sentToModel"))
            words = command.partition(" ")[2] or (command if self.expanding else "")
            self.builder.prompt(cut_from(command, words), "typed" if self.expanding else "command")
        elif subtype == "ui_telemetry" and self.session.turns and self.session.turns[-1].role in ("user", "tool"):
            # After a reply, a request that fails is one on the side, such as for a title.
            event = as_object(payload.get("uiEvent"))
            if event.get("event.name") == "qwen-code.api_error":
                self.builder.event("api_error", first_text(event, "error_message", "error"))
            elif event.get("event.name") == "qwen-code.api_cancel":
                self.builder.event("interrupted")
