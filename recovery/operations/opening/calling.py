"""The session that is asking."""

from pathlib import Path

from extractors.turns import Turn
from recovery import transcripts
from recovery.stages.read import Opened, open_found
from recovery.transcripts.discovery import all_sessions
from recovery.transcripts.discovery.listing import without_copies
from recovery.transcripts.session import Session


def open_calling(project: Path, native_id: str) -> Opened | None:
    """By the agent's own id for it, since it may have been started in another folder."""
    for found in without_copies(each for each in all_sessions() if native_id and each.head.native_id == native_id):
        return open_found(found, as_paused(transcripts.read(found.file.path, found.selector)), project)
    return None


def as_paused(session: Session) -> Session:
    """The call that has no result yet is the one being answered, so the session is not hanging."""
    if last := next((turn for turn in reversed(session.turns) if not turn.file), None):
        session.turns.append(Turn(last.line, "event", time=last.time, event="turn_ended"))
    return session
