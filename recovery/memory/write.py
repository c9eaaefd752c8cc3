"""The one way to write to the store: first the truth, then its rows in the database. No caller refreshes anything.

A write stands once the truth is on disk. If its rows cannot be made, the next reader makes them, or says that it cannot.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import TYPE_CHECKING

from recovery.core.errors import StoreError
from recovery.memory import database, sync
from recovery.memory.causes import latest_cause
from recovery.memory.projects import registration
from recovery.store import log

if TYPE_CHECKING:
    from recovery.store.records import Record, Saved

_in_batch = ContextVar("in_batch", default=False)
_appended: ContextVar[list[log.Entry] | None] = ContextVar("appended", default=None)


def save(record: "Record") -> "Saved":
    """Merge a session's record into the store. Raises `ForgottenError` if it may not be stored."""
    from dataclasses import replace

    from recovery.store import records, tombstones  # these load pydantic, which logging does without

    if record.report.project and not tombstones.in_force().covers(record.report):
        report = record.report.model_copy(update={"project": registration.registered(record.report.project)})
        record = replace(record, report=report)
    saved = records.save(record)
    project = saved.record.report.project
    with suppress(StoreError):
        if saved.changed:
            sync.take_in_record(saved.record, saved.stamp)
        if not _in_batch.get():
            sync.take_in_writes(project.key if project else "")
    return saved


def append(entry_type: str, project: str, fields: Mapping[str, object]) -> log.Entry:
    """Add an entry to the log, redacted, and after all that it follows from."""
    project = registration.registered_key(project)
    after = ""
    with suppress(StoreError):
        if not _in_batch.get():
            sync.take_in_log()
        after = latest_cause([project], fields)
    entry = log.append(entry_type, project, fields, after)
    if (appended := _appended.get()) is not None:
        appended.append(entry)
    with suppress(StoreError):
        if not _in_batch.get():
            sync.take_in_writes(project)
    return entry


@contextmanager
def collecting() -> Iterator[list[log.Entry]]:
    """Give a list that gains each entry that is appended inside this, so that a change can be undone as a whole."""
    appended: list[log.Entry] = []
    token = _appended.set(appended)
    try:
        yield appended
    finally:
        _appended.reset(token)


def adopt(foreign: Iterable[log.Entry]) -> int:
    """Add another store's log entries. Returns how many were new."""
    with batch():
        return log.adopt(foreign)


def settle_projects() -> None:
    """Keep the present signs of every project on this machine, and make one of those that prove to be one."""
    registration.register_all()


@contextmanager
def batch(*, link: bool = True) -> Iterator[None]:
    """Save many records inside this, and each project's links are made once, at the end.

    A worker process, whose parent has the batch open, does not `link`.
    """
    outer = _in_batch.get()
    token = _in_batch.set(True)
    try:
        yield
    finally:
        _in_batch.reset(token)
    if link and not outer:
        with suppress(StoreError):
            sync.sync()


def clear_traces() -> None:
    """Leave nothing in the database of what was erased from the records and the log. Raises `StoreError` if it may have."""
    sync.sync()
    with database.reading() as rows:
        rows.executescript("""
            DELETE FROM scratch;
            DELETE FROM vectors;
            INSERT OR IGNORE INTO unlinked SELECT project FROM stated;
            DELETE FROM stated;
            DELETE FROM stated_stamps;
            DELETE FROM checkouts;
            DELETE FROM fates;
            DELETE FROM transcripts WHERE EXISTS
                (SELECT 1 FROM json_each(seen, '$[#-1]') WHERE value NOT IN (SELECT id FROM sessions));
            VACUUM;
        """)
