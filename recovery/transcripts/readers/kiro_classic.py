"""The classic Kiro CLI's conversations, saved as JSON or in `data.sqlite3`, and what Kiro's later formats kept of them.

In the database, a turn's line is its exchange's ordinal.
"""

import re
from collections.abc import Iterator
from functools import partial

from recovery.core.encoding import decode
from recovery.transcripts.blocks import add_output
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.jsonl import Json, Record, as_object, as_objects, as_text
from recovery.transcripts.decoding.numbered_json import cut_from, line_of
from recovery.transcripts.session import Damage, Session
from recovery.transcripts.source import Source

AGENT = "Kiro"

# The client writes these in the name of one side or the other.
_CANNED_PROMPTS = (
    "I deny this tool request.",
    "The user interrupted the tool execution.",
    "You took too long to respond",
    "The generated tool was too large",
)
_CANNED_REPLIES = ("Tool uses were interrupted", "Response was interrupted by the user")
_REFUSED = ("Tool use was cancelled by the user", "Tool use was denied by the user")
_CONTEXT_END = "--- CONTEXT ENTRY END ---"
_MESSAGE = re.compile(r"--- USER MESSAGE BEGIN ---\n(.*?)(?:--- USER MESSAGE END ---|\Z)", re.DOTALL)
_RENAMED = {"oldStr": "old_str", "newStr": "new_str", "text": "content"}


def detect(source: Source) -> bool:
    return "conversations_v2" in source.tables or any(
        "conversation_id" in record and "history" in record and ("next_message" in record or "transcript" in record)
        for record in source.head[:1]
    )


def read(source: Source) -> Iterator[Session]:
    if not source.is_sqlite:
        session = Session("kiro", AGENT)
        yield _conversation(session, as_object(source.document(session.damage)))
        return
    query = "SELECT key, conversation_id, coalesce(CAST(value AS BLOB), x'') FROM conversations_v2 ORDER BY updated_at"
    session = Session("kiro", AGENT)
    with source.database() as database:
        for folder, key, value in database.execute(query):
            session = Session("kiro", AGENT, as_text(key) or "unnamed", cwd=as_text(folder))
            if not (state := as_object(decode(value))):
                session.damage.append(Damage(1, "row that is not JSON"))
            yield _conversation(session, state)
    if not session.native_id:
        yield session


def _conversation(session: Session, state: Json) -> Session:
    session.native_id = session.native_id or as_text(state.get("conversation_id"))
    builder = SessionBuilder(session)
    if isinstance(summary := state.get("latest_summary"), list) and summary:
        builder.line = 1
        builder.say("summary", as_text(summary[0]))
    history = [*as_objects(state.get("history")), {"user": state.get("next_message")}]
    records = (Record(line_of(entry, ordinal), 0, entry) for ordinal, entry in enumerate(history, 1))
    builder.feed(records, partial(_exchange, builder))
    return session


def _exchange(builder: SessionBuilder, exchange: Json) -> None:
    user = as_object(exchange.get("user"))
    builder.time = as_text(user.get("timestamp")) or builder.time
    surroundings = as_object(as_object(user.get("env_context")).get("env_state"))
    builder.session.cwd = builder.session.cwd or as_text(surroundings.get("current_working_directory"))
    for sent in map(as_object, as_object(user.get("content")).values()):
        for result in as_objects(sent.get("tool_use_results")):
            outputs = [value for part in as_objects(result.get("content")) for value in part.values()]
            add_result(builder, as_text(result.get("tool_use_id")), outputs, result.get("status") == "Error")
        add_prompt(builder, as_text(sent.get("prompt")))
    for reply in map(as_object, as_object(exchange.get("assistant")).values()):
        add_reply(builder, as_text(reply.get("content")))
        for use in as_objects(reply.get("tool_uses")):
            add_call(builder, as_text(use.get("id")), as_text(use.get("name")), use.get("args"))


def add_prompt(builder: SessionBuilder, text: str) -> None:
    builder.skip(text)
    words = text.rpartition(_CONTEXT_END)[2] if text.startswith("--- CONTEXT ENTRY") else text
    if marked := _MESSAGE.match(words.lstrip()):
        words = marked[1]
    if not words.startswith(_CANNED_PROMPTS):
        builder.prompt(cut_from(text, words))


def add_reply(builder: SessionBuilder, text: str) -> None:
    builder.skip(text)
    if text.startswith(_CANNED_REPLIES):
        builder.event("interrupted")
    elif text.startswith("Response timed out"):
        builder.event("api_error", text)
    else:
        builder.say("agent", text)


def add_call(builder: SessionBuilder, call_id: str, name: str, arguments: object) -> None:
    fields = as_object(arguments)
    first = next(iter(as_objects(fields.get("operations"))), {})  # a read names its files in a list
    builder.call(call_id, name, {_RENAMED.get(key, key): value for key, value in (first | fields).items()})


def add_result(builder: SessionBuilder, call_id: str, outputs: list[object], failed: bool) -> None:
    if not (call := builder.claim(call_id)):
        return
    texts = []
    for output in outputs:
        if isinstance(output, dict):
            failed |= str(output.get("exit_status", 0)).rpartition(" ")[2] != "0"
            texts += [text for key in ("stdout", "stderr") if (text := as_text(output.get(key)))]
        else:
            texts.append(as_text(output))
    text = cut_from(texts[0], "\n".join(texts)) if texts else ""
    if text.startswith(_REFUSED):
        builder.settle(call, "rejected", "")
    else:
        add_output(builder, call, text, failed)
