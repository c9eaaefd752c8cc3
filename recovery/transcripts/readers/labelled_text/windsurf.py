"""The Markdown that Windsurf's Cascade and Antigravity export. Steps are lines in italics, under either speaker."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from extractors.turns import Role
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.readers.labelled_text.splitting import Message, split
from recovery.transcripts.readers.text_lines import Line, add_prose, joined

MAX_COMMAND_LINES = 500

_OPENING = re.compile(r"\s*+(?:# .*+\s++)?(?:Note: .*+\s++)?### (?:User Input|Planner Response)\s*\n")
_LABEL = re.compile(r"### (?P<name>User Input|Planner Response)\s*$")
_COMMAND = re.compile(r"([*_])User (accepted|rejected) the command `")
_TOOLS = {
    "Edited": "edit",
    "Viewed": "view",
    "Read URL": "web_fetch",
    "Listed directory": "list_dir",
    "Searched web": "web_search",
    "Searched": "grep",
    "Grep searched": "grep",
    "Checked command status": "command_status",
    "Updated todo list": "update_todo",
    "Running MCP tool": "mcp_tool",
}
_STEP = re.compile(rf"([*_])({'|'.join(_TOOLS)})\b(.*)\1\s*$")
_LINK = re.compile(r"\(file://(?:/(?=[A-Za-z]:))?(\S+)\)")


def claims(head: str) -> bool:
    return bool(_OPENING.match(head))


def messages(lines: Sequence[Line]) -> list[Message]:
    return split(lines, lambda lines, at: _LABEL.match(lines[at][1]))


def add(builder: SessionBuilder, messages: Sequence[Message]) -> None:
    for name, _, lines in messages:
        role: Role = "user" if name == "user input" else "agent"
        start = at = 0
        while at < len(lines):
            if _COMMAND.match(lines[at][1]) or _STEP.match(lines[at][1]):
                add_prose(builder, role, lines[start:at])
                start = at = at + _add_step(builder, lines[at : at + MAX_COMMAND_LINES])
            else:
                at += 1
        add_prose(builder, role, lines[start:])


def _add_step(builder: SessionBuilder, lines: Sequence[Line]) -> int:
    """Gives the number of lines that the step takes. The export keeps no results."""
    builder.line, text = lines[0]
    length, rejected = 1, False
    if command := _COMMAND.match(text):
        end = f"`{command[1]}"
        length = next((count for count, (_, line) in enumerate(lines, 1) if line.rstrip().endswith(end)), 1)
        rejected = command[2] == "rejected"
        call = builder.call("", "shell", joined(lines[:length])[command.end() :].rstrip().removesuffix(end))
    else:
        step = _STEP.match(text)
        assert step  # the caller found one or the other
        link = _LINK.search(step[3][:2000])
        call = builder.call("", _TOOLS[step[2]], {"path": unquote(link[1])} if link else {"query": step[3]})
    builder.skip(joined(lines[:length]))
    builder.claim("")
    builder.settle(call, "rejected" if rejected else "ok", "")
    return length
