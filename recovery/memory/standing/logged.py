"""What stands of a project's log: its entries and its tasks."""

import json
from collections.abc import Iterable

from recovery.core.encoding import encodable
from recovery.memory import entry_table, log_table, task_table
from recovery.memory.entries import Entry
from recovery.memory.standing.reader import AMONG, Reader
from recovery.memory.task_table import Task
from recovery.store import log


class Logged(Reader):
    def entries(self) -> list[Entry]:
        """The logged entries, newest first. Those that are `pending` are not yet in force."""
        return self._entries("shelf IS NOT NULL AND new IS NULL", latest=-1)

    def latest_entries(self, most: int) -> tuple[list[Entry], dict[str, int]]:
        """Of the `entries`, the `most` latest of each shelf; and for the last of a shelf, by id, how many are older."""
        query = """SELECT shelf, sum(count) FROM
                   (SELECT value AS shelf, (SELECT count(*) FROM entries WHERE project = ?1 AND shelf = value) AS count
                    FROM json_each(?2) UNION ALL
                    SELECT shelf, -1 FROM links CROSS JOIN entries ON entries.project = ?1 AND id = old WHERE links.project = ?1)
                   WHERE shelf IS NOT NULL GROUP BY 1 HAVING sum(count)"""
        latest, older = list[Entry](), {}
        for shelf, count in self._ask(query, json.dumps(entry_table.SHELVES)):
            latest += (own := self._entries("shelf = ? AND new IS NULL", shelf, latest=most))
            if own and count > len(own):
                older[own[-1].id] = count - len(own)
        return latest, older

    def count_logged_after(self, time: str) -> int:
        """Of the `entries`."""
        query = """SELECT count(*) FROM entries LEFT JOIN links ON links.project = entries.project AND old = id
                   WHERE entries.project = ? AND time > ? AND +shelf IS NOT NULL AND new IS NULL"""
        return int(self._ask(query, time)[0][0])

    def entries_at(self, places: Iterable[str]) -> list[Entry]:
        """Of the `entries`, those that name one of these files or folders."""
        naming = f"""number IN (SELECT number FROM entries, json_each(files) AS named
                     WHERE project = ?1 AND files IS NOT NULL AND rtrim(named.value, '/') {AMONG})"""
        return self._entries(f"{naming} AND +shelf IS NOT NULL AND new IS NULL", json.dumps(list(places)), latest=-1)

    def entries_named(self, ids: Iterable[str]) -> list[Entry]:
        """Of `every_entry`, those with these ids."""
        return self._entries(f"id {AMONG} AND +shelf IS NOT NULL", json.dumps(list(ids)))

    def every_entry_from(self, prefix: str) -> list[Entry]:
        """Of `every_entry`, the dismissed too, those whose ids start so."""
        starting = "number IN (SELECT number FROM entries WHERE project = ?1 AND instr(id, ?) = 1)"
        return self._entries(starting, encodable(prefix))

    def pending_ids(self) -> list[str]:
        """Of the `entries`, those that await `confirm`."""
        return [entry.id for entry in self._entries("shelf = ? AND new IS NULL", entry_table.PENDING, latest=-1)]

    def entry_ids(self, prefix: str) -> list[str]:
        """Of `every_entry`, the ids that start so."""
        query = "SELECT id FROM entries WHERE project = ? AND instr(id, ?) = 1 AND +shelf IS NOT NULL"
        return [key for (key,) in self._ask(query, encodable(prefix))]

    def every_entry_in(self, file: str) -> list[Entry]:
        """Of `every_entry`, those in the log's file of this name."""
        return self._entries("file = ? AND +shelf IS NOT NULL", file)

    def every_task(self, *, lapsed: bool = True) -> list[Task]:
        """The ledger, oldest first, with what was dismissed, and if asked what has `lapsed`."""
        return self._read(lambda rows: task_table.read(rows, self.project, lapsed=lapsed))

    def every_entry(self, *, dismissed: bool = False) -> list[Entry]:
        """The logged entries, oldest first, with those that were replaced, and if asked those that were `dismissed`."""
        return self._entries("1" if dismissed else "shelf IS NOT NULL")

    def dismissed(self) -> set[str]:
        """The ids of the entries, tasks, sessions and handoffs whose last amendment is a dismissal."""
        return {key for (key,) in self._ask("SELECT id FROM dismissed WHERE project = ?")}

    def lines(self, *types: str) -> list[log.Entry]:
        """The project's lines of the log that are of these types, oldest first."""
        return self._read(lambda rows: log_table.lines(rows, self.project, *types))

    def _entries(self, condition: str, *values: object, latest: int | None = None) -> list[Entry]:
        return self._read(lambda rows: entry_table.read(rows, self.project, condition, *values, latest=latest))
