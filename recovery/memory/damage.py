"""What of the store cannot be read, so that no view passes for whole. Hooks import this, so it imports next to nothing."""

import re
import sqlite3
from collections.abc import Iterable
from pathlib import Path

from recovery.core.home import home_path
from recovery.memory.entries import is_whole
from recovery.store import log, log_marks

_PROJECT = re.compile(rb'"project":"([0-9a-f]{12})"')


def damaged_lines(path: Path) -> dict[int, str]:
    """The lines of a log file that were written whole and cannot be used, each with its project if it still names one."""
    *ended, last = log.lines(path)
    found = {}
    for number, line in enumerate((*ended, last), 1):
        entry = log.decode(line, path)
        unfinished = not entry and (number > len(ended) or line.endswith(log.TORN))
        if line.strip() and not unfinished and not (entry and is_whole(entry)):
            named = _PROJECT.findall(line) if line.count(b'"fields":') == 1 else []  # two lines may have run together
            found[number] = named[0].decode() if named else ""
    return found


def take_in(rows: sqlite3.Connection, path: Path, entries: Iterable[log.Entry], *, is_there: bool) -> None:
    """Note the damage of a log file that has changed, and that gave these entries."""
    rows.execute("DELETE FROM damaged_lines WHERE file = ?", (path.name,))
    if is_there and sum(map(is_whole, entries)) != sum(map(bool, log.lines(path))):
        found = ((path.name, project) for project in damaged_lines(path).values())
        rows.executemany("INSERT INTO damaged_lines VALUES (?, ?)", found)


def take_in_losses(rows: sqlite3.Connection, paths: list[Path] | None) -> None:
    """Note which of these log files have lost lines; with None, of all that the store has had."""
    shortened = filter(log_marks.missing_bytes, log_marks.marked_files() if paths is None else paths)
    rows.executemany("INSERT OR IGNORE INTO shortened VALUES (?)", ((path.name,) for path in shortened))


def warnings(rows: sqlite3.Connection, project: str) -> list[str]:
    """One sentence, if damage may touch this project."""
    records, lines = rows.execute(
        """SELECT (SELECT count(*) FROM sessions WHERE damaged_in IN ('', ?1)),
                  (SELECT count(*) FROM damaged_lines WHERE project IN ('', ?1))""",
        (project,),
    ).fetchone()
    # Asked again, since deleting a mark accepts the loss and changes no file of the log.
    files = sum(
        bool(log_marks.missing_bytes(home_path() / "log" / name)) for (name,) in rows.execute("SELECT * FROM shortened")
    )
    counts = {"unreadable records": records, "unreadable log lines": lines, "shortened log files": files}
    if not (found := ", ".join(f"{what}: {count}" for what, count in counts.items() if count)):
        return []
    return [f"The store is damaged ({found}), so rules and points may be missing. `recover doctor` says what to do."]
