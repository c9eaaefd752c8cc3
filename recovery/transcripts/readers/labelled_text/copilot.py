"""The Markdown of Copilot CLI's `/share`."""

import re
from collections.abc import Sequence

from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.jsonl import Json, as_object, as_text, first_text
from recovery.transcripts.discovery.peek import parse
from recovery.transcripts.readers.copilot import add_result
from recovery.transcripts.readers.labelled_text.splitting import Message, above, code_blocks, split
from recovery.transcripts.readers.text_lines import Line, add_prose, joined, trimmed

_OPENING = re.compile(r"\s*+# (?:\S{1,3} )?Copilot CLI Session\s")
_HEADING = re.compile(r"### (?P<icon>[^\x00-\x7f]{1,3} )?(?P<name>`[^`]+`|[^`]+$)(?P<state> — .*)?\s*$")
_UNMISTAKABLE = re.compile(r"### (?:👤 User|💬 Copilot|[✅❌🚫⏳] `[\w.-]+`)\s*$")
_CAPTION = re.compile(r"<sub>.*</sub>\s*$")  # the time above each entry, and the credit under the last
_NOTICES = ("info", "warning", "notification", "session handoff")


def claims(head: str) -> bool:
    return bool(_OPENING.match(head))


def messages(lines: Sequence[Line]) -> list[Message]:
    return split(lines, _label_at if any(_CAPTION.match(text) for _, text in lines[:50]) else _untimed_label_at)


def _label_at(lines: Sequence[Line], at: int) -> re.Match[str] | None:
    """Replies have headings too. An entry's has its time above it, or in a group of calls a double gap."""
    if not (heading := _HEADING.match(lines[at][1])):
        return None
    grouped = heading["name"].startswith("`") and not joined(lines[max(0, at - 2) : at]).strip()
    return heading if grouped or _CAPTION.match(above(lines, at)) or _UNMISTAKABLE.match(heading[0]) else None


def _untimed_label_at(lines: Sequence[Line], at: int) -> re.Match[str] | None:
    heading = _HEADING.match(lines[at][1])
    known = heading and heading["name"].strip().lower() in ("user", "copilot", "reasoning", "error", *_NOTICES)
    return heading if heading and (known or heading["name"].startswith("`")) else None


def add(builder: SessionBuilder, messages: Sequence[Message]) -> None:
    delegated = False  # a subagent's entries follow its heading, with no times
    for name, label, lines in messages:
        builder.line, body = lines[0][0], trimmed(lines)
        timed_next = bool(body and _CAPTION.match(body[-1][1]))
        while body and _CAPTION.match(body[-1][1]):
            builder.skip(body[-1][1])
            body = trimmed(body[:-1])
        match name.strip():
            case "user":
                add_prose(builder, "user", body)
            case "copilot" | "task complete":
                add_prose(builder, "report" if delegated else "agent", body)
            case "conversation compacted":
                builder.event("compacted")
                add_prose(builder, "summary", body)
            case "reasoning":
                add_prose(builder, "thinking", body)
            case "error":
                builder.event("api_error", joined(body))
            case tool if tool.startswith("`"):
                builder.skip(joined(body))
                _add_call(builder, tool.strip("`"), label, body)
            case notice if notice in _NOTICES:
                builder.skip(joined(body))
                if joined(body).startswith("Operation cancelled by user"):
                    builder.event("interrupted")
            case subagent if subagent.endswith(")"):
                delegated = True
                add_prose(builder, "report", body)
            case other:
                builder.unknown(other)
        delegated = delegated and not timed_next


def _add_call(builder: SessionBuilder, name: str, label: str, lines: Sequence[Line]) -> None:
    blocks = list(code_blocks(lines))
    shown = [text for _, text in lines[: blocks[0][0] if blocks else None] if text.strip() and text[0] != "<"]
    if shown and shown[0].startswith("**"):
        shown = shown[1:]  # what the call is for
    fields: Json = {}
    if arguments := [block for block in blocks if above(lines, block[0]) == "<summary>Arguments</summary>"]:
        start, end = arguments[0]
        blocks = blocks[blocks.index(arguments[0]) + 1 :]
        value = parse(joined(lines[start + 1 : end]))
        fields = as_object(value) or {"input": value}
        fields |= {"question": first_text(fields, "question", "message"), "plan": first_text(fields, "plan", "summary")}
    elif blocks and not shown and joined(lines[blocks[0][0] + 1 : blocks[0][1]]).startswith("$ "):
        start, end = blocks.pop(0)
        shown = [text for _, text in lines[start + 1 : end]]
    if shown and not fields:
        command = "\n".join(shown).removeprefix("$ ")
        fields = {"command": command, "path": re.sub(r" \(lines [\d-]+\)$", "", shown[0])}
    call = builder.call("", name, fields)
    builder.claim("")
    failed = "❌" in label or "Failed" in label
    result = lines[blocks[-1][0] + 1 : blocks[-1][1]] if blocks else []
    builder.line, output = result[0][0] if result else builder.line, joined(result)
    if "🚫" in label or "Rejected" in label or "Denied" in label:
        builder.settle(call, "rejected", "")
    elif blocks or failed or "✅" in label:
        add_result(builder, call, as_text(as_object(output).get("content")) or output, failed)
