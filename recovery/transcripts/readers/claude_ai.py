"""Claude.ai's data export, `conversations.json`."""

from collections.abc import Iterator

from recovery.transcripts.blocks import add_agent_block, add_result_block, blocks_of, texts_of
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.jsonl import Json, as_objects, as_text, first_text
from recovery.transcripts.exports import feed_tree, holds_conversations, read_conversations
from recovery.transcripts.session import Session
from recovery.transcripts.source import Source

AGENT = "Claude.ai"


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
        for text in texts_of(blocks):
            builder.prompt(text)
        return
    for block in blocks:
        if block.get("type") == "tool_result":
            add_result_block(builder, block)
        else:
            add_agent_block(builder, block)
    if message.get("stop_reason") == "user_canceled":
        builder.event("interrupted")
