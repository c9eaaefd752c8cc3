"""How one project's rows are read, and why the answers may be incomplete."""

import sqlite3
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from recovery.core.sandbox import is_store_read_only
from recovery.memory import damage, database
from recovery.memory.sync import sync, take_in_writes

BEHIND = "recover has not caught up with its store, so this may be incomplete or out of date. `recover index` does it."
AMONG = "IN (SELECT value FROM json_each(?))"


class Reader:
    def __init__(self, project: str, behind: str, *, hurried: bool) -> None:
        self.project, self.behind, self._hurried = project, behind, hurried
        self._looked, self.repository_problem = hurried, ""

    def look_at_repository(self) -> None:
        """Take in what changed there, once, unless this is in a hurry. If git fails, `behind` says so."""
        if not self._looked:
            self._looked = True
            self._take_in_repository(commits=True)

    def look_at_shared_files(self) -> None:
        """As `look_at_repository`, for a hook: a pull may have brought a teammate's points."""
        if not is_store_read_only():
            self._take_in_repository(commits=False)

    def _take_in_repository(self, *, commits: bool) -> None:
        from recovery.memory import repository

        self.repository_problem = repository.refresh(self.project, commits=commits)
        self.behind = self.repository_problem or self.behind
        take_in_writes(self.project)

    def damage(self) -> list[str]:
        """A warning, if a record or a line of the log that may be this project's cannot be read."""
        return self._read(lambda rows: damage.warnings(rows, self.project))

    def caveat(self) -> str:
        """Why the answers may be incomplete: `damage`, and being `behind`."""
        return " ".join([*self.damage(), self.behind]).strip()

    def _ask(self, query: str, *values: object) -> list[Any]:
        """The query's first parameter is the project."""
        return self._read(lambda rows: rows.execute(query, (self.project, *values)).fetchall())

    def _read(self, ask: Callable[[sqlite3.Connection], list[Any]]) -> list[Any]:
        with suppress(database.DamagedError), database.reading(hurried=self._hurried) as rows:
            return ask(rows)
        self.behind = "" if sync(self.project, hurried=self._hurried) else BEHIND
        with database.reading(hurried=self._hurried) as rows:
            return ask(rows)
