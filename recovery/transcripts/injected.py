"""Telling what a person typed from what their client put in the same message.

Every piece returned is a contiguous part of the text given, because quotes are cut from it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from extractors.turns import Role, Via

# Gemini escapes the angle brackets in a hook's context, and wraps it.
_RECALLED = re.compile(
    r"<recover-memory>.*?(?:</recover-memory>|\Z)|<hook_context>\s*&lt;recover-memory&gt;.*?(?:</hook_context>|\Z)"
    r"|<!-- recover:generated [0-9a-f]{12} -->.*?(?:<!-- recover:end -->(?!\S)|\Z)",  # a generated page
    re.DOTALL,
)
_TAGS = (
    r"system[-_]reminder|system_instruction|local-command-\w+|bash-(?:input|stdout|stderr)|ide_\w+|[\w-]+-hook"
    r"|environment_context|user_instructions|turn_aborted|skill|hook_prompt|user_shell_command|user_action"
    r"|subagent_notification|task-notification|teammate-message"
)
# A tag in mid-line is somebody talking about it, unless it is a closed reminder.
_SPAN = re.compile(
    rf"(?:^[ \t]*|(?<=>))<(?P<tag>{_TAGS})(?:\s[^<>]*)?>(?P<body>.*?)(?:</(?P=tag)>|\Z)"
    r"|<system-reminder>(?:(?!<system-reminder>).)*?</system-reminder>|^</?image(?: name=[^<>]*)?>$",
    re.DOTALL | re.MULTILINE,
)
_NOTICE = re.compile(
    r"# AGENTS\.md instructions|Caveat: The messages below|Base directory for this skill:|Stop hook feedback:"
    r"|\[Image(?: #\d+\]$|: [^\n]*\]$)|Warning: (?:apply_patch was requested|The maximum number of unified exec)"
    r"|Unknown (?:slash command|skill): |Warmup$|The user wants to clarify these questions"
)
_DELIVERIES = ("task-notification", "teammate-message")
_REQUEST_HEADING = "## My request for Codex:"
_COMMAND_NAME = re.compile(r"<command-name>(.*?)</command-name>")
_COMMAND_ARGS = re.compile(r"<command-args>(.*)</command-args>", re.DOTALL)
_RESULT = re.compile(r"<result>(.*)</result>", re.DOTALL)


class Piece(NamedTuple):
    role: Role
    text: str
    via: Via = "typed"


def without_recalled(text: str) -> list[str]:
    """The parts of `text` around anything that this product recalled into the session."""
    return [part for piece in _RECALLED.split(text) if (part := piece.strip())]


def split_prompt(text: str) -> Iterator[Piece]:
    """The person's words in a user message, and any report that was delivered in it."""
    for part in without_recalled(text):
        if part.startswith(("<command-name>", "<command-message>")):
            yield from _command(part)
        elif not _NOTICE.match(part):
            # Editors put open files and selections above this heading.
            request = part.split(_REQUEST_HEADING, 1)[-1] if part.startswith("# ") else part
            yield from (piece._replace(text=piece.text.strip()) for piece in _spans(request) if piece.text.strip())


def _command(text: str) -> Iterator[Piece]:
    arguments = match[1].strip() if (match := _COMMAND_ARGS.search(text)) else ""
    # The name comes first in the client's own commands, and second in those that expand to a prompt.
    if text.startswith("<command-name>"):
        if arguments:
            yield Piece("user", arguments, "command")
    elif words := arguments or (name[1] if (name := _COMMAND_NAME.search(text)) else ""):
        yield Piece("user", words)


def _spans(text: str) -> Iterator[Piece]:
    position = 0
    for span in _SPAN.finditer(text):
        if span["tag"] in _DELIVERIES and not text.startswith("<"):
            continue  # part of something that the person pasted
        yield Piece("user", text[position : span.start()])
        position = span.end()
        if span["tag"] == "task-notification":
            if result := _RESULT.search(span["body"]):
                yield Piece("report", result[1])
            return  # the client's advice on reading the result follows
        if span["tag"] == "teammate-message" and not span["body"].lstrip().startswith("{"):
            yield Piece("report", span["body"])
    yield Piece("user", text[position:])
