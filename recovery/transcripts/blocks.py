"""Anthropic-style message content: a string, or a list of typed blocks."""

import re

from extractors.turns import ToolCall
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.jsonl import Json, as_objects, as_text
from recovery.transcripts.decoding.numbered_json import cut_from

INTERRUPTED = "[Request interrupted by user"
_REJECTED = ("The user doesn't want to proceed", "The user doesn't want to take this action", INTERRUPTED)
_REASON = re.compile(r"(?:the user said|reason for the rejection):(.*?)(?:\n\nNote: The user's next|\Z)", re.DOTALL)
_REMINDER = re.compile(r"(?<!\n)\n*+<system-reminder>.*?(?:</system-reminder>|\Z)", re.DOTALL)
_PERSISTED = re.compile(r"<persisted-output>(?>.*?^Preview[^\n]*\n)(.*?)</persisted-output>", re.DOTALL | re.MULTILINE)


def blocks_of(content: object) -> list[Json]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return as_objects(content if isinstance(content, list) else [content])


def texts_of(content: object) -> list[str]:
    """The text blocks alone: images and other blobs are left behind."""
    return [text for block in blocks_of(content) if (text := as_text(block.get("text")))]


def add_agent_block(builder: SessionBuilder, block: Json) -> None:
    match block.get("type"):
        case "text":
            builder.say("agent", as_text(block.get("text")))
        case "thinking":
            builder.say("thinking", as_text(block.get("thinking")))
        case "tool_use" if builder.delegated and block.get("name") == "StructuredOutput":
            for text in _sentences_in(block.get("input")):  # a workflow's subagent answers through this tool
                builder.say("agent", text)
        case "tool_use":
            builder.call(as_text(block.get("id")), as_text(block.get("name")), block.get("input"))


def _sentences_in(value: object) -> list[str]:
    """The strings that say something, unlike names and labels."""
    if isinstance(value, str):
        return [value] if len(value.split()) > 3 else []
    children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    return [text for child in children for text in _sentences_in(child)]


def add_result_block(builder: SessionBuilder, block: Json) -> ToolCall | None:
    """Settle the call that `block` answers, and keep the user's reason if they refused it."""
    call = builder.claim(as_text(block.get("tool_use_id")))
    texts = texts_of(block.get("content"))
    rejected = bool(block.get("is_error") and texts and texts[0].startswith(_REJECTED))
    if rejected and (reason := _REASON.search(texts[0])):
        # Refusing parallel calls writes the same reason into each result.
        last = builder.session.turns[-1:]
        if not (last and last[0].via == "rejection" and last[0].text == reason[1].strip()):
            builder.prompt(cut_from(texts[0], reason[1]), "rejection")
    if call and rejected:
        builder.settle(call, "rejected", "")
    elif call:
        text = _REMINDER.sub("", "\n".join(texts))
        # The whole of a large output is in a file of its own, but only the preview can be quoted from the transcript.
        preview = _PERSISTED.match(text)
        output = cut_from(texts[0] if texts else block, preview[1].rstrip().removesuffix("\n...") if preview else text)
        builder.settle(call, "failed" if block.get("is_error") else "ok", output)
    return call


def add_output(builder: SessionBuilder, call: ToolCall, output: str, failed: bool) -> None:
    """Settle a call that ran. What a subagent returns is its report."""
    reported = call.action == "delegate" and not failed
    builder.settle(call, "failed" if failed else "ok", "" if reported else output)
    if reported:
        builder.say("report", output)
