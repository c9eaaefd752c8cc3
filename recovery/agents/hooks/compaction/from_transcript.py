"""The keep-list's part that only the live transcript holds, redacted."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from extractors.turns import Turn
from recovery.agents.hooks.protocol import Call
from recovery.continuity.boot.endings import read_end
from recovery.core.redaction import redactor
from recovery.core.sentences import shortened
from recovery.memory.state import talk
from recovery.transcripts.session import Session

TAIL_BYTES = 1 << 20
MAX_FIGURES = 12
MAX_CONVENTIONS = 8
_MAX_SENTENCE = 300
_MAX_REQUEST = 500
_MAX_MESSAGE = 20_000

_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[a-z%)\d][.!?])\s+(?=[A-Z])|(?<=[。！？])|\n")
_BULLET = re.compile(r"^\s*(?:[-*>]|#+|\d+[.)])\s+")
_FIGURE = re.compile(
    r"[$€£¥]\d|(?<![\w.#:/-])(?![45]\d\ds)\d[\d,.]{0,30} ?"  # "401s" are HTTP errors
    r"(?:%|×|(?:x|[mµn]?s|sec|seconds|min|minutes|hours|days|[KMGT]i?B|kB|bytes|px"
    r"|rows|records|requests|tokens|users|tests|passed|failed)\b|(?:out )?of \d)|(?<![\w.])\d{1,3}(?:,\d{3}){1,8}\b"
)
# A convention is a standing wish about the form of what the agent writes.
_FORM = re.compile(
    r"\b(?:answers?|repl(?:y|ies)|respon(?:d|ses?)|outputs?|summar(?:y|ies)|format\w*|bullets?|emojis?|markdown"
    r"|headings?|spelling|tone|dashes|units|decimals?|commit messages?|comments|English|concise|terse)\b",
    re.IGNORECASE,
)
_STANDING = re.compile(
    r"\b(?:always|never|from now on|going forward|in (?:the )?future|every time)\b"
    r"|^(?:please,? )?(?:use|keep|answer|reply|respond|format|write all|no|don['’]t use|do not use|avoid|be)\b",
    re.IGNORECASE,
)


def read_kept(call: Call) -> dict[str, list[str]]:
    redact = redactor()
    if not (session := read_end(Path(call.transcript), TAIL_BYTES)):
        return {}
    edits = (turn.tool for turn in session.turns if turn.tool and turn.tool.action == "edit")
    paths = dict.fromkeys(Path(name) for edit in edits if edit.outcome == "ok" for name in edit.files)
    edited = (path.relative_to(call.folder) if path.is_relative_to(call.folder) else path for path in paths)
    turns = talk.conversation(session.turns)
    return {
        "request": _request(turns, redact),
        "todos": [
            f"- ({todo.status.replace('_', ' ')}, this session's todo) {redact(todo.text)}"
            for todo in talk.still_wanted(session.todos, turns)
            if todo.status != "completed"
        ],
        "conventions": _quoted(session, redact, ("user",), (_FORM, _STANDING), MAX_CONVENTIONS),
        "edited": [redact(path.as_posix()) for path in edited],
        "figures": _quoted(session, redact, ("user", "agent"), (_FIGURE,), MAX_FIGURES),
    }


def _request(turns: list[Turn], redact: Callable[[str], str]) -> list[str]:
    # Redacted before they are shortened, since a secret is often known by the words before it.
    lines = {each.line for each in talk.current_request(turns)}
    clean = [
        replace(turn, text=redact(turn.text), asked=redact(turn.asked)) if turn.line in lines else turn
        for turn in turns
    ]
    return [f'- {each.source}: "{shortened(each.text, _MAX_REQUEST)}"' for each in talk.current_request(clean)[-3:]]


def _quoted(
    session: Session, redact: Callable[[str], str], roles: tuple[str, ...], signs: Iterable[re.Pattern[str]], limit: int
) -> list[str]:
    """The latest sentences that show every sign, oldest first."""
    found: dict[str, str] = {}
    for turn in reversed(session.turns):
        if len(found) >= limit:
            break
        if turn.role not in roles or turn.file or turn.abandoned or len(turn.text) > _MAX_MESSAGE:
            continue
        # Redacted whole, since a secret is often known by the words before it.
        for part in reversed(_SENTENCE_END.split(_FENCED.sub("\n", redact(turn.text)))):
            sentence = _BULLET.sub("", part).strip()
            if len(sentence) <= _MAX_SENTENCE and all(sign.search(sentence) for sign in signs):
                found.setdefault(sentence, f'- "{sentence}" ({", ".join(filter(None, (turn.role, turn.time[:10])))})')
    return list(found.values())[:limit][::-1]
