"""A project's recent transcripts that end in mid-turn and are not stored. Each is read once; the answer is cached."""

import time
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from recovery.core.home import records_folder
from recovery.core.ids import digest
from recovery.memory import scratch
from recovery.memory.standing import last_stored_turn
from recovery.transcripts.discovery.listing import Found, all_transcripts, sessions_in
from recovery.transcripts.discovery.retention import DAY
from recovery.transcripts.discovery.scope import Scope

RECENT_DAYS = 10
NEWEST_SESSIONS = 5  # of the project's
NEWEST_FILES = 200  # of the machine's


class Death(NamedTuple):
    id: str
    agent: str
    time: str
    detail: str
    at_risk: int = 0  # known once it is stored
    stored: bool = False
    transcript: str = ""  # if it is not stored
    excerpts: int = 0  # among `at_risk`
    request: str = ""  # these two are known once it is stored
    step: str = ""


def unstored_deaths(folder: Path, callers: Collection[str]) -> list[Death]:
    """Newest first. Never one of `callers`, which are native ids, nor a session that is still being written."""
    scope, deaths = Scope(folder), []
    for found in islice(_recent_sessions(scope), NEWEST_SESSIONS):
        if found.head.native_id in callers or _stored_since(found):
            continue
        name = f"ending {digest(found.id, found.file.size, found.modified)}"
        if (ending := scratch.get(name)) is None:
            from recovery.continuity.boot.endings import read_ending  # this loads the readers

            if (ending := read_ending(found, scope.root)) is None:
                continue
            scratch.put(name, ending, RECENT_DAYS * DAY)
        cause, last_turn = ending
        # A session can be resumed after it was stored, and then die. An agent's bookkeeping also moves the file's time.
        if cause and last_turn != last_stored_turn(found.id):
            ended = datetime.fromtimestamp(found.modified, UTC).isoformat(timespec="seconds")
            deaths.append(Death(found.id, found.file.location.agent, ended, cause, transcript=found.file.name))
    return deaths


def _recent_sessions(scope: Scope) -> Iterator[Found]:
    oldest = time.time() - RECENT_DAYS * DAY
    for file in all_transcripts()[:NEWEST_FILES]:
        if file.modified < oldest:
            return
        # A database is read whole, which is too slow here.
        for found in sessions_in(file) if any(file.location.patterns) else ():
            if found.id and (scope.holds(found.head.cwd) or found.head.alias in scope.aliases):
                yield found


def _stored_since(found: Found) -> bool:
    """Whether its record was written after its transcript was, which spares reading that."""
    try:
        return (records_folder() / f"{found.id}.jsonl").stat().st_mtime >= found.modified
    except OSError:
        return False
