"""What a compaction must not blur, word for word: from the log, from git, and from the live transcript's end."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from recovery.agents import hook_failures
from recovery.agents.hook_protocol import Call
from recovery.continuity.boot import Brief
from recovery.continuity.boot_ending import read_end
from recovery.errors import RecoverError
from recovery.redaction import redactor
from recovery.store import digest
from recovery.transcripts.session import Session
from recovery.views.boot import unsaved_work
from recovery.views.boot_fitting import Line, Worth
from recovery.views.text import listing, one_line
from recovery.views.words import short

TAIL_BYTES = 1 << 20
MAX_FIGURES = 12
MAX_CONVENTIONS = 8
_MAX_SENTENCE = 300
_MAX_MESSAGE = 20_000
_FILES_WIDTH = 1500

_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[a-z%)\d][.!?])\s+(?=[A-Z])|(?<=[。！？])|\n")
_BULLET = re.compile(r"^\s*(?:[-*>]|#+|\d+[.)])\s+")
_FIGURE = re.compile(
    r"[$€£¥]\d|(?<![\w.#:/-])(?![45]\d\ds)\d[\d,.]* ?"  # "401s" are HTTP errors
    r"(?:%|×|(?:x|[mµn]?s|sec|seconds|min|minutes|hours|days|[KMGT]i?B|kB|bytes|px"
    r"|rows|records|requests|tokens|users|tests|passed|failed)\b|(?:out )?of \d)|(?<![\w.])\d{1,3}(?:,\d{3})+\b"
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


def keep_list(brief: Brief, call: Call) -> list[Line]:
    """Ratified decisions come last, since only they can be had again from `recover log` if they do not all fit."""
    session = _live_session(call)
    sections = {
        "active threads and next actions": _threads(brief, session),
        "output conventions": _quoted(session, ("user",), (_FORM, _STANDING), MAX_CONVENTIONS),
        "files changed": _files(brief, call, session),
        "unpushed commits": _commits(brief),
        "figures quoted": _quoted(session, ("user", "agent"), (_FIGURE,), MAX_FIGURES),
        "ratified decisions, and logged constraints and facts": _ratified(brief),
    }
    return [
        Line(f"Kept: {title}", Worth.KEPT, one_line(text), one_line(shorter))
        for title, found in sections.items()
        for text, shorter in ((each, "") if isinstance(each, str) else each for each in found)
    ]


def _live_session(call: Call) -> Session:
    """Empty if it cannot be read, or cannot be redacted."""
    try:
        redactor()
        if call.transcript and (session := read_end(Path(call.transcript), TAIL_BYTES)):
            return session
    except (RecoverError, OSError) as error:
        hook_failures.record("session-start", f"The keep-list lacks what the transcript holds: {error}")
    return Session("", "")


def _threads(brief: Brief, session: Session) -> Iterator[str]:
    under_way = [task for task in brief.tasks if task.status in ("in_progress", "blocked")]
    for task in dict.fromkeys([*brief.threads, *under_way]):
        details = {"Blocked on": task.blocked_on, "Next": task.next_action, "Stopped at": task.notes, "Due": task.due}
        rest = "".join(f" | {label}: {value}" for label, value in details.items() if value)
        yield f"- [{short(task.id)}] ({task.status.replace('_', ' ')}) {task.text}{rest}"
    for todo in session.todos:
        if todo.status != "completed":
            yield f"- ({todo.status.replace('_', ' ')}, this session's todo) {redactor()(todo.text)}"


def _files(brief: Brief, call: Call, session: Session) -> Iterator[tuple[str, str]]:
    edits = (turn.tool for turn in session.turns if turn.tool and turn.tool.action == "edit")
    paths = (Path(name) for edit in edits if edit.outcome == "ok" for name in edit.files)
    edited = {(path.relative_to(call.folder) if path.is_relative_to(call.folder) else path): None for path in paths}
    lists = {
        "Uncommitted": brief.checkout.uncommitted if brief.checkout else [],
        "Edited in this session": [redactor()(path.as_posix()) for path in edited],
    }
    for label, names in lists.items():
        if names:
            yield f"- {label}: {', '.join(names)}", f"- {label}: {listing(names, _FILES_WIDTH)}"


def _commits(brief: Brief) -> Iterator[str]:
    if checkout := brief.checkout:
        subjects = {commit.hash: commit.subject for commit in checkout.commits}
        if checkout.branch:
            yield f"Branch {checkout.branch}." + (" None." if checkout.has_remote and not checkout.unpushed else "")
        yield from (f"- {name} {subjects[name]}" for name in checkout.unpushed if name in subjects)
        if earlier := [name for name in checkout.unpushed if name not in subjects]:
            yield f"- Earlier: {', '.join(earlier)}"
        yield from unsaved_work(checkout._replace(uncommitted=[], unpushed=[]))


def _quoted(session: Session, roles: tuple[str, ...], signs: Iterable[re.Pattern[str]], limit: int) -> list[str]:
    """The latest sentences that show every sign, oldest first."""
    found: dict[str, str] = {}
    for turn in reversed(session.turns):
        if len(found) >= limit:
            break
        if turn.role not in roles or turn.file or turn.abandoned or len(turn.text) > _MAX_MESSAGE:
            continue
        # Redacted whole, since a secret is often known by the words before it.
        for part in reversed(_SENTENCE_END.split(_FENCED.sub("\n", redactor()(turn.text)))):
            sentence = _BULLET.sub("", part).strip()
            if len(sentence) <= _MAX_SENTENCE and all(sign.search(sentence) for sign in signs):
                found.setdefault(sentence, f'- "{sentence}" ({", ".join(filter(None, (turn.role, turn.time[:10])))})')
    return list(found.values())[:limit][::-1]


def _ratified(brief: Brief) -> Iterator[str]:
    for entry in (*brief.standing, *brief.facts):
        if entry.kind in ("decision", "constraint", "fact"):
            yield _point(entry.id, entry.kind, entry.text, entry.why, entry.time[:10])
    for item in digest.hot(brief.key, fresh=False)["items"]:
        if item["kind"] == "decision" and item["review"] in ("confirmed", "corrected"):
            why = "" if item["why_is_guess"] else item["why"]
            yield _point(item["id"], item["kind"], item["statement"], why, item["date"])


def _point(key: str, kind: str, text: str, why: str, date: str) -> str:
    return f"- [{short(key)}] {kind.capitalize()}: {text}{why and f' | Why: {why}'}{date and f' ({date})'}"
