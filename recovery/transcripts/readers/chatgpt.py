"""ChatGPT's data export, `conversations.json`."""

from collections.abc import Iterator

from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.jsonl import Json, as_object, as_objects, as_text, first_text
from recovery.transcripts.exports import feed_tree, holds_conversations, read_conversations
from recovery.transcripts.inferences import mark_cut_off, settle_unanswered
from recovery.transcripts.session import Session
from recovery.transcripts.source import Source
from recovery.transcripts.times import iso_time

AGENT = "ChatGPT"


def detect(source: Source) -> bool:
    return holds_conversations(source, _is_conversation)


def read(source: Source) -> Iterator[Session]:
    yield from read_conversations(source, lambda: Session("chatgpt", AGENT), _fill)


def _is_conversation(record: Json) -> bool:
    return any("message" in node for node in as_objects(list(as_object(record.get("mapping")).values())))


def _fill(builder: SessionBuilder, conversation: Json) -> None:
    session = builder.session
    session.native_id = first_text(conversation, "conversation_id", "id")
    session.title = as_text(conversation.get("title"))
    builder.time = iso_time(conversation.get("create_time"))
    nodes = {key: as_object(node) for key, node in as_object(conversation.get("mapping")).items()}
    current = as_text(conversation.get("current_node"))
    feed_tree(builder, nodes, "parent", current, lambda node: _add_message(builder, as_object(node.get("message"))))
    last = as_object(nodes.get(current or next(reversed(nodes), ""), {}).get("message"))
    finish = as_object(as_object(last.get("metadata")).get("finish_details")).get("type")
    if finish == "interrupted":
        builder.event("interrupted")
    elif finish == "max_tokens" or last.get("status") == "in_progress":
        mark_cut_off(builder)
    elif last.get("end_turn"):
        builder.event("turn_ended")


def _add_message(builder: SessionBuilder, message: Json) -> None:
    content, metadata = as_object(message.get("content")), as_object(message.get("metadata"))
    builder.time = iso_time(message.get("create_time")) or builder.time
    texts = [text for part in [*(content.get("parts") or []), content.get("text")] if (text := _text_of(part))]
    role, recipient = as_object(message.get("author")).get("role"), as_text(message.get("recipient")) or "all"
    if role == "tool" or recipient != "all":
        builder.skip_record()  # as prose
    if role == "tool":
        if builder.session.turns and (call := builder.session.turns[-1].tool):
            status = as_text(as_object(metadata.get("aggregate_result")).get("status"))
            failed = status.startswith("failed") or content.get("content_type") == "system_error"
            builder.settle(call, "failed" if failed else "ok", "\n".join(texts))
    elif metadata.get("is_visually_hidden_from_conversation") or role == "system":
        builder.skip_record()
    elif role == "user":
        for text in texts:
            builder.prompt(text)
    elif role == "assistant" and recipient != "all":
        settle_unanswered(builder)
        builder.call("", recipient, as_object("".join(texts)) or {"query": "\n".join(texts)})
    elif role == "assistant":
        # The export leaves out many results, but the reply shows that the calls returned.
        settle_unanswered(builder)
        for thought in as_objects(content.get("thoughts")):
            builder.say("thinking", as_text(thought.get("content")))
        for text in texts:
            builder.say("agent", text)


def _text_of(part: object) -> str:
    """A part is a string, or an object such as an image or a transcription of speech."""
    return as_text(part.get("text") if isinstance(part, dict) else part)
