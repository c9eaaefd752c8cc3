"""Gemini CLI chats: one JSON document, or a JSON Lines log of changes to that document."""

import hashlib
import re
import shlex
from collections.abc import Iterator
from pathlib import Path, PurePosixPath, PureWindowsPath

from extractors.turns import ToolCall, Turn
from recovery.core.files import read_text
from recovery.transcripts.blocks import blocks_of, texts_of
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.jsonl import Json, Record, as_object, as_objects, as_text, first_text
from recovery.transcripts.decoding.numbered_json import cut_from, line_of
from recovery.transcripts.inferences import mark_cut_off
from recovery.transcripts.injected import is_own_request
from recovery.transcripts.readers.claude_folder import attach_subagent_files
from recovery.transcripts.session import Damage, Session
from recovery.transcripts.source import Source

AGENT = "Gemini CLI"

_INJECTED = ("<session_context>", "<hook_context>", "This is the Gemini CLI. We are setting up", "System: ")
ATTACHMENTS = "--- Content from referenced files ---"
_HOOK_CONTEXT = re.compile(r"(?:\s*<hook_context>.*?</hook_context>\s*)+", re.DOTALL)
_COMMAND = re.compile(r"(?:/[\w:-]+|\?)(?:\s|$)")
EXIT_CODE = re.compile(r"^Exit Code: -?[1-9]", re.MULTILINE)
_ABSOLUTE_PATH = re.compile(r"(?<![\w/])(?:/|[A-Za-z]:\\)[^\n]{1,300}")


def detect(source: Source) -> bool:
    return any(
        ("sessionId" in record and "projectHash" in record) or (record.get("type") == "gemini" and "content" in record)
        for record in source.head
    )


def read(source: Source) -> Iterator[Session]:
    session = _read_chat(source)
    if source.path.parent.name == "chats":
        attach_subagent_files(session, source.path.parent.glob("*/*.json*"), _read_chat)
    yield session


def _read_chat(source: Source) -> Session:
    chat = _Chat()
    session = chat.session
    session.cwd = _project_root(source.path)
    chat.builder.feed(_records(source, session.damage), chat.record)
    session.turns = [turn for turns in chat.messages.values() for turn in turns]
    if chat.builder.delegated:
        session.parent_id = source.path.parent.name if source.path.parent.parent.name == "chats" else ""
    elif session.native_id:
        session.resume_command = shlex.join(["gemini", "--resume", session.native_id])
    return session


def _records(source: Source, damage: list[Damage]) -> Iterator[Record]:
    """A document is read as the log that would have made it."""
    if not any("messages" in record for record in source.head[:1]):
        yield from source.records(damage)
        return
    for document in filter(None, map(as_object, source.elements(damage))):
        yield Record(line_of(document, 1), 0, {key: value for key, value in document.items() if key != "messages"})
        for message in as_objects(document.get("messages")):
            yield Record(line_of(message, 1), 0, message)


def _project_root(transcript: Path) -> str:
    chats = next((folder for folder in transcript.parents[:2] if folder.name == "chats"), None)
    return read_text(chats.parent / ".project_root", follow_links=True).strip() if chats else ""


