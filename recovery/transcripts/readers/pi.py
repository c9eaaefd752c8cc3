"""pi sessions: a header, then entries that form a tree. Version 1 has no ids, and so one branch."""

import shlex
from collections.abc import Iterator
from pathlib import PureWindowsPath

from extractors.turns import Turn
from recovery.transcripts.blocks import add_agent_block, blocks_of, texts_of
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.jsonl import Json, as_object, as_text, first_text
from recovery.transcripts.inferences import mark_cut_off
from recovery.transcripts.session import Session
from recovery.transcripts.source import Source

AGENT = "pi"


def detect(source: Source) -> bool:
    return any(
        (record.get("type") == "session" and "cwd" in record)
        or (record.get("type") == "message" and "stopReason" in as_object(record.get("message")))
        for record in source.head
    )


def read(source: Source) -> Iterator[Session]:
    tree = _Tree()
    session = tree.session
    tree.builder.feed(source.records(session.damage), tree.entry)
    tree.mark_abandoned()
    if session.native_id:
        session.resume_command = shlex.join(["pi", "--session", session.native_id])
    yield session


class _Tree:
    def __init__(self) -> None:
        self.session = Session("pi", AGENT)
        self.builder = SessionBuilder(self.session)
        self.forked_at = ""
        self.nodes: list[tuple[int, list[Turn]]] = []  # each with its parent's index: always lower, and -1 for a root
        self.index: dict[str, int] = {}

    def entry(self, entry: Json) -> None:
        self.builder.time = as_text(entry.get("timestamp"))
        self.builder.inherited = "" < self.builder.time < self.forked_at
        start = len(self.session.turns)
        match entry.get("type"):
            case "session":
                self.header(entry)
                return
            case "message":
                self.message(entry["message"])
            case "compaction":
                self.builder.event("compacted")
                self.builder.say("summary", as_text(entry.get("summary")))
            case "branch_summary":
                self.builder.say("summary", as_text(entry.get("summary")))
            case "custom_message":
                self.builder.skip_record()  # an extension's, for the model
            case "session_info":
                self.session.title = as_text(entry.get("name"))
        # An unknown parent is a gap, which file order bridges.
        parent = self.index.get(as_text(entry.get("parentId")), len(self.nodes) - 1)
        is_root = entry.get("parentId", "") is None
        self.nodes.append((-1 if is_root else parent, self.session.turns[start:]))
        if key := as_text(entry.get("id")):
            self.index[key] = len(self.nodes) - 1

    def header(self, header: Json) -> None:
        if self.session.native_id:
            return
        self.session.native_id, self.session.cwd = as_text(header.get("id")), as_text(header.get("cwd"))
        if parent_file := first_text(header, "parentSession", "branchedFrom"):
            self.session.parent_id = PureWindowsPath(parent_file).stem.rpartition("_")[2]  # either kind of slash
            self.forked_at = self.builder.time

    def message(self, message: Json) -> None:
        content = message.get("content")
        match message.get("role"):
            case "user":
                for text in texts_of(content):
                    self.builder.prompt(text)
            case "assistant":
                for block in blocks_of(content):
                    if block.get("type") == "toolCall":
                        self.builder.call(as_text(block.get("id")), as_text(block.get("name")), block.get("arguments"))
                    else:
                        add_agent_block(self.builder, block)
                self.stop(message)
            case "toolResult":
                if call := self.builder.claim(as_text(message.get("toolCallId"))):
                    self.builder.settle(
                        call, "failed" if message.get("isError") else "ok", "\n".join(texts_of(content))
                    )

    def stop(self, message: Json) -> None:
        match message.get("stopReason"):
            case "stop":
                self.builder.event("turn_ended")
            case "aborted":
                self.builder.event("interrupted")
            case "error":
                self.builder.event("api_error", as_text(message.get("errorMessage")))
            case "length":
                mark_cut_off(self.builder)

    def mark_abandoned(self) -> None:
        """The live branch is the one that leads to the last entry."""
        live = len(self.nodes) - 1
        for index, (parent, turns) in reversed(list(enumerate(self.nodes))):
            if index == live:
                live = parent
                continue
            for turn in turns:
                turn.abandoned = True
