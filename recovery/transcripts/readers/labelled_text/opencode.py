"""The Markdown of OpenCode's `/export` and `/copy`."""

import re
from collections.abc import Sequence
from itertools import pairwise

from recovery.transcripts import tools
from recovery.transcripts.answers import answers_in
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.decoding.values import as_object
from recovery.transcripts.inferences import settle_unanswered
from recovery.transcripts.readers.labelled_text.splitting import Message, above, code_blocks, split
from recovery.transcripts.readers.text_lines import Line, add_prose, joined, trimmed

_OPENING = re.compile(r"\s*+(?:# .*+\s++)?\*\*Session ID:\*\* ses_")
_LABEL = re.compile(r"## (?P<name>User|Assistant)(?: \(.*\))?\s*$")
_TOOL = re.compile(r"\*\*Tool: ([\w.:-]+)\*\*\s*$")
_OLD_TOOL = re.compile(r"Tool: ([\w.:-]+)\s*$")  # the whole call is in a fence
_FIELDS = ("**Input:**", "**Output:**", "**Error:**")
_THINKING = "_Thinking:_"
_REJECTED = re.compile(r"(?:Error: )?The user (?:rejected permission|dismissed)(?:.*?following feedback: (.*))?")


def claims(head: str) -> bool:
    return bool(_OPENING.match(head))


def messages(lines: Sequence[Line]) -> list[Message]:
    return split(lines, lambda lines, at: _LABEL.match(lines[at][1]) if above(lines, at) == "---" else None)


def add(builder: SessionBuilder, messages: Sequence[Message]) -> None:
    for name, _, lines in messages:
        if name == "user":
            add_prose(builder, "user", lines)
        elif reply := trimmed(lines):
            settle_unanswered(builder)  # a call that printed nothing has no output here
            _add_reply(builder, reply)


def _add_reply(builder: SessionBuilder, lines: Sequence[Line]) -> None:
    starts = [at for at in range(len(lines)) if _tool_at(lines, at) or lines[at][1].strip() == _THINKING]
    add_prose(builder, "agent", lines[: starts[0]] if starts else lines)
    for start, end in pairwise([*starts, len(lines)]):
        part = lines[start:end]
        rest = _add_call(builder, name, part) if (name := _tool_at(lines, start)) else _add_thinking(builder, part[1:])
        add_prose(builder, "agent", rest)


def _tool_at(lines: Sequence[Line], at: int) -> str:
    text, following = lines[at][1], joined(lines[at + 1 : at + 2])
    tool = _OLD_TOOL.match(following) if text.rstrip() == "```" else _TOOL.match(text)
    return tool[1] if tool else ""


def _add_thinking(builder: SessionBuilder, lines: Sequence[Line]) -> Sequence[Line]:
    """Nothing marks where thinking ends. It is taken to end at a double gap, or else with its first paragraph."""
    lines = trimmed(lines)
    gaps = [at for at, (_, text) in enumerate(lines) if not text.strip()]
    double = [at for at, following in pairwise(gaps) if following == at + 1]
    after_title = [at for at in gaps if not (at == 1 and lines[0][1].startswith("**"))]
    end = (double or after_title or [len(lines)])[0]
    add_prose(builder, "thinking", lines[:end])
    return lines[end:]


def _add_call(builder: SessionBuilder, name: str, lines: Sequence[Line]) -> Sequence[Line]:
    """Gives the lines after the call."""
    builder.line, wrapped = lines[0][0], lines[0][1].startswith("```")
    rest = trimmed(lines[1 + wrapped :])
    fields: dict[str, Sequence[Line]] = {}
    while rest and (field := rest[0][1].strip()) in _FIELDS and field not in fields:
        _, end = next(code_blocks(rest), (0, len(rest)))
        fields[field], rest = rest[2:end], trimmed(rest[end + 1 :])
    arguments, output, error = (fields.get(field, []) for field in _FIELDS)
    builder.skip(joined([*arguments, *output, *error]))
    call = builder.call("", name, joined(arguments))
    builder.claim("")
    if result := error or output:
        builder.line, text = result[0][0], joined(result)
        if error and (rejection := _REJECTED.match(text)):
            builder.settle(call, "rejected", "")
            builder.prompt(rejection[1] or "", "rejection")
        else:
            builder.settle(call, "failed" if error else "ok", text)
        if output and call.action == "ask":
            for question, answer in answers_in(text, list(tools.questions(as_object(joined(arguments))).values())):
                builder.say("user", answer, "answer", question)
    return rest[1:] if wrapped and joined(rest[:1]).rstrip() == "```" else rest
