"""A project's recent transcripts that end in mid-turn and are not stored. Each is read once; the answer is cached."""

import json
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from recovery.core.errors import StoreError
from recovery.core.files import write_atomically
from recovery.core.home import cache_folder, records_folder
from recovery.core.ids import digest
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


def unstored_deaths(folder: Path, callers: Collection[str]) -> list[Death]:
    """Newest first. Never one of `callers`, which are native ids, nor a session that is still being written."""
    scope = Scope(folder)
    path = cache_folder("endings") / f"{digest(scope.root)}.json"
    known, causes, deaths = _cached(path), {}, []
    for found in islice(_recent_sessions(scope), NEWEST_SESSIONS):
        if found.head.native_id in callers or _is_stored(found):
            continue
        version = digest(found.id, found.file.size, found.modified)
        if (cause := known.get(version)) is None:
            from recovery.continuity.boot.endings import cause_of_death  # this loads the readers

            cause = cause_of_death(found, scope.root)
        if cause is not None:
            causes[version] = cause
        if cause:
            ended = datetime.fromtimestamp(found.modified, UTC).isoformat(timespec="seconds")
            deaths.append(Death(found.id, found.file.location.agent, ended, cause, transcript=found.file.name))
    if causes != known:
        with suppress(StoreError):  # the next look is slower, not wrong
            write_atomically(path, json.dumps(causes).encode(), sync=False)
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


def _is_stored(found: Found) -> bool:
    """As it now stands: a session can be resumed after it was stored, and then die."""
    try:
        return (records_folder() / f"{found.id}.jsonl").stat().st_mtime >= found.modified
    except OSError:
        return False


def _cached(path: Path) -> dict[str, str]:
    try:
        return {version: str(cause) for version, cause in json.loads(path.read_bytes()).items()}
    except (OSError, ValueError, AttributeError):
        return {}
