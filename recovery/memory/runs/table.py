"""The rows by which an error or a command finds its sessions. What is shown comes from the record."""

import sqlite3
from typing import NamedTuple

from recovery.core.encoding import encodable
from recovery.memory.runs.history import Run, failures, outcome_of, passing
from recovery.store.carrying import MARKER

COMMAND_CHARS = 160


class Failure(NamedTuple):
    id: str
    session: str
    outcome: str
    gists: str  # of its output, a line each


class RunRows(NamedTuple):
    failures: tuple[Failure, ...] = ()
    commands: str = ""  # each between two newlines


def rows_of(runs: list[Run]) -> RunRows:
    failed = (
        Failure(run.id("error"), run.session, outcome_of(run, passing(run, runs)), "\n".join(run.lines))
        for run in failures(runs)
    )
    commands = dict.fromkeys(part[:COMMAND_CHARS] for run in runs for part in run.essence if MARKER not in part)
    return RunRows(tuple(failed), encodable("\n".join(["", *commands, ""])) if commands else "")


def insert(database: sqlite3.Connection, session: str, rows: RunRows) -> None:
    database.executemany(
        "INSERT INTO failures VALUES (?, ?, ?, ?)", (row._replace(session=session) for row in rows.failures)
    )
    if rows.commands:
        database.execute("INSERT INTO commands VALUES (?, ?)", (session, rows.commands))


def failures_of(database: sqlite3.Connection, project: str | None, holding: str = "") -> list[Failure]:
    """Those of one project or of all, the latest first."""
    query = """SELECT failures.* FROM failures JOIN sessions ON sessions.id = session
               WHERE (?1 IS NULL OR project = ?1) AND instr(gists, ?2) ORDER BY ended DESC, failures.rowid DESC"""
    return [Failure(*row) for row in database.execute(query, (project, holding))]


def sessions_that_ran(database: sqlite3.Connection, project: str | None, start: str) -> list[str]:
    """Those with a command that starts with these words: first if it is all of one, and then the latest."""
    query = """SELECT session FROM commands JOIN sessions ON sessions.id = session
               WHERE (?1 IS NULL OR project = ?1) AND (instr(text, ?2 || ' ') OR instr(text, ?2 || char(10)))
               ORDER BY instr(text, ?2 || char(10)) = 0, ended DESC"""
    return [session for (session,) in database.execute(query, (project, f"\n{start[:COMMAND_CHARS]}"))]
