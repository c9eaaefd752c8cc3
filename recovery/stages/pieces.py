"""Some tools save a session in pieces, one a file and all under its id. A piece is not a copy, and gets an id of its own."""

import re
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from glob import escape
from pathlib import Path

from recovery import transcripts
from recovery.core.errors import StoreError, TranscriptError
from recovery.core.files import stamp
from recovery.core.ids import digest, session_id
from recovery.store import records
from recovery.transcripts.discovery.peek import opening
from recovery.transcripts.session import Session

_OPENING_BYTES = 16 << 10
_ID_FIELD = re.compile(rb'"(?:session_?)?id"\s*:\s*"([\w-]{8,})"', re.IGNORECASE)


def set_apart(session: Session) -> Session:
    """The first piece keeps the session's id, and a later one gets an id from the time at which it starts.

    Pieces in one folder are known in any order of reading. Of those that lie apart, the first to be stored keeps the id.
    """
    if not (times := _times(session)):
        return session
    start, end = min(times), max(times)
    own = f"{session.native_id}-{digest(start)}"
    try:
        stored = records.load_report(session.id)
        if stored:  # an id that is in use never moves
            other = stored.session
            comparable = other.started and other.format == session.format and other.transcript != session.transcript
            apart = comparable and (start > other.ended or end < other.started)
        else:
            apart = bool(records.load_report(session_id(session.agent, own))) or _follows_a_piece(session, start)
    except StoreError:
        return session  # recording meets the same trouble, and reports it
    if apart:
        session.native_id = own
    return session


def _follows_a_piece(session: Session, start: str) -> bool:
    path = Path(session.transcript)
    if not path.is_absolute():  # it came on stdin
        return False
    if session.native_id == path.stem:  # the agent's own file, in a folder that may hold thousands
        return False
    for other in _files_by_id(path.parent, path.suffix, stamp(path.parent)).get(session.native_id, []):
        with suppress(TranscriptError):
            for piece in transcripts.read_all(other) if other != path else ():
                same = (piece.id, piece.format) == (session.id, session.format)
                if same and max(_times(piece), default=start) < start:
                    return True
    return False


@lru_cache(maxsize=4)
def _files_by_id(folder: Path, suffix: str, _stamp: str) -> dict[str, list[Path]]:
    found = defaultdict(list)
    for path in filter(Path.is_file, folder.glob(f"*{escape(suffix)}")):
        for native_id in set(_ID_FIELD.findall(opening(path, _OPENING_BYTES))):
            found[native_id.decode()].append(path)
    return found


def _times(session: Session) -> list[str]:
    return [turn.time for turn in session.turns if turn.time]
