"""The session records: the store's truth."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from extractors.schema import Item
from recovery.core.errors import AmbiguousIdError, NotFoundError, StoreError
from recovery.core.files import delete, stamp, write_atomically
from recovery.core.home import cache_folder, home_path, records_folder
from recovery.core.ids import ID_LENGTH
from recovery.core.locks import locked
from recovery.store import tombstones
from recovery.store.id_cache import ids_in, starting_with
from recovery.store.passages import Passage, passages
from recovery.store.record import Record, merge
from recovery.store.record_file import encode, read_record, read_report
from recovery.store.report import Report

__all__ = ["Record", "find", "load", "load_report", "merge", "revise", "save", "session_ids", "stamps"]

_SESSION_ID = re.compile(f"[0-9a-f]{{{ID_LENGTH}}}")
_CANDIDATES_SHOWN = 5


def save(record: Record) -> Record:
    """Merge a record into the store, and return what now stands. Raises `ForgottenError` if it may not be stored."""
    path = records_folder() / f"{record.id}.jsonl"
    with locked(f"records-{record.id[0]}"):
        stored = load(record.id)
        standing = merge(stored, tombstones.in_force().admitted(record))
        if standing != stored:
            write_atomically(path, encode(standing))
    ids_in(path, cache_folder("ids"))
    return standing


def revise(session_id: str, change: Callable[[Record], Record] | None) -> None:
    """For forgetting alone, since it can lose what a record held. With no `change`, the record and its copies go."""
    if not _is_id(session_id):
        return
    with locked(f"records-{session_id[0]}"):
        for path in list(records_folder().glob(f".{session_id}.*.tmp" if change else f"*{session_id}*")):
            delete(path)
        if change and (stored := load(session_id)) and (revised := change(stored)) != stored:
            write_atomically(records_folder() / f"{session_id}.jsonl", encode(revised))


def load(session_id: str) -> Record | None:
    path = _stored_path(session_id)
    return read_record(path) if path else None


def load_report(session_id: str) -> Report | None:
    """A record's report, without reading its conversation."""
    path = _stored_path(session_id)
    return read_report(path) if path else None


def session_ids() -> list[str]:
    return list(_paths())


def stamps() -> dict[str, str]:
    """For each session, a value that changes when its record does."""
    return {session: stamp(path) for session, path in _paths().items()}


def find(id_or_prefix: str) -> tuple[Record, Item | Passage | None]:
    """Resolve a session, native, item or passage id, or the start of one.

    A prefix is tried on sessions, then items, then passages: the many passages never make a session's ambiguous.
    """
    wanted = id_or_prefix.strip()
    if not wanted:
        raise NotFoundError("The id is empty. Give one that `recover search` prints.")
    if record := load(wanted):
        return record, None
    session, entry = _resolve(wanted)
    record = read_record(records_folder() / f"{session}.jsonl")
    if entry == session:
        return record, None
    entries: list[Item | Passage] = [*record.report.items, *passages(session, record.turns)]
    return record, next((each for each in entries if each.id == entry), None)


def _resolve(prefix: str) -> tuple[str, str]:
    """The session that holds the one id that fits, and that id."""
    # Each maps a full id to its session.
    exact: dict[str, str] = {}
    sessions: dict[str, str] = {}
    items: dict[str, str] = {}
    prose: dict[str, str] = {}
    unreadable = ""
    cache = cache_folder("ids")
    for session, path in _paths().items():
        if session.startswith(prefix):
            sessions[session] = session
        try:
            ids = ids_in(path, cache)
        except StoreError as error:
            unreadable = f" One record could not be searched: {error}"
            continue
        if ids.native.startswith(prefix):
            (exact if ids.native == prefix else sessions)[session] = session
        items |= dict.fromkeys(starting_with(prefix, ids.items), session)
        prose |= dict.fromkeys(starting_with(prefix, ids.passages), session)

    fits = exact or sessions or items or prose
    if not fits:
        raise NotFoundError(f"Nothing stored has the id {prefix!r}. Find it with `recover search --all`.{unreadable}")
    if len(fits) > 1:
        shown = ", ".join(sorted(fits)[:_CANDIDATES_SHOWN]) + (", …" if len(fits) > _CANDIDATES_SHOWN else "")
        raise AmbiguousIdError(f"{prefix!r} fits {len(fits)} ids ({shown}). Give more of the one that you mean.")
    entry, session = fits.popitem()
    return session, entry


def _paths() -> dict[str, Path]:
    return dict(sorted((path.stem, path) for path in records_folder().glob("*.jsonl") if _is_id(path.stem)))


def _stored_path(session_id: str) -> Path | None:
    path = home_path() / "records" / f"{session_id}.jsonl"  # looking creates nothing
    return path if _is_id(session_id) and os.path.exists(path) else None  # noqa: PTH110 - never raises


def _is_id(text: str) -> bool:
    return bool(_SESSION_ID.fullmatch(text))
