"""`doctor`'s check that each agent still writes what its reader knows."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from recovery.core.errors import TranscriptError
from recovery.core.redaction import redact
from recovery.core.text import plural
from recovery.transcripts.discovery.listing import TranscriptFile, all_transcripts, sessions_in
from recovery.transcripts.discovery.reading import SessionReader
from recovery.transcripts.discovery.scope import Scope
from recovery.transcripts.session import Session
from recovery.views.results.doctor import Finding

LATEST = 5  # sessions of each agent: a new format shows in the newest
LARGEST_BYTES = 50 << 20
NAMED_TYPES = 5


def format_changes() -> Iterator[Finding]:
    by_agent: dict[str, list[TranscriptFile]] = {}
    for file in all_transcripts(Scope(Path.cwd()).folders):
        if 0 < file.size <= LARGEST_BYTES:
            by_agent.setdefault(file.location.agent, []).append(file)
    for agent, files in by_agent.items():
        if finding := _finding(agent, list(_latest(files))):
            yield finding


def _latest(files: list[TranscriptFile]) -> Iterator[Session]:
    found = (each for file in files for each in sorted(sessions_in(file), key=lambda each: -each.modified))
    wanted = list(islice(found, LATEST))
    reader = SessionReader(wanted)
    for each in wanted:
        with suppress(TranscriptError):  # agents keep other files beside their sessions
            yield reader.read(each)


def _finding(agent: str, sessions: list[Session]) -> Finding | None:
    types: Counter[str] = Counter()
    places: Counter[str] = Counter()
    partial = [session for session in sessions if session.unread and session.unread.matters]
    for session in sessions:
        types.update({redact(kind): count for kind, count in session.unknown_types.items()})
        if session.unread and session.unread.matters:
            places.update({redact(place): count for place, count in session.unread.places.items()})
    if not (types or partial):
        return None
    detail = f"In the latest {plural(len(sessions), 'session')}:"
    if types:
        detail += f" {plural(types.total(), 'record')} of unknown type: {_named(types)}."
    if partial:
        detail += f" {len(partial)} only partly understood, with prose in {_named(places)}."
    else:
        detail += " No real share of the prose was lost."
    facts: dict[str, object] = {
        "agent": agent,
        "sessions": len(sessions),
        "unknown_types": dict(types),
        "partly_understood": [session.transcript for session in partial],
    }
    step = "The format may have changed. Keep these transcripts, and upgrade recover." if partial else ""
    return Finding(f"{agent} format", "problem" if partial else "note", detail, step, facts)


def _named(counts: Counter[str]) -> str:
    return ", ".join(f"`{name}` ({count})" for name, count in counts.most_common(NAMED_TYPES))
