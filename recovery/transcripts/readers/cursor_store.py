"""The Cursor CLI's `store.db`: messages kept under their hashes. A turn's line is its row's ordinal.

The order is in a protobuf node, where each message's hash is a field 1. Compaction starts a new list, so messages that
are on no list any more are put first.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from recovery.core.encoding import decode
from recovery.transcripts.blocks import blocks_of
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.jsonl import Json, Record, as_object, as_text
from recovery.transcripts.session import Session
from recovery.transcripts.source import Source
from recovery.transcripts.times import iso_time

_MESSAGE_HASH = re.compile(rb"\x0a\x20(?=(.{32}))", re.DOTALL)
_WORKSPACE = re.compile(r"^Workspace Path: (.+)", re.MULTILINE)
_FAILED = re.compile(r"Exit code: -?[1-9]")


def detect(source: Source) -> bool:
    return {"blobs", "meta"} <= source.tables and "latestRootBlobId" in _header(source)


def read(source: Source, session: Session, prompt: Callable[[SessionBuilder, str], None]) -> None:
    header, builder = _header(source), SessionBuilder(session)
    session.native_id, session.title = as_text(header.get("agentId")), as_text(header.get("name"))
    builder.time = iso_time(header.get("createdAt"))

    def handle(message: Json) -> None:
        for block in blocks_of(message.get("content")):
            text = as_text(block.get("text"))
            if message["role"] == "user":
                if text.startswith("<user_info>") and (folder := _WORKSPACE.search(text)):
                    builder.skip(text)
                    session.cwd = folder[1].strip()
                if as_object(as_object(message.get("providerOptions")).get("cursor")).get("isSummary"):
                    builder.event("compacted")
                    builder.say("summary", text)
                else:
                    prompt(builder, text)
            elif message["role"] != "system":
                _add_block(builder, block)

    builder.feed(_messages(source, as_text(header["latestRootBlobId"])), handle)


def _header(source: Source) -> Json:
    with source.database() as database, suppress(ValueError):
        for row in database.execute("SELECT * FROM meta"):
            return as_object(decode(bytes.fromhex(as_text(row[-1]))))
    return {}


def _messages(source: Source, root: str) -> Iterator[Record]:
    messages: dict[str, Record] = {}
    order: list[str] = []
    with source.database() as database:
        rows = database.execute("SELECT id, coalesce(CAST(data AS BLOB), x'') FROM blobs ORDER BY rowid")
        for ordinal, (key, data) in enumerate(rows, 1):
            if key == root:
                order = [found.hex() for found in _MESSAGE_HASH.findall(data)]
            elif data.startswith(b"{") and "role" in (message := as_object(decode(data))):
                messages[key] = Record(ordinal, 0, message)
    listed = [messages[key] for key in order if key in messages]
    said = {record.line for record in listed}
    talk = [record.line for record in listed if record.data["role"] == "assistant"]
    dropped = [record for record in messages.values() if record.line not in said]
    first, last = min(talk, default=0), max(said, default=0)
    # Rows after the list were written as the session died. Those amid it are drafts, or were rewound.
    yield from (record for record in dropped if record.line < first)
    yield from listed
    yield from (record for record in dropped if record.line > last)


def _add_block(builder: SessionBuilder, block: Json) -> None:
    match block.get("type"):
        case "text":
            builder.say("agent", as_text(block.get("text")))
        case "reasoning":
            builder.say("thinking", as_text(block.get("text")))
        case "tool-call":
            builder.call(as_text(block.get("toolCallId")), as_text(block.get("toolName")), block.get("args"))
        case "tool-result" if call := builder.claim(as_text(block.get("toolCallId"))):
            output = as_text(block.get("result"))
            builder.settle(call, "failed" if block.get("isError") or _FAILED.match(output) else "ok", output)
