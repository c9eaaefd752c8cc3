"""A folder's key changes with its first remote and its first commit. What it held until then follows it."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from recovery.core.errors import StoreError
from recovery.core.home import home_path
from recovery.core.ids import digest
from recovery.memory import events
from recovery.store import handoffs, log
from recovery.workspace.project import Project

_NO_HEAD = re.compile(rb'"head": ?""')


def carry_over(project: Project) -> None:
    """Every step can be repeated. Only what is there now moves, so a later project in this folder starts empty."""
    by_path = digest("project", project.root)
    if project.key == by_path:
        return
    moves = [line for line in log.entries(log.MOVED) if by_path in events.texts(line, "former")]
    # A remote's key may be a shallow clone's too, so it is taken only if this folder is known to have had it.
    interim = [line.project for line in moves[-1:] if line.fields.get("interim")]
    if interim == [project.key] and not project.head:
        return
    former = [by_path, *(key for key in interim if key != project.key)]
    sessions = _move_records(project)
    for key in former:
        handoffs.move(key, project.key)
    if sessions or interim or not project.head or any(line.project == by_path for line in log.entries()):
        log.append(log.MOVED, project.key, {"former": former, "interim": not project.head})


def _move_records(project: Project) -> int:
    """Those that were checked against this folder while it had no commit."""
    moved = 0
    for path in filter(_may_predate_commits, home_path().glob("records/*.jsonl")):
        from recovery.store import records  # this loads pydantic

        with suppress(StoreError, OSError):  # `doctor` names a damaged record
            record, written = records.load(path.stem), path.stat()
            old = record.report.project if record else None
            if record and old and (old.root, old.head) == (project.root, "") and old.key != project.key:
                record.report.project = replace(old, key=project.key)
                records.save(record)
                # Boot tells by this time whether the transcript has grown since.
                os.utime(path, ns=(written.st_atime_ns, written.st_mtime_ns))
                moved += 1
    return moved


def _may_predate_commits(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            file.readline()  # the header; the report is next
            return bool(_NO_HEAD.search(file.readline()))
    except OSError:
        return False
