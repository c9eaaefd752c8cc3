"""What the store knows of its projects. Looking writes nothing: where the database is behind, it reads the files."""

import json
import os
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

from recovery.core.errors import StoreError
from recovery.core.files import stamp
from recovery.core.home import home_path
from recovery.memory import database, events, log_table
from recovery.memory.projects.signs import Signs, from_files
from recovery.store import log

_Answer = TypeVar("_Answer")


class Sighting(NamedTuple):
    """The signs that a checkout of a project had when something was stored."""

    key: str
    time: str
    signs: Signs
    inherited: bool  # the store held the key before it kept signs


class Stored(NamedTuple):
    """The project that a record names."""

    session: str
    key: str
    root: str
    head: str


def key_by_birth(birth: str) -> str:
    """The key of a repository that was seen before, in one query; else empty."""
    query = "SELECT project FROM log WHERE type = ? AND instr(fields, ?) ORDER BY turn LIMIT 1"
    found = _ask(lambda rows: rows.execute(query, (log.SIGNS, f'"{birth}"')).fetchone())
    return str(found[0]) if found else ""


class Known:
    """One look at the store. Each part is read when it is first asked for."""

    @cached_property
    def sightings(self) -> list[Sighting]:
        """Oldest first."""
        return [_sighting(line) for line in self.lines(log.SIGNS)]

    @cached_property
    def by_key(self) -> dict[str, list[Sighting]]:
        """The project that was seen first comes first."""
        found: dict[str, list[Sighting]] = {}
        for sighting in self.sightings:
            found.setdefault(sighting.key, []).append(sighting)
        return found

    @cached_property
    def checkouts(self) -> list["Checkout"]:
        """Each repository that was seen, with its remotes as they are now, if it is still there."""
        by_birth: dict[str, list[Sighting]] = {}
        for sighting in self.sightings:
            by_birth.setdefault(sighting.signs.birth, []).append(sighting)
        return [_checkout(seen) for birth, seen in by_birth.items() if birth]

    @cached_property
    def records(self) -> list[Stored]:
        query = "SELECT id, stamp, project, root, head FROM sessions"
        rows = {row[0]: row for row in _ask(lambda rows: rows.execute(query).fetchall()) or ()}
        found = []
        with suppress(OSError), os.scandir(home_path() / "records") as entries:
            for entry in (entry for entry in entries if entry.name.endswith(".jsonl")):
                session = entry.name.removesuffix(".jsonl")
                row = rows.get(session)
                values = row[2:] if row and row[1] == stamp(entry) else _project_in(Path(entry))
                if values and values[0]:
                    found.append(Stored(session, *values))
        return found

    @cached_property
    def held(self) -> set[str]:
        """Every key under which something is stored or logged."""
        query = "SELECT DISTINCT project FROM log"
        logged = _ask(lambda rows: None if log_table.changed_files(rows) else [key for (key,) in rows.execute(query)])
        logged = [entry.project for entry in log.entries()] if logged is None else logged
        return {*logged, *(record.key for record in self.records)} - {""}

    @cached_property
    def unsigned(self) -> set[str]:
        """The keys that only an older release has written to."""
        return self.held - self.by_key.keys()

    def lines(self, entry_type: str) -> list[log.Entry]:
        lines = _ask(lambda rows: None if log_table.changed_files(rows) else log_table.lines(rows, None, entry_type))
        return list(log.entries(entry_type)) if lines is None else lines


class Checkout(NamedTuple):
    key: str
    signs: Signs  # the latest
    is_there: bool


def _checkout(seen: list[Sighting]) -> Checkout:
    last = seen[-1].signs
    for path in dict.fromkeys(each.signs.path for each in reversed(seen)):
        if os.path.isdir(path) and (now := from_files(Path(path))).birth == last.birth:  # noqa: PTH112 - never raises
            return Checkout(seen[0].key, now._replace(root=last.root, head=last.head), is_there=True)
    return Checkout(seen[0].key, last, is_there=False)


def _sighting(line: log.Entry) -> Sighting:
    texts = {name: events.text(line, name) for name in Signs._fields if name != "remotes"}
    signs = Signs(**texts, remotes=events.texts(line, "remotes"))
    return Sighting(line.project, line.time, signs, bool(line.fields.get("inherited")))


def _ask(question: Callable[[sqlite3.Connection], _Answer]) -> _Answer | None:
    """None if there is no database, or it cannot be had at once."""
    if os.path.exists(database.path()):  # noqa: PTH110 - never raises
        with suppress(StoreError), database.reading(hurried=True) as rows:
            return question(rows)
    return None


def _project_in(record: Path) -> tuple[str, str, str] | None:
    # Not `records.load_report`, which loads pydantic. `doctor` names a damaged record.
    with suppress(OSError, ValueError, KeyError, TypeError), record.open("rb") as file:
        file.readline()  # the header; the report is next
        project = json.loads(file.readline())["project"]
        return str(project["key"]), str(project["root"]), str(project["head"])
    return None
