"""Some tools save a session in pieces, one a file and all under its id. A piece is not a copy."""

from recovery.core.errors import StoreError
from recovery.core.ids import digest
from recovery.store import records
from recovery.transcripts.session import Session


def set_apart(session: Session) -> Session:
    """Give the session an id of its own, if the one stored under its id covers another span of time."""
    try:
        stored = records.load_report(session.id)
    except StoreError:
        return session  # saving meets the same trouble, and reports it
    times = [turn.time for turn in session.turns if turn.time]
    if stored and times:
        other = stored.session
        comparable = other.started and other.format == session.format and other.transcript != session.transcript
        if comparable and (min(times) > other.ended or max(times) < other.started):
            session.native_id += f"-{digest(min(times))}"
    return session