class _Chat:
    def __init__(self) -> None:
        self.session = Session("gemini", AGENT)
        self.builder = SessionBuilder(self.session)
        self.messages: dict[str, list[Turn]] = {}  # every id ever seen, in its latest version
        self.final: set[str] = set()  # the ids of replies that call no tool
        self.said: set[int] = set()
        self.project_hash = ""

    def record(self, record: Json) -> None:
        if "$rewindTo" in record:
            self.rewind(as_text(record["$rewindTo"]))
        elif "type" in record:
            self.message(record)
        else:
            self.header(as_object(record.get("$set")) or record)

    def header(self, fields: Json) -> None:
        self.session.native_id = self.session.native_id or as_text(fields.get("sessionId"))
        self.session.title = as_text(fields.get("summary")) or self.session.title
        self.project_hash = self.project_hash or as_text(fields.get("projectHash"))
        self.builder.delegated |= fields.get("kind") == "subagent"
        # A snapshot repeats messages under old or new ids, and masks their output: the first telling is fuller.
        for message in as_objects(fields.get("messages")):
            if message.get("id") not in self.messages and _fingerprint(message) not in self.said:
                self.message(message)

    def rewind(self, message_id: str) -> None:
        """Gemini itself rewinds a turn that fails or is cancelled. Only over a final reply is it the user's doing."""
        if message_id not in self.messages:
            return
        rewound: list[Turn] = []
        answered = broke_off = False
        for key, turns in reversed(self.messages.items()):
            live = [turn for turn in turns if not turn.abandoned]
            answered |= bool(live) and key in self.final and not broke_off
            broke_off = live[0].event in ("interrupted", "api_error") if live else broke_off
            rewound += live
            if key == message_id:
                break
        for turn in rewound:
            turn.abandoned = answered
        if rewound and not answered:
            mark_cut_off(self.builder)

    def message(self, message: Json) -> None:
        self.builder.time = as_text(message.get("timestamp"))
        self.said.add(_fingerprint(message))
        key = as_text(message.get("id")) or str(len(self.messages))
        told_once = [turn for turn in self.messages.get(key, []) if turn.role in ("report", "plan")]
        self.session.turns = self.messages[key] = []
        text = "".join(texts_of(message.get("content")))
        match message.get("type"):
            case "user" if is_own_request(text):  # what it displays is the prompt before, once more
                self.builder.prompt(text)
            case "user":
                self.builder.skip(*texts_of(message.get("content")))  # what is no prompt is the client's
                self.prompt(texts_of(message.get("displayContent")) or texts_of(message.get("content")))
            case "gemini":
                self.reply(message)
                calls = message.get("toolCalls") or any(
                    "functionCall" in part for part in blocks_of(message.get("content"))
                )
                spoke = any(turn.role == "agent" for turn in self.session.turns)
                (self.final.add if spoke and not calls else self.final.discard)(key)
            case "info" if text.startswith("Request cancelled"):
                self.builder.event("interrupted")
            case "error" if "API Error" in text:
                self.builder.event("api_error", text.strip("[]"))
        self.session.turns += told_once

    def prompt(self, texts: list[str]) -> None:
        for text in texts:
            if context := _HOOK_CONTEXT.match(text):  # with -p, it shares a part with the prompt
                text = cut_from(text, text[context.end() :])
            if ATTACHMENTS in text:
                self.builder.prompt(cut_from(text, text.partition(ATTACHMENTS)[0]))
                break
            if text.lstrip().startswith("<state_snapshot>"):
                self.builder.event("compacted")
                self.builder.say("summary", text)
            elif command := _COMMAND.match(text):
                self.builder.prompt(cut_from(text, text[command.end() :]), "command")
            elif not text.lstrip().startswith(_INJECTED):
                self.builder.prompt(text)

    def reply(self, message: Json) -> None:
        for thought in as_objects(message.get("thoughts")):
            self.builder.say("thinking", first_text(thought, "description", "subject"))
        for part in blocks_of(message.get("content")):
            self.builder.say("thinking" if part.get("thought") else "agent", as_text(part.get("text")))
        for entry in as_objects(message.get("toolCalls")):
            self.builder.line = line_of(entry, self.builder.line)
            self.result(self.builder.call("", as_text(entry.get("name")), entry.get("args")), entry)

    def result(self, call: ToolCall, entry: Json) -> None:
        responses = (as_object(part.get("functionResponse")).get("response") for part in blocks_of(entry.get("result")))
        texts = [text for response in responses if (text := first_text(as_object(response), "output", "error"))]
        output = cut_from(texts[0], "\n".join(texts)) if texts else as_text(entry.get("resultDisplay"))
        self.find_root(*call.files, as_text(as_object(entry.get("resultDisplay")).get("filePath")), output[:400])
        match entry.get("status"):
            case "cancelled":
                self.builder.settle(call, "rejected", "")
            case "error":
                self.builder.settle(call, "failed", output)
            case "success" if call.action == "delegate":
                self.builder.settle(call, "ok", "")
                for text in texts:
                    self.builder.say("report", text)
            case "success":
                failed = call.action == "shell" and EXIT_CODE.search(output)
                self.builder.settle(call, "failed" if failed else "ok", output)

    def find_root(self, *texts: str) -> None:
        """The file names its project only by hash, which a folder above some path in it will match."""
        if self.session.cwd:
            return
        for found in _ABSOLUTE_PATH.findall("\n".join(texts)):
            path = PurePosixPath(found) if found.startswith("/") else PureWindowsPath(found)
            for folder in map(str, (path, *path.parents)):
                if hashlib.sha256(folder.encode(errors="replace")).hexdigest() == self.project_hash:
                    self.session.cwd = folder
                    return


def _fingerprint(message: Json) -> int:
    calls = (as_text(call.get("id")) for call in as_objects(message.get("toolCalls")))
    return hash((as_text(message.get("type")), *texts_of(message.get("content")), *calls))
