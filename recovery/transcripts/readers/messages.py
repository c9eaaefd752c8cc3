"""Plain OpenAI and Anthropic messages: a list, `{"messages": […]}`, or one message a line."""

import re
from collections.abc import Iterator
from functools import partial

from recovery.transcripts.blocks import add_agent_block, add_result_block, blocks_of, texts_of
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.jsonl import Json, Record, as_object, as_objects, as_text, first_text
from recovery.transcripts.decoding.numbered_json import line_of
from recovery.transcripts.inferences import id_without_times, mark_cut_off
from recovery.transcripts.session import Damage, Session
from recovery.transcripts.source import Source
from recovery.transcripts.times import iso_time

AGENT = "Chat API"

_ROLES = ("system", "developer", "user", "assistant", "tool", "function")
_EXIT_CODE = re.compile(r"^(?:<returncode>|exit code:? )(-?\d+)", re.IGNORECASE | re.MULTILINE)
_ERROR = re.compile(r"error\b|Traceback \(most recent call last\)", re.IGNORECASE)
# Agents without tool calling put a command in a fence, and get its result back as a user message.
_FENCED_COMMAND = re.compile(r"^```(?=\w*?sh)\w*+\n(.*?)\n```", re.DOTALL | re.MULTILINE)


def detect(source: Source) -> bool:
    return bool(opening_messages(source))


def read(source: Source) -> Iterator[Session]:
    damage: list[Damage] = []
    for wrapper, messages in message_lists(source, damage):
        session = Session("messages", AGENT, title=as_text(wrapper.get("title")), cwd=as_text(wrapper.get("cwd")))
        builder = SessionBuilder(session)
        builder.feed(messages, partial(_add_message, builder))
        session.native_id = id_without_times(session)
        session.damage += damage
        yield session


def opening_messages(source: Source) -> list[Json]:
    messages = (found for record in source.head for found in as_objects(record.get("messages")) or [record])
    return [
        found for found in messages if found.get("role") in _ROLES and ("content" in found or "tool_calls" in found)
    ]


def message_lists(source: Source, damage: list[Damage]) -> list[tuple[Json, list[Record]]]:
    """Each list of messages in the file, with the object that wraps it, if any."""
    lists: list[tuple[Json, list[Record]]] = []
    bare = []
    for record in source.records(damage):
        if wrapped := as_objects(record.data.get("messages")):
            lists.append((record.data, [Record(line_of(found, record.line), 0, found) for found in wrapped]))
        else:
            bare.append(record)
    if not lists or any("role" in record.data for record in bare):
        lists.append(({}, bare))
    return lists


def _add_message(builder: SessionBuilder, message: Json) -> None:
    builder.time = iso_time(message.get("timestamp") or message.get("created_at"))
    content = message.get("content")
    match message.get("role"):
        case "user":
            for block in blocks_of(content):
                _add_user_block(builder, block)
        case "assistant":
            _add_reply(builder, message)
        case "tool" | "function":
            _add_result(builder, as_text(message.get("tool_call_id")), "\n".join(texts_of(content)))


def _add_user_block(builder: SessionBuilder, block: Json) -> None:
    text = as_text(block.get("text"))
    if block.get("type") == "tool_result":
        add_result_block(builder, block)
    elif text.startswith("<returncode>"):
        said = builder.session.turns[-1].text if builder.session.turns else ""
        builder.call("", "bash", command[1] if (command := _FENCED_COMMAND.search(said)) else "")
        _add_result(builder, "", text)
    else:
        builder.prompt(text)


def _add_reply(builder: SessionBuilder, message: Json) -> None:
    builder.say("thinking", first_text(message, "reasoning_content", "reasoning"))
    for block in blocks_of(message.get("content")):
        add_agent_block(builder, {**block, "type": "text"} if block.get("type") == "output_text" else block)
    builder.say("agent", as_text(message.get("refusal")))
    for call in as_objects(message.get("tool_calls")) or [{"function": message.get("function_call")}]:
        if function := as_object(call.get("function")):
            builder.call(as_text(call.get("id")), as_text(function.get("name")), function.get("arguments"))
    if first_text(message, "stop_reason", "finish_reason") in ("max_tokens", "length"):
        mark_cut_off(builder)


def _add_result(builder: SessionBuilder, call_id: str, text: str) -> None:
    if call := builder.claim(call_id):
        code = _EXIT_CODE.search(text) if call.action == "shell" else None
        failed = code[1] != "0" if code else _ERROR.match(text) or as_object(text).get("error")
        builder.settle(call, "failed" if failed else "ok", text)
