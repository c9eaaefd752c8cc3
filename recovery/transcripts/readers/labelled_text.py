"""Plain text or Markdown in which each message opens with its speaker's name."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from extractors.turns import Role, ToolCall
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.readers.text_lines import Fence, Line, add_prose, joined
from recovery.transcripts.session import Session
from recovery.transcripts.source import Source

AGENT = "Text chat"

PREAMBLE_LINES = 12  # a title and a few facts; with more, the file is a document that quotes a chat

_USERS = ("user", "human", "you", "me")
_ASSISTANTS = ("assistant", "claude", "chatgpt", "gemini", "copilot", "github copilot", "cursor", "codex")
_MAYBE_ASSISTANTS = ("agent", "ai", "model", "bot")  # also common as fields of logs and headings of documents
_NAME = "|".join((*_USERS, *_ASSISTANTS, *_MAYBE_ASSISTANTS, "system", "tool"))
_SPEAKER = rf"(?:[^\x00-\x7f\w]{{1,5}} ?)?(?P<name>{_NAME})(?: said)?(?: \((?P<note>[^()]{{1,60}})\))?"
_STYLES = {
    "heading": re.compile(rf"#{{1,6}} +\**{_SPEAKER}[:*]*\s*$", re.IGNORECASE),
    "bold": re.compile(rf"\*\*{_SPEAKER}(?::\*\*|\*\*:|\*\*\s*$)\s*", re.IGNORECASE),
    "plain": re.compile(rf"(?:\[(?P<time>[\d:TZ .+-]{{5,35}})\] )?{_SPEAKER}:(?:\s+|$)", re.IGNORECASE),
}
_TIME = re.compile(r"(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d(?::\d\d)?(?:Z|[+-]\d\d:\d\d)?)")
_STEP = re.compile(r"\[(Thinking|Tool call|Tool result)\] ?")
_ARGUMENT = re.compile(r"\s+(\w+): ?(.*)")


class _Message(NamedTuple):
    name: str  # empty for what precedes the first label
    time: str
    lines: list[Line]


def detect(source: Source) -> bool:
    preamble, *messages = _messages(enumerate(source.text_head.split("\n"), 1))
    filled = [text for _, text in preamble.lines if text.strip()]
    if len(filled) > PREAMBLE_LINES or sum(text.startswith("#") for text in filled) > 1:
        return False
    exchanges = [(asked, reply) for asked, reply in pairwise(messages) if asked.name in _USERS]
    if any(reply.name in _ASSISTANTS for _, reply in exchanges):
        return True
    worded = [reply for asked, reply in exchanges if len(joined(asked.lines).split()) > 2]
    return sum(reply.name in _MAYBE_ASSISTANTS for reply in worded) > 1


def read(source: Source) -> Iterator[Session]:
    session = Session("text", AGENT)
    builder = SessionBuilder(session)
    for name, time, lines in _messages(source.lines(session.damage)):
        builder.time = time or builder.time
        if not name:
            session.title = next((text[2:].strip() for _, text in lines if text.startswith("# ")), "")
        elif name in _USERS:
            add_prose(builder, "user", _query(lines))
        elif name not in ("system", "tool"):
            _add_reply(builder, lines)
    yield session


def _messages(lines: Iterable[Line]) -> Iterator[_Message]:
    message, fence = _Message("", "", []), Fence()
    styles = list(_STYLES.values())
    for number, text in lines:
        label = None if fence.covers(text) else next(filter(None, (style.match(text) for style in styles)), None)
        name = label["name"].lower() if label else ""
        # "Model: …" above the conversation is a fact about it.
        if label is None or (not message.name and name in _MAYBE_ASSISTANTS):
            message.lines.append((number, text))
            continue
        yield message
        styles = [label.re]  # a file keeps to one style: a label in another is part of a message
        time = _TIME.search(label[0])
        message = _Message(name, f"{time[1]}T{time[2]}" if time else "", [(number, text[label.end() :])])
        fence.covers(message.lines[0][1])
    yield message


def _query(lines: list[Line]) -> list[Line]:
    """Cursor wraps the user's words, and puts attached files around them."""
    before, tag, rest = joined(lines).partition("<user_query>")
    if not tag:
        return lines
    return list(enumerate(rest.partition("</user_query>")[0].split("\n"), lines[before.count("\n")][0]))


def _add_reply(builder: SessionBuilder, lines: list[Line]) -> None:
    steps: list[tuple[str, list[Line]]] = [("", [])]
    for number, text in lines:
        if step := _STEP.match(text):
            steps.append((step[1], []))
        elif steps[-1][0].startswith("Tool") and text[:1].strip() and not _continues_result(*steps[-1]):
            steps.append(("", []))
        steps[-1][1].append((number, text[step.end() :] if step else text))
    waiting: list[ToolCall] = []
    for kind, part in steps:
        if kind == "Tool call":
            builder.line = part[0][0]
            arguments = {match[1]: match[2] for _, text in part[1:] if (match := _ARGUMENT.match(text))}
            waiting.append(builder.call("", part[0][1].strip(), arguments))
            builder.claim("")
        elif kind != "Tool result":
            role: Role = "thinking" if kind else "agent"
            add_prose(builder, role, part)
        elif waiting:
            call = waiting.pop(0)
            builder.line = part[0][0]
            output = joined(part).removeprefix(call.name).strip()
            builder.settle(call, "failed" if output.startswith("Error") else "ok", output)


def _continues_result(kind: str, lines: list[Line]) -> bool:
    return kind == "Tool result" and bool(lines[-1][1].strip())
