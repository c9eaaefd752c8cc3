"""What git's own files say of a folder. Hooks import this, and it starts no program."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_MAX_LINE = 4096


class Repository(NamedTuple):
    root: Path  # of the checkout
    private: Path  # the git directory of this worktree
    shared: Path  # the git directory that all its worktrees share


def repository_at(folder: Path) -> Repository | None:
    """Find the checkout around a folder, as git would. A damaged one is found too, so that git can say what ails it."""
    folder = Path(os.path.realpath(folder))
    ceilings = os.environ.get("GIT_CEILING_DIRECTORIES", "").split(os.pathsep)
    for root in (folder, *folder.parents):
        if root != folder and str(root) in ceilings:
            break
        if private := _git_directory(root):
            return Repository(root, private, Path(os.path.realpath(private / line_of(private / "commondir"))))
        if os.path.ismount(root) and "GIT_DISCOVERY_ACROSS_FILESYSTEM" not in os.environ:
            break
    return None


def toplevel(folder: Path) -> Path | None:
    """The root of the checkout around a folder; None outside a repository."""
    repository = repository_at(folder)
    return repository.root if repository else None


def line_of(path: Path) -> str:
    """The content of one of git's one-line files; empty if there is none."""
    with suppress(OSError, ValueError), path.open("rb") as file:
        return os.fsdecode(file.read(_MAX_LINE).partition(b"\0")[0]).strip()
    return ""


def _git_directory(root: Path) -> Path | None:
    marker = root / ".git"
    if any(os.path.lexists(marker / name) for name in ("HEAD", "objects")):
        return marker
    if os.path.isdir(marker):  # noqa: PTH112 - never raises
        return None if os.access(marker, os.X_OK) else marker
    if os.path.isfile(marker) and (link := line_of(marker)).startswith("gitdir:"):  # noqa: PTH113
        return root / link.removeprefix("gitdir:").strip()  # a worktree or a submodule
    named, tree = os.environ.get("GIT_DIR"), os.environ.get("GIT_WORK_TREE")
    return Path(named).absolute() if named and tree and os.path.realpath(tree) == str(root) else None
