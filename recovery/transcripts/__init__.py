"""From a transcript's bytes to a `Session`."""

from collections.abc import Iterator
from pathlib import Path

from recovery.errors import TranscriptError
from recovery.ids import digest
from recovery.transcripts.readers import READERS
from recovery.transcripts.session import Damage, Session
from recovery.transcripts.source import open_source

__all__ = ["read", "read_all"]


def read(path: Path, session: str | None = None) -> Session:
    """The file's latest session, or the latest one whose id starts with `session`."""
    chosen = None
    for found in read_all(path):
        if not session or found.native_id.startswith(session) or found.id.startswith(session):
            chosen = found
    if chosen is None:
        raise TranscriptError(f"{path} holds no session {session!r}. Leave out --session to take the latest.")
    return chosen


def read_all(path: Path) -> Iterator[Session]:
    """Every session in the file, oldest first."""
    try:
        with open_source(path) as source:
            reader = next((reader for reader in READERS if reader.detect(source)), None)
            if reader is None:
                agents = ", ".join(reader.AGENT for reader in READERS)
                raise TranscriptError(
                    f"{path} is not a transcript that recover knows. Pass a session file from: {agents}."
                )
            for session in reader.read(source):
                session.transcript = str(source.path)
                session.native_id = session.native_id or _id_from_content(session)
                if not session.turns:
                    session.damage.append(Damage(1, "no conversation found in any record"))
                yield session
    except FileNotFoundError:
        raise TranscriptError(f"{path} does not exist. Check the path and try again.") from None
    except OSError as error:
        raise TranscriptError(
            f"{path} cannot be read ({error.strerror}). Check the path and its permissions."
        ) from None


def _id_from_content(session: Session) -> str:
    """Taken from the opening, so that it holds when the file is moved or grows."""
    return digest(*((turn.time, turn.text) for turn in session.turns[:2]))
