"""Telling what a person typed from what their client put in the same message.

Every piece returned is a contiguous part of the text given, because quotes are cut from it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from extractors.turns import Role, Via
from recovery.transcripts.tags import without_client_blocks

# Opens the stop hook's request. It has no angle brackets, which some agents escape.
REQUEST_MARK = "[recover: as you go]"
_OWN_REQUEST = re.compile(
    r"\s*(?:Stop hook feedback:[^\n]*\n[^\n]{0,500}?|<hook_prompt[^<>]*>\s*)?" + re.escape(REQUEST_MARK)
)
# Around the prompt with which `recover resume` opens a session.
OPENING_MARK, OPENING_END = "[recover: resume]", "[recover: end]"
_RESUMED = re.compile(re.escape(OPENING_MARK) + r" I ran `recover resume ([0-9a-f]+)`")
# Gemini escapes the angle brackets in a hook's context, and wraps it.
_RECALLED = re.compile(
    r"<recover-memory>.*?(?:</recover-memory>|\Z)|<hook_context>\s*&lt;recover-memory&gt;.*?(?:</hook_context>|\Z)"
    rf"|{re.escape(OPENING_MARK)} I ran .{{0,10000}}?{re.escape(OPENING_END)}"
    r"|<!-- recover:generated [0-9a-f]{12} -->.*?(?:<!-- recover:end -->(?!\S)|\Z)",  # a generated page
    re.DOTALL,
)
_TAGS = (
    r"system[-_]reminder|system[-_]instructions?|local-command-\w+|bash-(?:input|stdout|stderr)|ide_\w+|[\w-]+-hook"
    r"|environment_context|user_instructions|turn_aborted|skill|hook_prompt|user_shell_command|user_action"
    r"|subagent_notification|task-notification|teammate-message|agent-message|cross-session-message"
)
# A tag in mid-line is somebody talking about it, unless it is a closed reminder.
_SPAN = re.compile(
    rf"(?:^[ \t]*|(?<=>))<(?P<tag>{_TAGS})(?:\s[^<>]*)?>(?P<body>.*?)(?:</(?P=tag)>|\Z)"
    r"|<system-reminder>(?:(?!<system-reminder>).)*?</system-reminder>|^</?image(?: name=[^<>]*)?>$",
    re.DOTALL | re.MULTILINE,
)
_NOTICE = re.compile(
    r"# AGENTS\.md instructions|Caveat: The messages below|Base directory for this skill:"
    r"|[A-Z]\w{1,30}(?::\w+)? hook (?:feedback|blocking error(?: from command)?):|Operation stopped by hook: "
    r"|\[Image(?: #\d+\]$|: [^\n]*\]$)|Warning: (?:apply_patch was requested|The maximum number of unified exec)"
    r"|Unknown (?:slash command|skill): |Warmup$|The user wants to clarify these questions"
    r"|\[Cross-session idle notice\]|Your claude\.ai usage limit has reset|Your response above was stopped by"
    r"|Generate a file named AGENTS\.md that serves as a contributor guide"  # what Codex sends for /init
)
_DELIVERIES = ("task-notification", "teammate-message", "agent-message", "cross-session-message")
# A client's line of introduction to another agent's message. A person who pastes one speaks in the first person.
_BANNER = re.compile(
    r"(?:Another|An?|The|Your) [\w -]{0,40}(?:session|agent|teammate|coordinator|task) "
    r"(?:sent|has sent|completed|finished)[\w -]{0,60}:\s*(?=<[a-z]+[-_][a-z])"
)
_HANDED_OVER: tuple[tuple[Role, re.Pattern[str]], ...] = (
    (
        "plan",
        re.compile(
            r"Implement the following plan:|PLEASE IMPLEMENT THIS PLAN:|A previous agent produced the plan below.*"
        ),
    ),
    (
        "summary",
        re.compile(r"(?=This session is being continued from a previous|Another language model started to solve this)"),
    ),
    ("report", re.compile(r"Another Claude session sent a message[\w ]{0,40}:\n(?!\s*<)")),
)
# Commands that the clients run themselves. Others with the same markup may expand to a prompt.
_BUILT_IN = re.compile(
    r"(?:<command-name>)?/(?:model|effort|fast|compact|compress|clear|config|theme|color|rename|resume|export|copy"
    r"|add-dir|permissions|approvals|mcp|plugins?|agents|hooks|login|logout|status|usage|cost|context|memory|help"
    r"|output-style|sandbox|rewind|feedback|exit|quit)(?:</command-name>| +|\Z)"
)
_REQUEST_HEADING = "## My request for Codex:"
_COMMAND_NAME = re.compile(r"<command-name>([^<\n]*+)</command-name>")
_COMMAND_ARGS = re.compile(r"\A(?>.*?<command-args>)(.*)</command-args>", re.DOTALL)
_RESULT = re.compile(r"\A(?>.*?<result>)(.*)</result>", re.DOTALL)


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
        elif "\n" not in part and (command := _BUILT_IN.match(part)) and len(part.split()) <= 2:
            yield Piece("user", part[command.end() :] or part, "command")
        elif handed := _handed_over(part):
            yield handed
        elif not _NOTICE.match(part):
            # Editors put open files and selections above this heading.
            request = part.split(_REQUEST_HEADING, 1)[-1] if part.startswith("# ") else part
            banner = _BANNER.match(request)
            for piece in _spans(request[banner.end() :] if banner else request):
                if piece.role == "user" and banner:
                    continue  # the client's advice on the message
                if words := (without_client_blocks(piece.text) if piece.role == "user" else piece.text).strip():
                    yield piece._replace(text=words)


def is_own_request(text: str) -> bool:
    """Whether a prompt is this product's request that the agent record its session."""
    return bool(_OWN_REQUEST.match(text))


def resumed_session(text: str) -> str:
    """The id of the session whose work goes on, if `recover resume` wrote this prompt."""
    return found[1] if (found := _RESUMED.match(text)) else ""


def is_built_in_command(text: str) -> bool:
    return bool(_BUILT_IN.match(text))


def _handed_over(text: str) -> Piece | None:
    """An agent's writing that the client sends as a prompt."""
    for role, opening in _HANDED_OVER:
        if found := opening.match(text):
            return Piece(role, text[found.end() :].strip())
    return None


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
        if span["tag"] in _DELIVERIES and not span["body"].lstrip().startswith("{"):
            yield Piece("report", span["body"])
    yield Piece("user", text[position:])
