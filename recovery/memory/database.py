"""Opens cache/state.db, the one database of everything derived. Hooks import this, so it imports next to nothing."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from pathlib import Path

from recovery.core.errors import StoreError
from recovery.core.files import delete
from recovery.core.home import cache_folder, home_path
from recovery.memory.schema import SCHEMA, VERSION

PATIENT_SECONDS, HURRIED_SECONDS = 120, 0.25  # the longest waits for another process's write

# No write-ahead log, which is unsafe in a synced folder. Deleted rows are overwritten, for `forget`.
# A long write stays in memory until it commits, so that it does not lock readers out.
_SETTINGS = """PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL; PRAGMA cache_spill = OFF;
               PRAGMA cache_size = -16000;"""
_idle = ContextVar[dict[object, sqlite3.Connection] | None]("idle", default=None)  # by file


class DamagedError(StoreError):
    """The database could not be read and has been deleted. The next use makes it anew."""


def path() -> Path:
    return home_path() / "cache" / "state.db"


@contextmanager
def reading(*, hurried: bool = False) -> Iterator[sqlite3.Connection]:
    """Connect to the database, making it if need be. A file that was replaced since the last use is noticed.

    A `hurried` caller, such as a hook, gets `StoreError` rather than a long wait.
    """
    try:
        with _connected() as database:
            database.execute(f"PRAGMA busy_timeout = {1000 * (HURRIED_SECONDS if hurried else PATIENT_SECONDS):.0f}")
            if _version(database) != VERSION:
                _lay_out(database)
            database.executescript(_SETTINGS)
            yield database
    except (sqlite3.DatabaseError, OSError) as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            delete(path())
            raise DamagedError(f"{path()} was damaged, and will be made anew. Run the command again.") from error
        raise StoreError(
            f"Cannot use {path()} ({error}). Check the disk's space and permissions; deleting the file loses nothing."
        ) from error


@contextmanager
def writing(*, hurried: bool = False) -> Iterator[sqlite3.Connection]:
    """As `reading`, in one transaction that no other writer can come between."""
    with reading(hurried=hurried) as database, database:
        database.execute("BEGIN IMMEDIATE")
        yield database


@contextmanager
def kept_open() -> Iterator[None]:
    """Inside this, the thread uses a connection again, which spares a short command reading the schema each time.

    It is not for long work: a worker must not inherit a connection, and Windows cannot delete an open file.
    """
    token = _idle.set(idle := dict[object, sqlite3.Connection]())
    try:
        yield
    finally:
        _idle.reset(token)
        for database in idle.values():
            database.close()


@contextmanager
def _connected() -> Iterator[sqlite3.Connection]:
    if not (file := path()).exists():
        cache_folder("")
        os.close(os.open(file, os.O_CREAT, 0o600))
    idle, name = _idle.get(), (file, file.stat().st_ino)
    with ExitStack() as to_close:
        database = idle.pop(name) if idle and name in idle else sqlite3.connect(file, isolation_level=None)
        to_close.callback(database.close)
        yield database
        if idle is not None and idle.setdefault(name, database) is database:
            to_close.pop_all()


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _lay_out(database: sqlite3.Connection) -> None:
    database.executescript("PRAGMA secure_delete = ON; PRAGMA foreign_keys = OFF;")
    with database:
        database.execute("BEGIN IMMEDIATE")
        if _version(database) == VERSION:  # another process came first
            return
        for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            database.execute(f'DROP TABLE "{name}"')
        for statement in re.split(r";\n", SCHEMA):  # `executescript` would end the transaction
            database.execute(statement)
        database.execute(f"PRAGMA user_version = {VERSION}")
