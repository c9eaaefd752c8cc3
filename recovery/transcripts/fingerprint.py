"""Tells whether two readings of a conversation end at the same place."""

from extractors.turns import Turn
from recovery.core.ids import digest
from recovery.transcripts.times import believable


def last_turn(turns: list[Turn]) -> str:
    """A fingerprint of where a conversation ends. Events and a format's bookkeeping lines do not change it."""
    turn = next((turn for turn in reversed(turns) if not turn.file and turn.role != "event"), None)
    call = turn and turn.tool and (turn.tool.name, turn.tool.target, turn.tool.outcome)
    return digest(turn.role, believable(turn.time), turn.text, call) if turn else ""
