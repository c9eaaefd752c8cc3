"""Cursor's agent transcripts, which hold no results, times or ids, and its two databases."""

import re
from collections.abc import Iterator
from pathlib import Path

from recovery.transcripts.blocks import blocks_of
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.jsonl import Json, as_object, as_objects, as_text, first_text
from recovery.transcripts.inferences import id_without_times, settle_unanswered
from recovery.transcripts.readers import cursor_database, cursor_store
from recovery.transcripts.session import Session, Todo
from recovery.transcripts.source import Source
from recovery.transcripts.tools import DROPPED, todo_status

AGENT = cursor_database.AGENT

_QUERY = re.compile(r"^<user_query>(.*?)(?:</user_query>|\Z)", re.DOTALL | re.MULTILINE)
_CONTEXT = re.compile(r"<((?>\w+?_)\w++|rules|timestamp)>")
_PLAN_BUTTON = "Implement the plan as specified, it is attached for your reference."
_WITHHELD = re.compile(r"^\[REDACTED\]$", re.MULTILINE)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_PUNCTUATION = re.compile(r"[\W_]+")
_SEPARATOR = re.compile(r"[/\\]|$")


def detect(source: Source) -> bool:
    if source.is_sqlite:
        return cursor_database.detect(source) or cursor_store.detect(source)
    return any(
        record.get("role") in ("user", "assistant")
        and "type" not in record
        and "content" in as_object(record.get("message"))
        for record in source.head
    )


def read(source: Source) -> Iterator[Session]:
    if cursor_store.detect(source):
        session = Session("cursor", AGENT)
        cursor_store.read(source, session, _prompt)
        yield session
        return
    if source.is_sqlite:
        yield from cursor_database.read(source)
        return
    transcript = _Transcript(source.path)
    session = transcript.session
    transcript.builder.feed(source.records(session.damage), transcript.record)
    session.native_id = session.native_id or id_without_times(session)
    yield session


class _Transcript:
    def __init__(self, path: Path) -> None:
        self.session = Session("cursor", AGENT, path.stem if _UUID.fullmatch(path.stem) else "")
        self.builder = SessionBuilder(self.session)
        self.todos: dict[str, Todo] = {}
        self.project = next((folder.parent.name for folder in path.parents if folder.name == "agent-transcripts"), "")
        if path.parent.name == "subagents":
            self.builder.delegated, self.session.parent_id = True, path.parent.parent.name

    def record(self, record: Json) -> None:
        blocks = blocks_of(as_object(record.get("message")).get("content"))
        if record.get("type") == "turn_ended":
            self.end_turn(record)
        elif record.get("role") == "user":
            for block in blocks:
                _prompt(self.builder, as_text(block.get("text")))
        elif record.get("role") == "assistant":
            settle_unanswered(self.builder)
            for block in blocks:
                self.agent_block(block)
            if blocks and not any(block.get("type") == "tool_use" for block in blocks) and self.only_withheld():
                self.builder.event("turn_ended")

    def only_withheld(self) -> bool:
        return not self.session.turns or self.session.turns[-1].line != self.builder.line

    def end_turn(self, record: Json) -> None:
        if record.get("status") == "aborted":
            self.builder.event("interrupted")
        elif record.get("status") == "error":
            self.builder.event("api_error", as_text(record.get("error")))
        else:
            settle_unanswered(self.builder)
            self.builder.event("turn_ended")

    def agent_block(self, block: Json) -> None:
        if block.get("type") == "tool_use":
            fields = as_object(block.get("input"))
            self.builder.call("", as_text(block.get("name")), block.get("input"))
            self.note_todos(fields)
            self.note_cwd(fields)
        elif block.get("type") == "thinking":
            self.builder.say("thinking", first_text(block, "thinking", "text"))
        else:
            for text in _WITHHELD.split(as_text(block.get("text"))):
                self.builder.say("agent", text)

    def note_todos(self, fields: Json) -> None:
        """With `merge`, a call names only the entries that change, and may leave out their text."""
        if not isinstance(fields.get("todos"), list):
            return
        known = self.todos
        self.todos = dict(known) if fields.get("merge") else {}
        for entry in as_objects(fields["todos"]):
            key = first_text(entry, "id", "content")
            if entry.get("status") in DROPPED:
                self.todos.pop(key, None)
            elif text := as_text(entry.get("content")):
                self.todos[key] = Todo(text, todo_status(entry.get("status")), self.builder.line)
            elif key in known:
                self.todos[key] = Todo(known[key].text, todo_status(entry.get("status")), known[key].line)
        self.session.todos = list(self.todos.values())

    def note_cwd(self, fields: Json) -> None:
        """The project folder's name is the working directory without punctuation, so a path inside it gives it away."""
        path = first_text(fields, "working_directory", "path", "target_directory")
        for separator in _SEPARATOR.finditer(path) if self.project else ():
            if _slug(path[: separator.start()]) == _slug(self.project):
                self.session.cwd, self.project = path[: separator.start()], ""
                return
        self.session.cwd = self.session.cwd or as_text(fields.get("working_directory"))


def _prompt(builder: SessionBuilder, text: str) -> None:
    if queries := _QUERY.findall(text):
        builder.skip(text)
    for words in queries or ([] if _CONTEXT.match(text) else [text]):
        # The button that starts a plan sends one sentence that is the user's wish, then the client's own rules.
        before, button, _ = words.partition(_PLAN_BUTTON)
        builder.prompt(before + button)


def _slug(path: str) -> str:
    return _PUNCTUATION.sub("-", path).strip("-").lower()
