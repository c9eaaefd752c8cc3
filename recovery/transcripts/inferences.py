"""What some formats only imply: that a call returned, that a reply was cut off, which session this is."""

from recovery.core.ids import digest
from recovery.transcripts.builder import SessionBuilder
from recovery.transcripts.session import Session

IDENTIFYING_TURNS = 12


def settle_unanswered(builder: SessionBuilder) -> None:
    """The agent went on, so its latest calls returned, although the format kept no result."""
    for turn in reversed(builder.session.turns):
        if turn.tool is None or turn.tool.outcome != "unknown":
            break
        builder.settle(turn.tool, "ok", "")


def mark_cut_off(builder: SessionBuilder) -> None:
    """Half a reply reads like a whole one. Any other last turn shows for itself that the work stopped."""
    if builder.session.turns and builder.session.turns[-1].role == "agent":
        builder.event("api_error", "the reply was cut off")


def id_without_times(session: Session) -> str:
    """Unrelated sessions often share a first exchange, and have no times to tell them apart: a longer opening does.

    A shorter session gets a new id as it grows. That costs a duplicate, where a shared id would cost a session.
    """
    opening = session.turns[:IDENTIFYING_TURNS]
    return digest(*((turn.time, turn.tool.target if turn.tool else turn.text) for turn in opening))
