"""Any other chat with speakers' labels: Cursor's exports, browser extensions', and text copied by hand."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from extractors.turns import Role, ToolCall
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.readers.labelled_text.splitting import Message, split
from recovery.transcripts.readers.text_lines import Line, add_prose, joined, trimmed

PREAMBLE_LINES = 12  # a title and a few facts; with more, the file is a document that quotes a chat
STYLE_LINES = 5000  # the opening from which the labels' style is told

_USERS = ("user", "human", "you", "me")
_ASSISTANTS = (
    *("assistant", "claude", "chatgpt", "gemini", "copilot", "github copilot", "cursor", "codex", "grok", "deepseek"),
    *("perplexity", "cascade"),
)
_MAYBE_ASSISTANTS = ("agent", "ai", "model", "bot")  # also common as fields of logs and headings of documents
_OTHERS = ("system", "tool", "plugin")
_NAME = "|".join((*_USERS, *_ASSISTANTS, *_MAYBE_ASSISTANTS, *_OTHERS))
_SPEAKER = rf"(?:[^\x00-\x7f\w]{{1,5}} ?)?(?P<name>{_NAME})(?: said| asked| response| replied)?(?: \([^()]{{1,60}}\))?"
_STYLES = [
    re.compile(style, re.IGNORECASE)
    for style in (
        rf"(?P<level>#{{1,6}}) +\**{_SPEAKER}[:*]*\s*$",
        r"(?P<level>#{1,6}) +(?P<name>prompt|response):\s*$",
        rf"\*\*{_SPEAKER}(?::\*\*|\*\*:|\*\*\s*$)\s*",
        rf"(?:\[[\d:TZ .+-]{{5,35}}\] |>> )?{_SPEAKER}:(?:\s+|$)",
    )
]
_LOGIN = re.compile(r"([\w-]{1,39}): ")
_FACT = re.compile(r"\**(?:Created|Updated|Exported|Link|Date):")
_TERMINAL = re.compile(r"[❯⏺●] ")
_TIME = re.compile(r"(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d(?::\d\d)?(?:Z|[+-]\d\d:\d\d)?)")
# What exporters put under a label, and at the end of the file.
_STAMP = re.compile(r"<time .*</time>\s*$|\d{1,4}[/.-]\d\d?[/.-]\d{1,4},? \d\d?:\d\d(?::\d\d)?(?:\s[AP]M)?\s*$")
_CREDIT = re.compile(r"Powered by \[\w+ Exporter\]\(")
_THOUGHT = re.compile(
    r"(?:> )?(?:Thought|Reasoned|Worked) for (?:\d[\dhms ]*+|\d+ \w+|a (?:few|couple of) seconds)\s*$"
)
_STEP = re.compile(r"\[(Thinking|Tool call|Tool result)\] ?")
_ARGUMENT = re.compile(r"\s+(\w+): ?(.*)")


def claims(head: str) -> bool:
    return _style(list(enumerate(head.split("\n"), 1))) is not None


def messages(lines: Sequence[Line]) -> list[Message]:
    return _split(lines, _style(lines) or _STYLES[0])


def add(builder: SessionBuilder, messages: Sequence[Message]) -> None:
    for name, label, whole in messages:
        lines = trimmed(whole)
        if lines and _STAMP.match(lines[0][1]):
            label, lines = lines[0][1], trimmed(lines[1:])
        if lines and _CREDIT.match(lines[-1][1]):
            builder.skip(lines[-1][1])
            lines = trimmed(lines[:-1])
        if time := _TIME.search(label):
            builder.time = f"{time[1]}T{time[2]}"
        if name in _USERS:
            add_prose(builder, "user", _query(lines))
        elif name not in _OTHERS:
            _add_reply(builder, _after_thoughts(builder, lines))
        if name in _USERS or name in _OTHERS:
            builder.skip(joined(whole))


def _style(lines: Sequence[Line]) -> re.Pattern[str] | None:
    """A file keeps to one style: the earliest that makes a chat of it. A label in another is part of a message."""
    opening = lines[:STYLE_LINES]
    styles = [*_STYLES]
    # VS Code's "Copy All" names the user by their login.
    if login := _LOGIN.match(next((text for _, text in opening if text.strip()), "")):
        styles += [re.compile(rf"(?P<name>{re.escape(login[1])}|GitHub Copilot): ")]
    chats = [(len(found[0].lines), style) for style in styles if _is_chat(found := _split(opening, style))]
    return min(chats, key=lambda chat: chat[0])[1] if chats else None


def _is_chat(messages: Sequence[Message]) -> bool:
    filled = [text for text in _below_front_matter(messages[0].lines) if text.strip()]
    if len(filled) > PREAMBLE_LINES or sum(text.startswith("#") for text in filled) > 1:
        return False
    if any(map(_TERMINAL.match, filled)):
        return False  # an agent's screen, which shows a chat
    exchanges = [(asked, reply) for asked, reply in pairwise(messages) if asked.name in _USERS]
    if any(reply.name in _ASSISTANTS for _, reply in exchanges):
        return True
    worded = [reply for asked, reply in exchanges if len(joined(asked.lines).split()) > 2]
    return sum(reply.name in _MAYBE_ASSISTANTS for reply in worded) > 1


def _below_front_matter(lines: Sequence[Line]) -> list[str]:
    texts = [text.rstrip() for _, text in lines]
    return texts[texts.index("---", 1) + 1 :] if texts[:1] == ["---"] and "---" in texts[1:] else texts


def _split(lines: Sequence[Line], style: re.Pattern[str]) -> list[Message]:
    def label_at(lines: Sequence[Line], at: int) -> re.Match[str] | None:
        label = style.match(lines[at][1])
        # "User: Anonymous" above "Created: …" is a fact about the conversation.
        return None if label and at < PREAMBLE_LINES and _FACT.match(joined(lines[at + 1 : at + 2])) else label

    return list(_speakers(split(lines, label_at)))


def _speakers(messages: Sequence[Message]) -> Iterator[Message]:
    """Gives back to the message before it each label that is only a heading or a field, such as "### System"."""
    current, *others = messages
    levels: dict[bool, int] = {}  # of the user's headings, and of the rest
    named = False  # the assistant has a name that can mean nothing else
    for message in others:
        name = {"prompt": "user", "response": "assistant"}.get(message.name, message.name)
        name = name if name in (*_ASSISTANTS, *_MAYBE_ASSISTANTS, *_OTHERS) else "user"
        level = len(message.label) - len(message.label.lstrip("#"))
        too_deep = level > levels.get(name == "user", levels.get(True, 6) if name in _OTHERS else 6)
        if too_deep or (name in _MAYBE_ASSISTANTS and (named or not current.name)):
            (number, rest), *lines = message.lines
            current.lines.extend([(number, message.label + rest), *lines])
            continue
        if name not in _OTHERS and (levels or name == "user"):
            levels.setdefault(name == "user", level)
            named = named or name in _ASSISTANTS
        yield current
        current = message._replace(name=name)
    yield current


def _after_thoughts(builder: SessionBuilder, lines: Sequence[Line]) -> Sequence[Line]:
    """ChatGPT's thinking comes as a quotation that ends in how long it took."""
    quoted = next((at for at, (_, text) in enumerate(lines) if not text.startswith(">")), len(lines))
    end = max(quoted, 1)
    if not (lines and _THOUGHT.match(lines[end - 1][1])):
        return lines
    builder.skip(lines[end - 1][1])
    add_prose(builder, "thinking", [(number, text[1:].lstrip()) for number, text in lines[: end - 1]])
    return lines[end:]


def _query(lines: Sequence[Line]) -> Sequence[Line]:
    """Cursor wraps the user's words, and puts attached files around them."""
    before, tag, rest = joined(lines).partition("<user_query>")
    if not tag:
        return lines
    return list(enumerate(rest.partition("</user_query>")[0].split("\n"), lines[before.count("\n")][0]))


def _add_reply(builder: SessionBuilder, lines: Sequence[Line]) -> None:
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
