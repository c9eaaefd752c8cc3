"""Keeps what a project's repository states level with its checkout. While nothing changed there, it starts no git."""

import json
import os
import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from recovery.core.errors import GitError
from recovery.core.files import stamp
from recovery.core.ids import digest
from recovery.core.repository import line_of, repository_at, toplevel
from recovery.memory import database, events, log_table, stated_table
from recovery.memory.projects.identity import checkout_of, folder_asked_for
from recovery.workspace.stated.paths import USUAL_FILES, USUAL_FOLDERS, stating_files


class _Looked(NamedTuple):
    """What the rows were made from. All but the first two are stamps."""

    root: str = ""
    files: tuple[str, ...] = ()
    listing: str = ""
    contents: str = ""
    history: str = ""
    patterns: str = ""  # of the user's own redaction


def checkout(project: str) -> Path | None:
    """Where the project is read: the folder that this process was asked about, else the last one, else any other."""
    if (folder := folder_asked_for(project)) and os.path.isdir(folder):  # noqa: PTH112 - never raises
        return toplevel(folder) or folder
    return next((toplevel(Path(each)) or Path(each) for each in checkout_of(project, [last_root(project)])), None)


def last_root(project: str) -> str:
    with database.reading() as rows:
        return _looked(rows, project).root


def is_linked(project: str) -> bool:
    """Whether a link names a statement, or points were shared, so that what stands of the points depends on the repository."""
    with database.reading() as rows:
        return bool(shared_to(rows, project) or _linked(rows, project))


def shared_to(rows: sqlite3.Connection, project: str) -> list[str]:
    """The folders that this store's points were shared into."""
    folders = (events.text(line, "folder") for line in log_table.lines(rows, project, events.SHARED))
    return sorted(
        {folder for folder in folders if folder and not folder.startswith("/") and ".." not in folder.split("/")}
    )


def refresh(project: str, *, commits: bool = True) -> str:
    """Read again what has changed. Returns what went wrong, if anything did: the rows are then the earlier ones.

    With no checkout on this machine, they stay too.
    """
    try:
        if project and (root := checkout(project)):
            _refresh(project, root, commits)
    except GitError as error:
        return f"What the repository states may be missing or out of date: {error}"
    return ""


def head_stamp(root: Path) -> str:
    """Changes whenever another commit is checked out."""
    if not (repository := repository_at(root)):
        return ""
    head, shared = line_of(repository.private / "HEAD"), repository.shared
    tables = (folder / "reftable/tables.list" for folder in (repository.private, shared))
    tip = line_of(shared / head.removeprefix("ref: "))
    return digest(head, tip, _stamps([shared / "packed-refs", shared / "shallow", *tables]))


def _refresh(project: str, root: Path, commits: bool) -> None:
    from recovery.core.config import load_config

    with database.reading() as rows:
        before, linked, folders = _looked(rows, project), _linked(rows, project), shared_to(rows, project)
    patterns = digest(*(each.pattern for each in load_config().redact_patterns))
    before = before if before.patterns == patterns else _Looked()
    head, files = head_stamp(root), before.files

    def look() -> _Looked:
        listing, contents = (
            _stamps([*_listed_in(root, files), *map(root.joinpath, folders)]),
            _stamps(root / file for file in files),
        )
        history = digest(head, *linked) if commits else before.history
        return _Looked(str(root), files, listing, digest(head, *files, *folders, contents), history, patterns)

    if (now := look()) == before:
        return
    if (now.root, now.listing) != (before.root, before.listing):
        files = tuple(stating_files(root))
        now = now if files == before.files else look()
    _take_in(project, root, before, now, linked, folders)


def _take_in(
    project: str, root: Path, before: _Looked, now: _Looked, linked: Mapping[str, str], folders: list[str]
) -> None:
    if _is_forgotten(project):
        return
    read = {}
    if now.contents != before.contents:
        from recovery.workspace.stated.files import stated_in

        read[False] = stated_in(root, now.files, folders)
    if now.history != before.history:
        from recovery.workspace.stated.commits import stated_by_commits

        with database.reading() as rows:
            known = {each.id: each for each in stated_table.commits_of(rows, project)} if before.history else {}
        read[True] = stated_by_commits(root, known, {key: time for key, time in linked.items() if time})
    with database.writing() as rows:
        for commits, stated in read.items():
            stated_table.replace(rows, project, stated, commits=commits)
        rows.execute("REPLACE INTO checkouts VALUES (?, ?)", (project, json.dumps(now)))


def _is_forgotten(project: str) -> bool:
    with database.reading() as rows:
        if not rows.execute("SELECT 1 FROM log WHERE type = 'forget'").fetchone():
            return False
    from recovery.store import tombstones  # this loads pydantic

    return project in tombstones.in_force().projects


def _looked(rows: sqlite3.Connection, project: str) -> _Looked:
    for (body,) in rows.execute("SELECT looked FROM checkouts WHERE project = ?", (project,)):
        root, files, *stamps = json.loads(body)
        return _Looked(root, tuple(files), *stamps)
    return _Looked()


def _linked(rows: sqlite3.Connection, project: str) -> dict[str, str]:
    """The ids of the statements that links name, each with its time if it is a commit."""
    query = """SELECT side.value FROM log, json_each(fields) AS side WHERE project = ? AND log.type = ?
               AND instr(fields, '"source"') AND side.type = 'object' ORDER BY log.id"""
    sides = [json.loads(side) for (side,) in rows.execute(query, (project, events.LINK))]
    return {
        str(side.get("id")): str(side.get("time")) if side["source"] == "commit" else ""
        for side in sides
        if side.get("source")
    }


def _listed_in(root: Path, files: Iterable[str]) -> list[Path]:
    """What changes when such a file is added: a folder where they are or usually go, or else git's index."""
    folders = {*USUAL_FOLDERS, *(str(PurePosixPath(file).parent) for file in (*files, *USUAL_FILES))}
    index = [repository.private / "index"] if (repository := repository_at(root)) else []
    return [*index, *(root / folder for folder in sorted(folders))]


def _stamps(paths: Iterable[Path]) -> str:
    found = []
    for path in paths:
        with suppress(OSError):
            found.append(f"{path.name} {stamp(path)}")
    return digest(*found)
