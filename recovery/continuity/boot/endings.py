"""How a discovered session ended, from no more of its transcript than that takes."""

from pathlib import Path
from tempfile import TemporaryDirectory

from recovery import transcripts
from recovery.core.errors import GitError, TranscriptError
from recovery.memory.projects.identity import project_key
from recovery.store import log
from recovery.transcripts.discovery.crashed import is_calling_recover, is_running
from recovery.transcripts.discovery.listing import Found
from recovery.transcripts.ending import judge_ending
from recovery.transcripts.fingerprint import last_turn
from recovery.transcripts.redaction import redact_session
from recovery.transcripts.session import Session

END_BYTES = 256 << 10
WHOLE_BYTES = 4 << 20  # the most that is read of a format that cannot be cut into lines
_CLOSING_TURNS = 30


def read_ending(found: Found, project: Path) -> tuple[str, str] | None:
    """The cause of a session's death, and the fingerprint of its last turn.

    Both are empty if it did not die, or cannot be judged. None while it may still be running.
    """
    if is_running(found.modified):
        return None
    try:
        session = read_end(found.file.path)
    except (TranscriptError, OSError):
        return "", ""  # `recover index` names it
    if not session or not session.spoken:
        return "", ""
    if judge_ending(session)[0] != "interrupted" or is_calling_recover(session) or _is_forgotten(found, project):
        return "", ""
    # Before the cause is worded, since clipping a command could cut a secret in two.
    session.turns = session.turns[-_CLOSING_TURNS:]
    redact_session(session)
    return judge_ending(session)[1], last_turn(session.turns)


def read_end(path: Path, end_bytes: int = END_BYTES) -> Session | None:
    """Not redacted. None if the file is large, and cannot be cut into lines."""
    size = path.stat().st_size
    if path.suffix != ".jsonl" or size <= 2 * end_bytes:
        return transcripts.read(path) if size <= WHOLE_BYTES else None
    return read_from(path, size - end_bytes)


def read_from(path: Path, start: int) -> Session:
    """The first line of a JSON Lines transcript, and the lines that begin at a byte or after it. Not redacted."""
    with path.open("rb") as file, TemporaryDirectory(prefix="recover-") as folder:
        opening = file.readline(END_BYTES)  # some formats name themselves only here
        file.seek(max(start - 1, 0))
        excerpt = Path(folder) / path.name
        excerpt.write_bytes(opening.rstrip(b"\n") + b"\n" + file.read().partition(b"\n")[2])
        return transcripts.read(excerpt)


def _is_forgotten(found: Found, project: Path) -> bool:
    if not any(log.entries("forget")):
        return False
    from recovery.store import tombstones  # this loads pydantic

    forgotten = tombstones.in_force()
    try:
        return (
            found.id in forgotten.sessions or found.id in forgotten.cuts or project_key(project) in forgotten.projects
        )
    except GitError:  # the brief says so
        return bool(forgotten.projects)
