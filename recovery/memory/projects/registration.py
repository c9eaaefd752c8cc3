"""Keeps the signs of a project when something is written for it. Only the write path calls this."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from recovery.core.errors import GitError
from recovery.core.locks import locked
from recovery.memory.projects.identity import folder_asked_for, project_at, project_key
from recovery.memory.projects.known import Known
from recovery.memory.projects.signs import Signs, from_files, with_history
from recovery.store import log

if TYPE_CHECKING:
    from recovery.workspace.project import Project

_HEADS_KEPT = 2  # the first may be a starter's; the second is the project's own


def register(folder: Path, *, thorough: bool = False) -> str:
    """Log the signs of the checkout around a folder if they are new, and return its project's key.

    Once the project's history is known, it is walked again, to notice a new root commit, only if `thorough`.
    """
    key, signs, known = project_key(folder), from_files(folder), Known()
    if thorough or _is_new(key, signs, known) or len(_heads(key, known)) < _HEADS_KEPT:
        with suppress(GitError):  # what its files say is enough to know it again
            signs = with_history(signs)
    if not _is_new(key, signs, known):
        return key
    from recovery.memory.projects.merging import merge_doubles

    with locked("projects"):  # or two projects from one starter might both take its key
        key, known = project_key(folder), Known()
        if _is_new(key, signs, known):
            log.append(log.SIGNS, key, signs._asdict() | {"inherited": key in known.unsigned})
            return merge_doubles().get(key, key)
    return key


def registered(project: "Project") -> "Project":
    """`register` the project that a record names, if it is on this machine. Returns it with the key to store under."""
    from dataclasses import replace

    root = Path(project.root)
    if not root.is_absolute() or not os.path.isdir(root):  # noqa: PTH112 - never raises
        return project
    with suppress(GitError):  # the record is stored all the same
        if project_key(root) == project.key or _was_taken(project):
            return replace(project, key=register(root))
    return project


def registered_key(key: str) -> str:
    """`register` the folder for which this key was asked, if one was. Returns the key to log under."""
    folder = folder_asked_for(key)
    with suppress(GitError):  # the entry is logged all the same
        if folder and os.path.isdir(folder) and project_key(folder) == key:  # noqa: PTH112 - never raises
            return register(folder)
    return key


def register_all() -> None:
    """Bring up to date the signs of every project that is on this machine, and merge those that are one."""
    from recovery.memory.projects.merging import merge_doubles

    known = Known()
    places = {each.signs.path: each.key for each in known.checkouts if each.is_there}
    places |= {record.root: record.key for record in known.records if record.key in known.unsigned}
    for path, key in places.items():
        with suppress(GitError):  # it keeps the signs that it has
            if os.path.isdir(path) and project_key(Path(path)) == key:  # noqa: PTH112
                register(Path(path), thorough=True)
    with locked("projects"):
        merge_doubles()


def _was_taken(project: "Project") -> bool:
    """Whether the checkout is as it was, and another from the same starter has just taken the key that it was to get."""
    return bool(project.head) and project.key in Known().by_key and project_at(Path(project.root)).head == project.head


def _heads(key: str, known: Known) -> set[str]:
    return {each.signs.head for each in known.by_key.get(key, [])} - {""}


def _is_new(key: str, signs: Signs, known: Known) -> bool:
    seen = [each.signs for each in known.by_key.get(key, [])]
    heads = _heads(key, known)
    if signs.head and signs.head not in heads and len(heads) < _HEADS_KEPT:
        return True
    last = next((each for each in reversed(seen) if (each.place, each.birth) == (signs.place, signs.birth)), None)
    if not last or not last.path or (last.origin, last.remotes) != (signs.origin, signs.remotes):
        return True
    return bool(signs.root) and signs.root not in {each.root for each in seen}
