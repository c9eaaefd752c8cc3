"""Brings the database level with the records and the log. It is the one test of whether the store has changed.

`write` calls it for what was just written. Readers call it for what came from outside: file sync, an older release, a
deleted cache, or a crash between writing the truth and writing its rows.
"""

import math
import os
import sqlite3
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from recovery.core.errors import StoreError
from recovery.core.files import stamp
from recovery.core.home import purge_due, records_folder, unfinished_forget
from recovery.core.ids import digest, is_id
from recovery.memory import database, log_table, stated_table
from recovery.memory.projects.known import Known
from recovery.store import log, record_marks

if TYPE_CHECKING:
    from recovery.memory.session_table import Rows
    from recovery.store.record import Record

HURRIED_SECONDS = 0.4  # that a hook spends on records that it finds changed
HURRIED_ENTRIES = 2500  # that it follows up, which takes a second or two
_SESSIONS_A_COMMIT = 25
_CLOCK_STEP = 2  # a folder's time can be this coarse, in seconds: a second write within it might not show
_FOLDER = "records folder"


def sync(project: str | None = None, *, hurried: bool = False, thorough: bool = True) -> bool:
    """Take in every change, and make the links of one project, or of all. Returns whether all of it was done.

    A `hurried` caller waits for no other process, and reads records for a moment only. Each call gets further.
    Such a caller, or one that is not `thorough`, misses a record that was edited in place.
    """
    try:
        with suppress(database.DamagedError):
            return _sync(project, hurried, thorough and not hurried)
        return _sync(project, hurried, thorough and not hurried)
    except StoreError:
        if hurried:
            return False
        raise


def forgetting_is_due() -> bool:
    """Whether the disk holds something that a tombstone names: a forget was interrupted, or file sync brought either."""
    with suppress(StoreError):  # the command that follows meets the same trouble, and reports it
        if not os.path.lexists(unfinished_forget()) and Known().lines(log.FORGET):
            sync()
    return os.path.lexists(unfinished_forget()) or os.path.lexists(purge_due())


def version() -> str:
    """Bring the database level, and give a value that changes whenever a record, the log or a repository's statement does."""
    sync()
    with database.reading() as rows:
        logged = rows.execute("SELECT * FROM stamps WHERE name GLOB '*.jsonl' ORDER BY name").fetchall()
        return digest(*logged, stated_table.stamps(rows), *rows.execute("SELECT stamp FROM sessions ORDER BY stamp"))


def take_in_record(record: "Record", written: str) -> None:
    """Put in the rows of a record that was just saved, and whose file then had the stamp `written`."""
    from recovery.memory.session_table import rows_of

    take_in_log()
    logged = log.version()
    rows = rows_of(record)
    with database.writing() as connection:
        _put(connection, rows, written, logged == log.version())


def take_in_writes(project: str) -> None:
    """Follow up what this process wrote for a project, without looking for changes from outside."""
    take_in_log()
    with database.reading() as rows:
        reviewed = [session for (session,) in rows.execute("SELECT id FROM sessions WHERE stamp = ''")]
    _take_in_records(reviewed, hurried=False)
    _relink(project, hurried=False)


def _sync(project: str | None, hurried: bool, thorough: bool) -> bool:
    take_in_log(hurried=hurried)
    folder = records_folder()
    looked, settled = stamp(folder), time.time() - folder.stat().st_mtime > _CLOCK_STEP
    with database.reading(hurried=hurried) as rows:
        unmoved = rows.execute("SELECT 1 FROM stamps WHERE name = ? AND stamp = ?", (_FOLDER, looked)).fetchone()
        # A record is replaced by a rename, which changes its folder's stamp. Only an edit in place does not.
        scan = thorough or not unmoved
        known = dict(rows.execute("SELECT id, stamp FROM sessions" + ("" if scan else " WHERE stamp = ''")))
    now = _record_stamps() if scan else {}
    due = {session for session, _ in now.items() ^ known.items()}
    done = _take_in_records(sorted(due, key=lambda session: _age(now.get(session))), hurried=hurried)
    if done and settled and not unmoved:
        with suppress(StoreError), database.writing(hurried=True) as rows:  # it only saves a hook the scan
            rows.execute("REPLACE INTO stamps VALUES (?, ?)", (_FOLDER, looked))
    return _relink(project, hurried=hurried) and done


def take_in_log(*, hurried: bool = False) -> None:
    """Take in the log's files that changed, without looking at the records."""
    with database.reading(hurried=hurried) as rows:
        changed = log_table.changed_files(rows)
    if changed:
        with database.writing(hurried=hurried) as rows:
            log_table.take_in(rows)


def _take_in_records(sessions: list[str], *, hurried: bool) -> bool:
    if not sessions:
        return True
    from recovery.memory import session_table  # this loads pydantic

    deadline = time.monotonic() + HURRIED_SECONDS if hurried else math.inf
    waiting = sessions[::-1]
    while waiting and time.monotonic() < deadline:
        logged = log.version()
        batch: list[tuple[str, Rows]] = []
        while waiting and len(batch) < _SESSIONS_A_COMMIT and time.monotonic() < deadline:
            session = waiting.pop()
            batch.append((_record_stamp(session), session_table.read(session)))
        with database.writing(hurried=hurried) as connection:
            same_log = logged == log.version()
            for written, rows in batch:
                _put(connection, rows, written, same_log)
    return not waiting


def _put(connection: sqlite3.Connection, rows: "Rows", written: str, same_log: bool) -> None:
    """`written` is the record's stamp from before the rows were made, and `same_log` says that the log is as it was then."""
    from recovery.memory.session_table import insert

    session = rows.id
    if written != _record_stamp(session):  # whoever changed it since has the last word
        return
    connection.execute("DELETE FROM sessions WHERE id = ?", (session,))
    if written:
        record_marks.mark(session)
        insert(connection, rows, written if same_log else "")


def _relink(project: str | None, *, hurried: bool) -> bool:
    """Returns whether it was done. A hook does not start on what would outlast its deadline, and leave it silent."""
    with database.reading(hurried=hurried) as rows:
        query = "SELECT project FROM (SELECT project FROM unlinked UNION SELECT project FROM due) WHERE ?1 IS NULL OR project = ?1"
        due = rows.execute(query, (project,)).fetchall()
    for (key,) in due:
        from recovery.memory.links import entries_due, relink

        with database.writing(hurried=hurried) as rows:
            if hurried and entries_due(rows, key) > HURRIED_ENTRIES:
                return False
            relink(rows, key)
    return True


def _record_stamp(session: str) -> str:
    return stamp(records_folder() / f"{session}.jsonl")


def _record_stamps() -> dict[str, str]:
    with os.scandir(records_folder()) as entries:
        found = {entry.name[:-6]: entry for entry in entries if entry.name.endswith(".jsonl")}
        return {session: stamp(entry) for session, entry in found.items() if is_id(session)}


def _age(written: str | None) -> float:
    """What is gone comes first, and then the latest, since a hook may not get through them all."""
    return -int(written.rpartition("-")[2]) if written else -math.inf
