"""Which of a project's sessions is calling, for a process that may have outlived the session that started it."""

import time
from contextlib import suppress
from typing import NamedTuple

from recovery.core.errors import TranscriptError
from recovery.transcripts.discovery.crashed import MAX_CHOICES, is_calling_recover, last_active
from recovery.transcripts.discovery.listing import Found
from recovery.transcripts.discovery.reading import SessionReader
from recovery.transcripts.ending import judge_ending

_CALL_SECONDS = 120  # a call that has had no result for longer belongs to a session that died in it


class Clues(NamedTuple):
    """What is known of a caller. Each may be missing."""

    agent: str = ""  # as in `LOCATIONS`
    inherited: frozenset[str] = frozenset()  # ids from the environment, which /clear leaves out of date
    since: float = 0.0  # when the agent started this process


def caller_among(sessions: list[Found], clues: Clues) -> str:
    """The agent's own id for the calling session, or nothing. `sessions` come newest first.

    A transcript may lag behind the call, so one that is in mid-turn and was written during this run also counts.
    """
    own = [found for found in sessions if clues.agent in ("", found.file.location.agent)][:MAX_CHOICES]
    reader, ranked = SessionReader(own), []
    for found in own:
        with suppress(TranscriptError):
            session = reader.read(found)
            active, inherited = last_active(session, found.modified), session.native_id in clues.inherited
            calling = is_calling_recover(session) and time.time() - found.modified < _CALL_SECONDS
            busy = not session.spoken or judge_ending(session)[0] == "interrupted"
            live = bool(clues.agent) and found.modified >= clues.since
            if calling or inherited or live:
                ranked.append(((calling, busy and inherited and live, busy and live, inherited, active), session))
    if not ranked:
        return min(clues.inherited, default="")
    return max(ranked, key=lambda pair: pair[0])[1].native_id
