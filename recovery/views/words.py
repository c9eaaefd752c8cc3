"""The phrases that every view of a session shares."""

from __future__ import annotations

import re
from datetime import datetime
from typing import TYPE_CHECKING

from recovery.core.labels import with_jumps
from recovery.core.text import listing, one_line, plural, prose

if TYPE_CHECKING:
    from collections.abc import Mapping

    from extractors.schema import Item
    from recovery.store.report import SessionInfo, State
    from recovery.store.working_state import CheckRun
    from recovery.transcripts.session import Todo
    from recovery.workspace.claims import Claim


_ENDINGS = {"finished": "Finished", "interrupted": "Cut off", "awaiting_user": "Waiting for an answer"}
_ABOUT_THE_USER = {"you ": "the user ", "your ": "the user's ", "a plan awaits your ": "a plan awaits the user's "}
_CONNECTIVE = re.compile(r"(?:because|since)\s+", re.IGNORECASE)


def duration(session: SessionInfo) -> str:
    try:
        elapsed = datetime.fromisoformat(session.ended) - datetime.fromisoformat(session.started)
    except (ValueError, TypeError):  # no times, or only one of them has a zone
        return ""
    seconds = int(elapsed.total_seconds())
    hours, minutes = divmod(seconds // 60, 60)
    if seconds < 60:
        return f"{seconds} s" if seconds > 0 else ""
    if hours >= 48:
        return f"{hours // 24} days"
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min"


def cause_for_agent(detail: str) -> str:
    """Why a session ended. The stored phrase speaks to the user, and an agent would take its "you" for itself."""
    for theirs, neutral in _ABOUT_THE_USER.items():
        if detail.startswith(theirs):
            return neutral + detail.removeprefix(theirs)
    return detail


def ending(session: SessionInfo, *, for_agent: bool = False) -> str:
    """How the session ended, after how long, and whose it was."""
    text = _ENDINGS[session.ending]
    if lasted := duration(session):
        text += f" after {lasted}"
    if session.recoverability == "hung_before_reasoning":
        text += ", before any reasoning"
    if session.ending_detail:
        cause = cause_for_agent(session.ending_detail) if for_agent else session.ending_detail
        text += f": {cause.rstrip('.')}"
    origin = [session.agent, session.branch and f"branch {session.branch}", session.ended[:10]]
    return f"{text}. {', '.join(filter(None, origin))}."


def is_excerpt(item: Item) -> bool:
    """Among search results, passages, docs and log entries are not, though they may be untrusted."""
    return not item.trusted and str(item.kind) not in ("passage", "doc", "error", "command") and not is_logged(item)


def is_logged(item: Item) -> bool:
    return getattr(item, "session", None) == ""


def files_since(fates: Mapping[str, str]) -> str:
    """As in "a.py was since deleted; b.py, c.py were since rewritten"."""
    by_fate = {fate: [file for file in fates if fates[file] == fate] for fate in sorted(set(fates.values()))}
    return "; ".join(
        f"{listing(files, 80)} {'was' if len(files) == 1 else 'were'} since {fate}" for fate, files in by_fate.items()
    )


def quoted(text: str, later: str = "") -> str:
    """`later` is the place of words that did not directly follow those before."""
    return f'"{prose(text) or one_line(text)}"' + (later and f" (later, {later})")


def exchange(item: Item) -> list[tuple[str, str]]:
    """An excerpt's speakers, each with their words in quotation marks, and where the subject went on."""
    *earlier, (speaker, last) = [(said.speaker, quoted(said.text, later)) for said, later in with_jumps(item)]
    if (item.last_mention or 0) > item.exchange[-1].line:
        last += f" (discussed again at line {item.last_mention})"
    return [*earlier, (speaker, last)]


def todo(entry: Todo) -> str:
    return f"{entry.text} (started)" if entry.status == "in_progress" else entry.text


def check_run(run: CheckRun) -> str:
    result = "ran, with no clear result" if run.result == "unknown" else run.result
    return f"`{run.command}` {result} (line {run.line})" + (f": {listing(run.failing, 300)}" if run.failing else "")


def own_uncommitted(state: State) -> list[str]:
    if state.files:
        return [change.path for change in state.files if change.now == "uncommitted"]
    return [path for path in state.files_touched if path in state.uncommitted]


def others_uncommitted(state: State) -> str:
    """A count, since they may be anybody's work."""
    count = len(state.uncommitted) - len(own_uncommitted(state))
    return f"{plural(count, 'file')} that the session is not seen to edit" if count > 0 else ""


def claim(entry: Claim) -> str:
    return f'"{entry.claim}" (line {entry.line}), but {entry.problem}'


def _adds_to(statement: str, text: str) -> bool:
    return one_line(text).casefold().rstrip(".") not in one_line(statement).casefold()


def reasons(item: Item) -> list[tuple[str, str]]:
    """An item's labelled reason, alternatives and cost, less whatever its statement already says."""
    why = _CONNECTIVE.sub("", item.why, count=1) if _CONNECTIVE.match(item.why) else item.why
    options = [f"{entry.option} ({entry.why})" if entry.why else entry.option for entry in item.rejected]
    parts = [
        ("perhaps why" if item.why_is_guess else "why", why),
        ("context", item.context),
        ("rejected", "; ".join(options)),
        ("cost", item.tradeoff),
    ]
    return [(label, text) for label, text in parts if _adds_to(item.statement, text)]


def standing(item: Item) -> str:
    """What the workspace knows of an item."""
    check = item.workspace
    place = f" at {check.where}" if check.where else ""
    text = {
        "recorded": f"written down{place}",
        "outcome_only": f"the outcome shows{place or ' in the workspace'}, but not the reason",
        "absent": "not found in the workspace",
        "unchecked": "not checked against a workspace",
    }[check.status]
    return f"{text}; {check.conflict} says otherwise" if check.conflict else text
