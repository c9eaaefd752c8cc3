"""Claude.ai's data export, `conversations.json`."""

import re
from collections.abc import Iterator

from recovery.transcripts.blocks import add_agent_block, add_result_block, blocks_of, texts_of
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.jsonl import Json, as_objects, as_text, first_text
from recovery.transcripts.exports import feed_tree, holds_conversations, read_conversations
from recovery.transcripts.session import Session
from recovery.transcripts.source import Source

AGENT = "Claude.ai"

# The site turns a long paste into an attachment, with no name or one of these.
_PASTE = re.compile(r"(?:paste(?:d[ _-](?:text|content))?[ _\d()-]*(?:\.txt)?)?", re.IGNORECASE)


def detect(source: Source) -> bool:
    return holds_conversations(source, lambda record: isinstance(record.get("chat_messages"), list))


def read(source: Source) -> Iterator[Session]:
    yield from read_conversations(source, lambda: Session("claude-ai", AGENT), _fill)


def _fill(builder: SessionBuilder, conversation: Json) -> None:
    session = builder.session
    session.native_id = as_text(conversation.get("uuid"))
    session.title = as_text(conversation.get("name"))
    builder.time = as_text(conversation.get("created_at"))
    messages = as_objects(conversation.get("chat_messages"))
    nodes = {first_text(message, "uuid") or str(index): message for index, message in enumerate(messages)}
    current = as_text(conversation.get("current_leaf_message_uuid"))
    feed_tree(builder, nodes, "parent_message_uuid", current, lambda message: _add_message(builder, message))


def _add_message(builder: SessionBuilder, message: Json) -> None:
    builder.time = as_text(message.get("created_at")) or builder.time
    # `text` repeats the blocks, with placeholders for the tool calls.
    blocks = blocks_of(message.get("content") or message.get("text"))
    if message.get("sender") == "human":
        _add_prompt(builder, texts_of(blocks) or texts_of(message.get("text")), as_objects(message.get("attachments")))
        return
    for block in blocks:
        if block.get("type") == "tool_result":
            add_result_block(builder, block)
        else:
            add_agent_block(builder, block)
    if message.get("stop_reason") == "user_canceled":
        builder.event("interrupted")


def _add_prompt(builder: SessionBuilder, typed: list[str], attachments: list[Json]) -> None:
    """A paste that comes alone is the request. Beside typed words it is material for them, as an uploaded file is."""
    for attachment in attachments:
        name, text = as_text(attachment.get("file_name")), as_text(attachment.get("extracted_content"))
        if not _PASTE.fullmatch(name):
            builder.skip(text)
            builder.settle(builder.call("upload", "read", {"path": name}), "ok", "")
            builder.claim("upload")
        elif any(map(str.strip, typed)):
            builder.say("report", text)
        else:
            builder.prompt(text)
    for text in typed:
        builder.prompt(text)
