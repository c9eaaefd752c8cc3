"""From a transcript's bytes to a `Session`. The readers load on first use, since boot and hooks import `discovery`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from recovery.core.errors import TranscriptError, UnreadableError
from recovery.core.ids import digest
from recovery.transcripts.decoding.limits import LINE_TOO_LONG, MAX_LISTED_DAMAGE, TOO_DEEP

if TYPE_CHECKING:
    from recovery.transcripts.session import Session
    from recovery.transcripts.source import Source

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
    import sqlite3

    from recovery.transcripts.coverage.measuring import measured
    from recovery.transcripts.readers import agents, sessions_in
    from recovery.transcripts.source import open_source

    try:
        with open_source(path) as source:
            sessions = sessions_in(source)
            if sessions is None:
                known = ", ".join(agents())
                raise TranscriptError(
                    f"{path} is not a transcript that recover knows. Pass a session file from: {known}."
                )
            found = False
            for session in measured(sessions, source):
                found = True
                yield _completed(session, source)
            if not found:
                raise TranscriptError(f"{path} holds no readable session. Check that it is the right file.")
    except sqlite3.Error as error:
        raise TranscriptError(f"{path} is an unreadable database ({error}). Try sqlite3's `.recover` on it.") from None
    except FileNotFoundError:
        raise TranscriptError(f"{path} does not exist. Check the path and try again.") from None
    except OSError as error:
        raise UnreadableError(
            f"{path} cannot be read ({error.strerror}). Check the path and its permissions."
        ) from None


def _completed(session: Session, source: Source) -> Session:
    from recovery.transcripts.session import Damage

    session.transcript = str(source.path)
    session.native_id = session.native_id or _id_from_content(session)
    session.missing = session.missing or _what_is_missing(session, source)
    if not session.turns:
        session.damage.append(Damage(1, "no conversation found in any record"))
    if rest := session.damage[MAX_LISTED_DAMAGE:]:
        summary = Damage(rest[0].line, f"{len(rest)} more losses from here on", rest[0].offset)
        session.damage[MAX_LISTED_DAMAGE:] = [summary]
    return session


def _what_is_missing(session: Session, source: Source) -> str:
    """Losses that must never pass for "nothing to recover"."""
    if source.cut_short:
        return "the compressed file breaks off before its end"
    for loss in session.damage:
        if loss.problem in (LINE_TOO_LONG, TOO_DEEP):
            return f"line {loss.line} was not read: {loss.problem}"
    if not session.turns:
        count = session.unknown_types.total()
        return "no turn of the conversation could be read" + (f" (records of unknown type: {count})" if count else "")
    if (unread := session.unread) and unread.matters:
        return (
            f"only part of the file was understood: {max(unread.share, 0.01):.0%} of its prose is in no turn, "
            f"first at line {unread.line}. Keep the file, and upgrade recover"
        )
    return ""


def _id_from_content(session: Session) -> str:
    """Taken from the opening, so that it holds when the file is moved or grows."""
    return digest(*((turn.time, turn.text) for turn in session.turns[:2]))
