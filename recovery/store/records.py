"""The session records: the store's truth."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from recovery.core.errors import StoreError
from recovery.core.files import delete, stamp, write_atomically
from recovery.core.home import home_path, records_folder
from recovery.core.ids import is_id
from recovery.core.locks import locked
from recovery.store import record_marks, tombstones
from recovery.store.record import Record, merge
from recovery.store.record_file import encode, is_outdated, read_record, read_report
from recovery.store.redacting import redacted_again
from recovery.store.report import Report

__all__ = ["Record", "Saved", "load", "load_report", "merge", "revise", "save", "session_ids", "stamps"]


class Saved(NamedTuple):
    record: Record  # as it now stands
    before: Record | None
    stamp: str  # of its file

    @property
    def changed(self) -> bool:
        return self.record != self.before


def save(record: Record) -> Saved:
    """Merge a record into its file. Raises `ForgottenError` if it may not be stored. Go through `memory.write`."""
    path = records_folder() / f"{record.id}.jsonl"
    with locked(f"records-{record.id[0]}"):
        stored = load(record.id)
        standing = merge(stored, tombstones.in_force().admitted(record, stored))
        if standing != stored or is_outdated(path):
            write_atomically(path, encode(standing))
        record_marks.mark(record.id)
        return Saved(standing, stored, stamp(path))


def revise(session_id: str, change: Callable[[Record], Record] | None) -> None:
    """For forgetting and redacting, since it can lose what a record held. With no `change`, the record and its copies go."""
    if not is_id(session_id):
        return
    with locked(f"records-{session_id[0]}"):
        if not change:
            delete(record_marks.path(session_id))
        for spare in list(records_folder().glob(f".{session_id}.*.tmp" if change else f"*{session_id}*")):
            delete(spare)
        if change:
            for path, stored in ((_stored_path(session_id), load(session_id)), *copies(session_id).items()):
                if path and stored and ((revised := change(stored)) != stored or is_outdated(path)):
                    write_atomically(path, encode(revised))


def copies(session_id: str) -> dict[Path, Record | None]:
    """What file sync has left beside a record, such as `ID (conflicted copy).jsonl`. None for one that is damaged."""
    found: dict[Path, Record | None] = {}
    for path in sorted(set(records_folder().glob(f"*{session_id}*")) - {_stored_path(session_id)}):
        found[path] = None
        with suppress(StoreError):
            found[path] = _redacted(path)
    return found


def vanished() -> list[str]:
    """The sessions whose records are gone, and were not forgotten. The others, such as another machine's, are marked."""
    marked, present = record_marks.marked(), set(session_ids())
    for session in present - marked:
        record_marks.mark(session)
    return sorted(marked - present - tombstones.in_force().sessions)


def load(session_id: str) -> Record | None:
    """A record, redacted by the rules now in force even if its file is not yet."""
    return _redacted(path) if (path := _stored_path(session_id)) else None


def _redacted(path: Path) -> Record:
    return redacted_again(read_record(path)) if is_outdated(path) else read_record(path)


def load_as_written(session_id: str) -> Record | None:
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
    with os.scandir(records_folder()) as entries:
        found = {entry.name[:-6]: entry for entry in entries if entry.name.endswith(".jsonl")}
        return {session: stamp(found[session]) for session in sorted(found) if is_id(session)}


def _paths() -> dict[str, Path]:
    return dict(sorted((path.stem, path) for path in records_folder().glob("*.jsonl") if is_id(path.stem)))


def _stored_path(session_id: str) -> Path | None:
    path = home_path() / "records" / f"{session_id}.jsonl"  # looking creates nothing
    return path if is_id(session_id) and os.path.exists(path) else None  # noqa: PTH110 - never raises
