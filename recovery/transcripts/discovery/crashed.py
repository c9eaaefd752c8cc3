"""Which of a project's sessions most likely just died."""

import re
import time
from collections.abc import Callable, Collection
from datetime import datetime
from typing import NamedTuple

from recovery.core.errors import TranscriptError
from recovery.transcripts.discovery.agents import calling_sessions
from recovery.transcripts.discovery.listing import Found
from recovery.transcripts.discovery.reading import SessionReader
from recovery.transcripts.ending import judge_ending
from recovery.transcripts.session import Session

HOUR = 3600
# Sessions rank by their last activity plus a head start for how they ended, so no ending outweighs days of age.
SILENT_IN_MID_TURN = 36 * HOUR
STOPPED_OR_RUNNING = 24 * HOUR  # people press Escape on a hang; a running session may have died this second
AWAITING_USER = 6 * HOUR
CLOSE_CALL = 12 * HOUR
QUIET_SECONDS = 30  # a session that wrote more recently may still be running
MAX_CHOICES = 5
MAX_READ = 50

# Each agent prefixes the tools in its own way, and again for a plugin. Codex calls them from a script.
_OUR_TOOL = re.compile(r"\bmcp_+(?:plugin_recover_)?recover_")
_RUNS_RECOVER = re.compile(
    r"""(?:^|[;&|(]|\b(?:uvx|run|time|timeout \S+|exec|env)\s|\s-l?c\s)\s*["']?(?:\w+=\S*\s+)*"""
    r"""(?:\S*[/\\])?recover(?:\.exe)?(?![^\s;&|)"'])|\s-m\s+recovery(?![\w.])"""
)


class Candidate(NamedTuple):
    rank: float
    found: Found
    session: Session


def likeliest(sessions: list[Found], warn: Callable[[str], None], calling: Collection[str] = ()) -> list[Candidate]:
    """The likeliest of these sessions, which come newest first, and then those that come close.

    `calling` holds the agent's own id for the session that asks, if the environment does not tell it.
    """
    callers = {*calling, *calling_sessions()}
    best: list[Candidate] = []
    newest = [found for found in sessions if found.head.native_id not in callers][:MAX_READ]
    reader = SessionReader(newest)
    for found in newest:
        if best and found.modified + SILENT_IN_MID_TURN < best[0].rank - CLOSE_CALL:
            break
        try:
            session = reader.read(found)
        except TranscriptError as error:
            warn(f"Passed over: {error}")
            continue
        spoken = session.spoken
        if spoken and session.native_id not in callers and not is_calling_recover(session):
            active = last_active(session, found.modified)
            best.append(Candidate(active + _head_start(session, active), found, session))
            best = sorted(best, key=lambda candidate: -candidate.rank)[:MAX_CHOICES]
    return [candidate for candidate in best if candidate.rank >= best[0].rank - CLOSE_CALL]


def is_calling_recover(session: Session) -> bool:
    for turn in reversed(session.turns):
        if turn.event == "turn_ended" or (turn.role == "user" and turn.via == "typed"):
            break
        call = turn.tool
        if not call or call.outcome != "unknown":
            continue
        if _OUR_TOOL.search(call.name if call.name != "exec" else call.target) or (
            call.action == "shell" and _RUNS_RECOVER.search(call.target)
        ):
            return True
    return False


def last_active(session: Session, modified: float) -> float:
    """Copying or merely reopening a transcript moves the file's time, so the last turn's counts when it has one."""
    try:
        return min(modified, datetime.fromisoformat(max(turn.time for turn in session.turns)).timestamp())
    except (ValueError, OverflowError, OSError):
        return modified


def is_running(active: float) -> bool:
    return time.time() - active < QUIET_SECONDS


def _head_start(session: Session, active: float) -> float:
    ending, _ = judge_ending(session)
    if ending != "interrupted":
        return AWAITING_USER if ending == "awaiting_user" else 0
    last = next(turn for turn in reversed(session.turns) if turn.event != "turn_ended" and turn.via != "command")
    stopped = last.event == "interrupted" or (last.tool and last.tool.outcome == "rejected")
    return STOPPED_OR_RUNNING if stopped or is_running(active) else SILENT_IN_MID_TURN
