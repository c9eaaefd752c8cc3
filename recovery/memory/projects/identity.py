"""Which project a folder belongs to. Asking writes nothing and takes no lock. Hooks import this."""

import os
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from recovery.core.errors import UsageError
from recovery.core.files import resolved
from recovery.core.ids import is_id
from recovery.core.repository import repository_at, toplevel
from recovery.memory.projects.known import Known, key_by_birth
from recovery.memory.projects.signs import birth_of

if TYPE_CHECKING:
    from recovery.workspace.project import Project

# A caller asks for a key and then writes under it. This tells the write whose signs to keep.
_asked: dict[str, Path] = {}


def project_key(folder: Path) -> str:
    """The key of the project around a folder.

    It is the same in the project's worktrees and clones, and outlives a rename, the first commit, a new remote and
    rewritten history. git is started only for a repository that the store has not seen. Raises `GitError` if git then
    fails and nothing else tells.
    """
    folder = Path(os.path.realpath(folder))
    repository = repository_at(folder)
    if not (key := key_by_birth(birth_of(repository)) if repository else ""):
        from recovery.memory.projects.matching import match

        key = match(folder, Known())
    _asked[key] = folder
    return key


def project_at(folder: Path) -> "Project":
    """The project around a folder, with its root and the commit that is checked out. Raises `GitError`."""
    from recovery.core.git import head
    from recovery.workspace.project import Project

    root = toplevel(folder) or resolved(folder)
    return Project(project_key(root), root.name, str(root), head(root))


def checkout_of(key: str, likely: list[str]) -> list[str]:
    """The first of the `likely` folders that is this project's today, or else of those where it was seen; if any is."""

    def first(folders: Iterable[str]) -> list[str]:
        there = (folder for folder in folders if Path(folder).is_absolute() and os.path.isdir(folder))  # noqa: PTH112
        return next(([folder] for folder in there if project_key(Path(folder)) == key), [])

    return first(likely) or first(each.signs.path for each in Known().checkouts if each.key == key)


def key_of(project: str | PathLike[str]) -> str:
    """The key for what a caller gave as a project: a key, or a folder."""
    if isinstance(project, str) and (not project or is_id(project)):
        return project
    folder = Path(os.path.expanduser(project))  # noqa: PTH111 - never raises
    if os.path.isdir(folder):  # noqa: PTH112 - never raises
        return project_key(folder)
    if isinstance(project, str) and folder.name == project:
        return project  # a key of the caller's own making
    raise UsageError(f"{project} is not a folder. Give the folder of a project, or its key.")


def folder_asked_for(key: str) -> Path | None:
    """The folder for which this process was last given this key."""
    return _asked.get(key)
